"""Random jobs, operator commands and troubles, as scenario steps."""

import random

from slurm_releasable.chaos import cluster as names
from slurm_releasable.chaos.action import Action, Step
from slurm_releasable.chaos.cluster import ChaosCluster
from slurm_releasable.cluster.spec import USERS
from slurm_releasable.scenario.steps.faults import DOWN_SECONDS

_SHARES = (*[3] * len(names.PLAIN), 3, 4, 1)
_ACTIVE = "RUNNING,SUSPENDED,CONFIGURING"
_MINUTES = {"urgent": (2, 2, 30), "mid": (5, 30)}
_LOW_MINUTES = 30
# Two such limits in a row pass the end of the standing reservation.
_HALF_A_DAY_AND_MORE = 13 * 60
_TYPOS = (
    ("HookTimeout=4", "HookTimeuot=4"),
    ("HookTimeout=4", "HookTimeout=4 MaxSuspendTime=soon"),
    ("HookTimeout=4", 'HookTimeout=4 PreResume="/bin/true'),
)


def helper(words: str) -> Step:
    """Slurm may refuse it: the job may have moved on since it was picked."""
    return {"run": f"chaos {words}", "status": "any"}


def _tokens(rng: random.Random, cluster: ChaosCluster, resource: str, tier: str) -> str:
    count = rng.choice((2, 3, 4, 4, 5, 8) if tier == "low" else (1, 2, 4, 5, 6, 7, 8))
    if tier == "urgent" and resource in cluster.owned:
        count = min(count, names.UNOWNED)  # It cannot be preempted, so it borrows nothing.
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


def _user(rng: random.Random) -> str:
    return rng.choice(USERS)


def _head(rng: random.Random, cluster: ChaosCluster, kind: str, resource: str, tier: str) -> str:
    minutes = rng.choice(_MINUTES.get(tier, (_LOW_MINUTES,)))
    account = f" -A {rng.choice(names.ACCOUNTS)}" * cluster.owners
    return f"-J {kind}-{resource.rpartition(':')[2]} -p {tier} -t {minutes}{account}"


def _ticks(rng: random.Random, tier: str) -> int:
    return rng.randint(*{"urgent": (0, 1), "mid": (1, 6)}.get(tier, (10, 300)))


def _solver(cluster: ChaosCluster, tokens: str, ticks: int) -> str:
    told = "" if cluster.grace else " --lets-go command --job $SLURM_JOB_ID"
    return f"exec solver --tokens {tokens} --work {ticks / 2:g} --when-refused die{told}"


def job(rng: random.Random, cluster: ChaosCluster, tier: str) -> Step:
    resource = rng.choices((*names.PLAIN, names.HOOKED, names.GRES, names.SERVED), _SHARES)[0]
    ticks, tokens = _ticks(rng, tier), _tokens(rng, cluster, resource, tier)
    options, output = [_head(rng, cluster, tier, resource, tier), tokens], "/dev/null"
    script, shape = f"exec chaos work {ticks}", rng.random()
    if resource == names.SERVED:
        count = tokens.split()[1].split(",")[0]
        script = _solver(cluster, count, ticks)
        if cluster.has_cheats and shape < 0.15:
            options[1] = f"-L {resource}:1"
        options.append(f"-w {names.SERVED_NODE}")
    elif shape < 0.12:
        options.append("-N 2")
        # As a child, srun could outlive its script unseen by proctrack/linuxproc.
        script = f"exec srun chaos work {ticks}"
        output = "steps-%j.out"  # The checker looks there for a step that Slurm refused.
    elif shape < 0.2:
        options.append(f"--array=1-{rng.randint(2, 3)}")
    elif shape < 0.24:
        options.append("--no-requeue")
    if (cores := rng.choice((1, 1, 1, 2, 4))) > 1:
        options.append(f"-c {cores}")
    return {"sbatch": " ".join([*options, "-o", output]), "script": script, "user": _user(rng)}


def sized_job(rng: random.Random, cluster: ChaosCluster, tier: str) -> Step:
    """Two seldom fit on a node. It fills only a part, as the nodes share one machine's memory."""
    resource, megabytes = rng.choice(names.SIZED), rng.choice((400, 700, 1000))
    options = f"{_head(rng, cluster, f'sized-{tier}', resource, tier)} --mem {megabytes}"
    options += f" -L {resource}:{rng.randint(1, 4)} -o /dev/null"
    script = f"exec solver --tokens '' --memory {megabytes // 10} --work {_ticks(rng, tier) / 2:g}"
    return {"sbatch": options, "script": script, "user": _user(rng)}


def swap_trouble(rng: random.Random) -> tuple[str, Action]:
    """For a while a node's jobs have no swap, or little."""
    node, (kind, size) = rng.choice(names.NODES), rng.choice((("no", "0"), ("little", "30M")))
    limit: list[Step] = [
        {"run": f"echo {each} >/sys/fs/cgroup/system.slice/memory.swap.max", "host": node}
        for each in (size, "max")
    ]
    return f"{kind}-swap", Action(limit[:1], f"swap of {node}", limit[1:], rng.uniform(2, 8))


def filler(rng: random.Random, cluster: ChaosCluster) -> Step:
    """Small and long, so that it starts on the surplus of a victim of its own rank."""
    resource, count = rng.choice((*names.PLAIN, names.HOOKED, names.GRES)), rng.randint(1, 2)
    option = "--gres=" if resource == names.GRES else "-L "
    head = _head(rng, cluster, "filler", resource, "low")
    options = f"{head} {option}{resource}:{count} -o /dev/null"
    return {"sbatch": options, "script": "exec chaos work 300", "user": _user(rng)}


