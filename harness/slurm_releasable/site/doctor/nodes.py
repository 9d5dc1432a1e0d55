"""Whether each node has the files that it needs."""

import shutil
import stat
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from slurm_releasable.errors import InputError, SetupError
from slurm_releasable.site import live
from slurm_releasable.site.doctor import installation, memory
from slurm_releasable.site.doctor.finding import ERROR, NOTE, WARNING, Finding, Site, finding
from slurm_releasable.site.doctor.programs import (
    WRAPPERS,
    FileFacts,
    node_hooks,
    program_fault,
    program_path,
)
from slurm_releasable.site.program import run_program
from slurm_releasable.slurm.hostlist import fold_hosts
from slurm_releasable.slurm.releasable_conf import SELECT_TYPE

_TIMEOUT = 30
# One line for each path: node, index, mode, owner, group and checksum, or less if it is absent.
# The wrapper says where its node reads releasable.conf, and a line of its own repeats that.
_PROBE = """
PATH=/usr/bin:/bin index=0
[ -z "$RELEASABLE_NODE_CONF" ] || echo "$SLURMD_NODENAME" conf "$RELEASABLE_NODE_CONF"
for path; do
    [ "${path##*/}" != releasable.conf ] || path=${RELEASABLE_NODE_CONF:-$path}
    echo "${SLURMD_NODENAME:-here}" $index $(stat -L -c '%f %u %g' -- "$path" 2>/dev/null) \\
        $(test -f "$path" && cksum < "$path")
    index=$((index + 1))
done
"""


@dataclass
class _Host:
    """Each path's facts and checksum. `conf` is the releasable.conf of its wrapper, if any."""

    files: dict[Path, tuple[FileFacts | None, str]] = field(default_factory=dict)
    conf: Path | None = None


def check(site: Site, wanted: list[str] | None) -> Iterator[Finding]:
    states = [
        node for node in live.nodes() if wanted in (None, ["ALL"]) or node.name in (wanted or [])
    ]
    if wanted and wanted != ["ALL"] and len(states) < len(wanted):
        unknown = set(wanted) - {node.name for node in states}
        raise InputError(f"--nodes: the cluster has no node {fold_hosts(unknown)}")
    if silent := [node.name for node in states if node.is_lost]:
        yield finding(
            WARNING,
            "node-down",
            None,
            f"{fold_hosts(silent)}: down or not answering, so files there were not checked. "
            "slurmd does not start if a plugin is missing or built for another release.",
            "See slurmd's log there.",
        )
    names = [node.name for node in states if node.responds]
    plugins = _plugins(site)
    hooks = node_hooks(site)
    conf = [Path(site.releasable.file)] if hooks else []
    programs = [part for hook in hooks for part in _with_parents(program_path(hook))]
    paths = list(dict.fromkeys([*plugins, *conf, *programs]))
    if not names or not paths:
        return
    if not live.is_privileged(site.running):
        yield finding(NOTE, "not-checked", None, "The nodes were not checked.", "Run as root.")
        return
    if wanted is None and (prolog := site.slurm.get("Prolog")):
        message = (
            "The nodes were not checked: `srun --no-allocate` would run this Prolog, "
            "for a job id that the controller does not know and with no Epilog."
        )
        yield finding(NOTE, "not-checked", prolog, message, "If that is safe, add --nodes ALL.")
        return
    here = next(iter(_probe([], paths)[0].values()), _Host())
    seen, complaint = _probe(_on_nodes(names), paths)
    if unseen := [name for name in names if len(seen.get(name, _Host()).files) < len(paths)]:
        message = f"Cannot check the files on {fold_hosts(unseen)}: {complaint}"
        fix = "See slurmd's log there; a step cannot start without the plugins."
        yield finding(WARNING, "node-not-checked", None, message, fix)
    faults: dict[Finding, list[str]] = defaultdict(list)
    for name in (name for name in names if name not in unseen):
        for fault in _faults(site, [*plugins, *conf], here, seen[name]):
            faults[fault].append(name)
    for fault, where in faults.items():
        message = f"{fault.message} on {fold_hosts(where)}."
        yield Finding(fault.severity, fault.check, message, fault.fix, fault.file, fault.line)
    if answered := [name for name in names if name not in unseen]:
        yield from memory.check_nodes(site, answered, _on_nodes(answered))


