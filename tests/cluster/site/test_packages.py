"""Build the deb and the RPM, and follow the install page with them on a stock cluster."""

import dataclasses
import hashlib
import io
import json
import re
import tarfile
from pathlib import Path

import pytest

from slurm_releasable.cluster.docker import image
from slurm_releasable.cluster.docker.build_container import SLURM_SOURCE, build_container
from slurm_releasable.cluster.docker.cluster import DockerBackend
from slurm_releasable.cluster.docker.plugin import source_files
from slurm_releasable.cluster.spec import ClusterSpec

REPOSITORY = Path(__file__).parents[3]
PLUGINS = (
    "proctrack_cgroup_releasable.so",
    "proctrack_linuxproc_releasable.so",
    "select_cons_tres_releasable.so",
)
PLANNER = "/usr/libexec/slurm-releasable/releasable-planner"
OUR_SERVER = r"s/^LicenseName=abaqus\b.*/LicenseName=abaqus Server=27000@ctl/"
STOCK = """\
NodeName=n1 CPUs=4
PreemptType=preempt/none
PreemptMode=OFF
PartitionName=low Nodes=ALL Default=YES
"""


def install_page(step, language="sh"):
    """The code blocks of one numbered step."""
    page = (REPOSITORY / "docs/install.md").read_text()
    section = re.search(rf"^## {step}\. .*?(?=^## )", page, re.M | re.S)[0]
    return re.findall(rf"```{language}\n(.*?)```", section, re.S)


def metrics_service():
    unit = (REPOSITORY / "etc/monitoring/releasable-metrics.service").read_text()
    return re.search(r"^ExecStart=(.*)", unit, re.M)[1]


@pytest.fixture
def builder():
    base = image.ensure_image(print)
    dockerfile = (REPOSITORY / "packaging/Dockerfile").read_bytes()
    digest = hashlib.sha256(dockerfile + base.encode()).hexdigest()[:12]
    tag = f"slurm-releasable-packaging:{digest}"
    with image.build_lock("packaging image", print):
        if not image.exists(tag):
            image.build(tag, {"Dockerfile": dockerfile}, base, print)
    with build_container(tag) as container:
        container.put(source_files() | source_files(["pyproject.toml", "harness", "docs"]))
        yield container


def shell(hosts, script, timeout=300, **options):
    return hosts.run(["bash", "-euc", script], check=True, timeout=timeout, **options).stdout


def build(builder, kind, environment=None):
    """Returns the release of Slurm that it built for."""
    command = f"packaging/build {kind} --no-check --slurm-source {SLURM_SOURCE}"
    shell(builder, command, timeout=1800, environment=environment)
    return shell(builder, "slurmctld -V").split()[1]


def test_deb(builder):
    version = build(builder, "deb")
    series, point = version.rsplit(".", 1)
    depends = shell(builder, "dpkg-deb --field dist/slurm-releasable-plugins_*.deb Depends")
    assert f"slurm-wlm-basic-plugins (>= {version})" in depends
    assert f"slurm-wlm-basic-plugins (<< {series}.{int(point) + 1}~)" in depends

    shell(builder, "for file in dist/*.deb; do dpkg-deb --extract $file unpacked; done")
    check_contents(builder)
    for plugin in PLUGINS:
        facts = shell(builder, f"readelf -W -l -d --dyn-syms $(find unpacked -name {plugin})")
        assert "GNU_RELRO" in facts
        assert "__stack_chk_fail" in facts
        assert "BIND_NOW" not in facts
    shell(builder, "cp /dependencies/*.deb dist")
    install = f"""
        dpkg --install dist/python3-*.deb
        {install_page(2)[0]}
        ls /usr/share/slurm-releasable/slurm_releasable/site/__pycache__/live.*.pyc
        test ! -e /etc/systemd/system/timers.target.wants/releasable-metrics.timer
    """
    remove = "apt-get remove -y slurm-releasable; test ! -e /usr/share/slurm-releasable"
    install_and_hand_over(builder.pack("dist"), install, remove)


