"""The cluster that a seed stands for."""

import random
from dataclasses import dataclass
from importlib import resources
from typing import Any, Self

from slurm_releasable.cluster.spec import ACCOUNT, USERS

NODES = ("n1", "n2", "n3")
SERVED_NODE = "n1"
"""Runs the solvers. It is never cut off, which would also cut them off from their server."""
GRES_NODES = ("n2", "n3")
TIERS = ("low", "mid", "urgent")
POOL = 8
PLAIN = ("cfd", "crash", "mesh", "heat", "noise")
HOOKED, SERVED, GRES, KEPT = "optics", "abaqus", "license:fea", "viewer"
CONTROLLER_HOOKS = ("PostSuspend", "PreResume", "PostCancel")
NODE_HOOKS = ("PreSuspend", "PostResume")
LIMITED, RESERVED = "mesh", "heat"
"""Each has 4 tokens more than a job can have: past a user's limit, or in a reservation."""
RESERVATION, RESERVED_TOKENS = "course", 4
HELPER = "/usr/local/bin/chaos"
OWNED, UNOWNED = "noise", 3
"""It has 4 tokens more as well. Whatever the shares are, so many have no owner."""
ACCOUNTS = ("body", "safety", "engine", ACCOUNT)
"""`safety` is a part of `body`, and all are parts of the last, which owns nothing."""
SHARES = ("body:5,safety:2,engine:4", "body:2,engine:50%", "body:75%,safety:6", "engine:9")
SIZED = ("crash", HOOKED)
"""With LendMemory, the licenses of the jobs that fill a good part of a node's memory."""
_HEADROOM = 2
_CGROUP_CONF = "CgroupPlugin=cgroup/v2\nConstrainRAMSpace=yes\nConstrainSwapSpace=yes\n"

_COUNT = f"/usr/local/bin/releasable license-server --free --feature {SERVED} --server 27000@ctl"


def user_limit(tokens: int) -> str:
    return f"modify qos normal set MaxTRESPerUser=license/{LIMITED}={tokens}"


