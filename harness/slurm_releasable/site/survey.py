"""The facts behind `status`, asked of Slurm once for each look."""

import math
import time
from dataclasses import dataclass, replace

from slurm_releasable.site import live
from slurm_releasable.site.config_state import config_state
from slurm_releasable.site.forecast import Pool, Queue, is_charged, is_lent
from slurm_releasable.site.outlook import setting_for
from slurm_releasable.site.ranks import read_ranks
from slurm_releasable.site.silent_nodes import Silence, find_silence, state_folder, total_tokens
from slurm_releasable.slurm.releasable_conf import SELECT_TYPE, ReleasableConf


@dataclass(frozen=True)
class Survey:
    """`conf` is the releasable.conf in force. `jobs` leaves out those that have ended."""

    time: float
    config: dict[str, str]
    conf: ReleasableConf | None
    mistake: str | None
    jobs: list[live.Job]
    ended: list[live.Job]
    silence: Silence
    counts: dict[str, live.Count | None]
    """For each resource to show; None where Slurm hides it."""
    nodes: list[live.NodeState]

    @property
    def enabled(self) -> bool:
        return self.config.get("selecttype") == SELECT_TYPE

    @property
    def is_partial(self) -> bool:
        is_private = "jobs" in self.config.get("privatedata", "").lower()
        return is_private and not live.is_privileged(self.config)

    @property
    def releasable(self) -> list[str] | None:
        return [resource.tres for resource in self.conf.resources] if self.conf else None


def take_survey() -> Survey:
    config = live.running_config()
    state = config_state(live.conf_path(config), config)
    with_ended = live.jobs(with_ended=True)
    now = time.time()
    jobs = [job for job in with_ended if not job.ended]
    ended = [job for job in with_ended if job.ended]
    enabled = config.get("selecttype") == SELECT_TYPE
    silence = find_silence(state_folder(config), with_ended) if enabled else Silence()
    licenses = live.license_counts()
    names = [each.tres for each in state.in_force.resources] if state.in_force else list(licenses)
    names += [name for job in jobs if job.record for name in job.record.tokens]
    names += [name for holder in silence.holders for name in holder.tokens]
    nodes = live.nodes() if any(name.startswith("gres/") for name in names) else []
    counts = {
        name: live.gres_count(name[5:], nodes) if name.startswith("gres/") else licenses.get(name)
        for name in dict.fromkeys(names)
    }
    return Survey(now, config, state.in_force, state.mistake, jobs, ended, silence, counts, nodes)


def free_tokens(name: str, count: live.Count, jobs: list[live.Job], silence: Silence) -> int:
    """Slurm counts withheld tokens as free, unless it charges them to their job or a held one."""
    if silence.withholds_all:
        return 0
    charged = {job.id: job for job in jobs if is_charged(job)}
    # A requeued job's record does not name the silent nodes of its last run.
    same_run = {job.id for job in charged.values() if job.record and job.record.nodes}
    withheld = total_tokens(each for each in silence.holders if each.job not in same_run)
    records = (job.record for job in charged.values() if job.record)
    held = sum(record.tokens.get(name, 0) for record in records if record.phase == "HOLDING")
    return max(0, count.free - max(0, withheld.get(name, 0) - held))


def queue_of(survey: Survey) -> Queue:
    """Asks Slurm for the ranks, and for the jobs' CPUs if there is a victim."""
    return Queue(
        survey.time,
        survey.jobs,
        _pools(survey),
        read_ranks(survey.config),
        live.job_cpus() if any(map(is_lent, survey.jobs)) else {},
        lambda job: min(setting_for(job, survey.conf, "ReleaseTimeout"), default=math.inf),
        survey.conf is None or survey.conf.mode == "Enforce",
    )


def _pools(survey: Survey) -> dict[Pool, live.Count]:
    pools: dict[Pool, live.Count] = {}
    for name, count in survey.counts.items():
        if name.startswith("gres/"):
            on_nodes = {node.name: live.gres_count(name[5:], [node]) for node in survey.nodes}
            pools |= {(name, node): each for node, each in on_nodes.items() if each}
        elif count:
            free = free_tokens(name, count, survey.jobs, survey.silence)
            pools[name, ""] = replace(count, free=free)
    return pools
