"""How long the virtual machine takes to a first srun, beside doing the same by hand."""

import dataclasses
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pexpect

from benchmarks.bench import Bench
from benchmarks.figures import Figure, Series, Target
from slurm_releasable.cluster import tools
from slurm_releasable.cluster.docker.plugin import ensure_plugins
from slurm_releasable.cluster.layout import Layout
from slurm_releasable.cluster.spec import ClusterSpec, File
from slurm_releasable.cluster.vm.backend import VmBackend
from slurm_releasable.cluster.vm.disk import ensure_disk
from slurm_releasable.cluster.vm.qemu import Qemu
from slurm_releasable.cluster.vm.relay import SWAP
from slurm_releasable.errors import SetupError

_NODE = "NodeName=n1 CPUs=4\nPartitionName=low Nodes=ALL Default=YES\nLicenses=abaqus:10"
_SECONDS = 300
_RESOURCE = "LicenseName=abaqus Server=None"
_SPEC = ClusterSpec(_NODE, {"releasable.conf": File(_RESOURCE)})
# The same plugins and daemons, but all on one host. The second disk has a tar, and is no swap.
_BY_HAND = f"""\
export PATH=/usr/sbin:/usr/bin
mount -t proc proc /proc; mount -t sysfs sysfs /sys; mount -t cgroup2 none /sys/fs/cgroup
for folder in /run /tmp /etc/slurm /var/spool /var/log /opt /shared; do
  mount -t tmpfs none $folder
done
modprobe virtio_blk; mkdir {Layout.tools} {Layout().stand_ins}; tar -xf /dev/vda -C {Layout.tools}
mkdir /run/munge /var/spool/slurmd /sys/fs/cgroup/system.slice
hostname n1; ip link set lo up; ip address add 10.0.0.1/8 dev lo
echo 10.0.0.1 n1 > /run/hosts; mount --bind /run/hosts /etc/hosts
echo {_RESOURCE} > /etc/slurm/releasable.conf
cat > /etc/slurm/cgroup.conf <<END
CgroupPlugin=cgroup/v2
IgnoreSystemd=yes
EnableControllers=yes
ConstrainCores=yes
ConstrainDevices=yes
END
cat > /etc/slurm/slurm.conf <<END
ClusterName=hand
SlurmctldHost=n1
PluginDir={Layout.tools}:$(echo /usr/lib/*/slurm-wlm)
SelectType=select/cons_tres_releasable
PreemptType=preempt/partition_prio
PreemptMode=SUSPEND,GANG
ProctrackType=proctrack/cgroup
TaskPlugin=task/cgroup
JobAcctGatherType=jobacct_gather/cgroup
PrologFlags=Contain
SlurmdParameters=config_overrides
SchedulerParameters=sched_min_interval=0,sched_interval=2
{_NODE}
END
echo '{{"abaqus": 10}}' > {Layout().stand_ins}/pools.json
{Layout.tools}/bin/stand-in-server {Layout.license_port} &
munged --force --syslog --seed-file /run/munge/seed && slurmctld && slurmd
srun true; echo status=$?
"""


def _emulated(qemu: Qemu) -> Qemu:
    return dataclasses.replace(qemu, has_kvm=False)


def _seconds_by_harness() -> float:
    """With a new back end, so that finding the cached image, disk and plugin counts too."""
    began = time.monotonic()
    backend = VmBackend()
    backend.qemu = _emulated(backend.qemu)
    try:
        with backend.cluster(_SPEC) as cluster:
            cluster.run("srun true", check=True)
            return time.monotonic() - began
    finally:
        backend.close()


def _seconds_by_hand(qemu: Qemu, guest: Path, files: bytes) -> float:
    argv = [*qemu.command(guest, init="/bin/sh"), "-chardev", "null,id=port"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, SWAP).write_bytes(files)
        began = time.monotonic()
        with pexpect.spawn(argv[0], argv[1:], cwd=folder, timeout=_SECONDS) as console:
            if console.expect(["# ", pexpect.EOF, pexpect.TIMEOUT]) == 0:
                console.send(_BY_HAND)
                if console.expect(["status=0", "status=[1-9]", pexpect.EOF, pexpect.TIMEOUT]) == 0:
                    return time.monotonic() - began
            raise SetupError(f"srun failed in the machine:\n{(console.before or b'').decode()}")


def vm_start(bench: Bench) -> Iterator[Figure]:
    bench.backend.prepare(_SPEC)
    qemu = _emulated(VmBackend().qemu)
    guest = ensure_disk(bench.backend.image, (), bench.progress)
    plugins = ensure_plugins(bench.backend.image, bench.progress)
    files = tools.archive(tools.tool_files(Layout(), "n1") | plugins)
    turns = [
        (_seconds_by_harness(), _seconds_by_hand(qemu, guest, files))
        for _ in range(bench.sizes.starts)
    ]
    ours, by_hand = map(Series, ("harness", "by hand"), zip(*turns, strict=True))
    measure = "emulated virtual machine, to a first srun"
    yield Figure(measure, "s", ours, by_hand, Target("ratio", 1.5), paired=True)
