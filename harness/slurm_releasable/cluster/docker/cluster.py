"""A cluster of containers."""

import itertools
import json
import os
import random
import threading
from datetime import datetime
from typing import Any

import docker.errors
import docker.types

from slurm_releasable.cluster.base import NEED_A_MACHINE, Progress
from slurm_releasable.cluster.docker import engine, inventory
from slurm_releasable.cluster.docker.engine import api, doing
from slurm_releasable.cluster.docker.image_cluster import ImageBackend, ImageCluster
from slurm_releasable.cluster.hosts import side_by_side
from slurm_releasable.cluster.spec import ClusterSpec

_FIRST_ADDRESS = 10


class DockerBackend(ImageBackend):
    def __init__(self, progress: Progress = lambda _: None) -> None:
        super().__init__(progress)
        self.lacking |= NEED_A_MACHINE

    def new_cluster(self, spec: ClusterSpec, name: str, keep: bool) -> ImageCluster:
        return DockerCluster(spec, name, keep)


class DockerCluster(ImageCluster):
    def __init__(self, spec: ClusterSpec, name: str, keep: bool) -> None:
        super().__init__(spec, name, keep)
        self._prefix = f"releasable-{name}"
        self._network = self._prefix
        # Docker miscounts a network's endpoints when two come or go at once, and then refuses to
        # remove the network until it is restarted.
        self._changing_network = threading.Lock()
        self._addresses: dict[str, str] = {}
        self._created = False

    @classmethod
    def attach(cls, name: str, host: str | None = None) -> "DockerCluster":
        """Join a running cluster, on the controller and on `host`. `disconnect` leaves it."""
        with doing("find the cluster"):
            networks = inventory.networks(name)
        listed = inventory.clusters()
        if not networks or all(each.name != name for each in listed):
            raise inventory.no_such_cluster(name, listed)
        newest = max(networks, key=lambda each: datetime.fromisoformat(each["Created"]))
        cluster = cls(ClusterSpec(**json.loads(newest["Labels"][inventory.SPEC])), name, True)
        for each in {cluster.spec.host_of(None), cluster.spec.host_of(host)}:
            with doing(f"reach {each}"):
                cluster._connections[each] = engine.another_agent(cluster._container(each), each)
        return cluster

    def create_hosts(self) -> None:
        with doing("start the cluster"):
            self._network = self._free_network_name()
            self._created = True
            mounts = [self._volume(kind) for kind in ("logs", "state", "shared", "tools")]
            self._create_network()
            # Docker fills an empty volume from the image, and fails if two containers do at once.
            self._create_host(self.spec.hosts[0], mounts)
            side_by_side(lambda host: self._create_host(host, mounts), self.spec.hosts[1:])
            side_by_side(self._start_host, self.spec.hosts)
        side_by_side(self.install, self.spec.hosts)

    def destroy(self) -> None:
        if self._created:
            inventory.remove(self.name)
        self.disconnect()

    def set_connected(self, host: str, connected: bool) -> None:
        container = self._container(self.spec.host_of(host))
        with doing(f"change the network of {host}"), self._changing_network:
            if connected:
                address = self._addresses[host]
                api().connect_container_to_network(container, self._network, ipv4_address=address)
            else:
                api().disconnect_container_from_network(container, self._network)
        # Docker drops the other hosts' lines whenever the network changes.
        lines = [f"{address} {name}\n" for name, address in self._addresses.items()]
        text = "".join(["127.0.0.1 localhost\n", *lines])
        self.run("cat > /etc/hosts", host=host, stdin=text, check=True)

    def _container(self, host: str) -> str:
        return f"{self._prefix}.{host}"

    def _free_network_name(self) -> str:
        """An earlier cluster of this name may have left its network."""
        taken = {each["Name"] for each in inventory.networks(self.name)}
        if taken and any(each.name == self.name for each in inventory.clusters()):
            raise inventory.name_is_taken(self.name)
        numbered = (f"{self._prefix}.network{number}" for number in itertools.count(2))
        return next(name for name in itertools.chain([self._prefix], numbered) if name not in taken)

    def _create_network(self) -> None:
        """Docker's own name service needs iptables, so hosts get fixed addresses."""
        labels = inventory.labels(self.name, self.keep) | {inventory.SPEC: json.dumps(self.outline)}
        for attempts_left in reversed(range(30)):
            subnet = f"10.{random.SystemRandom().randrange(230, 234)}.{os.urandom(1)[0]}"
            pools = [docker.types.IPAMPool(subnet=f"{subnet}.0/24")]
            try:
                api().create_network(
                    self._network,
                    internal=True,
                    check_duplicate=True,
                    labels=labels,
                    ipam=docker.types.IPAMConfig(pool_configs=pools),
                )
                break
            except docker.errors.APIError as error:
                if "already exists" in str(error):
                    self._created = False
                if "overlap" not in str(error) or not attempts_left:
                    raise
        numbered = enumerate(self.spec.hosts, _FIRST_ADDRESS)
        self._addresses = {host: f"{subnet}.{number}" for number, host in numbered}

    def _volume(self, kind: str) -> Any:
        name = f"{self._prefix}.{kind}"
        api().create_volume(name, labels=inventory.labels(self.name, self.keep))
        return docker.types.Mount(getattr(self.layout, kind), name)

    def _create_host(self, host: str, mounts: list[Any]) -> None:
        endpoint = api().create_endpoint_config(ipv4_address=self._addresses[host])
        api().create_container(
            self.image,
            engine.agent_command(self.keep),
            name=self._container(host),
            hostname=host,
            stdin_open=True,
            labels=inventory.labels(self.name, self.keep) | {inventory.HOST: host},
            networking_config=api().create_networking_config({self._network: endpoint}),
            use_config_proxy=False,
            host_config=api().create_host_config(
                network_mode=self._network,
                extra_hosts=self._addresses,
                mounts=mounts,
                tmpfs={self.layout.database: "mode=1777", self.layout.spool: "exec,mode=755"},
                log_config={"type": "none"},
                # Slurm closes every possible descriptor when it forks.
                ulimits=[docker.types.Ulimit(name="nofile", soft=16384, hard=16384)],
            ),
        )

    def _start_host(self, host: str) -> None:
        with self._changing_network:
            self._connections[host] = engine.start_with_agent(self._container(host), host)
        self.start_munge(host)
