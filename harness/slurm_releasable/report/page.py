"""Runs as one self-contained HTML page."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from slurm_releasable.report.export import with_jobs, write_text
from slurm_releasable.report.model import JobHistory, Run
from slurm_releasable.report.tables import observed_sentences, run_tables
from slurm_releasable.report.templates import MOST_ACCOUNTS, OTHER_ACCOUNTS, render
from slurm_releasable.report.totals import (
    comparison_rows,
    peak_tokens,
    tokens_by_group,
    totals,
    warnings,
)
from slurm_releasable.report.wording import NO_ACCOUNT
from slurm_releasable.slurm.record import SUSPEND_CAUSES

# With more runs than this, as from a folder of scenarios, the table has a row for each.
_MOST_COLUMNS = 4
_MOST_ROWS = 200


def write_page(
    path: str | os.PathLike[str],
    runs: Sequence[Run],
    *,
    title: str,
    notes: Sequence[str] = (),
) -> None:
    write_text(Path(path), _pieces(runs, title, notes))


def render_page(runs: Sequence[Run], *, title: str, notes: Sequence[str] = ()) -> str:
    return "".join(_pieces(runs, title, notes))


def _pieces(runs: Sequence[Run], title: str, notes: Sequence[str]) -> Iterator[str]:
    table = [["", *(run.label for run in runs)]]
    table += [[heading, *cells] for heading, cells in comparison_rows(runs)]
    causes = {each.cause for run in runs for each in run.preemptions}
    # Replays of one trace share their jobs and their time axis; scenarios do not.
    compared = all(run.fidelity for run in runs)
    return render(
        "page.html.j2",
        title=title,
        table=table if len(runs) <= _MOST_COLUMNS else list(zip(*table, strict=True)),
        notes=[*notes, *(f"{run.label}: {note}" for run in runs for note in run.notes)],
        warnings=[f"{run.label}: {warning}" for run in runs for warning in warnings(run)],
        causes={cause: text for cause, text in SUSPEND_CAUSES.items() if cause in causes},
        findings=[observed_sentences(run) for run in runs],
        tables=[run_tables(run, _MOST_ROWS) for run in runs],
        compared=compared,
        # Without a "<", no name can end the script element.
        data=[
            (piece.replace("<", r"\u003c") for piece in _drawn(run, runs[-1] if compared else run))
            for run in runs
        ],
    )


def _drawn(run: Run, colors_from: Run) -> Iterator[str]:
    accounts = _largest_accounts(colors_from)
    fields = {
        "label": run.label,
        "length": max(totals(run).length, run.log_end if run.answers else 0),
        "origin": run.origin,
        "zone": run.zone,
        "pools": [
            {
                "name": name,
                "size": size,
                "peak": peak_tokens(run, name),
                "layers": list(_layers(run, name, accounts)),
            }
            for name, size in run.pools.items()
        ],
        "preemptions": [
            [round(each.time, 2), each.victim, each.preemptor, each.action, each.cause]
            for each in run.preemptions
        ],
    }
    return with_jobs(fields, map(_job, run.jobs))


def _largest_accounts(run: Run) -> list[str]:
    used: dict[str, float] = defaultdict(float)
    for job in run.jobs:
        if job.tokens:
            used[job.account] += job.seconds("running") * sum(job.tokens.values())
    return [account for account, _ in Counter(used).most_common(MOST_ACCOUNTS)]


def _layers(run: Run, resource: str, accounts: list[str]) -> Iterator[dict[str, Any]]:
    """A pool's use from the bottom up: by account, and then outside Slurm.

    The steps are flat: a time, the tokens from then on, a time, and so on.
    """
    steps: dict[int, list[float]] = defaultdict(list)
    places = {account: place for place, account in enumerate(accounts)}
    for place, time, used in tokens_by_group(
        run.jobs, resource, lambda job: places.get(job.account, MOST_ACCOUNTS)
    ):
        steps[place] += round(time, 2), used
    for place in sorted(steps):
        name = accounts[place] if place < len(accounts) else OTHER_ACCOUNTS
        name = name or (NO_ACCOUNT if len(accounts) > 1 else "jobs")
        yield {"name": name, "color": f"c{place}", "steps": steps[place]}
    outside = [(each.time, each.outside) for each in run.answers if each.resource == resource]
    if any(count for _, count in outside):
        flat = [number for time, used in outside for number in (round(time, 2), used)]
        yield {"name": "outside use", "color": "outside", "steps": flat}


def _job(job: JobHistory) -> dict[str, Any]:
    return {
        "id": job.id,
        "name": job.name,
        "user": job.user,
        "account": job.account,
        "partition": job.partition,
        "urgent": job.urgent,
        "cpus": job.cpus,
        "tokens": job.tokens,
        "state": job.state,
        "spans": [[s.activity, round(s.start, 2), round(s.end, 2)] for s in job.spans],
    }