def test_rpm(builder):
    # Debian's rpm sets no hardening flags, so those of RPM distributions are given here.
    flags = {
        "CFLAGS": "-O2 -g -fstack-protector-strong -fno-plt -flto=auto -ffat-lto-objects",
        "LDFLAGS": "-Wl,-z,relro -Wl,-z,now -Wl,--as-needed",
    }
    version = build(builder, "rpm", flags)
    requires = shell(builder, "rpm -qp --requires dist/slurm-releasable-plugins-[0-9]*.rpm")
    assert f"slurm = {version}" in requires.splitlines()

    # Debian's rpm has no database of what dpkg installed, so the files are unpacked instead.
    shell(builder, "mkdir unpacked")
    shell(builder, "for file in dist/*.rpm; do rpm2cpio $file | cpio -idu -D unpacked; done")
    check_contents(builder)
    assert "__stack_chk_fail" in shell(builder, f"nm -D $(find unpacked -name {PLUGINS[-1]})")
    # The way to the cluster keeps only scripts executable.
    install_and_hand_over(builder.pack("unpacked"), f"cp -r dist/. /; chmod 755 {PLANNER}")


def check_contents(builder):
    files = shell(builder, "find unpacked -type f")
    for name in (*PLUGINS, "man1/releasable.1", "man5/releasable.conf.5", "job_submit.lua"):
        assert name in files
    for name in ("system/releasable-metrics.timer", "releasable/releasable.rules.yml"):
        assert name in files
    shell(builder, f"test -x unpacked{PLANNER}")
    shell(builder, "mandoc -T lint -W warning man/*")
    rotated = shell(
        builder,
        "log=/var/log/slurm/releasable.jsonl; install -m 640 -o slurm README.md $log;"
        "logrotate --force unpacked/etc/logrotate.d/slurm-releasable;"
        "test -s $log.1; stat -c '%U %a %s' $log",
    )
    assert rotated == "slurm 640 0\n"


def install_and_hand_over(files, install, remove="true"):
    with tarfile.open(fileobj=io.BytesIO(files)) as tar:
        members = {each.name: tar.extractfile(each).read() for each in tar if each.isfile()}

    with DockerBackend().cluster(
        ClusterSpec(STOCK + "Licenses=abaqus:10\n", select="stock")
    ) as cluster:
        # Only the packages' own `releasable` may answer.
        shell(cluster, "rm /opt/releasable/bin/releasable")
        cluster.unpack({f"dist/{name}": data for name, data in members.items()}, "/shared")
        early = shell(cluster, "sbatch --parsable --wrap 'sleep 600'", user="alice").strip()
        shell(cluster, f"until squeue -h -j {early} -t R | grep -q .; do sleep 0.1; done")

        settings = install_page(3, "ini")[0]
        spec = ClusterSpec(f"NodeName=n1 CPUs=4\nProctrackType=proctrack/linuxproc\n{settings}")
        for host in spec.hosts:
            shell(cluster, install, host=host)
            shell(cluster, install_page(3)[0], host=host)
            shell(cluster, f"sed -i '{OUR_SERVER}' /etc/slurm/releasable.conf", host=host)
        cluster.configure(spec)
        assert "not-applied" in shell(cluster, install_page(4)[0])
        cluster.restart_daemon(cluster.daemon("slurmctld"))
        cluster.restart_daemon(cluster.daemon("slurmd", "n1"))

        assert re.search(r"RELEASED +license/abaqus=10", shell(cluster, install_page(5)[0]))
        assert shell(cluster, f"squeue -h -j {early} -o %T") == "RUNNING\n"
        assert json.loads(shell(cluster, "releasable doctor --json"))["findings"] == []
        shell(cluster, metrics_service(), environment={"METRICS_FILE": "/tmp/metrics"})
        assert 'server_up{resource="license/abaqus"} 1' in shell(cluster, "cat /tmp/metrics")
        assert "0.1" in shell(cluster, "releasable --version")
        assert "Renew" in shell(cluster, "releasable plan --max-urgent-wait 1m --html plan.html")

        # The wrapper is loaded by each step, so it must survive the hardening too.
        shell(cluster, f"scancel {early}; while squeue -h | grep -q .; do sleep 0.1; done")
        wrapped = spec.slurm_conf.replace("linuxproc", "linuxproc_releasable")
        cluster.configure(dataclasses.replace(spec, slurm_conf=wrapped))
        shell(cluster, "scontrol reconfigure")
        assert shell(cluster, "srun hostname") == "n1\n"
        shell(cluster, remove)
