"""Whether hooks can run, the solver can learn of a suspend, and the event log can be written."""

import os
import pwd
import stat
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from slurm_releasable.site.doctor.finding import ERROR, NOTE, WARNING, Finding, Site, finding
from slurm_releasable.slurm.releasable_conf import NODE_HOOKS
from slurm_releasable.slurm.releasable_values import NO_SERVER
from slurm_releasable.slurm.syntax import Setting

WRAPPERS = ("proctrack/cgroup_releasable", "proctrack/linuxproc_releasable")
_YES = ("yes", "true", "up", "1")
_CONTAIN = {"contain", "runinjob", "x11"}  # PrologFlags that allow a stepmgr
_NODE_KEYS = {key.lower() for key in NODE_HOOKS}


@dataclass(frozen=True)
class FileFacts:
    """What `stat` says, here or on a node."""

    mode: int
    owner: int
    group: int


def check(site: Site) -> Iterator[Finding]:
    yield from _tracking(site)
    yield from _stepmgr(site)
    for setting in site.releasable.programs:
        yield from _program(site, setting)
    yield from _event_log(site)


def node_hooks(site: Site) -> list[Setting]:
    return [each for each in site.releasable.programs if each.key.lower() in _NODE_KEYS]


def program_path(setting: Setting) -> Path:
    """Arguments may follow the path."""
    return Path(setting.value.split()[0])


def program_fault(
    site: Site, setting: Setting, facts: dict[Path, FileFacts | None]
) -> tuple[str, str] | None:
    """(what is wrong, the fix). `facts` covers the program and each folder above it."""
    path = program_path(setting)
    own = facts.get(path)
    if own is None:
        return "does not exist", "Install it, or correct the path."
    owner = slurm_user(site)
    as_any_user = setting.key.lower() in _NODE_KEYS
    runner = None if as_any_user else owner
    if not stat.S_ISREG(own.mode) or not _allows(own, runner, stat.S_IXOTH):
        who = "every user" if as_any_user else "SlurmUser"
        return f"is not executable by {who}", f"Run: chmod 755 {path}"
    for part in (path, *path.parents):
        if (each := facts.get(part)) is None:
            continue
        shielded = part != path and each.mode & stat.S_ISVTX
        writers = stat.S_IWOTH | (stat.S_IWGRP if each.group else 0)
        if each.mode & writers and not shielded:
            return f"is refused, since others can write to {part}", f"Run: chmod go-w {part}"
        if site.live and each.owner not in (0, owner.pw_uid if owner else 0):
            return f"is refused, since a user owns {part}", f"Run: chown root {part}"
        if site.live and part != path and not _allows(each, runner, stat.S_IXOTH):
            return f"cannot be reached through {part}", f"Run: chmod a+x {part}"
    return None


def local_fault(site: Site, setting: Setting) -> tuple[str, str] | None:
    """As `program_fault`, on this host. Raises PermissionError when the caller may not look."""
    path = program_path(setting)
    fault = program_fault(site, setting, {part: _facts(part) for part in (path, *path.parents)})
    if fault or (target := path.resolve()) == path:
        return fault
    facts = {part: _facts(part) for part in (target, *target.parents)}
    return program_fault(site, replace(setting, value=str(target)), facts)


def slurm_user(site: Site) -> pwd.struct_passwd | None:
    try:
        return pwd.getpwnam(site.slurm.value("SlurmUser", "root"))
    except (KeyError, ValueError):
        return None


def _allows(facts: FileFacts, user: pwd.struct_passwd | None, other_bit: int) -> bool:
    """With no user, whether anyone may."""
    if user and user.pw_uid == 0:
        return other_bit != stat.S_IXOTH or bool(facts.mode & 0o111)
    if user and user.pw_uid == facts.owner:
        return bool(facts.mode & other_bit << 6)
    if user and facts.group in os.getgrouplist(user.pw_name, user.pw_gid):
        return bool(facts.mode & other_bit << 3)
    return bool(facts.mode & other_bit)


def _facts(path: Path) -> FileFacts | None:
    """Raises PermissionError when the caller may not look."""
    try:
        result = path.stat()
    except PermissionError:
        raise
    except (OSError, ValueError):
        return None
    return FileFacts(result.st_mode, result.st_uid, result.st_gid)


