"""Ranks, preempt modes, limits and reservations, as Slurm and its database have them now."""

from dataclasses import dataclass, field

from slurm_releasable.scenario.snapshot import Job, Pool, parse_fields, parse_licenses
from slurm_releasable.slurm.accounts import lineage, parse_rows, token_limits
from slurm_releasable.slurm.hostlist import expand_hosts
from slurm_releasable.slurm.ranks import QOS_COLUMNS, Qos, parse_qos, preempt_mode

_CONTROLLER = "scontrol -a -o show partitions && scontrol -o show reservations"
_DATABASE = (
    f"sacctmgr -nP show qos format={QOS_COLUMNS},GrpTRES,MaxTRESPA,MaxTRESPU"
    " && echo --- && sacctmgr -nP show assoc format=Account,User,Partition,ParentName,GrpTRES"
)


def query(accounting: bool) -> str:
    """A bash line whose output `parse_policy` reads."""
    return f"{_CONTROLLER} && echo --- && {_DATABASE}" if accounting else _CONTROLLER


@dataclass(frozen=True)
class Limit:
    """A bound on the tokens of all jobs of a QOS, an account, a user, or several of those."""

    resource: str
    size: int
    qos: str = ""
    account: str = ""
    user: str = ""
    partition: str = ""
    per: str = ""
    """`Account` or `UserId`: each value of that field of a job has a bound of its own."""

    def share(self, tokens: dict[Pool, int]) -> int:
        names = ((pool.resource, count) for pool, count in tokens.items())
        return sum(n for name, n in names if self.resource in (name, name.partition(":")[0]))


@dataclass
class SlurmPolicy:
    partitions: dict[str, dict[str, str]] = field(default_factory=dict)
    qos: dict[str, Qos] = field(default_factory=dict)
    parents: dict[str, str] = field(default_factory=dict)
    limits: list[Limit] = field(default_factory=list)
    reserved_nodes: set[str] = field(default_factory=set)
    reserved_tokens: dict[Pool, int] = field(default_factory=dict)
    """Of every reservation, begun or not."""
    by_qos: bool = False

    def _partition(self, job: Job) -> dict[str, str]:
        return self.partitions.get(job.fields.get("Partition", ""), {})

    def _qos(self, job: Job) -> Qos:
        return self.qos.get(job.fields.get("QOS", ""), Qos())

    def outranks(self, job: Job, other: Job) -> bool:
        """Under preempt/qos, a tier and a QOS that disagree make each job outrank the other."""
        own, others = (int(self._partition(each).get("PriorityTier", 0)) for each in (job, other))
        return own > others or (self.by_qos and other.fields.get("QOS") in self._qos(job).preempts)

    def goes_before(self, job: Job, other: Job) -> bool:
        """It outranks the other, or is its equal and started earlier."""
        if not (self._partition(job) and self._partition(other)) or self.outranks(other, job):
            return False
        return self.outranks(job, other) or job.started < other.started

    def _mode(self, job: Job) -> str:
        if self.by_qos:
            return self._qos(job).preempt_mode
        return preempt_mode(self._partition(job).get("PreemptMode", ""))

    def suspends(self, job: Job) -> bool:
        """Whether the job's PreemptMode is SUSPEND."""
        return self._mode(job) == "suspend"

    def ends(self, job: Job) -> bool:
        """Whether preemption requeues or cancels the job, with no GraceTime in its partition."""
        is_prompt = self._partition(job).get("GraceTime", "0") == "0"
        return is_prompt and self._mode(job) in ("requeue", "cancel")

    def nodes_for(self, job: Job) -> set[str]:
        """Of its partition, if that starts jobs."""
        partition = self._partition(job)
        nodes = partition.get("Nodes", "(null)") if partition.get("State") == "UP" else "(null)"
        return set() if nodes == "(null)" else set(expand_hosts(nodes))

    def accounts(self, job: Job) -> list[str]:
        """Its own, then those above it."""
        return lineage(job.fields.get("Account", ""), self.parents)

    def is_near_reservation(self, job: Job) -> bool:
        """Whether a reservation could bound its end."""
        return "Reservation" in job.fields or not self.reserved_nodes.isdisjoint(job.nodes)

    def covers(self, limit: Limit, job: Job) -> bool:
        accounts = self.accounts(job)
        return (
            limit.qos in ("", job.fields.get("QOS"), self._partition(job).get("QoS"))
            and limit.account in ("", *(accounts[:1] if limit.user else accounts))
            and limit.user in ("", job.fields.get("UserId", "").partition("(")[0])
            and limit.partition in ("", job.fields.get("Partition"))
        )

    def share_a_limit(self, limit: Limit, job: Job, other: Job) -> bool:
        same = job.fields.get(limit.per) == other.fields.get(limit.per)
        return same and self.covers(limit, job) and self.covers(limit, other)


def _limits(text: str, **scope: str) -> list[Limit]:
    return [Limit(name, size, **scope) for name, size in token_limits(text).items()]


def parse_policy(text: str, by_qos: bool = False, cluster_mode: str = "") -> SlurmPolicy:
    """`cluster_mode` is slurm.conf's PreemptMode, which a QOS has unless it names its own."""
    policy = SlurmPolicy(by_qos=by_qos)
    controller, qos, associations = [*text.split("---\n"), "", ""][:3]
    for fields in map(parse_fields, controller.splitlines()):
        if "ReservationName" in fields:
            if fields["Nodes"] != "(null)":
                policy.reserved_nodes.update(expand_hosts(fields["Nodes"]))
            for pool, count in parse_licenses(fields["Licenses"]).items():
                policy.reserved_tokens[pool] = policy.reserved_tokens.get(pool, 0) + count
        elif "PartitionName" in fields:
            policy.partitions[fields["PartitionName"]] = fields
    policy.qos = parse_qos(rows := parse_rows(qos, 6), cluster_mode)
    for name, *_, group, per_account, per_user in rows:
        for bounds, per in ((group, ""), (per_account, "Account"), (per_user, "UserId")):
            policy.limits += _limits(bounds, qos=name, per=per)
    for account, user, partition, parent, group in parse_rows(associations, 5):
        if not user:
            policy.parents[account] = parent
        policy.limits += _limits(group, account=account, user=user, partition=partition)
    return policy
