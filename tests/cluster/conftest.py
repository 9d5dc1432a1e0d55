import os
import subprocess
import sys

import pytest

from slurm_releasable import bundled
from slurm_releasable.cluster import running
from slurm_releasable.cluster.docker import inventory
from slurm_releasable.cluster.docker.engine import api

_COMMAND_SECONDS = 1800
"""The first command builds the image."""


class CommandLine:
    """Runs `releasable` as a user does, in a folder of the test's own."""

    def __init__(self, folder):
        self.folder = folder

    def start(self, *arguments, module="slurm_releasable", **environment):
        return subprocess.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(bundled.PACKAGE.parent)} | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def __call__(self, *arguments, stdin="", **options):
        with self.start(*arguments, **options) as child:
            try:
                output = child.communicate(stdin, timeout=_COMMAND_SECONDS)
            except subprocess.TimeoutExpired:
                child.kill()
                raise
        return subprocess.CompletedProcess(child.pid, child.returncode, *output)

    def left_by(self, pid):
        ours = {"label": inventory.OWNER}
        things = api().containers(all=True, filters=ours) + api().networks(filters=ours)
        things += api().volumes(ours)["Volumes"] or []
        return [each for each in things if each["Labels"][inventory.OWNER].endswith(f"/{pid}")]

    def story(self, steps, conf="", name="story.yaml"):
        """A stock cluster of one node. The steps begin on line 10."""
        (self.folder / name).write_text(
            "version: 1\ncluster:\n  select: stock\n  slurm.conf: |\n    NodeName=n1 CPUs=2\n"
            f"    PartitionName=low Nodes=ALL Default=YES\n    Licenses=abaqus:10\n    {conf}\n"
            "steps:" + ("".join(f"\n  - {step}" for step in steps) or " []") + "\n"
        )
        return name


@pytest.fixture(autouse=True, scope="session")
def docker():
    """Without Docker, this skips every test here, or fails it in CI."""
    api()


@pytest.fixture
def releasable(tmp_path):
    return CommandLine(tmp_path)


@pytest.fixture
def name():
    name = f"test-{os.urandom(4).hex()}"
    yield name
    running.remove(name)
