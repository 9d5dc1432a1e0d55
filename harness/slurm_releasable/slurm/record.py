"""The plugin's record in a job's SystemComment. docs/formats.md defines it."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from urllib.parse import unquote

VERSION = 1
VICTIM_PHASES = frozenset({"DRAINING", "RELEASED", "WAITING", "REACQUIRING"})
CHARGED_PHASES = frozenset({"HOLDING", "REACQUIRING", "RUNNING"})
PHASES = VICTIM_PHASES | CHARGED_PHASES | {"PENDING", "ENDED"}
SUSPEND_CAUSES = {
    "preempted": "a higher-ranked job needs its tokens",
    "reclaimed": "it ran on the tokens of a suspended job, which takes them back",
    "owner": "it borrowed the tokens of another account, which takes its share back",
    "headroom": "people outside Slurm need its tokens",
    "cores": "a higher-ranked job needs its cores",
    "operator": "an operator suspended it, and only `scontrol resume` continues it",
    "slice": "it shares its cores with its equals, in time slices",
    "recovered": "it was found suspended after a restart",
}
SWAP_FAILURES = {
    "no-wrapper": "ProctrackType is not proctrack/cgroup_releasable",
    "no-cgroup-v2": "a node does not run jobs under cgroup v2 with memory.reclaim",
    "no-swap": "a node has no swap on disk that jobs can use",
    "too-little-swap": "a node has too little free swap",
    "pinned": "too much of the memory is locked or pinned, and would not leave",
    "timeout": "the move to swap made no progress for ReleaseTimeout",
    "failed": "the move to swap failed; slurmd's log on the node says why",
}

_OPENING = "[releasable/"
_RECORD = re.compile(r"\[releasable/(\d+) ([A-Z_]+)((?: [^\s\[\]]+)*)\]")


@dataclass(frozen=True)
class Record:
    """Times are seconds since the epoch. `fields` has every field as written."""

    phase: str
    tokens: dict[str, int] = field(default_factory=dict)
    for_job: int | None = None
    from_jobs: tuple[int, ...] = ()
    cause: str | None = None
    since: float | None = None
    suspends: int = 0
    rollbacks: int = 0
    retry: float | None = None
    note: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    process: str | None = None
    nodes: tuple[str, ...] = ()
    owed: float | None = None
    """Jobs that started or resumed from then on can be this victim's borrowers."""
    spared: float | None = None
    """Nobody may take its tokens before then."""
    swapped: int = 0
    """MB of this victim's memory that its nodes have confirmed to be out."""
    swap: str | None = None
    """Why memory was not lent: a key of SWAP_FAILURES, unless a later plugin wrote it."""

    @property
    def flags(self) -> list[str]:
        return self.fields.get("flags", "").split(",")

    @property
    def waits_for_nodes(self) -> bool:
        """Whether `nodes` are where other jobs may still run, and not where this one may."""
        return self.cause == "node" and self.phase in ("PENDING", "HOLDING", "WAITING")


def parse_record(system_comment: str | None) -> Record | None:
    """None when the job has no record; ValueError when it is damaged or of a later version."""
    start = (system_comment or "").rfind(_OPENING)
    if system_comment is None or start < 0:
        return None
    match = _RECORD.match(system_comment, start)
    if not match:
        raise ValueError("the job record is cut short or damaged")
    if int(match[1]) != VERSION:
        raise ValueError(f"the job record has version {match[1]}; this program reads {VERSION}")
    if match[2] not in PHASES:
        raise ValueError(f"the job record has the unknown phase {match[2]}")
    fields = dict(word.partition("=")[::2] for word in match[3].split())
    try:
        return Record(
            phase=match[2],
            tokens=_tokens(fields.get("tokens", "")),
            for_job=int(fields["for"]) if "for" in fields else None,
            from_jobs=tuple(int(job) for job in fields.get("from", "").split(",") if job),
            cause=fields.get("cause"),
            since=_time(fields.get("since")),
            suspends=int(fields.get("suspends", 0)),
            rollbacks=int(fields.get("rollbacks", 0)),
            retry=_time(fields.get("retry")),
            note=unquote(fields["note"]) if "note" in fields else None,
            fields=fields,
            process=fields.get("process"),
            nodes=tuple(node for node in fields.get("nodes", "").split(",") if node),
            owed=_time(fields.get("owed")),
            spared=_time(fields.get("spared")),
            swapped=int(fields.get("swapped", 0)),
            swap=fields.get("swap"),
        )
    except ValueError as error:
        raise ValueError(f"the job record is damaged: {error}") from None


def _tokens(text: str) -> dict[str, int]:
    pairs = (item.rpartition("=") for item in text.split(",") if item)
    return {resource: int(count) for resource, _, count in pairs}


def _time(text: str | None) -> float | None:
    if text is None:
        return None
    return datetime.strptime(text, "%Y-%m-%dT%H:%M:%SZ").replace(tzinfo=UTC).timestamp()
