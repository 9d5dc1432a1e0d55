"""Stop new handovers and wait for those under way, or allow them again."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from slurm_releasable.errors import ReleasableError, SetupError
from slurm_releasable.site import live
from slurm_releasable.site.config_state import await_in_force, saved_config
from slurm_releasable.site.mode import quiesced, replace_file, restored
from slurm_releasable.site.silent_nodes import find_silence, state_folder
from slurm_releasable.site.status import JobStatus, in_handover, status_of
from slurm_releasable.slurm.releasable_conf import SELECT_TYPE, read_releasable_conf

_RECONFIGURE_TIMEOUT = 600
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 5.0


@dataclass(frozen=True)
class Remaining:
    """What stock Slurm would get wrong if it took over now."""

    jobs: list[JobStatus]
    silent_nodes: list[str]

    def __bool__(self) -> bool:
        return bool(self.jobs or self.silent_nodes)


def switch_mode(undo: bool, shared_conf: bool) -> tuple[str, list[str]]:
    """Edit releasable.conf and reconfigure. Returns the new Mode, and notes for the operator."""
    config = live.running_config()
    controllers = live.controllers(config)
    if not live.is_privileged(config):
        raise SetupError("only root or SlurmUser may do this")
    if not shared_conf and not live.is_this_host(controllers):
        raise SetupError(
            f"run this on the controller, {' or '.join(controllers)}, which reads its own "
            "releasable.conf; if this host shares that file, add --shared-conf"
        )
    slurm_conf = live.conf_path(config)
    if slurm_conf is None:
        raise SetupError("cannot find slurm.conf; set SLURM_CONF")
    path = slurm_conf.with_name("releasable.conf")
    # A broken file is refused here, since the controller would go on with the earlier Mode.
    content = restored(path) if undo else quiesced(path)
    notes = []
    if config.get("selecttype") == SELECT_TYPE:
        _apply(path, content, config)
    else:
        replace_file(path, content)
        notes.append(f"the controller runs {config.get('selecttype')}, so it was not reconfigured")
    if len(controllers) > 1 and not shared_conf:
        notes.append(f"unless the controllers share {path}, copy it to the others now")
    return read_releasable_conf(path).mode, notes


def wait_until_safe(timeout: float | None, on_change: Callable[[Remaining], None]) -> Remaining:
    """What remains when the time is up; nothing means that it is safe."""
    deadline = None if timeout is None else time.monotonic() + timeout
    config = live.running_config()
    pause = _FIRST_PAUSE
    reported = None
    while remaining := _remaining(config):
        if remaining != reported:
            on_change(remaining)
            reported, pause = remaining, _FIRST_PAUSE
        time_left = pause if deadline is None else deadline - time.monotonic()
        if time_left <= 0:
            break
        time.sleep(min(pause, time_left))
        pause = min(pause * 1.5, _LONGEST_PAUSE)
    return remaining


def _remaining(config: dict[str, str]) -> Remaining:
    jobs = live.jobs(with_ended=True)
    withholds = config.get("selecttype") == SELECT_TYPE
    nodes = find_silence(state_folder(config), jobs).nodes() if withholds else []
    labels = {job.id: job.label for job in jobs}
    return Remaining(
        [status_of(job, labels=labels) for job in jobs if not job.ended and in_handover(job)],
        [node.name for node in nodes],
    )


def _apply(path: Path, content: bytes, config: dict[str, str]) -> None:
    before, saved = path.read_bytes(), saved_config(config)
    replace_file(path, content)
    try:
        live.ask("scontrol", "reconfigure", timeout=_RECONFIGURE_TIMEOUT)
        await_in_force(content, config, saved)
    except ReleasableError as error:
        replace_file(path, before)
        raise SetupError(f"{error}. {path} is as it was") from None
