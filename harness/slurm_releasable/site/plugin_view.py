"""What only the plugin knows: the license servers' counts, the owners' use, and its counters."""

from dataclasses import dataclass, replace
from pathlib import Path

from slurm_releasable.errors import InputError
from slurm_releasable.site.live import Job
from slurm_releasable.slurm import status_file
from slurm_releasable.slurm.status_file import Counters, ResourceView, ServerView, StatusFile


@dataclass(frozen=True)
class PluginView:
    """`missing` says why there is no `file`, unless the controller does not run the plugin."""

    file: StatusFile | None = None
    missing: str | None = None

    @property
    def counters(self) -> Counters | None:
        return self.file.counters if self.file else None

    @property
    def resources(self) -> list[ResourceView]:
        return self.file.resources if self.file else []

    @property
    def servers(self) -> dict[str, ServerView]:
        return {each.resource: each.server for each in self.resources if each.server}

    def with_charges(self, jobs: list[Job]) -> list[Job]:
        charges: dict[int, dict[str, int]] = {}
        for name, server in self.servers.items():
            for use in server.jobs:
                charges.setdefault(use.job, {})[name] = use.charged
        return [replace(job, charges=charges[job.id]) if job.id in charges else job for job in jobs]


def read_view(config: dict[str, str]) -> PluginView:
    """`config` is live.running_config()."""
    folder = Path(config.get("statesavelocation", ""))
    try:
        file = status_file.read_status_file(folder)
    except InputError as error:
        return PluginView(missing=str(error))
    except OSError as error:
        return PluginView(missing=_why_unread(folder, error))
    booted = config.get("boot_time", "")
    if booted.isdecimal() and file.time < int(booted):
        return PluginView(missing=f"this controller has not yet written {status_file.NAME}")
    return PluginView(file)


def _why_unread(folder: Path, error: OSError) -> str:
    if isinstance(error, PermissionError):
        return f"you may not read {folder / status_file.NAME}"
    if isinstance(error, FileNotFoundError) and not folder.is_dir():
        return f"this host does not have StateSaveLocation, {folder}; ask on the controller"
    return f"{folder / status_file.NAME} cannot be read on this host: {error.strerror}"
