from slurm_releasable.cluster import config
from slurm_releasable.cluster.layout import Layout
from slurm_releasable.cluster.spec import ClusterSpec, File
from slurm_releasable.slurm.conf import parse_conf

NODES = "NodeName=n[1-2] CPUs=4 NodeAddr=10.0.0.[1-2] Gres=gpu:1,license:cfd:5\n"


def rendered(text, **options):
    return parse_conf(config.slurm_conf(ClusterSpec(NODES + text, **options), Layout()))


def test_a_cluster_s_keys_replace_the_base_s_in_any_letter_case():
    conf = rendered("preemptmode=REQUEUE\nSchedulerParameters=bf_interval=9,bf_licenses\n")
    assert [each.value for each in conf.all("PreemptMode")] == ["REQUEUE"]
    parameters = conf.words("SchedulerParameters")
    assert {"bf_interval=9", "bf_licenses", "batch_sched_delay=0"} <= set(parameters)
    assert "bf_interval=2" not in parameters


def test_the_grace_time_stays_where_slurm_can_read_it():
    conf = rendered("PreemptParameters=youngest_first\n")
    assert conf.value("PreemptParameters") == "youngest_first,suspend_grace_time=1"


def test_paths_and_addresses_stay_the_harness_s():
    conf = rendered("StateSaveLocation=/elsewhere\n")
    assert conf.value("StateSaveLocation") == Layout().state
    assert not conf.nodes["n1"].get("NodeAddr")


def test_stock_has_none_of_our_plugins():
    conf = rendered("ProctrackType=proctrack/linuxproc_releasable\n", select="stock")
    assert conf.value("SelectType") == "select/cons_tres"
    assert conf.value("ProctrackType") == "proctrack/linuxproc"


def test_packed_nodes_get_a_port_each():
    nodes = rendered("", packed=True).nodes.values()
    assert [node.value("Port") for node in nodes] == ["17001", "17002"]


def test_included_files_count():
    spec = ClusterSpec("Include /etc/slurm/nodes.conf", {"/etc/slurm/nodes.conf": File(NODES)})
    assert spec.hosts == ["ctl", "n1", "n2"]


def test_the_event_log_is_added_without_moving_a_line():
    def written(text):
        files = config.host_files(ClusterSpec(NODES, {"releasable.conf": File(text)}), Layout())
        return files["/etc/slurm/releasable.conf"].text

    assert written("\nbroken") == "\nbroken\nEventLog=/var/log/slurm/releasable.jsonl\n"
    assert written("eventlog=/shared/log\n") == "eventlog=/shared/log\n"


def test_the_server_has_what_slurm_has_but_devices():
    assert config.server_pools(rendered("Licenses=abaqus:10\n")) == {"abaqus": 10, "cfd": 10}
