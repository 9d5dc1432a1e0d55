import gzip
import json
from pathlib import Path

import pytest

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.conf import counted_names, parse_conf, read_conf

SAMPLES = Path(__file__).parents[4] / "shared/data/slurm-confs"

CONF = """\
# café
clustername=Lab
PartitionName=DEFAULT PriorityTier=3 Nodes=big
PARTITIONNAME=low PreemptMode=suspend \\  # continued
    Nodes=ALL Priority=9
PartitionName=high Reason="two words \\# kept"
NodeName=DEFAULT Sockets=2 CoresPerSocket=4
NodeName=n[08-10] RealMemory = 100
NodeName=r[1-2]n[1-2] Features=big Gres=gpu:a100:2,license:no_consume:1k
NodeSet=big Feature=big
Licenses=old:1
Licenses=abaqus:10,cfd
"""


def test_reads_as_slurm_does():
    conf = parse_conf(CONF)
    assert list(conf.nodes) == ["n08", "n09", "n10", "r1n1", "r1n2", "r2n1", "r2n2"]
    assert (conf.nodes["n08"].cpus, conf.nodes["n08"].memory) == (8, 100)
    assert conf.nodes["r1n1"].gres == {"gpu:a100": 2, "license": 1024}
    low, high = conf.partitions.values()
    assert (len(low.nodes), low.priority_tier, low.preempt_mode) == (7, 9, "SUSPEND")
    assert (len(high.nodes), high.value("reason")) == (4, "two words # kept")
    assert conf.licenses == {"abaqus": 10, "cfd": 1}


def test_each_value_knows_its_own_line():
    low = parse_conf(CONF).partitions["low"]
    assert [low.get(key).line for key in ("PriorityTier", "PreemptMode", "Nodes")] == [3, 4, 5]


@pytest.mark.parametrize(
    "data",
    [
        CONF.replace("\n", "\r\n").encode("utf-8-sig"),
        CONF.replace("\n", "\r").encode("cp1252"),
        CONF.encode("utf-16"),
        CONF.encode("utf-16-be"),
        gzip.compress(CONF.encode()),
    ],
)
def test_a_file_as_people_save_it(tmp_path, data):
    path = tmp_path / "slurm.conf"
    path.write_bytes(data)
    assert read_conf(path) == parse_conf(CONF, str(path))


def test_include_takes_the_cluster_name_and_shares_defaults(tmp_path):
    (tmp_path / "slurm.conf").write_text(
        "ClusterName=Lab\nNodeName=DEFAULT CPUs=6\ninclude %c.conf"
    )
    (tmp_path / "lab.conf").write_text("\nNodeName=a\n")
    node = read_conf(tmp_path / "slurm.conf").nodes["a"]
    assert (node.cpus, node.head.place) == (6, f"{tmp_path}/lab.conf:2")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Include slurm.conf", "includes itself"),
        ("Include gone.conf", "No such file"),
        ("Include *.conf", "wildcards"),
        ("NodeName=n[1-9999999999]", "limit"),
        ("NodeName=n[1-", "bad host list"),
        ("NodeName=a", "already defined"),
        ("NodeName=b CPUs=many", "whole number"),
        ('PartitionName="a Nodes=a"', "stray quote"),
        ("just words", "expected Key=value"),
    ],
)
def test_bad_input_names_file_and_line(tmp_path, line, cause):
    (tmp_path / "slurm.conf").write_text(f"NodeName=a\n{line}\n")
    with pytest.raises(InputError, match=f"slurm.conf:2: .*{cause}"):
        read_conf(tmp_path / "slurm.conf")


def test_a_type_that_starts_with_a_digit_is_not_a_count():
    assert counted_names("gpu:1g.5gb,gpu:1g.5gb:2") == {"gpu:1g.5gb": 3}


@pytest.mark.skipif(not SAMPLES.is_dir(), reason=f"the real sites' files are not in {SAMPLES}")
def test_real_sites_files():
    for file, right in json.loads((SAMPLES / "expected.json").read_text()).items():
        text = (SAMPLES / file).read_text().replace("<DIR>", str(SAMPLES))
        conf = parse_conf(text, file, SAMPLES)
        if right["kind"] == "gres.conf":
            names = [name.value for name in conf.all("Name")]
            assert {name: names.count(name) for name in names} == right["lines_by_name"]
            continue
        assert (len(conf.nodes), conf.licenses) == (right["nodes"], right["licenses"])
        assert (conf.value("SelectType") or None) == right["select_type"]
        assert conf.words("GresTypes") == right["gres_types"]
        assert right["partitions"] == {
            name: {
                "nodes": len(partition.nodes),
                "priority_tier": partition.priority_tier,
                "preempt_mode": partition.preempt_mode,
            }
            for name, partition in conf.partitions.items()
        }