def _with_parents(path: Path) -> list[Path]:
    return [path, *path.parents]


def _plugins(site: Site) -> list[Path]:
    plugins = [site.proctrack] if site.proctrack in WRAPPERS else []
    if installation.needed_everywhere(site.running.get("slurm_version")):
        plugins.append(SELECT_TYPE)
    folder = installation.plugin_folders(site)[0]
    return [
        installation.plugin_file(site, plugin) or folder / installation.file_name(plugin)
        for plugin in plugins
    ]


def _on_nodes(names: list[str]) -> list[str]:
    # With no allocation the probe reaches busy nodes too, waits in no queue and preempts nobody.
    srun = shutil.which("srun") or "srun"
    options = ["--no-allocate", "--mpi=none", "--chdir=/", "--job-name=releasable-doctor"]
    return [srun, *options, f"--nodelist={fold_hosts(names)}", f"--ntasks={len(names)}"]


def _probe(launcher: list[str], paths: list[Path]) -> tuple[dict[str, _Host], str]:
    command = [*launcher, "/bin/sh", "-c", _PROBE, "probe", *map(str, paths)]
    try:
        finished = run_program(command, _TIMEOUT, live.slurm_environment())
    except SetupError as error:
        return {}, str(error)
    seen: dict[str, _Host] = defaultdict(_Host)
    for words in map(str.split, finished.output.splitlines()):
        if words[1:2] == ["conf"]:
            seen[words[0]].conf = Path(" ".join(words[2:]))
            continue
        try:
            facts = FileFacts(int(words[2], 16), *map(int, words[3:5])) if words[2:] else None
            seen[words[0]].files[paths[int(words[1])]] = (facts, " ".join(words[5:]))
        except (ValueError, IndexError, TypeError):
            continue  # A TaskProlog may print lines of its own.
    return seen, finished.complaint


def _faults(site: Site, copies: list[Path], here: _Host, there: _Host) -> Iterator[Finding]:
    if site.proctrack in WRAPPERS and not there.conf:
        message = f"Steps run without this version's {site.proctrack}"
        fix = "Install it there, and restart slurmd with this slurm.conf."
        yield finding(ERROR, "no-node-plugin", site.place("ProctrackType"), message, fix)
    for path in copies:
        is_conf = path == Path(site.releasable.file)
        place = node_hooks(site)[0] if is_conf else site.place(_key_that_loads(path))
        read = there.conf if is_conf and there.conf else path
        fix = _how_to_send(site, read) if is_conf else "Install it there."
        facts, checksum = there.files[path]
        if facts is None:
            yield finding(ERROR, "node-file", place, f"{read} is missing", fix)
        elif here.files.get(path, (None, ""))[1] not in ("", checksum):
            yield finding(WARNING, "node-file", place, f"{read} differs from this host's", fix)
    all_facts = {path: each[0] for path, each in there.files.items()}
    for hook in node_hooks(site):
        if fault := program_fault(site, hook, all_facts):
            message = f"{hook.key} {program_path(hook)} {fault[0]}"
            yield finding(ERROR, "node-file", hook, message, fault[1])


def _how_to_send(site: Site, read: Path) -> str:
    own = Path(site.releasable.file)
    if read.parent.name != "conf-cache":
        return "Copy it there."
    if own.stat().st_mode & stat.S_IROTH:
        return "Run: scontrol reconfigure"
    return f"Configless mode sends no private file. Run: chmod 644 {own}; scontrol reconfigure"


def _key_that_loads(plugin: Path) -> str:
    return "SelectType" if plugin.name.startswith("select") else "ProctrackType"
