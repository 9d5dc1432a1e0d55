"""Each license server's count as `status` shows it, with the use that Slurm does not know of."""

from collections import Counter
from dataclasses import dataclass

from slurm_releasable.site.live import Job
from slurm_releasable.slurm.status_file import JobUse, OutsideCheckout, ServerView

_NAMED = 5


@dataclass(frozen=True)
class Mismatch:
    """A job whose checkouts differ from its request."""

    id: int
    label: str
    user: str
    requested: int
    checked_out: int
    charged: int
    idle_token_hours: float | None


@dataclass(frozen=True)
class ServerStatus:
    """The counts are those of the last answer, and None before the first."""

    name: str
    feature: str
    answered: float | None
    problem: str | None
    total: int | None
    in_use: int | None
    free: int | None
    queued: int | None
    outside: int | None
    room: int | None
    headroom: int
    outside_checkouts: list[OutsideCheckout]
    jobs: list[Mismatch]


def server_status(view: ServerView, jobs: list[Job], only_user: str | None) -> ServerStatus:
    """`jobs` are those that the caller may see. `only_user` hides all others' checkouts."""

    def known(count: int) -> int | None:
        return None if view.answered is None else count

    by_id = {job.id: job for job in jobs}
    mismatches = [_mismatch(use, by_id[use.job]) for use in view.jobs if _differs(use, by_id)]
    mismatches.sort(key=lambda each: (-abs(each.requested - each.checked_out), each.id))
    return ServerStatus(
        view.name,
        view.feature,
        view.answered,
        view.problem,
        known(view.total),
        known(view.total - view.free),
        known(view.free),
        known(view.queued),
        known(view.outside),
        known(view.room),
        view.headroom,
        _by_user_and_host(view.outside_checkouts, only_user),
        mismatches,
    )


def count_sentences(resource: str, server: ServerStatus) -> list[str]:
    """For a job that waits for these tokens."""
    sentences = [problem] if (problem := problem_sentence(resource, server)) else []
    if server.answered is None:
        return sentences
    sentences.append(
        f"the server has {server.total} of {resource}: {server.free} are free, and "
        f"{server.outside} are in use outside Slurm"
    )
    if outside := [f"{e.user} on {e.host} has {e.count}" for e in server.outside_checkouts]:
        sentences.append(f"outside Slurm, {_first(outside)}")
    if over := [e for e in server.jobs if e.checked_out > e.requested]:
        jobs = [f"job {e.label} has {e.checked_out} and asked for {e.requested}" for e in over]
        sentences.append(_first(jobs))
    if server.headroom:
        sentences.append(f"a job starts only if Headroom={server.headroom} stay free after it")
    return sentences


def problem_sentence(resource: str, server: ServerStatus) -> str | None:
    if server.problem:
        return f"no handover of {resource} starts while its server fails: {server.problem}"
    if server.answered is None:
        return f"no job gets {resource} until its server, {server.name}, has been asked"
    return None


def use_sentence(resource: str, use: Mismatch) -> str:
    fact = f"it asked for {use.requested} of {resource} and has {use.checked_out} checked out"
    if use.checked_out > use.requested:
        return f"{fact}, so it is charged for {use.charged}"
    hours = use.idle_token_hours
    so_far = "" if hours is None else f" ({hours:.1f} token-hours so far)"
    return f"{fact}, so {use.requested - use.checked_out} are idle{so_far}"


def _differs(use: JobUse, jobs: dict[int, Job]) -> bool:
    """A job that does not run is meant to have no checkout."""
    if use.job not in jobs or not use.charged:
        return False
    return jobs[use.job].state == "RUNNING" or use.checked_out > use.requested


def _mismatch(use: JobUse, job: Job) -> Mismatch:
    seconds = use.idle_token_seconds
    hours = None if seconds is None else seconds / 3600
    return Mismatch(job.id, job.label, job.user, use.requested, use.checked_out, use.charged, hours)


def _by_user_and_host(
    checkouts: list[OutsideCheckout], only_user: str | None
) -> list[OutsideCheckout]:
    counts: Counter[tuple[str, str]] = Counter()
    for each in checkouts:
        if only_user in (None, each.user):
            counts[each.user, each.host] += each.count
    return [OutsideCheckout(user, host, count) for (user, host), count in counts.most_common()]


def _first(items: list[str]) -> str:
    more = f", and {len(items) - _NAMED} more" if len(items) > _NAMED else ""
    return ", ".join(items[:_NAMED]) + more
