"""The cluster of a scenario file."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from slurm_releasable.cluster.config import releasable_settings
from slurm_releasable.replay.site import MAX_NODES, Site, site_from_conf
from slurm_releasable.scenario.load import load_file
from slurm_releasable.slurm.releasable_conf import parse_releasable_conf


def site_from_scenario(path: Path, most_nodes: int = MAX_NODES) -> Site:
    """Of a scenario with variants, the first."""
    spec = load_file(path)[0].spec
    releasable = None
    if releasable_settings(spec):
        data = spec.files["releasable.conf"].text.encode()
        releasable = parse_releasable_conf(data, "releasable.conf")
    site = site_from_conf(spec.conf, releasable, most_nodes)
    site.parents = _parents(spec.sacctmgr)
    return site


def _parents(commands: Iterable[str]) -> dict[str, str]:
    parents: dict[str, str] = {}
    for command in commands:
        match shlex.split(command.lower()):
            case ["add" | "create", "account", names, *words]:
                parent = dict(word.partition("=")[::2] for word in words).get("parent", "root")
                # As in sacctmgr, a parent must exist, so there can be no circle.
                for name in names.rpartition("=")[2].split(","):
                    parents.setdefault(name, parent if parent in parents else "root")
    return parents