@dataclass(frozen=True)
class ChaosCluster:
    cores: int
    grace: int
    """With a suspend_grace_time of 0, solvers must be told to let go by a node hook."""
    backup: bool
    counts_memory: bool
    outside_use: bool
    """Others use the license server, and it fails. Only then may it refuse a checkout."""
    youngest_first: bool
    limits: bool
    """slurmdbd caps an account at one whole pool, and each user at a part of another."""
    asks_server: bool
    """The solvers' license has a Server, and not a CountProgram."""
    shows_pids: bool
    owners: bool
    lends_memory: bool = False
    """Not drawn: it needs the virtual machine and the cgroup wrapper."""

    @classmethod
    def draw(cls, rng: random.Random, lends_memory: bool = False) -> Self:
        grace = rng.choice((0, 0, 1))
        return cls(
            cores=rng.choice((16, 32, 32)),
            grace=grace,
            backup=rng.random() < 0.4,
            counts_memory=rng.random() < 0.5 or lends_memory,
            outside_use=rng.random() < 0.3 or not grace,
            youngest_first=rng.random() < 0.5,
            limits=(limits := rng.random() < 0.5),
            asks_server=rng.random() < 0.75,
            shows_pids=rng.random() < 0.5,
            owners=limits and rng.random() < 0.75,
            lends_memory=lends_memory,
        )

    @property
    def has_cheats(self) -> bool:
        """Whether some jobs check out more than they asked for."""
        return self.asks_server and self.outside_use

    @property
    def owned(self) -> tuple[str, ...]:
        return (OWNED, SERVED) if self.owners else ()

    def cluster(self) -> dict[str, Any]:
        """As a scenario's `cluster`."""
        helper = resources.files(__package__).joinpath("guest/chaos.sh").read_text("utf-8")
        return {
            "slurm.conf": "\n".join(self._slurm_conf()) + "\n",
            "releasable.conf": "\n".join(self._releasable_conf()) + "\n",
            "gres.conf": f"NodeName={','.join(GRES_NODES)} Name=license Type=fea Count={POOL}"
            " Flags=CountOnly\n",
            "license-server": {SERVED: POOL + _HEADROOM * self.has_cheats},
            **({"sacctmgr": "\n".join(self._sacctmgr()) + "\n"} if self.limits else {}),
            **({"cgroup.conf": _CGROUP_CONF} if self.lends_memory else {}),
            HELPER: helper,
        }

    def first_steps(self) -> list[dict[str, Any]]:
        reserve = (
            f"scontrol create reservation ReservationName={RESERVATION} StartTime=now"
            f" Duration=1-0 Users=alice,bob Licenses={RESERVED}:{RESERVED_TOKENS} Flags=ANY_NODES"
        )
        return [{"run": reserve}, {"server": {"pids": self.shows_pids}}]

    def _sacctmgr(self) -> list[str]:
        accounts = [
            f"add account body,engine parent={ACCOUNT}",
            "add account safety parent=body",
            f"add user {','.join(USERS)} account={','.join(ACCOUNTS[:-1])}",
        ]
        return [
            *(accounts if self.owners else []),
            f"modify account {ACCOUNT} set GrpTRES=license/{PLAIN[0]}={POOL}",
            user_limit(POOL),
        ]

    def _slurm_conf(self) -> list[str]:
        pools = dict.fromkeys((*PLAIN, HOOKED, SERVED, KEPT), POOL)
        pools |= dict.fromkeys((LIMITED, RESERVED, OWNED), POOL + RESERVED_TOKENS)
        accounting = [
            "AccountingStorageType=accounting_storage/slurmdbd",
            "AccountingStorageEnforce=limits",
            f"AccountingStorageTRES=license/{PLAIN[0]},license/{LIMITED}",
        ]
        size = f"CPUs={self.cores} RealMemory={1500 if self.lends_memory else 8000}"
        order = ",preempt_youngest_first" * self.youngest_first
        return [
            *(["SlurmctldHost=ctl", "SlurmctldHost=backup"] if self.backup else []),
            *(accounting if self.limits else []),
            "ProctrackType=proctrack/linuxproc_releasable",
            f"SelectTypeParameters=CR_Core{'_Memory' * self.counts_memory}",
            f"PreemptParameters=suspend_grace_time={self.grace}",
            # A job that waits for a node must not block those behind it, or handovers get rare.
            f"SchedulerParameters=bf_min_age_reserve=3600{order}",
            # A step that finds slurmctld away retries after 60 s, and would have its node drained.
            "UnkillableStepTimeout=600",
            "DefMemPerNode=80" if self.lends_memory else "DefMemPerCPU=100",
            "MinJobAge=5",
            "GresTypes=license",
            f"Licenses={','.join(f'{name}:{size}' for name, size in pools.items())}",
            f"NodeName={SERVED_NODE} {size}",
            f"NodeName={','.join(GRES_NODES)} {size} Gres={GRES}:{POOL}",
            "PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES",
            "PartitionName=spare Nodes=ALL PriorityTier=1 PreemptMode=REQUEUE",
            "PartitionName=mid Nodes=ALL PriorityTier=2 PreemptMode=SUSPEND",
            "PartitionName=urgent Nodes=ALL PriorityTier=3 PreemptMode=OFF",
        ]

    def _releasable_conf(self) -> list[str]:
        moody = [f'{hook}="{HELPER} hook"' for hook in (*CONTROLLER_HOOKS, *NODE_HOOKS)]
        served = [f'CountProgram="{_COUNT}"']
        if self.asks_server:
            served = ["Server=27000@ctl PollInterval=2"]
            served += [f"Headroom={_HEADROOM} HeadroomFrom=low"] * self.has_cheats
        served += ["Owners=body:3,engine:25%"] * self.owners
        if not self.grace:
            served += [f'PreSuspend="{HELPER} abaqus suspend"']
            served += [f'PostResume="{HELPER} abaqus resume"']
        return [
            "LicenseName=DEFAULT Server=None ReleaseTimeout=10 HookTimeout=4"
            + " LendMemory=yes" * self.lends_memory,
            f"LicenseName={','.join(name for name in PLAIN if name != OWNED)}",
            f"LicenseName={OWNED}" + f" Owners={SHARES[0]}" * self.owners,
            " \\\n    ".join([f"LicenseName={HOOKED}", *moody]),
            " \\\n    ".join([f"LicenseName={SERVED}", *served]),
            f"GresName={GRES} Server=None ReleaseTimeout=10",
        ]
