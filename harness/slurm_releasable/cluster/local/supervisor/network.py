"""Hosts' network namespaces, joined by a bridge that has no way out."""

import os
import subprocess
from typing import Any

from . import linux

_BRIDGE = "bridge0"


def _ip(plan: dict[str, Any], *commands: str, keep: tuple[int, ...] = ()) -> None:
    done = subprocess.run(
        [plan["ip"], "-batch", "-"],
        input="\n".join(commands) + "\n",
        capture_output=True,
        text=True,
        pass_fds=keep,
        check=False,
    )
    if done.returncode:
        raise OSError(f"cannot set up the network: {' '.join(done.stderr.split())}")


def _port(plan: dict[str, Any], host: str) -> str:
    return f"port{list(plan['addresses']).index(host)}"


def add_bridge(plan: dict[str, Any]) -> None:
    _ip(plan, f"link add name {_BRIDGE} type bridge", f"link set dev {_BRIDGE} up")


def enter_host(plan: dict[str, Any], host: str) -> None:
    """Move from the bridge's namespace to a new one, with a link between them that is down."""
    cluster_network = os.open("/proc/self/ns/net", os.O_RDONLY)
    linux.unshare(linux.NEW_NETWORK)
    peer = f"name {_port(plan, host)} netns /proc/self/fd/{cluster_network}"
    _ip(
        plan,
        f"link add name eth0 type veth peer {peer}",
        f"address add {plan['addresses'][host]}/24 dev eth0",
        "link set dev eth0 up",
        "link set dev lo up",
        keep=(cluster_network,),
    )


def set_links(plan: dict[str, Any], state: str, *hosts: str) -> None:
    _ip(plan, *(f"link set dev {_port(plan, host)} master {_BRIDGE} {state}" for host in hosts))
