"""The tables below the totals, as the terminal and the page both show them."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from slurm_releasable.report.breakdown import AccountUse, Breakdown, Use, breakdown, use_of
from slurm_releasable.report.model import JobHistory, Run
from slurm_releasable.report.observed import Observed, observed
from slurm_releasable.report.wording import (
    NO_ACCOUNT,
    amount,
    brief,
    counted,
    date,
    duration,
    license_name,
)

_Row = TypeVar("_Row")
_CAUSES = {"preempted": "rank", "owner": "ownership"}


@dataclass(frozen=True)
class Table:
    """The first `names` columns hold text, and the others figures."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    names: int
    note: str = ""


def table_of(
    title: str,
    items: Sequence[_Row],
    names: dict[str, Callable[[_Row], str]],
    figures: dict[str, Callable[[_Row], str]],
    note: str = "",
    most: int | None = None,
) -> Table:
    """A figure that no row has gets no column."""
    shown = items[:most]
    figures = {name: cell for name, cell in figures.items() if any(cell(r) != "-" for r in shown)}
    rows = [[cell(item) for cell in (names | figures).values()] for item in shown]
    if len(shown) < len(items):
        title += f" (the first {len(shown)} of {len(items):,})"
    return Table(title, [*names, *figures], rows, len(names), note)


def run_tables(run: Run, most_rows: int) -> list[Table]:
    uses = breakdown(run)
    tables = [
        *_would_have(run, most_rows),
        _licenses(uses),
        _servers(uses),
        *_accounts(uses, most_rows),
        _users(uses, most_rows),
        _idle_jobs(run, most_rows),
    ]
    return [table for table in tables if table.rows]


def observed_sentences(run: Run) -> list[str]:
    """What Mode=Observe found, for someone who decides whether to switch it off."""
    seen = observed(run)
    if seen is None:
        return []
    if not seen.handovers:
        return ["Under Mode=Observe, the plugin found no job that it could have started sooner."]
    return list(_findings(seen))


def _findings(seen: Observed) -> Iterator[str]:
    owners = f" ({seen.for_owners:,} for an owner)" if seen.for_owners else ""
    handovers = counted(len(seen.handovers), "handover")
    yield f"Under Mode=Observe, the plugin would have made {handovers}{owners}."
    if seen.saved_median is not None:
        yield (
            f"That would have saved about {brief(seen.saved_seconds)} of waiting, "
            f"{brief(seen.saved_median)} for the median job."
        )
        yield (
            f"The victims would have been suspended for {brief(seen.suspended_seconds)} in all "
            "and lost no work, where requeuing them would have thrown away "
            f"{amount(seen.requeue_core_hours)} core-hours."
        )
    if seen.never_started:
        jobs = counted(seen.never_started, "job")
        yield f"No saving is counted for {jobs} that had not started when the log ends."


def _would_have(run: Run, most: int) -> Iterator[Table]:
    if seen := observed(run):
        yield table_of(
            "What the plugin would have done",
            sorted(seen.handovers, key=lambda each: -(each.saved_seconds or 0)),
            {
                "When": lambda each: date((run.origin or 0) + each.time),
                "Job": lambda each: f"{each.job} {each.name}".strip(),
                "Victims": lambda each: ", ".join(each.victims),
                "By": lambda each: _CAUSES.get(each.cause, each.cause),
            },
            {
                "Waited": lambda each: duration(each.waited_seconds),
                "Would have saved": lambda each: duration(each.saved_seconds),
            },
            "Jobs that name the same victim get its tokens in turn. What a victim's later end "
            "does to other jobs is left out; the plan command simulates that.",
            most,
        )


def _licenses(uses: Breakdown) -> Table:
    return table_of(
        "By license",
        uses.licenses,
        {"License": lambda each: license_name(each.resource)},
        {
            "Pool": lambda each: amount(each.pool),
            "Peak": lambda each: amount(each.peak_tokens),
            "Jobs": lambda each: amount(each.jobs),
            "Mean wait": lambda each: duration(each.wait_mean),
            "Token-hours": lambda each: amount(each.token_hours),
        },
    )


