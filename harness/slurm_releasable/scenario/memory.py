"""Hold LendMemory to what the kernel counts. Sizes are in MB."""

from collections.abc import Iterator

from slurm_releasable.scenario.history import History, MemorySample
from slurm_releasable.scenario.rules import Rules
from slurm_releasable.scenario.snapshot import ALLOCATED, Job, Pool

_SLACK = 8
"""A frozen job's slurmstepd runs on, and is charged to the job."""


def _allocation(job: Job, node: str) -> int:
    return job.tokens.get(Pool("mem", node), 0)


class Memory:
    def __init__(self, history: History, rules: Rules) -> None:
        self._history = history
        self._rules = rules

    def oom_kill(self) -> str | None:
        history = self._history
        for node, sample in history.memory.items():
            for number in sorted(sample.oom_killed):
                job = history.jobs.get(number, f"job {number}")
                return f"the kernel killed a process of {job} on {node} for lack of memory"
            if sample.oom_kills > history.oom_kills_before[node]:
                return "the kernel killed a process for lack of memory"
        return None

    def overdraft(self) -> str | None:
        """A job that can run may fill its allocation; any other has what is resident."""
        slurm = self._history.slurm
        for node, sample in self._history.memory.items():
            if not self._rules.counts_memory or Pool("mem", node) not in slurm.counts:
                continue
            shares = [(job, *self._share(job, node, sample)) for job in slurm.in_state(*ALLOCATED)]
            total = slurm.counts[Pool("mem", node)].total
            if (used := sum(size for _, size, _ in shares)) > total:
                jobs = ", ".join(f"{job} {how}" for job, size, how in shares if size)
                return f"{used} of the {total} MB of {node} could be in use at once: {jobs}"
        return None

    def _share(self, job: Job, node: str, sample: MemorySample) -> tuple[int, str]:
        allocation = _allocation(job, node)
        if job.id in sample.running:
            return allocation, f"runs with {allocation}"
        resident = min(allocation, sample.resident.get(job.id, 0))
        return max(0, resident - _SLACK), f"still has {resident}"

    def is_taken(self, job: Job) -> bool:
        """Whether a suspended job would not fit in memory if it resumed now."""
        slurm = self._history.slurm
        if not self._rules.lends_memory or not self._rules.counts_memory:
            return False
        others = [each for each in slurm.in_state(*ALLOCATED) if each is not job]
        counts = {node: slurm.counts.get(Pool("mem", node)) for node in job.nodes}
        return any(
            _allocation(job, node) + sum(self._kept(each, node) for each in others)
            > count.total - count.withheld
            for node, count in counts.items()
            if count
        )

    def _kept(self, job: Job, node: str) -> int:
        sample = self._history.memory.get(node)
        if not (sample and job.is_released and job.record and job.record.swapped):
            return _allocation(job, node)
        return min(_allocation(job, node), sample.resident.get(job.id, 0) + _SLACK)

    def left_to_move(self, held: Job) -> int:
        """A preemptor may wait past ReleaseTimeout for as long as this falls."""
        return sum(self._residents(held)) // _SLACK if held.cause == "memory" else 0

    def _residents(self, held: Job) -> Iterator[int]:
        history = self._history
        for sample in filter(None, map(history.memory.get, held.nodes)):
            for job in history.slurm.in_state("SUSPENDED"):
                yield sample.resident.get(job.id, 0) if job.lends_memory else 0
