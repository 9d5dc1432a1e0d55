"""How each of a cluster's daemons is started, and how to tell that it is up."""

from dataclasses import dataclass, field

from slurm_releasable.cluster.layout import Layout
from slurm_releasable.cluster.spec import ClusterSpec

SANITIZED_CONF = "slurm-sanitized.conf"
_VALGRIND = [
    "valgrind",
    "--leak-check=full",
    "--show-leak-kinds=definite,indirect",
    "--keep-debuginfo=yes",
    "--fullpath-after=",
    "--num-callers=30",
    "--child-silent-after-fork=yes",
    "--trace-children=no",
]


@dataclass(frozen=True)
class Daemon:
    name: str
    """Such as slurmctld-ctl or slurmd-n1; it logs to NAME.log and prints to NAME.out."""
    host: str
    argv: list[str]
    user: str | None = None
    environment: dict[str, str] = field(default_factory=dict)
    address: int | str | None = None
    """The port or socket file on which it accepts once it is up."""


def controller(spec: ClusterSpec, layout: Layout, host: str) -> Daemon:
    name = f"slurmctld-{host}"
    argv = ["slurmctld", "-D", "-L", f"{layout.logs}/{name}.log"]
    environment = dict(spec.environment)
    if spec.sanitizer == "valgrind":
        # slurmctld runs itself again, and under valgrind finds itself only by a full path.
        argv = ["sh", "-c", f'exec {" ".join(_VALGRIND)} "$(command -v "$0")" "$@"', *argv]
    elif spec.sanitizer == "asan":
        # Only slurmctld may see the instrumented plugin: clients load select plugins too.
        argv += ["-f", f"{layout.conf}/{SANITIZED_CONF}"]
        preload = ["libasan.so.8", *environment.get("LD_PRELOAD", "").split()]
        environment |= {"LD_PRELOAD": " ".join(preload), "ASAN_OPTIONS": "detect_leaks=0"}
    return Daemon(name, host, argv, layout.slurm_user, environment, layout.controller_port)


def slurmd(spec: ClusterSpec, layout: Layout, node: str) -> Daemon:
    port = layout.slurmd_port
    if spec.packed:
        port = layout.first_packed_port + list(spec.conf.nodes).index(node)
    argv = ["slurmd", "-D", "-N", node]
    if "enable_configless" in spec.conf.words("SlurmctldParameters"):
        hosts = ["localhost"] if spec.packed else spec.controllers
        argv += ["--conf-server", ",".join(f"{each}:{layout.controller_port}" for each in hosts)]
    return Daemon(f"slurmd-{node}", spec.host_of(node), argv, None, spec.environment, port)


def license_server(spec: ClusterSpec, layout: Layout) -> Daemon:
    argv = [f"{layout.tools}/bin/stand-in-server", str(layout.license_port)]
    return Daemon("license-server", spec.controllers[0], argv, address=layout.license_port)


def slurmdbd(spec: ClusterSpec, layout: Layout) -> Daemon:
    environment = spec.environment | {
        "MYSQL_UNIX_PORT": f"{layout.database}/socket",
        "MARIADB_TLS_DISABLE_PEER_VERIFICATION": "1",
    }
    host, port = spec.controllers[0], layout.slurmdbd_port
    return Daemon("slurmdbd", host, ["slurmdbd", "-D"], layout.slurm_user, environment, port)


def database_options(layout: Layout) -> list[str]:
    """Small and fast, as the data lives only as long as the cluster."""
    return [
        "--no-defaults",
        f"--datadir={layout.database}/data",
        *(["--user=root"] if layout.slurm_user == "root" else []),
        "--debug-no-sync",
        "--innodb-flush-log-at-trx-commit=0",
        "--innodb-doublewrite=0",
        "--innodb-undo-tablespaces=0",
        "--innodb-log-file-size=8M",
        "--innodb-use-native-aio=0",
    ]


def mariadb(spec: ClusterSpec, layout: Layout) -> Daemon:
    socket = f"{layout.database}/socket"
    argv = ["mariadbd", *database_options(layout), f"--socket={socket}"]
    argv += ["--skip-networking", "--skip-grant-tables", "--skip-ssl"]
    return Daemon("mariadb", spec.controllers[0], argv, layout.slurm_user, address=socket)


def slurmdbd_conf(layout: Layout) -> str:
    return (
        "AuthType=auth/munge\n"
        f"AuthInfo=socket={layout.munge_socket}\n"
        "DbdHost=localhost\n"
        f"DbdPort={layout.slurmdbd_port}\n"
        f"SlurmUser={layout.slurm_user}\n"
        f"PidFile={layout.run}/slurmdbd.pid\n"
        f"LogFile={layout.logs}/slurmdbd.log\n"
        "StorageType=accounting_storage/mysql\n"
        "StorageHost=localhost\n"
        "StorageUser=slurm\n"
    )
