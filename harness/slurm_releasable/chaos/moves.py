"""Random jobs, operator commands and troubles, as scenario steps."""

import random
from dataclasses import dataclass, field
from typing import Any

from slurm_releasable.chaos import world as w
from slurm_releasable.scenario.faults import DOWN_SECONDS

Step = dict[str, Any]
_SHARES = (*[3] * len(w.PLAIN), 3, 4, 1)
_ACTIVE = "RUNNING,SUSPENDED,CONFIGURING"


@dataclass(frozen=True)
class Move:
    steps: list[Step]
    subject: str = ""
    """What it occupies until it is undone, so that no other move touches that meanwhile."""
    undo: list[Step] = field(default_factory=list)
    lasts: float = 0.0
    """Seconds until the undoing."""


def helper(words: str) -> Step:
    """Slurm may refuse it: the job may have moved on since it was picked."""
    return {"run": f"chaos {words}", "status": "any"}


def _tokens(dice: random.Random, resource: str, tier: str) -> str:
    count = dice.choice((2, 3, 4, 4, 5, 8) if tier == "low" else (2, 4, 5, 6, 7, 8))
    if resource == w.GRES:
        return f"--gres={resource}:{count}"
    wanted, extra = f"-L {resource}:{count}", dice.random()
    if extra < 0.08:
        return f"{wanted},{w.KEPT}:{dice.randint(1, 2)}"
    if extra < 0.14 and resource != w.SERVED:
        other = dice.choice([each for each in (*w.PLAIN, w.HOOKED) if each != resource])
        return f"{wanted},{other}:{dice.randint(1, 3)}"
    if extra < 0.18 and resource != w.SERVED:
        return f"{wanted} --gres={w.GRES}:{dice.randint(1, 3)}"
    return wanted


def job(dice: random.Random, world: w.World, tier: str) -> Step:
    resource = dice.choices((*w.PLAIN, w.HOOKED, w.GRES, w.SERVED), _SHARES)[0]
    ticks = dice.randint(*{"urgent": (0, 1), "mid": (1, 6)}.get(tier, (10, 300)))
    tokens = _tokens(dice, resource, tier)
    options = [f"-J {tier}-{resource.rpartition(':')[2]} -p {tier} -o /dev/null", tokens]
    script, shape = f"exec chaos work {ticks}", dice.random()
    if resource == w.SERVED:
        count = tokens.split()[1].split(",")[0]
        told = "" if world.grace else " --lets-go command --job $SLURM_JOB_ID"
        script = f"exec solver --tokens {count} --work {ticks / 2:g} --when-refused die{told}"
        options.append(f"-w {w.SERVED_NODE}")
    elif shape < 0.12:
        options.append("-N 2")
        # As a child, srun could outlive its script unseen by proctrack/linuxproc.
        script = f"exec srun chaos work {ticks}"
    elif shape < 0.2:
        options.append(f"--array=1-{dice.randint(2, 3)}")
    elif shape < 0.24:
        options.append("--no-requeue")
    if (cores := dice.choice((1, 1, 1, 2, 4))) > 1:
        options.append(f"-c {cores}")
    return {"sbatch": " ".join(options), "script": script}


def plain_job(dice: random.Random, world: w.World) -> Step:
    """Takes cores only. Its tier keeps it from being suspended, which is stock Slurm's affair."""
    cores = dice.choice((world.cores // 2, world.cores))
    options = f"-J plain -p urgent -o /dev/null -c {cores}"
    return {"sbatch": options, "script": f"exec chaos work {dice.randint(1, 4)}"}


def operator(dice: random.Random) -> tuple[str, Move]:
    def pick(states: str, command: str) -> list[Step]:
        return [helper(f"pick {states} {dice.randrange(100)} {command}")]

    state = dice.choice(("RUNNING", "SUSPENDED", "CONFIGURING", _ACTIVE))
    update = f"scontrol update PartitionName={dice.choice(w.TIERS)}"
    lasts = dice.uniform(0, 4)
    moves = {
        "suspend": Move(pick(state, "scontrol suspend"), "", [helper("resume")], lasts),
        "resume": Move(pick("SUSPENDED", "scontrol resume")),
        "cancel": Move(pick(state, "scancel")),
        "requeue": Move(pick(state, "scontrol requeue")),
        "hold": Move(pick("PENDING", "scontrol hold"), "", [helper("release")], lasts),
        "update-partition": Move([{"run": f"{update} DefaultTime={dice.randint(60, 600)}"}]),
        "reconfigure": Move([{"reconfigure": "slurmctld"}], "controller"),
    }
    kind = dice.choices(list(moves), (4, 3, 3, 3, 2, 2, 1))[0]
    return kind, moves[kind]


def trouble(dice: random.Random, world: w.World) -> tuple[str, Move]:
    """A hook or the license server misbehaves for a while."""
    lasts = dice.uniform(2, 12)
    kinds = ["slow-hook", "slow-hook", "failing-hook", "hanging-hook"]
    kind = dice.choice(kinds + ["outside-use", "outside-use", "server-outage"] * world.outside_use)
    if kind == "outside-use":
        taken, none = ({"server": {"outside": {w.SERVED: n}}} for n in (dice.randint(1, w.POOL), 0))
        return kind, Move([taken], kind, [none], lasts)
    if kind == "server-outage":
        out, up = ({"server": {"state": each}} for each in (dice.choice(("down", "hung")), "up"))
        return kind, Move([out], kind, [up], lasts)
    hook = dice.choice((*w.CONTROLLER_HOOKS, *w.NODE_HOOKS))
    bad, well = ({"run": f"chaos mood {hook} {m}"} for m in (kind.removesuffix("-hook"), "well"))
    return kind, Move([bad], hook, [well], lasts)


def fault(dice: random.Random) -> tuple[str, Move]:
    node, remote = dice.choice(w.NODES), dice.choice(w.GRES_NODES)
    lasts = dice.uniform(0.5, 5)
    crash: list[Step] = [
        {"kill": "slurmctld"},
        {"sleep": dice.choice((0, 0.5, 2))},
        {"start": "slurmctld"},
    ]
    moves = {
        "restart-controller": Move([{"restart": "slurmctld"}], "controller"),
        "kill-controller": Move(crash, "controller"),
        "restart-slurmd": Move([{"restart": node}], node),
        "kill-slurmd": Move([{"kill": node}], node, [{"start": node}], lasts),
        "cut-off": Move([{"cut-off": remote}], remote, [{"reconnect": remote}], lasts),
        "node-down": Move([{"node-down": node}], node, [{"node-up": node}], DOWN_SECONDS),
    }
    kind = dice.choices(list(moves), (3, 2, 3, 3, 2, 2))[0]
    return kind, moves[kind]


def fail_over(dice: random.Random) -> tuple[str, Move]:
    away = {"fail-over": dice.choice(("takeover", "takeover", "stop", "kill"))}
    # Nobody answers for some 30 s while the backup gives control back.
    in_control = "/started on cluster/ {up = 0} /Running as primary/ {up = 1} END {exit !up}"
    check = f"awk '{in_control}' /var/log/slurm/slurmctld-ctl.log"
    back: list[Step] = [
        {"start": "slurmctld"},
        {"expect": {"command": {"run": check}}, "within": 90},
    ]
    return "fail-over", Move([away], "controller", back, dice.uniform(20, 40))
