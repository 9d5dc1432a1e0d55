"""Each QOS's rank and preempt mode, from what sacctmgr prints."""

from dataclasses import dataclass

QOS_COLUMNS = "Name,Preempt,PreemptMode"


@dataclass(frozen=True)
class Qos:
    preempts: frozenset[str] = frozenset()
    preempt_mode: str = "off"
    within: bool = False
    """Its jobs may preempt each other."""


def preempt_mode(text: str, default: str = "off") -> str:
    """The word of a PreemptMode that says what becomes of a victim, in lower case."""
    modes = set(text.lower().split(",")) & {"off", "cancel", "requeue", "suspend"}
    return min(modes, default=default)


def parse_qos(rows: list[list[str]], cluster_mode: str) -> dict[str, Qos]:
    """Each row starts with QOS_COLUMNS. `cluster_mode` is slurm.conf's PreemptMode."""
    return {
        name: Qos(
            frozenset(filter(None, preempts.split(","))),
            preempt_mode(mode, preempt_mode(cluster_mode)),
            "within" in mode.lower().split(","),
        )
        for name, preempts, mode, *_ in rows
    }
