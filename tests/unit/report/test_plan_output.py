"""What a manager reads of a plan."""

import csv
import dataclasses
import json

import pytest

from slurm_releasable.report.model import Run
from slurm_releasable.report.plan_advice import advice, cautions
from slurm_releasable.report.plan_charts import use_charts
from slurm_releasable.report.plan_model import Plan
from slurm_releasable.report.plan_output import plan_page, write_plan
from slurm_releasable.report.totals import totals

MARKUP = "=1</style><img src=x>\x1b[2J"
MARCH_2 = 1772409600
WAITS = {"stock": [9000, 3600, 60], "requeue": [900, 200, 60], "releasable": [400, 30, 2]}


def document(waits=WAITS, target=300, name="abaqus", step=43200, **changes):
    """Pools of 60, 80 and 100 tokens, with the 95th percentile of urgent wait that each gives."""
    resource, runs, smallest = f"license/{name}", [], {}
    for policy, seconds in waits.items():
        for size, wait in zip((60, 80, 100), seconds, strict=True):
            figures = {"urgent_jobs": 9, "urgent_wait_p95": wait, "length": 4 * step}
            runs.append(
                {
                    **{"policy": policy, "pools": {resource: size}, "on_curve": True, "use": None},
                    **{"meets_targets": target and wait <= target, "cost": size * 1000},
                    "totals": dataclasses.asdict(totals(Run(""))) | figures,
                    **{"wait_mean": wait, "left_out": {"count": 0, "jobs": []}},
                    "accounts": {MARKUP: {"jobs": 9, "token_hours": {resource: 5}}},
                }
            )
        best = next((run for run in runs[-3:] if run["meets_targets"]), runs[-1])
        best["use"] = {"step": step, "tokens": {resource: {MARKUP: [20] * 4, "": [0, 40, 0, 0]}}}
        smallest[policy] = best["pools"] if best["meets_targets"] else None
    return {
        **{"trace": MARKUP, "origin": MARCH_2, "notes": [MARKUP], "interrupted": False},
        **{"assigned": {"tokens": False, "urgency": False}, "own_pools": {resource: 100}},
        **{"targets": {"max_urgent_wait": target, "max_delay": None}, "prices": {resource: 1000}},
        **({"smallest_pool": smallest, "saving": {"releasable": 20000}} if target else {}),
        "runs": runs,
    } | changes


SAVING = (
    "Renew 80 abaqus tokens with the plugin, instead of 100 without it, and save 20,000 a year."
)


@pytest.mark.parametrize(
    ("plan", "headline", "reason"),
    [
        (document(), SAVING, "With requeue, it takes 80"),
        (document(WAITS | {"releasable": [400, 290, 2]}), SAVING, "4 min 50 s rather than 60 s"),
        (document(target=None), SAVING, "That serves as well"),
        (document(target=10_000), "the plugin does not let you buy fewer", "No pool under 60"),
        (document(target=40), "Renew 80 abaqus tokens with the plugin.", "no size that was tried"),
        (document(target=1), "No pool size that was tried meets", "at best, with 100 abaqus"),
        (document({"stock": WAITS["stock"]}), "Renew 100 abaqus tokens with stock Slurm.", "5 min"),
        (
            document(WAITS | {"releasable": [999] * 3}),
            "Renew 80 abaqus tokens with requeue",
            "best",
        ),
        (
            document(WAITS | {"releasable": [400, 99, 2]}, target=None),
            "within 2.0 s with the plugin, and within 60 s without it",
            "No size that was tried lets stock Slurm",
        ),
    ],
)
def test_the_recommendation(plan, headline, reason):
    first, *others = advice(Plan(plan))
    assert headline in first
    assert reason in " ".join(others)


