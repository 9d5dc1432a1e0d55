"""Lay a cluster's own configuration over the base, and give the files that result."""

import contextlib

from slurm_releasable.cluster.layout import Layout
from slurm_releasable.cluster.spec import ClusterSpec, File
from slurm_releasable.errors import InputError
from slurm_releasable.slurm.conf import SlurmConf
from slurm_releasable.slurm.hostlist import expand_hosts
from slurm_releasable.slurm.releasable_syntax import split_statements
from slurm_releasable.slurm.syntax import Setting

BASE = {
    "ClusterName": "harness",
    "SchedulerType": "sched/backfill",
    "SelectType": "select/cons_tres_releasable",
    "SelectTypeParameters": "CR_Core",
    "PreemptType": "preempt/partition_prio",
    "PreemptMode": "SUSPEND,GANG",
    "ProctrackType": "proctrack/linuxproc",
    "TaskPlugin": "task/none",
    "MpiDefault": "none",
    "MailProg": "/bin/true",
    "ReturnToService": "2",
    "KillWait": "2",
    "SlurmctldTimeout": "10",
    "SlurmctldDebug": "verbose",
    "SlurmdDebug": "verbose",
}
BASE_LISTS = {
    "SchedulerParameters": "batch_sched_delay=0,sched_min_interval=0,sched_interval=2,"
    "bf_interval=2",
    "PreemptParameters": "suspend_grace_time=1",
    "SlurmdParameters": "config_overrides",
    "AuthInfo": "cred_expire=5",
}
"""Merged item by item with the cluster's own."""

_ENTRIES = {"nodename", "partitionname", "nodeset", "downnodes"}
_NODE_ADDRESS = {"nodeaddr", "nodehostname", "port", "bcastaddr"}
_READER = "harness-reader"
_DEVICE_GRES = {"gpu", "mps", "shard", "nic"}


def _plumbing(spec: ClusterSpec, layout: Layout) -> dict[str, str]:
    """What the harness must know to run the daemons, so that no cluster may change it."""
    settings = {
        "AuthType": "auth/munge",
        "CredType": "cred/munge",
        "SlurmUser": layout.slurm_user,
        "SlurmctldPort": str(layout.controller_port),
        "SlurmdPort": str(layout.slurmd_port),
        "StateSaveLocation": layout.state,
        "SlurmdSpoolDir": f"{layout.spool}/%n",
        "SlurmctldPidFile": f"{layout.run}/slurmctld.pid",
        "SlurmdPidFile": f"{layout.run}/slurmd-%n.pid",
        "SlurmctldLogFile": f"{layout.logs}/slurmctld-{spec.controllers[0]}.log",
        "SlurmdLogFile": f"{layout.logs}/slurmd-%n.log",
    }
    if spec.accounting:
        settings["AccountingStorageHost"] = "localhost" if spec.packed else spec.controllers[0]
        settings["AccountingStoragePort"] = str(layout.slurmdbd_port)
    if spec.select == "stock":
        settings["SelectType"] = "select/cons_tres"
        tracking = spec.conf.value("ProctrackType", BASE["ProctrackType"])
        settings["ProctrackType"] = tracking.removesuffix("_releasable")
    return settings | layout.settings


def _merged_list(base: str, own: str) -> str:
    """The base's items come last, the only place where Slurm can read suspend_grace_time."""
    taken = {item.partition("=")[0].lower() for item in own.split(",")}
    added = [item for item in base.split(",") if item.partition("=")[0].lower() not in taken]
    return ",".join(filter(None, [own, *added]))


def _node_line(statement: list[Setting], ports: dict[str, int] | None) -> list[str]:
    rest = " ".join(str(each) for each in statement[1:] if each.key.lower() not in _NODE_ADDRESS)
    if ports is None or statement[0].value.upper() == "DEFAULT":
        return [f"{statement[0]} {rest}"]
    return [
        f"NodeName={name} NodeHostname={name} NodeAddr=127.0.0.1 Port={ports[name]} {rest}"
        for name in expand_hosts(statement[0].value)
    ]


