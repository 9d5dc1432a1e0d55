"""The agent, as a child process of the test."""

import subprocess
import sys

import pytest

from slurm_releasable.cluster.connection import AGENT_ARGUMENTS, Connection
from slurm_releasable.cluster.hosts import Hosts, Result
from slurm_releasable.cluster.layout import Layout
from slurm_releasable.cluster.spec import ClusterSpec, File
from slurm_releasable.errors import SetupError


class ThisMachine(Hosts):
    def __init__(self, agent, folder):
        super().__init__(ClusterSpec(""), Layout(shared=str(folder)))

        def write(data):
            agent.stdin.write(data)
            agent.stdin.flush()

        self._connections["ctl"] = Connection("ctl", write, agent.stdout, agent.stdin.close)


@pytest.fixture
def hosts(tmp_path):
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, *AGENT_ARGUMENTS], stdin=pipe, stdout=pipe) as agent:
        machine = ThisMachine(agent, tmp_path)
        yield machine
        machine.disconnect()
        agent.wait()


def test_input_output_and_status_pass_through(hosts):
    text = "é" * 1_000_000
    assert hosts.run("cat; echo oops >&2; exit 3", stdin=text) == Result(3, text, "oops\n")
    assert hosts.run("kill -KILL $$").status == 137
    assert hosts.run(["no-such-program"]).status == 127


def test_arguments_stay_text(hosts):
    assert hosts.run(["echo", "$(id) 'x'"]).stdout == "$(id) 'x'\n"


def test_a_command_that_hangs_is_killed(hosts):
    assert hosts.run("echo begun; sleep 600", timeout=1) == Result(None, "begun\n", "")


def test_a_child_in_the_background_does_not_hold_the_answer_up(hosts):
    child = hosts.run("sleep 600 & echo $!").stdout.strip()
    assert hosts.run(["bash", "-c", f"kill {child}"]).status == 0


def test_files_are_followed_across_a_rotation(hosts, tmp_path):
    path = str(tmp_path / "new" / "log")
    assert hosts.read_file(path) is None
    hosts.write_files({path: File("one\ntwo\n")})
    assert hosts.read_from({path: 4}) == {path: (4, b"two\n")}
    hosts.write_files({path: File("3\n")})
    assert hosts.read_from({path: 8}) == {path: (0, b"3\n")}


def test_calls_fail_once_the_agent_is_gone(hosts):
    process = hosts.start("sleep 600", lambda *_: None)
    hosts.run("true")
    hosts.disconnect()
    process.status.exception(60)
    with pytest.raises(SetupError, match="lost the connection to ctl"):
        hosts.run("true")