def test_what_weakens_the_recommendation_is_said():
    assert not list(cautions(Plan(document())))
    plan = document(interrupted=True, assigned={"tokens": False, "urgency": True})
    plan["trace_check"] = {"model_wait_mean": 600, "trace_wait_mean": 7200}
    plan["runs"][7]["left_out"] = {"count": 1, "jobs": ["17"]}
    stopped, assigned, misfit, left_out = cautions(Plan(plan))
    assert "wait 10 min on average, and the real ones waited 2 h" in misfit
    assert "stopped early" in stopped and "80 abaqus tokens: 1 job (17)" in left_out
    assert "which jobs are urgent" in assigned and "tokens" not in assigned
    assert advice(Plan(plan))[0].endswith("(but the plan is unfinished and 1 job cannot run).")


def test_a_smallest_pool_that_starves_long_jobs_or_meets_the_target_by_luck():
    plan = document(WAITS | {"releasable": [30, 900, 2]})
    plan["runs"][6]["totals"]["long_delay_p95"] = 50 * 86400
    starves, luck = cautions(Plan(plan))
    assert "delayed by 50 d or more" in starves and "of 80 abaqus tokens, misses" in luck


def test_a_year_of_days_is_drawn_by_the_week():
    plan = Plan(document(step=86400))
    plan.featured.use["tokens"]["license/abaqus"] = {"": [0, 0, *[58.8] * 5] * 52}
    chart = next(use_charts(plan, plan.featured))
    assert chart.title.endswith("each 7 d") and chart.shapes[0].path.count("V50.0H") == 52


@pytest.mark.parametrize(
    ("step", "origin", "labels"),
    [
        (900, MARCH_2 + 600, ["2 Mar 00:10", "00:20"]),
        (86400, MARCH_2 - 60, ["2 Mar 2026", "3 Mar"]),
        (91 * 86400, MARCH_2, ["Apr 2026", "Jun 2026"]),
        (91 * 86400, None, ["day 0", "day 50"]),
    ],
)
def test_the_time_axis(step, origin, labels):
    plan = Plan(document(step=step, origin=origin))
    ticks = next(use_charts(plan, plan.featured)).x_ticks
    assert [tick.label for tick in ticks[:2]] == labels


def test_terminal_csv_and_json(tmp_path, capsys):
    plan = document(name=MARKUP)
    write_plan(plan, html=None, csv=tmp_path / "plan.csv", as_json=False)
    printed = capsys.readouterr().out
    assert "Renew 80" in printed and "2 h 30 min" in printed and "\x1b" not in printed
    rows = list(csv.DictReader((tmp_path / "plan.csv").read_text("utf-8-sig").splitlines()))
    chosen = [
        (r["policy"], r[f"license/{MARKUP}"], r["saving"]) for r in rows if r["smallest"] == "True"
    ]
    assert len(rows) == 9
    assert chosen == [("stock", "100", ""), ("requeue", "80", ""), ("releasable", "80", "20000")]
    write_plan(plan, html=None, csv=None, as_json=True)
    assert json.loads(capsys.readouterr().out) == plan


def test_the_page_fits_a_narrow_window_and_is_drawn_to_scale(chromium):
    page = "".join(plan_page(Plan(document(assigned={"tokens": True, "urgency": True}))))
    seen = chromium(
        page,
        """
        const box = (element) => element.getBoundingClientRect();
        const middle = (element) => box(element).top + box(element).height / 2;
        const target = middle(one("#curves line.pool")), use = one(".use .plot > svg");
        const pool = box(use).bottom - middle(use.querySelector("line.pool"));
        return {
          first: document.body.firstElementChild.textContent,
          warned: box(one(".warning")).bottom < 400,
          sideways: document.documentElement.scrollWidth > innerWidth,
          meet: all("#curves circle").map((point) => middle(point) > target),
          rings: all("circle.chosen").length,
          tokens: all(".use[open] path").map((path) => Math.round(80 * box(path).height / pool)),
          legend: one(".use .legend span").textContent,
          outside: all("img, [src], [href]").length,
        };
        """,
        width=500,
    )
    assert seen == {
        "first": f"In this illustration, r{SAVING[1:]}",
        "warned": True,
        "sideways": False,
        "meet": [wait <= 300 for waits in WAITS.values() for wait in waits],
        "rings": 3,
        "tokens": [60, 20],
        "legend": MARKUP,
        "outside": 0,
    }
