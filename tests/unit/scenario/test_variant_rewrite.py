import pytest

from slurm_releasable.cluster.spec import ClusterSpec, File
from slurm_releasable.scenario.variant_rewrite import VariantRewrite

SPEC = ClusterSpec(
    "NodeName=n[1-3] CPUs=4 Gres=gpu:1\nGresTypes=gpu\nLicenses=abaqus:10,matlab:2\n"
    "PartitionName=low Nodes=ALL Default=YES\n"
    "PartitionName=safe Nodes=ALL PreemptMode=OFF\n"
    "PartitionName=urgent Nodes=n1 PriorityTier=2\n",
    {"releasable.conf": File("LicenseName=DEFAULT ReleaseDelay=1\nLicenseName=abaqus\n")},
)
GRES = VariantRewrite.of(SPEC, {"tokens": "gres"})
QOS = VariantRewrite.of(SPEC, {"preempt": "qos"})


def test_a_releasable_license_becomes_a_gres_of_the_first_node():
    spec = GRES.spec(SPEC)
    assert spec.conf.licenses == {"matlab": 2}
    assert spec.conf.nodes["n1"].gres == {"gpu": 1, "license:abaqus": 10}
    assert spec.conf.nodes["n3"].gres == {"gpu": 1}
    assert spec.conf.words("GresTypes") == ["gpu", "license"]
    conf = spec.files["releasable.conf"].text
    assert conf == "GresName=DEFAULT ReleaseDelay=1\nGresName=license:abaqus\n"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("sbatch -L abaqus:4", "sbatch --gres=license:abaqus:4"),
        ("srun --licenses=abaqus true", "srun --gres=license:abaqus:1 true"),
        (
            "sbatch --gres=gpu:1 -L abaqus:4,matlab",
            "sbatch --gres=license:abaqus:4,gpu:1 -L matlab:1",
        ),
        ("sbatch -L matlab:1", "sbatch -L matlab:1"),
        ("find -L abaqus", "find -L abaqus"),
    ],
)
def test_submissions_ask_for_the_gres(written, meant):
    assert GRES.command(written) == meant


def test_partitions_become_qos_of_the_same_rank():
    spec = QOS.spec(SPEC)
    assert spec.accounting
    assert list(spec.conf.partitions) == ["all"]
    assert "add qos urgent Priority=2 Preempt=low" in spec.sacctmgr
    assert QOS.command("sbatch -p urgent") == "sbatch --qos=urgent -x n2,n3"
