"""The page, in headless Chromium."""

import pytest

from slurm_releasable.report.model import JobHistory, Preemption, Run, ServerAnswer, Span
from slurm_releasable.report.page import render_page

MARKUP = "</script><img src=x onerror=\"document.title='run'\">"


@pytest.fixture
def browse(chromium):
    return lambda runs, script: chromium(render_page(runs, title=MARKUP, notes=[MARKUP]), script)


def handovers(label, count, name="job"):
    run = Run(label, pools={"license/a": 10})
    for number in range(count):
        at = number * 100
        long = [("running", 0, 40), ("suspended", 40, 70), ("running", 70, 100)]
        urgent = [("pending", 30, 40), ("held", 40, 45), ("running", 45, 70)]
        for kind, spans in (("L", long), ("U", urgent)):
            job = JobHistory(f"{kind}{number}", at + spans[0][1], name, tokens={"license/a": 10})
            job.urgent, job.spans = kind == "U", [Span(a, at + s, at + e) for a, s, e in spans]
            run.jobs.append(job)
        run.preemptions.append(Preemption(at + 40, f"L{number}", f"U{number}", "suspend", "tokens"))
    return run


def test_a_handover_is_drawn_to_scale_and_names_stay_text(browse):
    seen = browse(
        [handovers(MARKUP, 1, MARKUP), Run("empty")],
        """
        const bars = all("g.job rect:has(title)");
        const width = bars.slice(0, 3).reduce((sum, bar) => sum + bar.getBBox().width, 0);
        const first = {
          bars: bars.map((b) => [b.classList[0], Math.round(b.getBBox().width / width * 100)]),
          colors: new Set(bars.map((bar) => getComputedStyle(bar).fill)).size,
          links: all("line.link").length, pools: all("path.used, line.pool").length,
          who: all("#preemptions td").map((cell) => cell.textContent.split(" ")[0]),
          tip: one("g.job title").textContent, images: all("img").length, title: document.title,
          outside: all("[src], [href]").length,
        };
        all("#tabs button")[1].click();
        return {...first, empty: one("#count").textContent};
        """,
    )
    assert MARKUP in seen.pop("tip")
    assert seen == {
        "bars": [
            *(["running", 40], ["suspended", 30], ["running", 30]),
            *(["pending", 10], ["held", 5], ["urgent", 25]),
        ],
        "colors": 5,
        "links": 1,
        "pools": 2,
        "who": ["00:00:40.0", "U0", "L0", "suspend", "tokens"],
        "images": 0,
        "title": MARKUP,
        "outside": 0,
        "empty": "0 of 0 jobs",
    }


def test_five_thousand_jobs_can_be_scrolled_searched_and_zoomed(browse):
    seen = browse(
        [handovers("many", 2500)],
        """
        const seen = {drawn: ids().length, height: one("g.job text").getBBox().height};
        one("#timeline").scrollTop = 1e6;
        one("#timeline").dispatchEvent(new Event("scroll"));
        seen.narrowest = Math.min(...all("rect.suspended").map((bar) => bar.getBBox().width));
        seen.last = ids().at(-1);
        set("#search", "u1234", "input");
        seen.found = ids();
        set("#search", "", "input");
        all("#preemptions tbody tr")[700].click();
        seen.focused = ids();
        one("#unzoom").click();
        const chart = one("#pools svg"), box = chart.getBoundingClientRect();
        chart.dispatchEvent(new PointerEvent("pointerdown", {clientX: box.right - 40}));
        dispatchEvent(new PointerEvent("pointerup", {clientX: box.right - 30}));
        seen.dragged = parseInt(one("#count").textContent);
        return seen;
        """,
    )
    assert 20 < seen["drawn"] < 40 and seen["height"] >= 11 and seen["narrowest"] > 10
    assert (seen["last"], seen["found"], seen["focused"]) == ("U2499", ["U1234"], ["L700", "U700"])
    assert 30 < seen["dragged"] < 70


def test_use_is_stacked_by_account_under_real_dates(browse):
    run = handovers("owners", 1)
    run.origin, run.log_end = 1772409600 - 30, 100
    run.jobs[0].account, run.jobs[1].account = "crash", MARKUP
    run.answers = [ServerAnswer(0, "license/a", 10, False)]
    seen = browse(
        [run, handovers("other", 1)],
        """
        const shown = () => all(".figures h2").filter((h) => h.offsetParent).length;
        const seen = {
          legend: all("#layers span").map((entry) => entry.textContent),
          heights: all("path.used").map((path) => Math.round(path.getBBox().height)),
          axis: all("#axis text").slice(0, 5).map((text) => text.textContent),
          when: one("#preemptions td").textContent, images: all("img").length, tables: [shown()],
        };
        all("#tabs button")[1].click();
        seen.tables.push(shown());
        return seen;
        """,
    )
    assert seen == {
        "legend": ["crash", MARKUP, "outside use"],
        "heights": [100, 50, 50],
        "axis": ["from 2026-03-01 UTC", "23:59:30", "23:59:40", "23:59:50", "2026-03-02"],
        "when": "2026-03-02 00:00:10.0",
        "images": 0,
        "tables": [3, 1],
    }
