"""Ask a running Slurm, through its own commands and with the caller's own rights."""

import contextlib
import math
import os
import re
import secrets
import socket
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from slurm_releasable.errors import SetupError
from slurm_releasable.site.program import run_program
from slurm_releasable.slurm.accounts import parse_rows, token_limits
from slurm_releasable.slurm.conf import counted_names
from slurm_releasable.slurm.duration import parse_duration
from slurm_releasable.slurm.hostlist import expand_hosts
from slurm_releasable.slurm.record import VICTIM_PHASES, Record, parse_record

_TIMEOUT = 60
_DATABASE_TIMEOUT = 10
_USUAL_CONFS = ("/etc/slurm/slurm.conf", "/run/slurm/conf/slurm.conf", "/usr/local/etc/slurm.conf")
# These would filter or reshape the output.
_USER_PREFERENCES = ("SQUEUE_", "SINFO_", "SCONTROL_", "SLURM_JSON", "SLURM_YAML")
# Times as epoch seconds, and an array's pending tasks in full.
_PLAIN_OUTPUT = {"SLURM_TIME_FORMAT": "%s", "SLURM_BITSTR_LEN": "0"}
_JOB_FIELDS = (
    "JobId",
    "JobArrayId",
    "State",
    "UserName",
    "Partition",
    "Reason",
    "Licenses",
    "tres-per-node",
    "tres-per-job",
    "tres-per-task",
    "Name",
    "system_comment",
    "QOS",
    "NodeList",
    "Reservation",
    "StartTime",
    "TimeLimit",
    "TimeUsed",
    "Account",
    "admin_comment",
)
_LOST = {"down", "not_responding", "unknown"}
_ENDED = {
    *("BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL"),
    *("OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "TIMEOUT"),
}
_NOTHING = {"(null)", "N/A"}


@dataclass(frozen=True)
class Job:
    """`label` is what squeue shows, such as 12_3. `damage` says why `record` could not be read.

    `requests` counts a license for the whole job, and a GRES for each node. Times are in seconds.
    """

    id: int
    label: str
    state: str
    user: str
    partition: str
    reason: str
    requests: dict[str, int]
    name: str
    record: Record | None = None
    damage: str | None = None
    qos: str = ""
    nodes: tuple[str, ...] = ()
    reservation: str = ""
    start: float = 0
    time_limit: float = math.inf
    time_used: float = 0
    account: str = ""
    charges: dict[str, int] = field(default_factory=dict)
    """What the plugin charges it where its checkouts differ from its request."""
    admin_comment: str = ""

    def asks(self, resource: str) -> int:
        """A request is for a resource if they are equal, or one is the other with a GRES type."""
        return sum(
            count
            for name, count in self.requests.items()
            if f"{name}:".startswith(f"{resource}:") or resource.startswith(f"{name}:")
        )

    def recorded(self, resource: str) -> int:
        return self.record.tokens.get(resource, 0) if self.record else 0

    def uses(self, resource: str) -> bool:
        return bool(self.asks(resource) or self.recorded(resource) or self.charges.get(resource))

    def tokens_in(self, resource: str, node: str) -> int:
        """What an allocated job has or had: of a GRES on `node`, or of a license if that is ""."""
        if node and node not in self.nodes:
            return 0
        is_victim = self.record is not None and self.record.phase in VICTIM_PHASES
        if self.asks(resource) and not is_victim:
            return self.asks(resource)
        return math.ceil(self.recorded(resource) / (len(self.nodes) if node else 1))

    @property
    def ended(self) -> bool:
        return self.state in _ENDED


@dataclass(frozen=True)
class Account:
    """`limits` has its GrpTRES on tokens. The root's `parent` is empty."""

    parent: str
    limits: dict[str, int]


@dataclass(frozen=True)
class Count:
    """Slurm's own count of one resource."""

    total: int
    used: int
    free: int


@dataclass(frozen=True)
class Reservation:
    name: str
    start: float
    end: float
    nodes: frozenset[str] = frozenset()
    has_licenses: bool = False


@dataclass(frozen=True)
class NodeState:
    name: str
    state: str
    gres: dict[str, int]
    gres_used: dict[str, int]
    reason: str = ""

    @property
    def marks(self) -> set[str]:
        """The state and its flags, such as idle and drain."""
        return set(re.split(r"[+*]", self.state.lower()))

    @property
    def is_silent(self) -> bool:
        """Slurm does not hear from it, whether or not that is meant."""
        unheard = {"not_responding", "unknown", "powered_down", "future"}
        return "*" in self.state or bool(self.marks & unheard)

    @property
    def is_lost(self) -> bool:
        """Down or silent, though nobody switched it off."""
        return not self._is_off and bool("*" in self.state or self.marks & _LOST)

    @property
    def responds(self) -> bool:
        return not self.is_lost and not self._is_off

    @property
    def _is_off(self) -> bool:
        return any(mark in self.state.lower() for mark in ("power", "future", "~"))


def slurm_environment() -> dict[str, str]:
    kept = {key: text for key, text in os.environ.items() if not key.startswith(_USER_PREFERENCES)}
    return kept | _PLAIN_OUTPUT


def ask(*arguments: str, timeout: float = _TIMEOUT) -> str:
    finished = run_program(arguments, timeout, slurm_environment())
    if finished.status != 0:
        shown = " ".join(word for word in arguments[:3] if not word.startswith("-"))
        raise SetupError(f"`{shown}` failed: {finished.complaint}")
    return finished.output


def running_config() -> dict[str, str]:
    """What the controller runs with now, by lower-case key."""
    pairs = re.findall(r"^(\S+) += (.*)$", ask("scontrol", "show", "config"), re.M)
    return {key.lower(): "" if text.strip() in _NOTHING else text.strip() for key, text in pairs}


def slurm_user_id(config: dict[str, str]) -> int:
    match = re.search(r"\((\d+)\)", config.get("slurmuser", ""))
    return int(match[1]) if match else 0


def is_privileged(config: dict[str, str]) -> bool:
    return os.geteuid() in (0, slurm_user_id(config))


def controllers(config: dict[str, str]) -> list[str]:
    return [text for key, text in config.items() if key.startswith("slurmctldhost")]


def is_this_host(hosts: Sequence[str]) -> bool:
    """Each is written as in SlurmctldHost: NAME or NAME(ADDRESS)."""
    names = {re.split(r"[.(]", host)[0] for host in hosts}
    return bool(names & {"localhost", socket.gethostname().partition(".")[0]})


def conf_path(config: dict[str, str]) -> Path | None:
    """This host's slurm.conf. `config` is empty when the controller does not answer."""
    candidates = (os.environ.get("SLURM_CONF"), config.get("slurm_conf"), *_USUAL_CONFS)
    return next((Path(path) for path in candidates if path and os.access(path, os.F_OK)), None)


def jobs(with_ended: bool = False) -> list[Job]:
    """Every job that the caller may see. Slurm purges one that has ended after MinJobAge."""
    command = ["squeue", "--all", *(["--states=all"] if with_ended else [])]
    rows = (row for row in _rows(command, _JOB_FIELDS) if row[0].isdecimal())
    return [_job(dict(zip(_JOB_FIELDS, row, strict=True))) for row in rows]


def job_cpus() -> dict[int, dict[str, set[int]]]:
    """The CPUs of each job that has some, by node."""
    cpus: dict[int, dict[str, set[int]]] = {}
    text = ask("scontrol", "--all", "--details", "--oneliner", "show", "jobs")
    for number, rest in re.findall(r"^JobId=(\d+) (.*)", text, re.M):
        for hosts, ranges in re.findall(r" Nodes=(\S+) CPU_IDs=([\d,-]+)", rest):
            # A job's name or comment can look like these fields.
            with contextlib.suppress(ValueError):
                ids = {int(each[1:]) for each in expand_hosts(f"c[{ranges}]")}
                cpus.setdefault(int(number), {}).update(dict.fromkeys(expand_hosts(hosts), ids))
    return cpus


def nodes() -> list[NodeState]:
    fields = ("NodeList", "StateComplete", "Gres", "GresUsed", "Reason")
    rows = {row[0]: row for row in _rows(["sinfo", "--all", "--Node"], fields)}
    return [
        NodeState(name, state, _gres(gres), _gres(used), "" if reason == "none" else reason)
        for name, state, gres, used, reason in rows.values()
    ]


def partitions() -> list[dict[str, str]]:
    return _show("partitions")


def reservations() -> list[Reservation]:
    return [
        Reservation(
            fields["ReservationName"],
            _epoch(fields.get("StartTime", "")),
            _epoch(fields.get("EndTime", "")),
            frozenset(expand_hosts(fields.get("Nodes", "").replace("(null)", ""))),
            fields.get("Licenses", "(null)") != "(null)",
        )
        for fields in _show("reservations")
        if "ReservationName" in fields
    ]


def accounting(entity: str, columns: str, *conditions: str) -> list[list[str]]:
    """Rows from slurmdbd."""
    command = ("sacctmgr", "--noheader", "--parsable2", "show", entity, *conditions)
    text = ask(*command, f"format={columns}", timeout=_DATABASE_TIMEOUT)
    return parse_rows(text, len(columns.split(",")))


def accounts(config: dict[str, str]) -> dict[str, Account]:
    """This cluster's, as far as PrivateData shows them."""
    cluster = f"cluster={config.get('clustername', '')}"
    rows = accounting("assoc", "Account,User,ParentName,GrpTRES", cluster)
    return {
        name: Account(parent, token_limits(tres)) for name, user, parent, tres in rows if not user
    }


def license_counts() -> dict[str, Count]:
    """By TRES name. Free leaves out what is used outside Slurm."""
    counts = {}
    for fields in _show("licenses"):
        if {"LicenseName", "Total", "Used"} <= fields.keys():
            total, used = int(fields["Total"]), int(fields["Used"])
            free = max(0, total - used - int(fields.get("LastDeficit", 0)))
            counts[f"license/{fields['LicenseName']}"] = Count(total, used, free)
    return counts


def gres_count(name: str, states: Sequence[NodeState]) -> Count | None:
    """`name` or `name:type`, over all nodes. None if no visible node has it."""

    def matching(counts: dict[str, int]) -> int:
        return sum(n for gres, n in counts.items() if name in (gres, gres.partition(":")[0]))

    total = sum(matching(node.gres) for node in states)
    used = sum(matching(node.gres_used) for node in states)
    return Count(total, used, max(0, total - used)) if total or used else None


def _show(entity: str) -> list[dict[str, str]]:
    lines = ask("scontrol", "--all", "--oneliner", "show", entity).splitlines()
    return [dict(re.findall(r"(\w+)=(\S+)", line)) for line in lines]


def _rows(command: list[str], fields: Sequence[str]) -> list[list[str]]:
    # Users choose job names, so only a separator that they cannot guess is safe.
    separator = f"<{secrets.token_hex(8)}>"
    layout = ",".join(f"{name}:0{separator}" for name in fields)
    cells = ask(*command, "--noheader", f"--Format={layout}").split(separator)[:-1]
    cells = ["" if cell.strip() in _NOTHING else cell.strip() for cell in cells]
    if len(cells) % len(fields):
        raise SetupError(f"{command[0]} did not print the fields {', '.join(fields)}")
    return [cells[start : start + len(fields)] for start in range(0, len(cells), len(fields))]


def _gres(text: str) -> dict[str, int]:
    return counted_names(re.sub(r"\([^)]*\)", "", text.replace(":(null)", "")))


def _epoch(text: str) -> int:
    return int(text) if text.isdecimal() else 0


def _seconds(text: str) -> float:
    """squeue has words for no limit, for one that is not set yet, and for one above a year."""
    try:
        seconds = parse_duration(text)
    except ValueError:
        return math.inf
    return math.inf if seconds is None else seconds


def _requests(row: dict[str, str]) -> dict[str, int]:
    licenses = counted_names(re.sub(r"[;|]", ",", row["Licenses"]))
    asked = ",".join(text for name, text in row.items() if name.startswith("tres-per-"))
    gres = counted_names(re.sub(r"gres[/:]", "", asked).replace("=", ":"))
    requests = {f"license/{name}": count for name, count in licenses.items()}
    return requests | {f"gres/{name}": count for name, count in gres.items()}


def _job(row: dict[str, str]) -> Job:
    record = damage = None
    try:
        record = parse_record(row["system_comment"])
    except ValueError as error:
        damage = str(error)
    return Job(
        id=int(row["JobId"]),
        label=row["JobArrayId"],
        state=row["State"],
        user=row["UserName"],
        partition=row["Partition"],
        reason=row["Reason"],
        requests=_requests(row),
        name=row["Name"],
        record=record,
        damage=damage,
        qos=row["QOS"],
        nodes=tuple(expand_hosts(row["NodeList"])),
        reservation=row["Reservation"],
        start=_epoch(row["StartTime"]),
        time_limit=_seconds(row["TimeLimit"]),
        time_used=_seconds(row["TimeUsed"]) if ":" in row["TimeUsed"] else 0,
        account=row["Account"].lower(),
        admin_comment=row["admin_comment"],
    )
