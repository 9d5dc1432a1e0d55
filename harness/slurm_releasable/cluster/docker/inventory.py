"""Find, list and remove clusters by the labels on their containers, networks and volumes."""

import contextlib
import logging
import os
import socket
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import docker.errors

from slurm_releasable.cluster.docker.engine import api, doing
from slurm_releasable.errors import InputError, SetupError

CLUSTER = "slurm-releasable.cluster"
OWNER = "slurm-releasable.owner"
HOST = "slurm-releasable.host"
SPEC = "slurm-releasable.spec"
_KEPT = "kept"
_NETWORK_ATTEMPTS = 3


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


def _owners() -> dict[str, str]:
    """By cluster. A network alone is no cluster."""
    ours = {"label": CLUSTER}
    things = api().containers(all=True, filters=ours) + (api().volumes(ours)["Volumes"] or [])
    return {thing["Labels"][CLUSTER]: thing["Labels"][OWNER] for thing in things}


def networks(cluster: str) -> list[dict[str, Any]]:
    return list(api().networks(filters={"label": f"{CLUSTER}={cluster}"}))


def _leftover_networks() -> list[dict[str, Any]]:
    # Networks first: a kept cluster gets its volumes before its network, so none that is just
    # starting is taken for a leftover.
    ours = api().networks(filters={"label": CLUSTER})
    owners = _owners()
    return [
        each
        for each in ours
        if each["Labels"][CLUSTER] not in owners
        and (each["Labels"][OWNER] == _KEPT or _owner_is_dead(each["Labels"][OWNER]))
    ]


def leftover_networks() -> list[str]:
    """The networks that have outlived their clusters."""
    with doing("list networks"):
        return sorted(each["Name"] for each in _leftover_networks())


def why_left(network: str) -> str:
    return (
        f"Docker refuses to remove the network {network}. It does no harm. A later run removes it, "
        "once no other container is on it or, if none is, once Docker has been restarted"
    )


def clusters() -> list[Listed]:
    with doing("list clusters"):
        owners = _owners()
        containers = api().containers(all=True, filters={"label": CLUSTER})
    listed = []
    for name, owner in sorted(owners.items()):
        own = [each for each in containers if each["Labels"][CLUSTER] == name]
        running = bool(own) and all(each["State"] == "running" for each in own)
        hosts = sorted(each["Labels"][HOST] for each in own)
        listed.append(Listed(name, hosts, running, owner == _KEPT))
    return listed


def name_is_taken(name: str) -> InputError:
    return InputError(f"a cluster named {name} exists; `releasable cluster down` removes it")


def no_such_cluster(name: str, listed: list[Listed]) -> InputError:
    known = ", ".join(each.name for each in listed) or "none"
    return InputError(f"there is no cluster named {name}; clusters: {known}")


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


def _remove_network(network: str) -> bool:
    """False if Docker counts an endpoint on it. The count can lag, and can be wrong for good."""
    for attempt in range(_NETWORK_ATTEMPTS):
        time.sleep(0.1 * attempt)
        try:
            with contextlib.suppress(docker.errors.NotFound):
                api().remove_network(network)
        except docker.errors.APIError as error:
            if "active endpoints" not in str(error):
                raise
        else:
            return True
    return False


def remove(cluster: str) -> None:
    """A network that Docker refuses to remove is left, with a warning."""
    ours = {"label": f"{CLUSTER}={cluster}"}
    with doing(f"remove the cluster {cluster}"):
        # In turn: Docker miscounts a network's endpoints when two come or go at once.
        for container in api().containers(all=True, filters=ours):
            _remove_container(container["Id"])
        for network in networks(cluster):
            if not _remove_network(network["Id"]):
                logging.getLogger(__name__).warning(why_left(network["Name"]))
        for volume in api().volumes(ours)["Volumes"] or []:
            with contextlib.suppress(docker.errors.NotFound):
                api().remove_volume(volume["Name"])


def remove_abandoned() -> list[str]:
    """Remove what killed runs on this machine left, and name it. What stays stops no run."""
    with doing("list clusters"):
        names = sorted(name for name, owner in _owners().items() if _owner_is_dead(owner))
        leftovers = _leftover_networks()
    removed = []
    for name in names:
        try:
            remove(name)
        except SetupError as error:
            logging.getLogger(__name__).warning(error)
        else:
            removed.append(name)
    for network in leftovers:
        with contextlib.suppress(docker.errors.APIError):
            if _remove_network(network["Id"]):
                removed.append(network["Name"])
    return removed
