"""Runs `releasable plan` in this process, on a trace and a cluster that are given as text."""

import json
import signal

import pytest
from click.testing import CliRunner

from slurm_releasable.cli.plan import command

COLUMNS = "JobID|Partition|Account|Submit|Start|ElapsedRaw|TimelimitRaw|AllocTRES"
EPOCH = 1772409600


def _row(number, job):
    """Submit, run seconds and CPUs, and then any of the other fields by name."""
    at, run, cpus, more = (*job, {})[:4]
    start = EPOCH + more.get("start", at)
    tres = [f"cpu={cpus}", *filter(None, [more.get("tres")])]
    if "tokens" in more:
        tres.append(f"license/a={more['tokens']}")
    fields = (number, more.get("p", "low"), more.get("account", ""), EPOCH + at, start, run)
    return "|".join(map(str, (*fields, more.get("minutes", -(-run // 60)), ",".join(tres))))


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr("gc.disable", lambda: None)

    def plan(jobs, *options, nodes="n1 CPUs=8", conf="Licenses=a:10", releasable=None):
        rows = (_row(number, job) for number, job in enumerate(jobs, 1))
        (tmp_path / "trace").write_text("\n".join([COLUMNS, *rows, ""]))
        (tmp_path / "slurm.conf").write_text(
            f"NodeName={nodes}\n{conf}\nPartitionName=low Nodes=ALL PriorityTier=1\n"
            "PartitionName=mid Nodes=ALL PriorityTier=2\n"
            "PartitionName=urgent Nodes=ALL PriorityTier=3\n"
        )
        (tmp_path / "releasable.conf").unlink(missing_ok=True)
        if releasable:
            (tmp_path / "releasable.conf").write_text(releasable)
        arguments = [str(tmp_path / "trace"), f"--slurm-conf={tmp_path}/slurm.conf", "--json"]
        result = CliRunner().invoke(command, [*arguments, *options], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return plan
