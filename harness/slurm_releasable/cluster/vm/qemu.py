"""What this computer must have for a virtual machine, and qemu's command line."""

import contextlib
import fcntl
import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from slurm_releasable.cluster.vm.relay import SWAP
from slurm_releasable.errors import InputError, MissingToolError, SetupError

SWAP_MEGABYTES = 2048
_PROGRAM = "qemu-system-x86_64"
_MEMORY, _LEAST_MEMORY, _MOST_MEMORY = 2048, 1280, 1 << 20
"""In MB. The least leaves 1 GB beside the kernel."""
_QEMU_MEGABYTES = 512
_CPU_INFO, _KVM = Path("/proc/cpuinfo"), Path("/dev/kvm")
_KVM_CREATE_VM = 0xAE01
_KERNEL_OPTIONS = (
    "console=ttyS0 loglevel=5 panic=-1 root=/dev/nvme0n1 rootwait ro devtmpfs.mount=1 "
    "cgroup_no_v1=all cgroup_favordynmods=1 "
    # For speed. Emulation translates code anew for each address at which it runs.
    "norandmaps mitigations=off init_on_alloc=0 cryptomgr.notests no_timer_check tsc=reliable "
    "randomize_kstack_offset=off audit=0 nowatchdog preempt=none"
)


@dataclass(frozen=True)
class Qemu:
    program: str
    megabytes: int
    has_kvm: bool

    def command(self, guest: Path, init: str = "/sbin/harness-init") -> list[str]:
        """To run in a folder with a file for swap, with a `-chardev` whose id is `port`.

        The guest gets no network device, and its console is qemu's output.
        """
        # An emulated processor waits in a loop for another that this computer is not running.
        processor = "-accel tcg,tb-size=384 -cpu qemu64,+rdrand -smp 1"
        if self.has_kvm:
            processor = "-accel kvm -cpu host -smp 2"
        disk = str(guest / "disk").replace(",", ",,")
        # Two disks of one kind would get their names in no fixed order.
        devices = "-device nvme,serial=root,drive=root -device virtio-blk-pci,drive=swap"
        devices += " -device virtio-serial-pci,max_ports=2 -device virtserialport,chardev=port"
        return [
            *(self.program, "-machine", "q35,sata=off,smbus=off", "-m", str(self.megabytes)),
            *processor.split(),
            *("-nodefaults", "-no-user-config", "-nic", "none", "-display", "none"),
            *("-no-reboot", "-serial", "stdio"),
            *("-kernel", str(guest / "kernel"), "-append", f"{_KERNEL_OPTIONS} init={init}"),
            *("-drive", f"id=root,if=none,format=raw,readonly=on,file={disk}"),
            *("-drive", f"id=swap,if=none,format=raw,cache=unsafe,file={SWAP}"),
            *devices.split(),
        ]

    def machines_that_fit(self) -> int:
        return _free_megabytes() // (self.megabytes + _QEMU_MEGABYTES)

    def check_memory(self) -> None:
        if not self.machines_that_fit():
            raise SetupError(
                f"a virtual machine needs {self.megabytes + _QEMU_MEGABYTES} MB of memory, but "
                f"{_free_megabytes()} MB are free. Free some, or lower RELEASABLE_VM_MEMORY, "
                f"which is {self.megabytes} and must be at least {_LEAST_MEMORY}"
            )


def find_qemu() -> Qemu:
    if sys.platform != "linux":
        raise SetupError("--backend vm runs only on Linux")
    if not (program := shutil.which(_PROGRAM)):
        raise MissingToolError(f"{_PROGRAM} is not on PATH; install qemu (qemu-system-x86)")
    return Qemu(str(Path(program).absolute()), _wanted_megabytes(), _has_kvm())


def _wanted_megabytes() -> int:
    text = os.environ.get("RELEASABLE_VM_MEMORY") or str(_MEMORY)
    if not re.fullmatch(r"[0-9]{1,7}", text) or not _LEAST_MEMORY <= int(text) <= _MOST_MEMORY:
        limits = f"from {_LEAST_MEMORY} to {_MOST_MEMORY}"
        raise InputError(f"RELEASABLE_VM_MEMORY must be megabytes of memory {limits}, not {text!r}")
    return int(text)


def _has_kvm() -> bool:
    """Inside another virtual machine /dev/kvm can open, and yet run no ordinary kernel."""
    choice = os.environ.get("RELEASABLE_KVM", "").lower()
    if choice not in ("", "no"):
        raise InputError(f"RELEASABLE_KVM must be no or empty, not {choice!r}")
    has_support = re.search(r"^flags.* (vmx|svm)\b", _CPU_INFO.read_text(), re.M)
    return not choice and bool(has_support) and _kvm_makes_a_machine()


def _kvm_makes_a_machine() -> bool:
    """The device can open and yet refuse, as it does while another hypervisor has the CPU."""
    try:
        with _KVM.open("r+b", buffering=0) as device:
            os.close(fcntl.ioctl(device, _KVM_CREATE_VM, 0))
    except OSError:
        return False
    return True


def _free_megabytes() -> int:
    """At most the limit of a container or a batch job that this process runs in."""
    found = re.findall(r"^MemAvailable: *(\d+)", Path("/proc/meminfo").read_text(), re.M)
    sizes = [int(each) << 10 for each in found]
    for own in re.findall(r"^\d+:(?:memory)?:/(.*)", Path("/proc/self/cgroup").read_text(), re.M):
        for group in (Path(own), *Path(own).parents):
            for name in (f"{group}/memory.max", f"memory/{group}/memory.limit_in_bytes"):
                with contextlib.suppress(OSError, ValueError):
                    sizes.append(int(Path("/sys/fs/cgroup", name).read_text()))
    return min(sizes) >> 20
