"""What later releases print differently."""

import pytest

from slurm_releasable.scenario.snapshot import parse_snapshot

NODE = "NodeName=n1\n   State=MIXED AllocMem=0 RealMemory=1\n"


@pytest.mark.parametrize("line", ["", "\n   SLUID=s44NMAP98FB700", "\n   HetJobIdSet=1-2"])
def test_a_line_after_a_jobs_name_is_no_part_of_it(line):
    text = f"JobId=1 JobName=low{line}\n   UserId=alice(2001)\n   JobState=RUNNING\n{NODE}"
    assert parse_snapshot(text, 0).jobs[1].name == "low"
