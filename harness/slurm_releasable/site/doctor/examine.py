"""Read a site's files, and run every check that they and the cluster allow."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from slurm_releasable.errors import InputError, SetupError
from slurm_releasable.site import live
from slurm_releasable.site.doctor import (
    controller,
    encoding,
    headroom,
    installation,
    memory,
    nodes,
    owners,
    preemption,
    programs,
    resources,
    saved_state,
    servers,
)
from slurm_releasable.site.doctor.finding import (
    ERROR,
    NOTE,
    WARNING,
    Finding,
    Site,
    finding,
    unreadable,
)
from slurm_releasable.slurm.conf import SlurmConf, read_conf
from slurm_releasable.slurm.gres_conf import read_gres_conf
from slurm_releasable.slurm.releasable_conf import ReleasableConf, read_releasable_conf

_MAX_BAD_LINES = 50
_SEVERITIES = (ERROR, WARNING, NOTE)


@dataclass
class Diagnosis:
    """`whole` is false when part of slurm.conf could not be read, so the counts may be low."""

    conf: SlurmConf
    kind: str = "slurm.conf"
    whole: bool = True
    resources: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def count(self, severity: str) -> int:
        return sum(each.severity == severity for each in self.findings)


def examine_files(path: Path) -> Diagnosis:
    """A configuration alone: slurm.conf, and the files beside it."""
    return _examine(path / "slurm.conf" if path.is_dir() else path, None, None, [])


def examine_cluster(node_names: list[str] | None) -> Diagnosis:
    """This host's files, the controller, and the nodes named; None means all."""
    findings = []
    try:
        running = live.running_config()
    except SetupError as error:
        running = {}
        message = f"Only this host's files were checked: {error}"
        findings.append(finding(ERROR, "controller", None, message, "See slurmctld's log."))
    path = live.conf_path(running)
    if path is None:
        raise SetupError("no slurm.conf is on this host; set SLURM_CONF, or use --conf FILE")
    return _examine(path, running, node_names, findings)


def _examine(
    path: Path, running: dict[str, str] | None, node_names: list[str] | None, found: list[Finding]
) -> Diagnosis:
    if path.name == "releasable.conf":
        return _releasable_alone(path)
    bad_lines: list[InputError] = []
    conf = read_conf(path, partial(_collect, bad_lines))
    if not conf.statements:
        raise bad_lines[0] if bad_lines else InputError("holds no setting", path)
    kind = _kind(conf)
    if kind == "releasable.conf":
        return _releasable_alone(path)
    found += encoding.check([conf.file, *conf.included])
    found += [unreadable("syntax", error) for error in bad_lines]
    diagnosis = Diagnosis(conf, kind, whole=not bad_lines, findings=found)
    if kind == "gres.conf":
        found.append(_gres_alone(path))
        return diagnosis
    site = Site(conf, _releasable(conf, path, found), live=running is not None)
    site.running = running or {}
    site.on_controller = site.live and live.is_this_host(_controllers(conf))
    _read_companions(site, found)
    diagnosis.resources = [resource.tres for resource in site.releasable.resources]
    checks: list[Callable[[Site], Iterator[Finding]]]
    checks = [preemption.check, resources.check, programs.check]
    checks += [servers.check, headroom.check, owners.check, memory.check]
    if site.live:
        checks += [installation.check, saved_state.check_file, servers.check_queries]
    if site.running:
        checks += [controller.check, controller.check_database, saved_state.check_silent_nodes]
        checks += [saved_state.check_config, owners.check_accounts]
    if site.running and node_names != []:
        checks.append(partial(nodes.check, wanted=node_names))
    for check in checks:
        try:
            found.extend(check(site))
        except SetupError as error:
            found.append(finding(WARNING, "not-checked", None, str(error), "Run doctor again."))
    diagnosis.findings = sorted(dict.fromkeys(found), key=lambda f: _SEVERITIES.index(f.severity))
    return diagnosis


def _collect(errors: list[InputError], error: InputError) -> None:
    errors.append(error)
    if len(errors) > _MAX_BAD_LINES:
        first = errors[0]
        cause = f"{first.cause}; with over {_MAX_BAD_LINES} bad lines, this is no Slurm file"
        raise SetupError(str(InputError(cause, first.file, first.line)))


def _controllers(conf: SlurmConf) -> list[str]:
    keys = ("SlurmctldHost", "ControlMachine", "BackupController")
    return [host for key in keys for setting in conf.all(key) for host in setting.value.split(",")]


def _kind(conf: SlurmConf) -> str:
    keys = {setting.key.lower() for statement in conf.statements for setting in statement}
    if keys & {"partitionname", "clustername", "slurmctldhost", "selecttype"}:
        return "slurm.conf"
    if keys & {"licensename", "gresname"}:
        return "releasable.conf"
    return "gres.conf" if keys & {"name", "autodetect"} else "slurm.conf"


def _releasable_alone(path: Path) -> Diagnosis:
    errors: list[InputError] = []
    conf = read_releasable_conf(path, partial(_collect, errors))
    site = Site(SlurmConf(str(path)), conf)
    found = [*(unreadable("syntax", each) for each in errors), *servers.check(site)]
    message = "This is a releasable.conf, so only its keys and values were checked."
    return Diagnosis(
        site.slurm,
        "releasable.conf",
        resources=[resource.tres for resource in conf.resources],
        findings=[*found, _not_slurm_conf(path, message)],
    )


def _gres_alone(path: Path) -> Finding:
    # Its bad lines were reported when it was read as a slurm.conf.
    devices = {line.name for line in read_gres_conf(path, lambda _: None) if line.has_files}
    message = "This is a gres.conf, so only its syntax was checked."
    if devices:
        message += f" Devices cannot be released: {', '.join(sorted(devices))}."
    return _not_slurm_conf(path, message)


def _not_slurm_conf(path: Path, message: str) -> Finding:
    fix = "Give --conf the slurm.conf beside it, and both are checked."
    return finding(NOTE, "not-slurm-conf", path, message, fix)


def _releasable(conf: SlurmConf, slurm_conf: Path, found: list[Finding]) -> ReleasableConf:
    path = slurm_conf.with_name("releasable.conf")
    line = f"LicenseName={next(iter(conf.licenses), 'NAME')} Server=PORT@HOST"
    errors: list[InputError] = []
    try:
        releasable = read_releasable_conf(path, partial(_collect, errors))
    except InputError as error:
        message = f"The plugin refuses this file: {error.cause.removesuffix('?')}."
        fix = (
            "Make it a small, readable text file." if path.exists() else f"Create it, with: {line}"
        )
        found.append(finding(ERROR, "releasable-conf", path, message, fix))
        return ReleasableConf(str(path))
    fix = "Correct this line; until then the plugin refuses the whole file."
    found += [unreadable("releasable-conf", error, fix) for error in errors]
    if not releasable.resources and not errors:
        message = "No resource is marked releasable."
        found.append(finding(ERROR, "nothing-releasable", path, message, f"Add: {line}"))
    return releasable


def _read_companions(site: Site, found: list[Finding]) -> None:
    errors: list[InputError] = []
    try:
        if site.beside("gres.conf").exists():
            site.gres = read_gres_conf(site.beside("gres.conf"), partial(_collect, errors))
        if site.beside("cgroup.conf").exists():
            site.cgroup = read_conf(site.beside("cgroup.conf"), partial(_collect, errors))
    except InputError as error:
        errors.append(error)
    else:
        found += encoding.check(str(site.beside(name)) for name in ("gres.conf", "cgroup.conf"))
    found += [unreadable("syntax", error) for error in errors]
