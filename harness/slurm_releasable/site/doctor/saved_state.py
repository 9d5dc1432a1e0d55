"""Checks of the plugin's state file, and of the silent nodes that withhold tokens."""

from collections.abc import Iterator
from pathlib import Path

from slurm_releasable.errors import InputError
from slurm_releasable.site import live
from slurm_releasable.site.config_state import saved_config
from slurm_releasable.site.doctor.finding import NOTE, WARNING, Finding, Site, finding
from slurm_releasable.site.silent_nodes import find_silence, state_folder
from slurm_releasable.site.status_output import tokens_text
from slurm_releasable.slurm import state_file
from slurm_releasable.slurm.hostlist import fold_hosts
from slurm_releasable.slurm.releasable_conf import SELECT_TYPE

_UNTIL = "every free token until each node has registered or is forgotten"


def check_file(site: Site) -> Iterator[Finding]:
    """It needs no controller, so it can warn before slurmctld starts."""
    folder = state_folder(site.running) or Path(site.slurm.value("StateSaveLocation", "/var/spool"))
    try:
        state_file.read_state(folder)
    except InputError as error:
        message = f"If the controller starts now, it withholds {_UNTIL}, as {error.cause}."
        fix = "Check the disk. The plugin keeps the file aside and writes a new one."
        yield Finding(WARNING, "state-file", message, fix, error.file, error.line)
    except OSError as error:
        if site.on_controller:
            message = f"The state file was not checked: {error.strerror}."
            path = folder / state_file.NAME
            yield finding(NOTE, "not-checked", path, message, "Run doctor as root.")
        return
    for path in sorted(folder.glob(state_file.KEPT_ASIDE)):
        message = "The plugin found its state file lost or unusable, and withheld every free token."
        fix = "slurmctld's log gives the cause. Delete this file once you have dealt with that."
        yield finding(WARNING, "state-file", path, message, fix)


def check_config(site: Site) -> Iterator[Finding]:
    """The file on disk may have been corrected since the controller read it."""
    saved = saved_config(site.running)
    if saved is None or saved.mistake is None:
        return
    result = "releases nothing" if saved.text is None else "runs on the last good file"
    message = f"The controller {result}. When it last read this one: {saved.mistake.cause}."
    fix = "Correct the file, and run `scontrol reconfigure`."
    yield Finding(WARNING, "last-good-conf", message, fix, saved.mistake.file, saved.mistake.line)


def check_silent_nodes(site: Site) -> Iterator[Finding]:
    if site.running.get("selecttype") != SELECT_TYPE:
        return
    silence = find_silence(state_folder(site.running), live.jobs(with_ended=True))
    for holder in silence.holders:
        nodes = fold_hosts(holder.nodes)
        if holder.job is None:
            message = f"Tokens are withheld for unknown jobs that may still run on {nodes}."
        else:
            tokens = tokens_text(holder.tokens)
            message = f"Job {holder.job} may still run on {nodes}, so {tokens} is withheld."
        fix = f"Bring {nodes} back, or make sure that it is dead and run: releasable forget {nodes}"
        yield finding(WARNING, "silent-node", None, message, fix)
