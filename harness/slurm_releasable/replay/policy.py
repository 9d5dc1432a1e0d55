"""A plan in Slurm's words, under each policy: configuration and sbatch options."""

import math
import re
from collections.abc import Mapping

from slurm_releasable.replay import accounts
from slurm_releasable.replay.plan import Plan, PlannedJob
from slurm_releasable.slurm.hostlist import fold_hosts

POLICIES = ("stock", "requeue", "releasable")
FOLDER = "/replay"
# How long Slurm makes a requeued job wait, with its default AuthInfo=cred_expire.
REQUEUE_DELAY = 120
_FIRST_PORT = 17001
_LONGEST_TIMEOUT = 12000


def license_name(resource: str) -> str:
    """A remote license, and a GRES that no node has, become a local license."""
    return re.sub(r"[^\w.-]", "_", resource.removeprefix("license/"), flags=re.A)


def sbatch_options(job: PlannedJob, plan: Plan) -> list[str]:
    options = [f"--partition={job.partition}", f"--ntasks={job.cpus}"]
    options.append(f"--time={job.limit_minutes}")
    if job.nodes:
        options.append(f"--nodes={job.nodes}")
    if job.memory_mb:
        options.append(f"--mem-per-cpu={max(1, job.memory_mb // job.cpus)}")
    if accounts.matter(plan) and job.account:
        options.append(f"--account={accounts.slurm_name(plan, job.account)}")
    licenses, gres = [], []
    for name, count in job.tokens.items():
        if plan.site.is_gres(name):
            gres.append(f"{name.removeprefix('gres/')}:{count // (job.nodes or 1)}")
        else:
            licenses.append(f"{license_name(name)}:{count}")
    lists = {"--licenses": licenses, "--gres": gres}
    return options + [f"{option}={','.join(items)}" for option, items in lists.items() if items]


def _with(own: str, *items: str) -> str:
    """A comma-separated list, in which a later item replaces an earlier one of its name."""
    named = {item.partition("=")[0].lower(): item for item in [*own.split(","), *items] if item}
    return ",".join(named.values())


def scheduling_settings(plan: Plan, policy: str) -> dict[str, str]:
    site = plan.site
    settings = dict(site.settings)
    if site.counts_memory:
        settings["SelectTypeParameters"] = "CR_Core_Memory"
        if "DefMemPerNode" not in settings:
            settings.setdefault("DefMemPerCPU", "1")
    # The site's own choice here would blur the comparison.
    kept = [word for word in settings.pop("PreemptParameters", "").split(",") if word]
    kept = [word for word in kept if word.lower() != "reclaim_licenses"]
    if kept := kept + ["reclaim_licenses"] * (policy == "requeue"):
        settings["PreemptParameters"] = ",".join(kept)
    settings["PreemptMode"] = "REQUEUE" if policy == "requeue" else "SUSPEND,GANG"
    floating = {name: size for name, size in plan.pools.items() if not site.is_gres(name)}
    if floating:
        settings["Licenses"] = ",".join(f"{license_name(n)}:{size}" for n, size in floating.items())
    kinds = {re.split("[/:]", name)[1] for name in plan.pools if name not in floating}
    if kinds:
        settings["GresTypes"] = ",".join(sorted(kinds))
    if accounts.matter(plan):
        settings["AccountingStorageType"] = "accounting_storage/slurmdbd"
        settings["AccountingStorageEnforce"] = "associations"
    return settings


def _gres(plan: Plan, node: str) -> dict[str, int]:
    gres = plan.site.nodes[node].gres
    return {name.removeprefix("gres/"): gres[name] for name in gres if name in plan.pools}


def node_settings(plan: Plan, name: str) -> str:
    node = plan.site.nodes[name]
    gres = ",".join(f"{kind}:{count}" for kind, count in _gres(plan, name).items())
    memory = f" RealMemory={node.memory_mb}" if plan.site.counts_memory else ""
    return f"CPUs={node.cpus}{memory}" + (gres and f" Gres={gres}")


def partition_lines(plan: Plan, policy: str) -> list[str]:
    mode = "REQUEUE" if policy == "requeue" else "SUSPEND"
    return [
        f"PartitionName={name} Nodes={fold_hosts(partition.nodes)} PriorityTier={partition.tier} "
        f"PreemptMode={'OFF' if partition.protected else mode}"
        for name, partition in plan.partitions.items()
    ]


