"""Tell the plugin which part of LastConsumed is a suspended job's own checkout.

Slurm takes that part for outside use. It must hold other jobs back, but not the job itself.
A note in the job's AdminComment says so; docs/formats.md defines it.
"""

import re
from collections import Counter
from collections.abc import Sequence

from slurm_releasable.site import live
from slurm_releasable.site.license_server.model import Holder
from slurm_releasable.site.license_server.users import uid_of

_RELEASED_PHASES = ("DRAINING", "RELEASED", "WAITING")
_STARTED_STATES = ("RUNNING", "SUSPENDED", "STOPPED", "COMPLETING")


def note_kept_checkouts(remote_license: str, checkouts: Sequence[Holder]) -> None:
    name = remote_license.lower()
    jobs = [job for job in live.jobs() if job.state in _STARTED_STATES]
    kept = kept_tokens(f"license/{name}", jobs, checkouts)
    old_note = re.compile(rf" ?\[releasable-kept/1 {re.escape(name)} [^\]]*\]")
    for job in jobs:
        comment = old_note.sub("", job.admin_comment).strip()
        if count := kept.get(job.id):
            note = f"[releasable-kept/1 {name} ran={job.time_used:.0f} tokens={count}]"
            comment = f"{comment} {note}".strip()
        if comment != job.admin_comment:
            live.ask("scontrol", "update", f"JobId={job.label}", f"AdminComment={comment}")


def kept_tokens(
    resource: str, jobs: Sequence[live.Job], checkouts: Sequence[Holder]
) -> dict[int, int]:
    """By id of a released job: what its user has on its nodes, beyond what Slurm counts there."""
    unclaimed: Counter[tuple[int | str, str]] = Counter()
    for each in checkouts:
        unclaimed[_place(each.user, each.host)] += each.count
    kept = {}
    for job in sorted(jobs, key=_is_released):
        tokens = job.record.tokens.get(resource, 0) if job.record else 0
        left = tokens = tokens or job.asks(resource)
        for place in (_place(job.user, node) for node in job.nodes if tokens):
            taken = min(left, unclaimed[place])
            unclaimed[place] -= taken
            left -= taken
        if _is_released(job) and left < tokens:
            kept[job.id] = tokens - left
    return kept


def _is_released(job: live.Job) -> bool:
    return job.record is not None and job.record.phase in _RELEASED_PHASES


def _place(user: str, host: str) -> tuple[int | str, str]:
    uid = uid_of(user)
    return user.lower() if uid is None else uid, host.partition(".")[0].lower()
