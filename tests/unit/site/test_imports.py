import subprocess
import sys

import pytest

WITHOUT_HARNESS_LIBRARIES = """
import sys
for name in ("docker", "pytest", "pexpect", "yaml", "jsonschema", "rich", "jinja2"):
    sys.modules[name] = None
from slurm_releasable.cli import main
main()
"""


@pytest.mark.parametrize("name", ["doctor", "status", "quiesce", "forget", "license-server"])
def test_site_commands_need_no_harness_library(name):
    command = [sys.executable, "-c", WITHOUT_HARNESS_LIBRARIES, name, "--help"]
    assert "--json" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
