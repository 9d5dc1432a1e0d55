"""The silent nodes and the tokens withheld there, from the job records and the state file."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from slurm_releasable.errors import InputError
from slurm_releasable.site.explain import SCHEDULER_REASONS
from slurm_releasable.site.live import Job
from slurm_releasable.slurm.record import Record
from slurm_releasable.slurm.state_file import UNKNOWN_JOBS, SavedJob, read_state


@dataclass(frozen=True)
class Holder:
    """A job that may still run on silent `nodes`. Its id is None if it is not known."""

    job: int | None
    tokens: dict[str, int]
    nodes: dict[str, float | None]
    """When each fell silent, where that is known."""


@dataclass(frozen=True)
class SilentNode:
    """A job on several silent nodes has all its `tokens` listed under each."""

    name: str
    since: float | None
    jobs: list[int]
    tokens: dict[str, int]
    job_labels: list[str] = field(default_factory=list)
    """`jobs` as squeue shows them; `status` fills this in."""


@dataclass(frozen=True)
class Silence:
    holders: list[Holder] = field(default_factory=list)
    withholds_all: bool = False
    """The state file was unusable, so every free token is withheld."""
    has_state_file: bool = False
    problem: str | None = None
    """Why the state file that is there cannot be used."""

    def nodes(self) -> list[SilentNode]:
        by_node: dict[str, list[Holder]] = {}
        for holder in self.holders:
            for name in holder.nodes:
                by_node.setdefault(name, []).append(holder)
        return [
            SilentNode(
                name,
                min(filter(None, (each.nodes[name] for each in holders)), default=None),
                sorted({each.job for each in holders if each.job}),
                total_tokens(holders),
            )
            for name, holders in sorted(by_node.items())
        ]

    def withheld(self, resource: str, free: int | None) -> int:
        known = total_tokens(self.holders).get(resource, 0)
        return max(known, free or 0) if self.withholds_all else known


def total_tokens(holders: Iterable[Holder]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for holder in holders:
        total.update(holder.tokens)
    return dict(total)


def state_folder(config: dict[str, str]) -> Path | None:
    return Path(config["statesavelocation"]) if config.get("statesavelocation") else None


def find_silence(folder: Path | None, jobs: Iterable[Job]) -> Silence:
    """`folder` is StateSaveLocation. `jobs` should include those that have ended."""
    saved = problem = None
    try:
        saved = read_state(folder) if folder else None
    except OSError:
        pass  # Most users may not read it, and have the job records alone.
    except InputError as error:
        problem = str(error)
    holders = _saved_holders(saved or [])
    listed = {(holder.job, node) for holder in holders for node in holder.nodes}
    known = {holder.job for holder in holders}
    awaited: set[str] = set()
    for job in jobs:
        if not job.record or not job.record.nodes:
            continue
        if job.record.waits_for_nodes:
            awaited.update(job.record.nodes if _is_current(job, job.record) else ())
        elif job.id not in known:
            holders.append(Holder(job.id, job.record.tokens, dict.fromkeys(job.record.nodes)))
            listed.update((job.id, node) for node in job.record.nodes)
    if awaited := awaited - {node for _, node in listed}:
        holders.append(Holder(None, {}, dict.fromkeys(awaited)))
    withholds_all = any(job.id == UNKNOWN_JOBS for job in saved or [])
    return Silence(holders, withholds_all, saved is not None, problem)


def _saved_holders(saved: list[SavedJob]) -> list[Holder]:
    now = time.time()
    holders = (
        # A time ahead marks a job that was killed as it started; its node is not silent yet.
        Holder(job.id or None, job.tokens, {n: at for n, at in job.nodes.items() if at <= now})
        for job in saved
    )
    return [holder for holder in holders if holder.nodes]


def _is_current(job: Job, record: Record) -> bool:
    """The plugin renews a pending job's record only when Slurm tries to start the job."""
    return not job.ended and (record.phase != "PENDING" or job.reason in SCHEDULER_REASONS)
