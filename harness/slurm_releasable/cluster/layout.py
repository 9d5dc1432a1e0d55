"""Where a cluster keeps its files, and its ports. The defaults are the Docker back end's."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Layout:
    conf: str = "/etc/slurm"
    run: str = "/run/slurm"
    spool: str = "/var/spool/slurmd"
    database: str = "/var/lib/mysql"

    # These four are the same folder on every host.
    logs: str = "/var/log/slurm"
    state: str = "/var/spool/slurmctld"
    shared: str = "/shared"
    tools: str = "/opt/releasable"

    path: str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
    python: str = "/usr/bin/python3"
    python_path: tuple[str, ...] = ()
    """Folders with the site commands' libraries, which that Python may not find by itself."""
    slurm_user: str = "slurm"
    munge_socket: str = "/run/munge/munge.socket.2"

    controller_port: int = 6817
    slurmd_port: int = 6818
    slurmdbd_port: int = 6819
    license_port: int = 27000
    first_packed_port: int = 17001

    settings: dict[str, str] = field(default_factory=dict)
    """Lines of slurm.conf that the back end needs, such as PluginDir. They win over all others."""

    @property
    def event_log(self) -> str:
        return f"{self.logs}/releasable.jsonl"

    @property
    def stand_ins(self) -> str:
        """Where the stand-ins keep their history and take their orders."""
        return f"{self.shared}/.stand-ins"
