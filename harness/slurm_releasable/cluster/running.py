"""The clusters that are there now, in containers or in virtual machines."""

from slurm_releasable.cluster.base import Cluster
from slurm_releasable.cluster.docker import inventory as containers
from slurm_releasable.cluster.docker.cluster import DockerCluster
from slurm_releasable.cluster.docker.inventory import Listed
from slurm_releasable.cluster.vm import inventory as machines
from slurm_releasable.cluster.vm.cluster import VmCluster


def clusters() -> list[Listed]:
    return sorted(containers.clusters() + machines.clusters(), key=lambda each: each.name)


def check_is_free(name: str) -> None:
    if any(each.name == name for each in clusters()):
        raise containers.name_is_taken(name)


def attach(name: str, host: str | None) -> Cluster:
    """Join a cluster, on the controller and on `host`. `disconnect` leaves it."""
    if folder := machines.find(name):
        return VmCluster.attach(folder, host)
    if all(each.name != name for each in containers.clusters()):
        raise containers.no_such_cluster(name, clusters())
    return DockerCluster.attach(name, host)


def remove(name: str) -> None:
    if folder := machines.find(name):
        machines.remove(folder)
    else:
        containers.remove(name)


def remove_abandoned() -> None:
    containers.remove_abandoned()
    machines.remove_abandoned()
