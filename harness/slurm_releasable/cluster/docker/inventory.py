"""Find, list and remove clusters by the labels on their containers, networks and volumes."""

import contextlib
import os
import socket
import time
from dataclasses import dataclass
from pathlib import Path

import docker.errors

from slurm_releasable.cluster.docker.engine import api, doing
from slurm_releasable.cluster.hosts import side_by_side

CLUSTER = "slurm-releasable.cluster"
OWNER = "slurm-releasable.owner"
HOST = "slurm-releasable.host"
SPEC = "slurm-releasable.spec"
_KEPT = "kept"


@dataclass(frozen=True)
class Listed:
    name: str
    hosts: list[str]
    running: bool
    kept: bool


def _machine() -> str:
    """Process ids mean something only within this."""
    namespace = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()}/{namespace.stat().st_ino if namespace.exists() else 0}"


def labels(cluster: str, keep: bool) -> dict[str, str]:
    return {CLUSTER: cluster, OWNER: _KEPT if keep else f"{_machine()}/{os.getpid()}"}


def _owner_is_dead(owner: str) -> bool:
    machine, _, pid = owner.rpartition("/")
    if machine != _machine():
        return False
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return True
    except PermissionError:
        pass
    return False


def _all_labels() -> list[dict[str, str]]:
    ours = {"label": CLUSTER}
    things = api().containers(all=True, filters=ours) + api().networks(filters=ours)
    return [thing["Labels"] for thing in things + (api().volumes(ours)["Volumes"] or [])]


def clusters() -> list[Listed]:
    with doing("list clusters"):
        owners = {each[CLUSTER]: each[OWNER] for each in _all_labels()}
        containers = api().containers(all=True, filters={"label": CLUSTER})
    listed = []
    for name, owner in sorted(owners.items()):
        own = [each for each in containers if each["Labels"][CLUSTER] == name]
        running = bool(own) and all(each["State"] == "running" for each in own)
        hosts = sorted(each["Labels"][HOST] for each in own)
        listed.append(Listed(name, hosts, running, owner == _KEPT))
    return listed


def _remove_container(container: str) -> None:
    deadline = time.monotonic() + 60
    while True:
        try:
            api().remove_container(container, v=True, force=True)
        except docker.errors.NotFound:
            return
        except docker.errors.APIError as error:
            # A conflict: it is just ending, or another run is removing it too.
            if error.status_code != 409 or time.monotonic() > deadline:
                raise
            time.sleep(0.1)
        else:
            return


def remove(cluster: str) -> None:
    ours = {"label": f"{CLUSTER}={cluster}"}
    with doing(f"remove the cluster {cluster}"):
        containers = api().containers(all=True, filters=ours)
        side_by_side(_remove_container, [each["Id"] for each in containers])
        for network in api().networks(filters=ours):
            with contextlib.suppress(docker.errors.NotFound):
                api().remove_network(network["Id"])
        for volume in api().volumes(ours)["Volumes"] or []:
            with contextlib.suppress(docker.errors.NotFound):
                api().remove_volume(volume["Name"])


def remove_abandoned() -> list[str]:
    """Remove what killed runs on this machine left, and name it."""
    with doing("list clusters"):
        names = sorted({each[CLUSTER] for each in _all_labels() if _owner_is_dead(each[OWNER])})
    for name in names:
        remove(name)
    return names
