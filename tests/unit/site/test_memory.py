"""What `doctor` and `status` say of LendMemory."""

import re
from pathlib import Path

import pytest

from slurm_releasable.site.doctor.examine import examine_files
from slurm_releasable.site.doctor.memory import node_faults, parse_probe
from slurm_releasable.site.explain import explain
from slurm_releasable.site.live import Job
from slurm_releasable.slurm.record import SWAP_FAILURES, parse_record

FULL_NODES = {
    "slurm.conf": """\
SelectType=select/cons_tres_releasable
SelectTypeParameters=CR_Core_Memory
PreemptType=preempt/partition_prio
PreemptMode=SUSPEND,GANG
ProctrackType=proctrack/cgroup_releasable
TaskPlugin=task/affinity,task/cgroup
Licenses=abaqus:10,cfd:4
NodeName=n1 CPUs=4 RealMemory=8000 MemSpecLimit=96
PartitionName=low Nodes=ALL PreemptMode=SUSPEND
PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
""",
    "releasable.conf": "LicenseName=abaqus Server=None LendMemory=yes\n",
    "cgroup.conf": "CgroupPlugin=autodetect\nConstrainRAMSpace=yes\nSignalChildrenProcesses=yes\n",
}
PROBED = """\
a TaskProlog's line
n1 reclaim
n1 limit max
n1 swap Filename Type Size Used Priority
n1 swap /dev/sda2 partition 8191996 0 -2
n1 kernel 6.1.0-13-amd64 60
n2 reclaim
"""


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("", "", None),
        (" LendMemory=yes", "", "error memory slurm.conf:2 .*LendMemory=yes for abaqus"),
        ("Memory=yes\n", "Memory=yes\nLicenseName=cfd Server=None", "warning memory .* for cfd "),
        ("Limit=96", "Limit=95", "warning memory slurm.conf:8 .*MemSpecLimit=96"),
        ("cgroup_releasable", "cgroup", "error lend-memory slurm.conf:5 .*cgroup_releasable"),
        ("autodetect", "cgroup/v1", "error lend-memory cgroup.conf:1 .*cgroup v2"),
        ("RAMSpace=yes", "RAMSpace=no", "warning lend-memory cgroup.conf:2 .*ConstrainRAM"),
        (",task/cgroup", "", "warning lend-memory slurm.conf:6 .*task/cgroup"),
        ("CR_Core_Memory", "CR_Core", "note lend-memory releasable.conf:1 .*CR_Core_Memory"),
    ],
)
def test_doctor_names_the_line(tmp_path, old, new, found):
    for name, text in FULL_NODES.items():
        (tmp_path / name).write_text(text.replace(old, new))
    findings = examine_files(tmp_path).findings
    lines = [f"{f.severity} {f.check} {Path(f.file).name}:{f.line} {f.fix}" for f in findings]
    assert len(lines) == bool(found)
    assert not found or re.match(found, lines[0])


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("", "", None),
        ("n1 reclaim", "", "error .*memory.reclaim"),
        ("n1 limit max", "n1 stale", "error .*lacks LendMemory"),
        ("/dev/sda2", "/dev/zram0", "error .*no swap on disk.*higher priority"),
        ("n1 limit max", "n1 swap /dev/zram0 partition 9 0 100", "error .*higher priority"),
        ("n1 limit max", "n1 swap /dev/zram0 partition 9 0 -3", None),
        ("limit max", "limit 0", "error .*no swap on disk.*MemorySwapMax"),
        ("8191996", "1024000", "warning .*1000 MB of swap.*Add 7000 MB"),
        ("amd64 60", "amd64 0", "error .*vm.swappiness"),
        ("6.1.0-13-amd64 60", "6.12.3 0", None),
    ],
)
def test_doctor_judges_a_node(old, new, found):
    nodes = parse_probe(PROBED.replace(old, new))
    assert list(nodes) == ["n1"]
    lines = [" ".join(fault) for fault in node_faults(nodes["n1"], 8000)]
    assert len(lines) == bool(found)
    assert not found or re.match(found, lines[0])


@pytest.mark.parametrize(
    ("state", "record", "words"),
    [
        ("CONFIGURING", "HOLDING cause=memory", "victims' memory is being moved"),
        ("SUSPENDED", "DRAINING cause=preempted flags=stopped,swap", "its memory is being moved"),
        ("SUSPENDED", "RELEASED cause=preempted flags=swap swapped=790", "790 MB of its memory"),
        ("SUSPENDED", "WAITING cause=memory swapped=790", "another job still has its memory"),
        ("RUNNING", "RUNNING suspends=1 swap=pinned", "not lent, as too much"),
        ("PENDING", "PENDING cause=memory swap=no-swap", "cannot be lent, as a node has no swap"),
        ("PENDING", "PENDING cause=memory", "MemSpecLimit"),
        ("PENDING", "PENDING cause=memory swap=newer", "swap=newer"),
    ],
)
def test_status_says_what_is_lent_or_why_not(state, record, words):
    parsed = parse_record(f"[releasable/1 {record}]")
    job = Job(1, "1", state, "alice", "low", "Resources", {"license/abaqus": 1}, "job", parsed)
    assert words in explain(job, ["license/abaqus"])


def test_every_failure_that_the_plugin_names_has_its_words():
    source = (Path(__file__).parents[3] / "src/common/enums.c").read_text()
    assert set(re.findall(r'\[SWAP_\w+\] = "(.*)"', source)) == SWAP_FAILURES.keys()
