"""Which releasable.conf the controller runs on, and what is wrong with the one on disk.

After a mistake the controller goes on with the last good file, which it keeps in its state file.
"""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

from slurm_releasable.errors import InputError
from slurm_releasable.site import live
from slurm_releasable.slurm.releasable_conf import (
    SELECT_TYPE,
    ReleasableConf,
    parse_releasable_conf,
    read_releasable_conf,
)
from slurm_releasable.slurm.state_file import SavedConfig, read_saved_config


@dataclass(frozen=True)
class ConfigState:
    """`mistake` reads "file:line: cause". `in_force` is None if this user cannot tell."""

    mistake: str | None
    in_force: ReleasableConf | None


def config_state(conf_path: Path | None, running: dict[str, str] | None = None) -> ConfigState:
    """`conf_path` is this host's slurm.conf, or the releasable.conf beside it.

    `running` is live.running_config(), if the caller has it. Whoever cannot read the state file
    has only this host's releasable.conf to go by.
    """
    running = live.running_config() if running is None else running
    path = (conf_path or Path(running.get("slurm_conf") or "slurm.conf")).with_name(
        "releasable.conf"
    )
    on_disk, mistake = _read(path, must_exist=live.is_this_host(live.controllers(running)))
    saved = saved_config(running)
    if saved is None:
        return ConfigState(mistake, on_disk)
    mistake = mistake or (str(saved.mistake) if saved.mistake else None)
    try:
        return ConfigState(mistake, parse_releasable_conf(saved.text or b"", str(path)))
    except InputError:  # It has a key of a later release.
        return ConfigState(mistake, None)


def saved_config(running: dict[str, str]) -> SavedConfig | None:
    """What the controller says that it runs on. None if this user cannot tell."""
    if running.get("selecttype") == SELECT_TYPE and running.get("statesavelocation"):
        with contextlib.suppress(OSError, InputError):
            return read_saved_config(Path(running["statesavelocation"]))
    return None


def _read(path: Path, must_exist: bool) -> tuple[ReleasableConf | None, str | None]:
    try:
        return read_releasable_conf(path), None
    except InputError as error:
        # A login node needs no copy, and a site may keep the file from its users.
        is_mistake = os.access(path, os.R_OK) or (must_exist and not os.access(path, os.F_OK))
        return None, str(error) if is_mistake else None
