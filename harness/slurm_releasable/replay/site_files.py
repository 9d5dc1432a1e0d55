"""The files that can describe a replay's cluster."""

import re
from pathlib import Path

from slurm_releasable.errors import InputError
from slurm_releasable.replay.site import MAX_NODES, Site, site_from_conf
from slurm_releasable.slurm.conf import read_conf
from slurm_releasable.slurm.releasable_conf import read_releasable_conf
from slurm_releasable.slurm.text import read_lines

EXPORT_ACCOUNTS = "sacctmgr -P show associations format=Account,ParentName"


def site_from_slurm_conf(path: Path, most_nodes: int = MAX_NODES) -> Site:
    """A releasable.conf beside the file is read too."""
    beside = path.with_name("releasable.conf")
    releasable = read_releasable_conf(beside) if beside.is_file() else None
    return site_from_conf(read_conf(path), releasable, most_nodes)


def read_parents(path: Path) -> dict[str, str]:
    """The header may be missing. A user's association has no parent, and is passed over."""
    parents: dict[str, str] = {}
    for number, line in read_lines(path):
        fields = [field.strip(' "').lower() for field in re.split(r"[|,;\t]", line.rstrip("\r\n"))]
        if not any(fields) or fields[:2] in (["account", "par name"], ["account", "parentname"]):
            continue
        if len(fields) < 2 or not fields[0] or any(fields[2:]):
            cause = f"this is not ACCOUNT|PARENT; write the file with: {EXPORT_ACCOUNTS}"
            raise InputError(cause, path, number)
        account, above = fields[:2]
        if above and parents.setdefault(account, above) != above:
            raise InputError(
                f"{account} has two parents; give one cluster's accounts", path, number
            )
        while above and above != account:
            above = parents.get(above, "")
        if above:
            raise InputError(f"{account} would be above itself", path, number)
    return parents