def _servers(uses: Breakdown) -> Table:
    return table_of(
        "Token-hours at the license server",
        [e for e in uses.licenses if e.outside_peak is not None or e.idle_token_hours is not None],
        {"License": lambda each: license_name(each.resource)},
        {
            "Idle": lambda each: amount(each.idle_token_hours),
            "Not asked for": lambda each: amount(each.unrequested_token_hours),
            "Outside use": lambda each: amount(each.outside_token_hours),
            "Most tokens outside": lambda each: amount(each.outside_peak),
            "No answer for": lambda each: duration(each.server_failed_seconds or None),
        },
        "Idle tokens were asked for and not checked out. Outside use is that of no job, such as "
        "a desktop's.",
    )


def _accounts(uses: Breakdown, most: int) -> Iterator[Table]:
    names: dict[str, Callable[[AccountUse], str]] = {
        "Account": lambda each: each.account or NO_ACCOUNT,
        "License": lambda each: license_name(each.resource),
    }
    accounts = sorted(uses.accounts, key=lambda each: -each.token_hours)
    yield table_of(
        "By account",
        [each for each in accounts if each.jobs] if any(each.account for each in accounts) else [],
        names,
        {
            "Jobs": lambda each: amount(each.jobs),
            "Mean wait": lambda each: duration(each.wait_mean),
            "Token-hours": lambda each: amount(each.token_hours),
            "Idle": lambda each: amount(each.idle_token_hours),
        },
        most=most,
    )
    yield table_of(
        "Token-hours lent and borrowed",
        sorted(
            (each for each in accounts if each.owned_token_hours is not None),
            key=lambda each: -(each.lent_token_hours or 0) - (each.borrowed_token_hours or 0),
        ),
        names,
        {
            "Owned": lambda each: amount(each.owned_token_hours),
            "Lent": lambda each: amount(each.lent_token_hours),
            "Borrowed": lambda each: amount(each.borrowed_token_hours),
        },
        "An owner includes its sub-accounts. What is borrowed includes tokens that nobody owns.",
        most,
    )


def _users(uses: Breakdown, most: int) -> Table:
    users = [u for u in uses.users if u.idle_token_hours or u.unrequested_token_hours]
    return table_of(
        "Idle token-hours by user",
        sorted(users, key=lambda each: -(each.idle_token_hours or 0)),
        {
            "User": lambda each: each.user or "(unknown)",
            "License": lambda each: license_name(each.resource),
        },
        {
            "Jobs": lambda each: amount(each.jobs),
            "Token-hours": lambda each: amount(each.token_hours),
            "Idle": lambda each: amount(each.idle_token_hours),
            "Not asked for": lambda each: amount(each.unrequested_token_hours),
        },
        most=most,
    )


@dataclass(frozen=True, slots=True)
class _JobUse:
    job: JobHistory
    resource: str
    use: Use

    def waste(self) -> tuple[float, float]:
        return self.use.idle_token_hours or 0, self.use.unrequested_token_hours or 0

    def greatest(self, field: str) -> str:
        charges = (each for each in self.job.charges or () if each.resource == self.resource)
        return amount(max(getattr(each, field) or 0 for each in charges))


def _idle_jobs(run: Run, most: int) -> Table:
    uses = (
        _JobUse(job, resource, use_of(job, resource))
        for job in run.jobs
        if job.charges
        for resource in job.tokens
        if any(c.resource == resource and (c.idle or c.unrequested) for c in job.charges)
    )
    worst = heapq.nlargest(most + 1, uses, key=_JobUse.waste)
    return table_of(
        "Idle token-hours by job" + (f" (the first {most})" if len(worst) > most else ""),
        worst[:most],
        {
            "Job": lambda each: f"{each.job.id} {each.job.name}".strip(),
            "User": lambda each: each.job.user,
            "License": lambda each: license_name(each.resource),
        },
        {
            "Asked for": lambda each: each.greatest("requested"),
            "Checked out at most": lambda each: each.greatest("checked_out"),
            "Idle": lambda each: amount(each.use.idle_token_hours),
            "Not asked for": lambda each: amount(each.use.unrequested_token_hours),
        },
    )
