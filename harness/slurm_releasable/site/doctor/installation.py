"""Whether the plugin files on this host are the ones that this Slurm will load."""

import os
import re
import shutil
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from slurm_releasable.errors import InputError, SetupError
from slurm_releasable.site.doctor.finding import ERROR, NOTE, Finding, Site, finding, unreadable
from slurm_releasable.site.doctor.programs import WRAPPERS
from slurm_releasable.site.elf import plugin_version
from slurm_releasable.site.program import run_program
from slurm_releasable.slurm.releasable_conf import SELECT_TYPE

_USUAL_FOLDERS = (
    f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/slurm-wlm",
    f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/slurm",
    "/usr/lib64/slurm",
    "/usr/local/lib/slurm",
)
_RELEASE = re.compile(r"\d+\.\d+\.\d+")


def check(site: Site) -> Iterator[Finding]:
    installed = installed_release()
    if installed is None:
        message = "No Slurm program on this host tells its release."
        yield finding(NOTE, "not-checked", None, message, "Put slurmctld on PATH.")
    wrapper = [site.proctrack] if site.proctrack in WRAPPERS else []
    for plugin in (SELECT_TYPE, *wrapper):
        path = plugin_file(site, plugin)
        if path is not None:
            yield from _release(path, installed)
        elif plugin == SELECT_TYPE and (site.on_controller or needed_everywhere(installed)):
            yield finding(
                ERROR,
                "plugin-missing",
                site.slurm.get("PluginDir") or site.place("SelectType"),
                f"{file_name(plugin)} is not in {':'.join(map(str, plugin_folders(site)))}.",
                "Install the plugin on this host.",
            )


def needed_everywhere(release: str | None) -> bool:
    """From 25.05, only controllers load a select plugin."""
    return release is None or release.startswith("24.")


def installed_release() -> str | None:
    """Of the program that a restart would run, which may be newer than the running one."""
    for name in ("slurmctld", "slurmd", "sinfo"):
        try:
            path = slurm_program(name)
            match = _RELEASE.search(run_program([path, "-V"], 20).output) if path else None
        except SetupError:
            continue
        if match:
            return match[0]
    return None


def slurm_program(name: str) -> str | None:
    return shutil.which(
        name, path=f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/usr/local/sbin"
    )


def file_name(plugin: str) -> str:
    return f"{plugin.replace('/', '_')}.so"


def plugin_folders(site: Site) -> list[Path]:
    if named := site.slurm.value("PluginDir") or site.running.get("plugindir"):
        return [Path(folder) for folder in named.split(":") if folder]
    client = shutil.which("sinfo")
    beside_client = [Path(client).resolve().parents[1] / "lib/slurm"] if client else []
    folders = [*beside_client, *map(Path, _USUAL_FOLDERS)]
    return [folder for folder in folders if folder.is_dir()] or folders


def plugin_file(site: Site, plugin: str) -> Path | None:
    paths = (folder / file_name(plugin) for folder in plugin_folders(site))
    return next((path for path in paths if os.access(path, os.F_OK)), None)


def _release(path: Path, installed: str | None) -> Iterator[Finding]:
    try:
        built_for = plugin_version(path)
    except InputError as error:
        yield unreadable("plugin-version", error, "Install the plugin again.")
        return
    if installed and built_for != installed:
        yield finding(
            ERROR,
            "plugin-version",
            path,
            f"The plugin was built for Slurm {built_for}, but Slurm {installed} is installed. "
            "Slurm will refuse it at the next restart or reconfigure.",
            f"First build and install the plugin for Slurm {installed}.",
        )
