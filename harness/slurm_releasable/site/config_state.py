"""Which releasable.conf the controller runs on, and what is wrong with the one on disk.

After a mistake the controller goes on with the last good file, which it keeps in its state file.
"""

import contextlib
import os
import time
from dataclasses import dataclass
from pathlib import Path

from slurm_releasable.errors import InputError, SetupError
from slurm_releasable.site import live
from slurm_releasable.slurm.releasable_conf import (
    SELECT_TYPE,
    ReleasableConf,
    parse_releasable_conf,
    read_releasable_conf,
)
from slurm_releasable.slurm.state_file import SavedConfig, read_saved_config

_SAVE_TIMEOUT = 60
_SAVE_POLL = 0.05


@dataclass(frozen=True)
class ConfigState:
    """`mistake` reads "file:line: cause". `in_force` is None if this user cannot tell.

    `is_unread` says that the file on disk has other settings than those in force.
    """

    mistake: str | None
    in_force: ReleasableConf | None
    is_unread: bool = False


def config_state(conf_path: Path | None, running: dict[str, str] | None = None) -> ConfigState:
    """`conf_path` is this host's slurm.conf, or the releasable.conf beside it.

    `running` is live.running_config(), if the caller has it. Whoever cannot read the state file
    has only this host's releasable.conf and Slurm's licenses to go by.
    """
    running = live.running_config() if running is None else running
    path = (conf_path or Path(running.get("slurm_conf") or "slurm.conf")).with_name(
        "releasable.conf"
    )
    on_disk, mistake = _read(path, must_exist=live.is_this_host(live.controllers(running)))
    saved = saved_config(running)
    if saved is None:
        if on_disk and running.get("selecttype") == SELECT_TYPE:
            mistake = _unknown_license(on_disk)
        return ConfigState(mistake, None if mistake else on_disk)
    mistake = mistake or (str(saved.mistake) if saved.mistake else None)
    try:
        in_force = parse_releasable_conf(saved.text or b"", str(path))
    except InputError:  # It has a key of a later release.
        return ConfigState(mistake, None)
    return ConfigState(mistake, in_force, bool(on_disk and on_disk.meaning != in_force.meaning))


def saved_config(running: dict[str, str]) -> SavedConfig | None:
    """What the controller says that it runs on. None if this user cannot tell."""
    if running.get("selecttype") == SELECT_TYPE and running.get("statesavelocation"):
        with contextlib.suppress(OSError, InputError):
            return read_saved_config(Path(running["statesavelocation"]))
    return None


def await_in_force(
    text: bytes, running: dict[str, str], before: SavedConfig | None, timeout: float = _SAVE_TIMEOUT
) -> None:
    """After a reconfigure, which succeeds even if the plugin refuses its file.

    The controller writes its state file a moment later; until then it is as `before`.
    """
    deadline = time.monotonic() + timeout
    old_mistake = str(before.mistake) if before else None
    while (saved := saved_config(running)) and saved.text != text:
        is_late = time.monotonic() >= deadline
        if saved.mistake and (is_late or str(saved.mistake) != old_mistake):
            raise SetupError(f"the controller refused the change: {saved.mistake}")
        if is_late:
            raise SetupError("the controller's state file does not show the change; see its log")
        time.sleep(_SAVE_POLL)


def _unknown_license(conf: ReleasableConf) -> str | None:
    try:
        known = {name.lower() for name in live.license_counts()}
    except SetupError:
        return None
    for each in conf.resources:
        if each.kind == "license" and each.tres.lower() not in known:
            return str(each.head.error(f'Slurm has no license named "{each.name}"'))
    return None


def _read(path: Path, must_exist: bool) -> tuple[ReleasableConf | None, str | None]:
    try:
        return read_releasable_conf(path), None
    except InputError as error:
        # A login node needs no copy, and a site may keep the file from its users.
        is_mistake = os.access(path, os.R_OK) or (must_exist and not os.access(path, os.F_OK))
        return None, str(error) if is_mistake else None
