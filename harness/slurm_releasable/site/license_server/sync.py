"""Tell Slurm how much of a remote license the server sees in use."""

import re

from slurm_releasable.errors import InputError, SetupError
from slurm_releasable.site.license_server.model import Feature
from slurm_releasable.site.program import run_program

_REMOTE_LICENSE = re.compile(r"(\w[\w.+-]*)@(\w[\w.+-]*)")
_SACCTMGR_TIMEOUT = 60


def split_remote_license(name: str) -> tuple[str, str]:
    match = _REMOTE_LICENSE.fullmatch(name)
    if not match:
        raise InputError(
            f"--sync {name!r} is not a remote license; "
            "write NAME@SERVER, as `scontrol show licenses` does"
        )
    return match[1], match[2]


def set_last_consumed(remote_license: str, feature: Feature) -> int:
    """Everything that a job could not check out counts as consumed. Returns that number.

    It is written even when unchanged, since Slurm works out its deficit only on a write.
    """
    total, free = feature.total_and_free()
    if feature.total is None:
        raise InputError(f"{feature.name} is uncounted, so it has no LastConsumed")
    name, server = split_remote_license(remote_license)
    consumed = total - free
    where = [f"name={name}", f"server={server}"]
    finished = run_program(
        [
            "sacctmgr",
            "-i",
            "modify",
            "resource",
            "where",
            *where,
            "set",
            f"lastconsumed={consumed}",
        ],
        _SACCTMGR_TIMEOUT,
    )
    if finished.status != 0:
        raise SetupError(
            f"sacctmgr could not set LastConsumed of {remote_license}: {finished.complaint}"
        )
    return consumed