def _program(site: Site, setting: Setting) -> Iterator[Finding]:
    path = program_path(setting)
    try:
        is_missing, fault = _facts(path) is None, local_fault(site, setting)
    except PermissionError:
        yield finding(NOTE, "not-checked", setting, f"You may not look at {path}.", "Run as root.")
        return
    on_nodes = setting.key.lower() in _NODE_KEYS
    if is_missing and on_nodes and site.live:
        return
    if fault:
        # Files that are checked alone may belong to another host.
        severity = WARNING if is_missing and not site.on_controller else ERROR
        message = f"{setting.key} {path} {fault[0]} on this host."
        yield finding(severity, "hook", setting, message, fault[1])


def _use_wrapper(site: Site) -> str:
    return f"Drain the nodes, and set ProctrackType={WRAPPERS['linuxproc' in site.proctrack]}"


def _stepmgr(site: Site) -> Iterator[Finding]:
    if site.proctrack in WRAPPERS or not _CONTAIN & set(site.slurm.words("PrologFlags")):
        return
    is_forced = "enable_stepmgr" in site.slurm.words("SlurmctldParameters")
    yield finding(
        ERROR if is_forced else WARNING,
        "stepmgr",
        site.place("SlurmctldParameters" if is_forced else "PrologFlags"),
        f"Under {site.proctrack} a job with a stepmgr can start steps while it is suspended, so it "
        "lends no tokens. "
        + ("Every job has one here." if is_forced else "Any user can ask for one with --stepmgr."),
        _use_wrapper(site),
    )


def _tracking(site: Site) -> Iterator[Finding]:
    hooks = node_hooks(site)
    if hooks and site.proctrack not in WRAPPERS:
        yield finding(
            ERROR,
            "no-node-plugin",
            site.place("ProctrackType"),
            f"{hooks[0].key} ({hooks[0].place}) never runs under {site.proctrack}.",
            _use_wrapper(site),
        )
    signal_children = site.cgroup.get("SignalChildrenProcesses") if site.cgroup else None
    hidden = site.proctrack == "proctrack/cgroup" and not (
        signal_children and signal_children.value.lower() in _YES
    )
    for resource in site.releasable.resources:
        is_unchecked = resource.effective("Server") == NO_SERVER and not resource.value(
            "CountProgram"
        )
        if resource.value("PreSuspend") and is_unchecked:
            yield finding(
                NOTE,
                "no-count-program",
                resource.head,
                f"If PreSuspend succeeds but the solver keeps {resource.name}, nothing holds the "
                "urgent job back.",
                "Name its license server, with Server=PORT@HOST.",
            )
    resources = site.releasable.resources
    by_signal = [r.name for r in resources if not (r.value("PreSuspend") or r.value("PostSuspend"))]
    if by_signal and hidden:
        yield finding(
            WARNING,
            "cgroup-hides-sigtstp",
            signal_children or site.beside("cgroup.conf"),
            f"{site.proctrack} sends SIGTSTP only to a step's own tasks, so a solver under a batch "
            f"script is frozen with its checkout of {', '.join(by_signal)}.",
            f"{_use_wrapper(site)}, or set SignalChildrenProcesses=yes.",
        )
    elif by_signal and site.grace_time()[0] == 0:
        yield finding(
            NOTE,
            "no-grace-time",
            site.grace_time()[1],
            "A solver that lets go on SIGTSTP gets no time to do so before it is stopped.",
            "Set suspend_grace_time=2 or more.",
        )


def _event_log(site: Site) -> Iterator[Finding]:
    setting = site.releasable.get("EventLog")
    if not setting or not setting.value:
        if site.releasable.mode == "Observe":
            message = "Mode=Observe has no event log to write to."
            fix = "Add: EventLog=/var/log/slurm/releasable.jsonl"
            yield finding(WARNING, "event-log", site.releasable.file, message, fix)
        return
    if not site.on_controller:
        return
    path, user = Path(setting.value), slurm_user(site)
    try:
        facts = _facts(path) or _facts(path.parent)
    except PermissionError:
        return
    if not facts or not _allows(facts, user, stat.S_IWOTH):
        yield finding(
            WARNING,
            "event-log",
            setting,
            f"SlurmUser cannot write {path}, so events are lost.",
            f"Run: install -D -m 644 -o {user.pw_name if user else 'slurm'} /dev/null {path}",
        )
