"""What Docker refuses to remove. Its miscount cannot be called up at will, so another's container
holds the network instead, which brings the same refusal."""

import contextlib
import time

from slurm_releasable.cluster.docker import inventory
from slurm_releasable.cluster.docker.cluster import DockerBackend
from slurm_releasable.cluster.docker.engine import api
from slurm_releasable.cluster.docker.image import ensure_image
from slurm_releasable.cluster.spec import ClusterSpec


@contextlib.contextmanager
def outsider(**host_config):
    config = api().create_host_config(**host_config)
    container = api().create_container(
        ensure_image(lambda _: None), ["sleep", "1000"], host_config=config
    )
    try:
        api().start(container)
        yield
    finally:
        api().remove_container(container, force=True)


def test_a_network_that_stays_fails_nothing_frees_its_name_and_goes_later(releasable, name):
    def cluster(action, *arguments):
        return releasable("cluster", action, "--name", name, *arguments)

    network = f"releasable-{name}"
    refusal = f"Docker refuses to remove the network {network}."
    assert cluster("up", releasable.story([])).returncode == 0
    with outsider(network_mode=network):
        down = cluster("down")
        assert (down.returncode, refusal in down.stderr) == (0, True), down.stderr
        assert not api().volumes({"label": f"{inventory.CLUSTER}={name}"})["Volumes"]
        listed = releasable("cluster", "list")
        assert name not in listed.stdout
        assert refusal in listed.stderr
        assert f"no cluster named {name}" in cluster("exec", "--", "true").stderr

        again = cluster("up", releasable.story([], conf="NodeName=n2"))
        assert again.returncode == 0, again.stderr
        assert cluster("exec", "--node", "n2", "--", "hostname").stdout == "n2\n"
        assert cluster("down").returncode == 0
    assert name not in releasable("cluster", "list").stderr
    assert not inventory.networks(name)


def test_what_a_killed_run_left_and_docker_keeps_stops_no_run(releasable):
    with releasable.start("run", "-v", releasable.story(["sleep: 10m"])) as run:
        assert any("sleep" in line for line in run.stderr)
        (name,) = {each["Labels"][inventory.CLUSTER] for each in releasable.left_by(run.pid)}
        prefix = f"releasable-{name}"
        with outsider(network_mode=prefix, binds=[f"{prefix}.logs:/held"]):
            run.kill()
            run.wait()
            done = releasable("run", releasable.story([]))
    inventory.remove(name)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"could not remove the cluster {name}" in done.stderr


def test_a_cluster_s_containers_start_and_go_in_turn(monkeypatch):
    spec = ClusterSpec("NodeName=n[1-3]\nPartitionName=low Nodes=ALL", select="stock")
    cluster = DockerBackend().cluster(spec)
    calls = []

    def timed(call):
        def wrapper(*arguments, **options):
            began = time.monotonic()
            call(*arguments, **options)
            calls.append((began, time.monotonic()))

        return wrapper

    for method in ("start", "remove_container"):
        monkeypatch.setattr(api(), method, timed(getattr(api(), method)))
    with cluster:
        pass
    moments = [moment for call in sorted(calls) for moment in call]
    assert len(calls) == 8
    assert moments == sorted(moments)
