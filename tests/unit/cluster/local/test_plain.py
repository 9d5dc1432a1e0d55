import contextlib
import itertools
import socket
from pathlib import Path

import pytest

from slurm_releasable.cluster import config
from slurm_releasable.cluster.local.installation import Installation
from slurm_releasable.cluster.local.plain import PlainCluster, reserve_ports
from slurm_releasable.cluster.spec import ClusterSpec, File
from slurm_releasable.errors import SetupError
from slurm_releasable.slurm.conf import parse_conf

SLURM = Installation(Path("/shared/slurm"), Path("/src"), Path("/shared/slurm/lib"), "25.05.8")
SITE = """\
SlurmctldHost=head(192.0.2.1)
SlurmctldPort=6817
StateSaveLocation=/srv/state
AuthInfo=socket=/run/munge/site
NodeName=n[1-2] NodeAddr=192.0.2.[2-3] Port=6818
"""


@pytest.fixture
def plain():
    cluster = PlainCluster(ClusterSpec(SITE, {"/srv/hook": File("")}), "test", SLURM)
    yield cluster
    cluster.destroy()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cat /etc/slurm/slurm.conf >/shared/x", "cat @/etc/slurm/slurm.conf >@/shared/x"),
        ('PostSuspend="/usr/local/bin/gate a"', 'PostSuspend="@/usr/local/bin/gate a"'),
        ("cd /tmp; /srv/hook", "cd @/tmp; @/srv/hook"),
        ("/bin/true /shared-not a/shared /srv/hooks", "/bin/true /shared-not a/shared /srv/hooks"),
        ("PluginDir=/shared/slurm/lib", "PluginDir=/shared/slurm/lib"),
    ],
)
def test_paths_move_into_the_folder_once(plain, text, expected):
    assert plain.localize(text) == expected.replace("@", plain.folder)
    assert plain.localize(plain.localize(text)) == plain.localize(text)


def test_no_address_port_or_key_of_a_sites_configuration_is_used(plain):
    text = config.slurm_conf(plain.spec, plain.layout)
    for sites in ("192.0.2.", "=6817", "=6818", "/srv/state", "/run/munge/site"):
        assert sites not in text
    assert f"socket={plain.folder}/" in parse_conf(text).value("AuthInfo")


def test_no_file_is_written_outside_the_folder(plain, tmp_path):
    for path in (f"{tmp_path}/x", f"{plain.folder}/../x"):
        with pytest.raises(SetupError, match="outside the cluster's folder"):
            plain.write_files({path: File("")})


def test_clusters_side_by_side_get_ports_of_their_own():
    with contextlib.ExitStack() as stack:
        firsts = sorted(stack.enter_context(reserve_ports(9)).getsockname()[1] for _ in range(20))
    assert all(later - first > 9 for first, later in itertools.pairwise(firsts))


@pytest.fixture
def only_port(monkeypatch):
    """The only block lies deep inside a reserved one, where nobody else gets in its way."""
    with reserve_ports(101) as lock:
        first = lock.getsockname()[1] + 100
        blocks = range(first, first + 1)
        monkeypatch.setattr("slurm_releasable.cluster.local.plain._PORT_BLOCKS", blocks)
        yield first + 1


def test_ports_are_free_as_soon_as_their_daemons_have_gone(only_port):
    address = ("127.0.0.1", only_port)
    with socket.create_server(address) as daemon, socket.create_connection(address):
        daemon.accept()[0].close()  # The side that closes first lingers in TIME_WAIT.
    with reserve_ports(1) as lock:
        assert lock.getsockname()[1] == only_port - 1


def test_a_port_that_something_listens_on_is_not_free(only_port):
    with socket.create_server(("127.0.0.1", only_port)), pytest.raises(SetupError, match="no free"):
        reserve_ports(1)
