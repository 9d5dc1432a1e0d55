"""Fill a new cluster's database: the harness's own account, then the cluster's `sacctmgr` lines."""

import re
import shlex
from collections.abc import Sequence

from slurm_releasable.cluster import config
from slurm_releasable.cluster.hosts import Hosts
from slurm_releasable.cluster.spec import ACCOUNT, ClusterSpec, File

_TOKEN_TRES = re.compile(r"\b(license|gres)/", re.I)
_PARTITION_QOS = re.compile(r"[ \t](Allow|Deny)?QOS=\S+", re.I)
_REGISTER_TRES = """
    folder=$(dirname "$SLURM_CONF")
    slurmctld -D &> "$folder/output" &
    until scontrol show config &> /dev/null; do
        kill -0 $! || { cat "$folder/output"; exit 1; }
        sleep 0.1
    done
    kill -KILL $! && wait $! 2> /dev/null
    rm -r "$folder"
"""


def fill_database(hosts: Hosts, users: Sequence[str]) -> None:
    """slurmdbd must run, and slurmctld not yet."""
    name = hosts.spec.conf.value("ClusterName", config.BASE["ClusterName"])
    commands = [f"add cluster {name}", f"add account {ACCOUNT}"]
    commands.append(f"add user {','.join(users)} account={ACCOUNT}")
    for command in commands:
        _sacctmgr(hosts, shlex.split(command))
    if any(map(_TOKEN_TRES.search, hosts.spec.sacctmgr)):
        _register_tres(hosts)
    for command in hosts.spec.sacctmgr:
        _sacctmgr(hosts, with_cluster(shlex.split(hosts.localize(command)), name))


def with_cluster(words: list[str], name: str) -> list[str]:
    """A remote license that is given to no cluster would be unknown to slurmctld."""
    lowered = [word.lower() for word in words]
    keys = {word.partition("=")[0] for word in lowered if "=" in word}
    if lowered[:2] not in (["add", "resource"], ["create", "resource"]):
        return words
    if keys & {"cluster", "clusters"}:
        return words
    return [*words, f"cluster={name}", *([] if "allowed" in keys else ["allowed=100"])]


def _sacctmgr(hosts: Hosts, words: list[str]) -> None:
    hosts.run(["sacctmgr", "--immediate", *words], check=True)


def _register_tres(hosts: Hosts) -> None:
    """Only a slurmctld can add a TRES. A stock one does it, and leaves no state or log."""
    layout, spec = hosts.layout, hosts.spec
    folder = f"{layout.run}/register-tres"
    stock = ClusterSpec(spec.slurm_conf, spec.files, "stock", packed=spec.packed)
    own = {"StateSaveLocation": folder, "SlurmctldLogFile": f"{folder}/log"}
    # A partition may name a QOS that cannot be added before its TRES.
    text = _PARTITION_QOS.sub("", hosts.localize(config.slurm_conf(stock, layout)))
    text += "".join(f"{key}={value}\n" for key, value in own.items())
    hosts.run(["mkdir", folder], user=layout.slurm_user, check=True)
    hosts.run(f"ln -s {layout.conf}/* {folder} && rm {folder}/slurm.conf", check=True)
    hosts.write_files({f"{folder}/slurm.conf": File(text)})
    environment = {"SLURM_CONF": f"{folder}/slurm.conf"}
    hosts.run(_REGISTER_TRES, user=layout.slurm_user, environment=environment, check=True)