def gres_conf(plan: Plan) -> str:
    return "".join(
        f"NodeName={node} Name={kind.replace(':', ' Type=', 1)} Count={count} Flags=CountOnly\n"
        for node in plan.site.nodes
        for kind, count in _gres(plan, node).items()
    )


def tres_name(plan: Plan, resource: str) -> str:
    """The plugin's name for it."""
    return resource if plan.site.is_gres(resource) else f"license/{license_name(resource)}"


def releasable_conf(plan: Plan) -> str:
    """It names no server, whatever the site's does: the trace's jobs check nothing out."""
    lines = []
    for name, timing in plan.releasable.items():
        is_gres = plan.site.is_gres(name)
        head = f"GresName={name[5:]}" if is_gres else f"LicenseName={license_name(name)}"
        settings = {"Server": "None", **timing}
        if owners := accounts.owners(plan, name):
            settings["Owners"] = ",".join(map(str, owners))
        lines.append(" ".join([head, *lines_of(settings)]))
    return "".join(f"{line}\n" for line in lines)


def lines_of(settings: Mapping[str, object]) -> list[str]:
    return [f"{key}={value}" for key, value in settings.items()]


def fault_timeout(speed: float) -> int:
    """Timeouts that guard against faults stay 30 real seconds long, so load cannot fake one."""
    return min(max(30, math.ceil(30 * speed)), _LONGEST_TIMEOUT)


def fast_cluster_files(plan: Plan, policy: str, speed: float) -> dict[str, str]:
    """The configuration of a cluster in one container."""
    timeout = fault_timeout(speed)
    own = scheduling_settings(plan, policy)
    settings: dict[str, object] = {
        "ClusterName": "replay",
        "SlurmctldHost": "localhost",
        "SlurmUser": "root",
        # Only the loopback is listened on, so there is nobody to authenticate.
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "AuthType": "auth/none",
        "CredType": "cred/none",
        "AuthInfo": f"cred_expire={max(timeout, REQUEUE_DELAY)}",
        "StateSaveLocation": f"{FOLDER}/state",
        "SlurmdSpoolDir": f"{FOLDER}/spool/%n",
        "SlurmctldPidFile": f"{FOLDER}/slurmctld.pid",
        "SlurmdPidFile": f"{FOLDER}/spool/%n.pid",
        "SlurmctldLogFile": "/dev/null",
        "SlurmdLogFile": f"{FOLDER}/spool/%n.log",
        "SlurmdParameters": "config_overrides",
        "ProctrackType": "proctrack/pgid",
        "TaskPlugin": "task/none",
        "MpiDefault": "none",
        "MailProg": "/bin/true",
        "PriorityType": "priority/basic",
        "PreemptType": "preempt/partition_prio",
        "SelectType": "select/cons_tres" + "_releasable" * (policy == "releasable"),
        "SelectTypeParameters": "CR_Core",
        "MaxJobCount": len(plan.jobs) + 1000,
        "MaxTasksPerNode": max(512, *(node.cpus for node in plan.site.nodes.values())),
        # A trace's run times already end at the limit; launch lag must not time a job out.
        "OverTimeLimit": "UNLIMITED",
        "ReturnToService": 2,
        "SlurmdTimeout": 0,
        **dict.fromkeys(("MessageTimeout", "TCPTimeout", "BatchStartTimeout"), timeout),
        **dict.fromkeys(("KillWait", "MinJobAge"), timeout),
        "UnkillableStepTimeout": 5 * timeout,
        **own,
        "SchedulerParameters": _with(
            own.get("SchedulerParameters", ""), "batch_sched_delay=0", "sched_min_interval=0"
        ),
    }
    nodes = [
        f"NodeName={name} NodeHostname=localhost Port={port} {node_settings(plan, name)}"
        for port, name in enumerate(plan.site.nodes, _FIRST_PORT)
    ]
    return {
        "slurm.conf": "\n".join([*lines_of(settings), *nodes, *partition_lines(plan, policy), ""]),
        "gres.conf": gres_conf(plan),
        "cgroup.conf": "CgroupPlugin=disabled\n",
        "releasable.conf": f"EventLog={FOLDER}/releasable.jsonl\n{releasable_conf(plan)}",
    }
