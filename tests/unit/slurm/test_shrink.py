import pytest

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.conf import parse_conf
from slurm_releasable.slurm.shrink import shrink_conf

SITE = """\
SlurmctldHost=head
Prolog=/site/prolog
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE,GANG
Licenses=abaqus:40,cfd:2
NodeName=c[001-500] CPUs=64 RealMemory=256000 NodeAddr=10.0.[0-1].[1-250]
NodeName=g[1-8] CPUs=32 Gres=gpu:4,token:cfd:8
NodeName=fat CPUs=128
PartitionName=DEFAULT AllowGroups=staff
PartitionName=long Nodes=c[001-500] PreemptMode=SUSPEND Default=YES MinNodes=16
PartitionName=urgent Nodes=c[400-500],g[1-8] PriorityTier=5
PartitionName=big Nodes=fat
"""


def shrink(folder, **options):
    (folder / "slurm.conf").write_text(SITE)
    shrunk = shrink_conf(folder / "slurm.conf", **options)
    return shrunk, parse_conf(shrunk.files["slurm.conf"])


def test_keeps_partitions_preemption_and_licenses(tmp_path):
    shrunk, conf = shrink(tmp_path)
    assert shrunk.node_names == {"c001": "n1", "c400": "n2", "g1": "n3", "fat": "n4"}
    assert {
        p.name: (p.nodes, p.priority_tier, p.preempt_mode) for p in conf.partitions.values()
    } == {
        "long": (("n1", "n2"), 1, "SUSPEND"),
        "urgent": (("n2", "n3"), 5, None),
        "big": (("n4",), 1, None),
    }
    assert (conf.value("PreemptMode"), conf.licenses) == ("REQUEUE,GANG", {"abaqus": 40, "cfd": 2})
    assert (conf.nodes["n1"].cpus, conf.nodes["n3"].gres) == (64, {"token:cfd": 8})
    marked = "LicenseName=abaqus Server=None\nLicenseName=cfd Server=None\n"
    assert shrunk.files["releasable.conf"] == marked


def test_says_what_it_left_out(tmp_path):
    own = "PreResume=/site/x MinRunTime=5 Server=27000@flex Headroom=2 Owners=crash:9"
    (tmp_path / "releasable.conf").write_text(f"LicenseName=abaqus {own}")
    shrunk, _ = shrink(tmp_path)
    for word in (
        "SlurmctldHost",
        "Prolog",
        "NodeAddr",
        "gpu",
        "AllowGroups",
        "PreResume",
        "Owners",
    ):
        assert word not in "".join(shrunk.files.values())
        assert word in "".join(shrunk.changes)
    assert "LicenseName=abaqus Server=None MinRunTime=5\n" in shrunk.files["releasable.conf"]


def test_no_partition_is_left_empty(tmp_path):
    shrunk, conf = shrink(tmp_path, max_nodes=1)
    assert [partition.nodes for partition in conf.partitions.values()] == [("n1",)] * 3
    assert any("borrows n1" in change for change in shrunk.changes)


def test_another_kind_of_file_is_refused(tmp_path):
    (tmp_path / "gres.conf").write_text("Name=gpu File=/dev/null\n")
    with pytest.raises(InputError, match="no node and no partition"):
        shrink_conf(tmp_path / "gres.conf")
