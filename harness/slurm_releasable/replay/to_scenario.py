"""A plan as a scenario file that holds no user's or job's name."""

import math
import shlex
from collections.abc import Iterator
from typing import Any

import yaml

from slurm_releasable.cluster.spec import USERS
from slurm_releasable.errors import InputError
from slurm_releasable.replay import accounts, policy
from slurm_releasable.replay.order import JobEvent, job_events
from slurm_releasable.replay.plan import Plan

MAX_JOBS = 1000
_MOST_CONTAINERS = 4
_SHORTEST_WORK, _SHORTEST_SLEEP = 0.5, 0.1


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def scenario_text(plan: Plan, speed: float) -> str:
    """A scenario runs on the real clock, so the trace's times are divided by `speed`."""
    if len(plan.jobs) > MAX_JOBS:
        raise InputError(
            f"a scenario is limited to {MAX_JOBS} jobs, and the window has {len(plan.jobs)}; "
            "choose fewer with --start, --length or --jobs"
        )
    document = {
        "version": 1,
        "name": f"{len(plan.jobs)} jobs of a trace, {speed:g} times as fast",
        "cluster": _cluster(plan),
        "steps": list(_steps(plan, speed)),
    }
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, width=200)


def _cluster(plan: Plan) -> dict[str, Any]:
    lines = policy.lines_of(policy.scheduling_settings(plan, "releasable"))
    lines += [f"NodeName={name} {policy.node_settings(plan, name)}" for name in plan.site.nodes]
    lines += policy.partition_lines(plan, "releasable")
    cluster = {
        "slurm.conf": "".join(f"{line}\n" for line in lines),
        "gres.conf": policy.gres_conf(plan),
        "releasable.conf": policy.releasable_conf(plan),
        "sacctmgr": list(map(shlex.join, accounts.sacctmgr_commands(plan, USERS))),
        "packed": len(plan.site.nodes) > _MOST_CONTAINERS,
    }
    return {key: value for key, value in cluster.items() if value}


def _steps(plan: Plan, speed: float) -> Iterator[dict[str, Any]]:
    users: dict[str, str] = {}
    now = 0.0
    for happening in job_events(plan.jobs):
        if (pause := round(happening.time / speed - now, 1)) >= _SHORTEST_SLEEP:
            yield {"sleep": pause}
            now += pause
        if happening.what != "submit":
            yield from _logged(happening)
            continue
        job = plan.jobs[happening.job]
        # A limit would count real minutes, and a loaded machine could then time a job out.
        options = [each for each in policy.sbatch_options(job, plan) if "--time=" not in each]
        # A job from an event log runs until a step finishes it.
        work = "" if job.marks else f" --work {max(_SHORTEST_WORK, job.run_seconds / speed):.1f}"
        yield {
            "sbatch": " ".join([f"--job-name={_name(happening.job)}", *options]),
            "script": f"exec solver{work}",
            "user": users.setdefault(job.user, USERS[len(users) % len(USERS)]),
        }
    for index, job in enumerate(plan.jobs):
        if job.marks and job.marks[-1][1] != "done":
            yield {"finish": _name(index)}
    in_turn = sum(job.run_seconds / speed + 5 for job in plan.jobs)
    everyone = dict.fromkeys(map(_name, range(len(plan.jobs))), "completed")
    yield {"expect": everyone, "within": 30 + math.ceil(in_turn)}


def _logged(happening: JobEvent) -> Iterator[dict[str, Any]]:
    name = _name(happening.job)
    if happening.what == "done":
        yield {"finish": name}
        yield {"expect": {name: "completed"}}
    elif happening.what == "begin":
        yield {"expect": {name: {"work": "at least 0.1"}}}
    else:
        resumed = {"event": "resume", "job": name, "times": f"at least {happening.nth}"}
        yield {"expect": {"events": resumed}}


def _name(index: int) -> str:
    return f"job{index + 1}"