def slurm_conf(spec: ClusterSpec, layout: Layout) -> str:
    conf = spec.conf
    chosen = {key: value for key, value in BASE.items() if not conf.get(key)}
    chosen |= {key: _merged_list(base, conf.value(key)) for key, base in BASE_LISTS.items()}
    if layout.munge_socket != Layout.munge_socket:
        chosen["AuthInfo"] = _merged_list(chosen["AuthInfo"], f"socket={layout.munge_socket}")
    if spec.sanitizer and not conf.get("MessageTimeout"):
        chosen["MessageTimeout"] = "60"
    if spec.sanitizer == "asan":
        chosen["DebugFlags"] = _merged_list("NO_CONF_HASH", conf.value("DebugFlags"))
    chosen |= _plumbing(spec, layout)
    taken = {key.lower() for key in chosen} | {"slurmctldhost"}

    lines = [f"SlurmctldHost={name}" for name in spec.controllers if "SlurmctldHost" not in chosen]
    lines += [f"{key}={value}" for key, value in chosen.items()]
    ports = {name: port for port, name in enumerate(conf.nodes, layout.first_packed_port)}
    for statement in conf.statements:
        kind = statement[0].key.lower()
        if kind == "nodename":
            lines += _node_line(statement, ports if spec.packed else None)
        elif kind in _ENTRIES:
            lines.append(" ".join(map(str, statement)))
        else:
            lines += [str(each) for each in statement if each.key.lower() not in taken]
    return "\n".join(lines) + "\n"


def releasable_settings(spec: ClusterSpec) -> list[list[Setting]]:
    """The lines of releasable.conf that can be read; a scenario may break it on purpose."""
    text = spec.files.get("releasable.conf", File("")).text
    statements = split_statements(text.encode(), "releasable.conf")
    return [each.settings for each in statements if not each.error]


def _own_setting(spec: ClusterSpec, key: str) -> str | None:
    settings = (each for line in releasable_settings(spec) for each in line)
    return next((each.value for each in settings if each.key.lower() == key), None)


def event_log(spec: ClusterSpec, layout: Layout) -> str:
    return _own_setting(spec, "eventlog") or layout.event_log


def host_files(spec: ClusterSpec, layout: Layout) -> dict[str, File]:
    """Every file for a host, by its full path."""
    files = {"cgroup.conf": File("CgroupPlugin=disabled\n")} | spec.files
    files["slurm.conf"] = File(slurm_conf(spec, layout))
    added = [] if _own_setting(spec, "eventlog") else [f"EventLog={layout.event_log}"]
    if layout.tools != Layout.tools and not _own_setting(spec, "readerprogram"):
        # The harness's commands are then not on the hooks' PATH.
        files[_READER] = File(f'#!/bin/sh\nPATH={layout.tools}/bin:$PATH exec releasable "$@"\n')
        added.append(f"ReaderProgram={layout.conf}/{_READER}")
    if (own := files.get("releasable.conf")) and added:
        # At the end, so that the plugin's messages have the scenario's line numbers.
        text = "\n".join([own.text.rstrip(), *added, ""])
        files["releasable.conf"] = File(text, own.mode, own.owner)
    return {
        name if name.startswith("/") else f"{layout.conf}/{name}": file
        for name, file in files.items()
    }


def feature_name(resource: str) -> str:
    """What the license server calls `abaqus@flex`, `license:abaqus` or `license/abaqus`."""
    return resource.rpartition("/")[2].rpartition(":")[2].partition("@")[0]


def server_pools(conf: SlurmConf) -> dict[str, int]:
    """As many tokens as slurm.conf has: its licenses, and its GRES that are not devices."""
    pools = {feature_name(name): count for name, count in conf.licenses.items()}
    for node in conf.nodes.values():
        with contextlib.suppress(InputError):
            for name, count in node.gres.items():
                if name.partition(":")[0] not in _DEVICE_GRES:
                    pools[feature_name(name)] = pools.get(feature_name(name), 0) + count
    return pools
