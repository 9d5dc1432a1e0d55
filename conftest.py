"""Which tests the part `vm` of scripts/test runs: those marked `vm` or `every_backend`."""

import pytest

from slurm_releasable.scenario.pytest_plugin import ScenarioItem

# Emulation is slow, so of the scenarios that containers can run, only these run again.
MAIN_STORIES = {
    "urgent-job-borrows-tokens[license]",
    "multi-node-victim[gres]",
    "two-victims[license]",
    "node-hooks-surround-the-stop",
    "ready-made-abaqus[license]",
    "solver-lets-go-late[license-late]",
    "owner-cannot-bend-a-hook",
    "stepmgr-starts-no-step[is-woken]",
}
# Of the scenarios about memory that need the machine, scripts/soak runs the rest.
MEMORY_STORIES = {"victim-lends-its-memory"}


def pytest_configure(config):
    config.addinivalue_line("markers", "vm: needs the virtual machine")
    config.addinivalue_line("markers", "every_backend: runs in containers and in the machine")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if isinstance(item, ScenarioItem):
            scenario = item.scenario
            # Packages are a long download, and are left to scripts/soak.
            is_long = item.path.parent.name == "memory" and scenario.label not in MEMORY_STORIES
            if "cgroup-v2" in scenario.requires and not scenario.spec.packages and not is_long:
                item.add_marker("vm")
            elif scenario.label in MAIN_STORIES:
                item.add_marker("every_backend")
