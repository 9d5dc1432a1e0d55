"""Random jobs, operator commands and troubles, as scenario steps."""

import random
from dataclasses import dataclass, field
from typing import Any

from slurm_releasable.chaos import cluster as names
from slurm_releasable.chaos.cluster import ChaosCluster
from slurm_releasable.scenario.steps.faults import DOWN_SECONDS

Step = dict[str, Any]
_SHARES = (*[3] * len(names.PLAIN), 3, 4, 1)
_ACTIVE = "RUNNING,SUSPENDED,CONFIGURING"


@dataclass(frozen=True)
class Action:
    steps: list[Step]
    subject: str = ""
    """What it occupies until it is undone, so that no other action touches that meanwhile."""
    undo: list[Step] = field(default_factory=list)
    lasts: float = 0.0
    """Seconds until the undoing."""


def helper(words: str) -> Step:
    """Slurm may refuse it: the job may have moved on since it was picked."""
    return {"run": f"chaos {words}", "status": "any"}


def _tokens(rng: random.Random, resource: str, tier: str) -> str:
    count = rng.choice((2, 3, 4, 4, 5, 8) if tier == "low" else (2, 4, 5, 6, 7, 8))
    if resource == names.GRES:
        return f"--gres={resource}:{count}"
    wanted, extra = f"-L {resource}:{count}", rng.random()
    if extra < 0.08:
        return f"{wanted},{names.KEPT}:{rng.randint(1, 2)}"
    if extra < 0.14 and resource != names.SERVED:
        other = rng.choice([each for each in (*names.PLAIN, names.HOOKED) if each != resource])
        return f"{wanted},{other}:{rng.randint(1, 3)}"
    if extra < 0.18 and resource != names.SERVED:
        return f"{wanted} --gres={names.GRES}:{rng.randint(1, 3)}"
    return wanted


def job(rng: random.Random, cluster: ChaosCluster, tier: str) -> Step:
    resource = rng.choices((*names.PLAIN, names.HOOKED, names.GRES, names.SERVED), _SHARES)[0]
    ticks = rng.randint(*{"urgent": (0, 1), "mid": (1, 6)}.get(tier, (10, 300)))
    tokens = _tokens(rng, resource, tier)
    options = [f"-J {tier}-{resource.rpartition(':')[2]} -p {tier} -o /dev/null", tokens]
    script, shape = f"exec chaos work {ticks}", rng.random()
    if resource == names.SERVED:
        count = tokens.split()[1].split(",")[0]
        told = "" if cluster.grace else " --lets-go command --job $SLURM_JOB_ID"
        script = f"exec solver --tokens {count} --work {ticks / 2:g} --when-refused die{told}"
        options.append(f"-w {names.SERVED_NODE}")
    elif shape < 0.12:
        options.append("-N 2")
        # As a child, srun could outlive its script unseen by proctrack/linuxproc.
        script = f"exec srun chaos work {ticks}"
    elif shape < 0.2:
        options.append(f"--array=1-{rng.randint(2, 3)}")
    elif shape < 0.24:
        options.append("--no-requeue")
    if (cores := rng.choice((1, 1, 1, 2, 4))) > 1:
        options.append(f"-c {cores}")
    return {"sbatch": " ".join(options), "script": script}


def plain_job(rng: random.Random, cluster: ChaosCluster) -> Step:
    """Takes cores only. Its tier keeps it from being suspended, which is stock Slurm's affair."""
    cores = rng.choice((cluster.cores // 2, cluster.cores))
    options = f"-J plain -p urgent -o /dev/null -c {cores}"
    return {"sbatch": options, "script": f"exec chaos work {rng.randint(1, 4)}"}


def operator(rng: random.Random) -> tuple[str, Action]:
    def pick(states: str, command: str) -> list[Step]:
        return [helper(f"pick {states} {rng.randrange(100)} {command}")]

    state = rng.choice(("RUNNING", "SUSPENDED", "CONFIGURING", _ACTIVE))
    update = f"scontrol update PartitionName={rng.choice(names.TIERS)}"
    lasts = rng.uniform(0, 4)
    actions = {
        "suspend": Action(pick(state, "scontrol suspend"), "", [helper("resume")], lasts),
        "resume": Action(pick("SUSPENDED", "scontrol resume")),
        "cancel": Action(pick(state, "scancel")),
        "requeue": Action(pick(state, "scontrol requeue")),
        "hold": Action(pick("PENDING", "scontrol hold"), "", [helper("release")], lasts),
        "update-partition": Action([{"run": f"{update} DefaultTime={rng.randint(60, 600)}"}]),
        "reconfigure": Action([{"reconfigure": "slurmctld"}], "controller"),
    }
    kind = rng.choices(list(actions), (4, 3, 3, 3, 2, 2, 1))[0]
    return kind, actions[kind]


def trouble(rng: random.Random, cluster: ChaosCluster) -> tuple[str, Action]:
    """A hook or the license server misbehaves for a while."""
    lasts = rng.uniform(2, 12)
    kinds = ["slow-hook", "slow-hook", "failing-hook", "hanging-hook"]
    kind = rng.choice(kinds + ["outside-use", "outside-use", "server-outage"] * cluster.outside_use)
    if kind == "outside-use":
        taken, none = (
            {"server": {"outside": {names.SERVED: n}}} for n in (rng.randint(1, names.POOL), 0)
        )
        return kind, Action([taken], kind, [none], lasts)
    if kind == "server-outage":
        out, up = ({"server": {"state": each}} for each in (rng.choice(("down", "hung")), "up"))
        return kind, Action([out], kind, [up], lasts)
    hook = rng.choice((*names.CONTROLLER_HOOKS, *names.NODE_HOOKS))
    bad, well = ({"run": f"chaos mood {hook} {m}"} for m in (kind.removesuffix("-hook"), "well"))
    return kind, Action([bad], hook, [well], lasts)


def fault(rng: random.Random) -> tuple[str, Action]:
    node, remote = rng.choice(names.NODES), rng.choice(names.GRES_NODES)
    lasts = rng.uniform(0.5, 5)
    crash: list[Step] = [
        {"kill": "slurmctld"},
        {"sleep": rng.choice((0, 0.5, 2))},
        {"start": "slurmctld"},
    ]
    actions = {
        "restart-controller": Action([{"restart": "slurmctld"}], "controller"),
        "kill-controller": Action(crash, "controller"),
        "restart-slurmd": Action([{"restart": node}], node),
        "kill-slurmd": Action([{"kill": node}], node, [{"start": node}], lasts),
        "cut-off": Action([{"cut-off": remote}], remote, [{"reconnect": remote}], lasts),
        "node-down": Action([{"node-down": node}], node, [{"node-up": node}], DOWN_SECONDS),
    }
    kind = rng.choices(list(actions), (3, 2, 3, 3, 2, 2))[0]
    return kind, actions[kind]


def fail_over(rng: random.Random) -> tuple[str, Action]:
    away = {"fail-over": rng.choice(("takeover", "takeover", "stop", "kill"))}
    # Nobody answers for some 30 s while the backup gives control back.
    in_control = "/started on cluster/ {up = 0} /Running as primary/ {up = 1} END {exit !up}"
    check = f"awk '{in_control}' /var/log/slurm/slurmctld-ctl.log"
    back: list[Step] = [
        {"start": "slurmctld"},
        {"expect": {"command": {"run": check}}, "within": 90},
    ]
    return "fail-over", Action([away], "controller", back, rng.uniform(20, 40))
