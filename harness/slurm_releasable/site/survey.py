"""The facts behind `status`, asked of Slurm once for each look."""

import contextlib
import math
import os
import pwd
import time
from dataclasses import dataclass, replace
from functools import cached_property

from slurm_releasable.errors import SetupError
from slurm_releasable.site import live
from slurm_releasable.site.config_state import ConfigState, config_state
from slurm_releasable.site.outlook import setting_for
from slurm_releasable.site.owners import Ownership, owner_statuses
from slurm_releasable.site.plugin_view import PluginView, read_view
from slurm_releasable.site.queue import Pool, Queue, cause_of, is_charged, is_lent
from slurm_releasable.site.ranks import read_ranks
from slurm_releasable.site.servers import ServerStatus, server_status
from slurm_releasable.site.silent_nodes import Silence, find_silence, state_folder, total_tokens
from slurm_releasable.slurm.releasable_conf import SELECT_TYPE, ReleasableConf, Resource


@dataclass(frozen=True)
class Survey:
    """`jobs` leaves out those that have ended."""

    time: float
    config: dict[str, str]
    conf_state: ConfigState
    jobs: list[live.Job]
    ended: list[live.Job]
    silence: Silence
    counts: dict[str, live.Count | None]
    """For each resource to show; None where Slurm hides it."""
    nodes: list[live.NodeState]
    view: PluginView

    @property
    def conf(self) -> ReleasableConf | None:
        """The releasable.conf in force."""
        return self.conf_state.in_force

    @cached_property
    def servers(self) -> dict[str, ServerStatus]:
        """By resource. The status file can still be readable just after PrivateData is set."""
        only_user = _own_name() if self.is_partial else None
        views = self.view.servers.items()
        return {name: server_status(view, self.jobs, only_user) for name, view in views}

    @cached_property
    def settings(self) -> dict[str, Resource]:
        return {each.tres: each for each in self.conf.resources} if self.conf else {}

    @property
    def without_server(self) -> dict[str, Resource]:
        """The resources that lend nothing for lack of the key."""
        if not self.enabled or (self.conf and self.conf.mode == "Observe"):
            return {}
        return {name: each for name, each in self.settings.items() if each.lacks_server}

    @property
    def enabled(self) -> bool:
        return self.config.get("selecttype") == SELECT_TYPE

    @property
    def is_partial(self) -> bool:
        is_private = "jobs" in self.config.get("privatedata", "").lower()
        return is_private and not live.is_privileged(self.config)

    @property
    def releasable(self) -> list[str] | None:
        return list(self.settings) if self.conf else None


def take_survey() -> Survey:
    config = live.running_config()
    state = config_state(live.conf_path(config), config)
    with_ended = live.jobs(with_ended=True)
    now = time.time()
    enabled = config.get("selecttype") == SELECT_TYPE
    silence = find_silence(state_folder(config), with_ended) if enabled else Silence()
    view = read_view(config) if enabled else PluginView()
    jobs = view.with_charges([job for job in with_ended if not job.ended])
    ended = [job for job in with_ended if job.ended]
    licenses = live.license_counts()
    names = [each.tres for each in state.in_force.resources] if state.in_force else list(licenses)
    names += [name for job in jobs if job.record for name in job.record.tokens]
    names += [name for holder in silence.holders for name in holder.tokens]
    nodes = live.nodes() if any(name.startswith("gres/") for name in names) else []
    counts = {
        name: live.gres_count(name[5:], nodes) if name.startswith("gres/") else licenses.get(name)
        for name in dict.fromkeys(names)
    }
    return Survey(now, config, state, jobs, ended, silence, counts, nodes, view)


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
    """Asks Slurm for the ranks and reservations, and for the jobs' CPUs if there is a victim."""
    servers = survey.view.servers
    failing = {name for name, view in servers.items() if view.problem}
    return Queue(
        survey.time,
        survey.jobs,
        _pools(survey),
        read_ranks(survey.config),
        live.job_cpus() if any(map(is_lent, survey.jobs)) else {},
        lambda job: min(setting_for(job, survey.conf, "ReleaseTimeout"), default=math.inf),
        survey.conf is None or survey.conf.mode == "Enforce",
        frozenset({*survey.without_server, *failing}),
        {name: view for name, view in servers.items() if view.answered is not None},
        _unseen_servers(survey),
        _ownership(survey),
        live.reservations(),
    )


def _own_name() -> str:
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return ""


def _unseen_servers(survey: Survey) -> frozenset[str]:
    if survey.view.file:
        return frozenset()
    if survey.conf is None:
        return frozenset(survey.counts)
    return frozenset(name for name, each in survey.settings.items() if each.server)


def _ownership(survey: Survey) -> Ownership:
    owners = {
        view.resource: {each.account: each for each in owner_statuses(view)}
        for view in survey.view.resources
        if view.owners
    }
    if not owners:
        # The file or the job records may still show that there are some.
        named = [name for name, each in survey.settings.items() if each.owners]
        met = [job for job in survey.jobs if cause_of(job) in ("owner", "owned")]
        named += [name for name in survey.counts if any(job.uses(name) for job in met)]
        return Ownership({name: {} for name in named})
    with contextlib.suppress(SetupError):
        accounts = live.accounts(survey.config)
        return Ownership(owners, {name: each.parent for name, each in accounts.items()})
    return Ownership(owners)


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