def srun_job(rng: random.Random, cluster: ChaosCluster) -> Step:
    """It cannot be requeued. Half take the resource whose hooks make handovers fail."""
    resource = rng.choice((names.HOOKED, rng.choice((*names.PLAIN, names.GRES))))
    # If a fault takes its srun away, only the time limit ends the job.
    options = f"-J srun-{resource.rpartition(':')[2]} -p urgent -t 1"
    tokens = _tokens(rng, cluster, resource, "urgent")
    command = f"srun {options} {tokens} chaos work {rng.randint(0, 2)}"
    return {"run": command, "background": True, "user": _user(rng)}


def reserved_job(rng: random.Random, _: ChaosCluster) -> Step:
    tier, minutes = rng.choice(("low", "urgent", "urgent")), rng.choice((5, _HALF_A_DAY_AND_MORE))
    options = (
        f"-J reserved-{tier} -p {tier} -t {minutes} --reservation={names.RESERVATION}"
        f" -L {names.RESERVED}:{rng.randint(1, names.RESERVED_TOKENS)} -o /dev/null"
    )
    return {"sbatch": options, "script": f"exec chaos work {_ticks(rng, tier)}", "user": _user(rng)}


def plain_job(rng: random.Random, cluster: ChaosCluster) -> Step:
    """Asks for cores only. Its tier keeps it from being suspended, stock Slurm's affair."""
    if cluster.has_cheats and rng.random() < 0.5:
        script = _solver(cluster, f"{names.SERVED}:{rng.randint(1, 4)}", rng.randint(4, 12))
        options = f"-J plain -p urgent -o /dev/null -w {names.SERVED_NODE}"
        return {"sbatch": options, "script": script}
    cores = rng.choice((cluster.cores // 2, cluster.cores))
    options = f"-J plain -p urgent -o /dev/null -c {cores}"
    return {"sbatch": options, "script": f"exec chaos work {rng.randint(1, 4)}"}


def _edit(old: str, new: str) -> Step:
    return {"edit": "releasable.conf", "replace": old, "with": new}


def _reservation(rng: random.Random) -> Action:
    """Idle tokens now, or a node soon after the long jobs that run there must have ended."""
    tokens = f"StartTime=now Licenses={rng.choice(names.PLAIN)}:{rng.randint(1, 4)} Flags=ANY_NODES"
    node = f"StartTime=now+{_LOW_MINUTES + 5}minutes Nodes={rng.choice(names.NODES)}"
    steps = [helper(f"reserve {rng.choice((tokens, node))}")]
    return Action(steps, "reservation", [helper("unreserve")], rng.uniform(4, 20))


def _other_shares(rng: random.Random) -> Action:
    usual, other = names.SHARES[0], rng.choice(names.SHARES[1:])
    reconfigure: Step = {"reconfigure": "slurmctld"}
    change, restore = [_edit(usual, other), reconfigure], [_edit(other, usual), reconfigure]
    return Action(change, "controller", restore, rng.uniform(4, 20))


def operator(rng: random.Random, cluster: ChaosCluster) -> tuple[str, Action]:
    def pick(states: str, command: str) -> list[Step]:
        return [helper(f"pick {states} {rng.randrange(100)} {command}")]

    state = rng.choice(("RUNNING", "SUSPENDED", "CONFIGURING", _ACTIVE))
    update = f"scontrol update PartitionName={rng.choice(names.TIERS)}"
    lasts = rng.uniform(0, 4)
    good, bad = f"GresName={names.GRES}", f"GresNmae={names.GRES}"
    reconfigure: Step = {"reconfigure": "slurmctld"}
    lower, restore = (
        {"run": f"sacctmgr -i {names.user_limit(n)}"} for n in (rng.randint(3, 7), names.POOL)
    )
    actions = {
        "suspend": Action(pick(state, "scontrol suspend"), "", [helper("resume")], lasts),
        "resume": Action(pick("SUSPENDED", "scontrol resume")),
        "cancel": Action(pick(state, "scancel")),
        "requeue": Action(pick(state, "scontrol requeue")),
        "hold": Action(pick("PENDING", "scontrol hold"), "", [helper("release")], lasts),
        "update-partition": Action([{"run": f"{update} DefaultTime={rng.randint(60, 600)}"}]),
        "reconfigure": Action([reconfigure], "controller"),
        "bad-reconfigure": Action([_edit(good, bad), reconfigure, _edit(bad, good)], "controller"),
        "reserve": _reservation(rng),
        "lower-limit": Action([lower], "limit", [restore], rng.uniform(4, 20)),
        "shares-reconfigure": _other_shares(rng),
    }
    weights = (8, 6, 6, 6, 4, 3, 1, 1, 4, 3 * cluster.limits, 3 * cluster.owners)
    kind = rng.choices(list(actions), weights)[0]
    return kind, actions[kind]


def trouble(rng: random.Random) -> tuple[str, Action]:
    """A hook misbehaves, or releasable.conf is broken, for a while."""
    lasts = rng.uniform(2, 12)
    kinds = ["slow-hook", "slow-hook", "failing-hook", "hanging-hook", "broken-conf"]
    kind = rng.choice(kinds)
    if kind == "broken-conf":
        right, wrong = rng.choice(_TYPOS)
        return kind, Action([_edit(right, wrong)], kind, [_edit(wrong, right)], 2 * lasts)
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
