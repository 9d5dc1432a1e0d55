"""When the virtual machine gets KVM. A plain file stands in for the device."""

import os
from pathlib import Path

import pytest

from slurm_releasable.cluster.vm import qemu


@pytest.fixture(autouse=True)
def computer(tmp_path, monkeypatch):
    monkeypatch.delenv("RELEASABLE_KVM", raising=False)
    monkeypatch.setattr(qemu.sys, "platform", "linux")
    monkeypatch.setattr(qemu.shutil, "which", lambda name: name)
    for name, text in (("_CPU_INFO", "flags\t: fpu svm sse2\n"), ("_KVM", "")):
        (tmp_path / name).write_text(text)
        monkeypatch.setattr(qemu, name, tmp_path / name)


@pytest.fixture
def working_device(monkeypatch):
    monkeypatch.setattr(qemu.fcntl, "ioctl", lambda device, *_: os.dup(device.fileno()))


def accelerator():
    command = qemu.find_qemu().command(Path("guest"))
    return command[command.index("-accel") + 1].partition(",")[0]


def test_a_device_that_makes_a_machine_is_used_unless_declined(working_device, monkeypatch):
    assert accelerator() == "kvm"
    monkeypatch.setenv("RELEASABLE_KVM", "no")
    assert accelerator() == "tcg"


def test_a_cpu_without_the_flag_is_emulated(working_device):
    qemu._CPU_INFO.write_text("flags\t: fpu hypervisor svm_lock\n")
    assert accelerator() == "tcg"


def test_a_device_that_refuses_or_is_missing_gives_emulation():
    assert accelerator() == "tcg"
    qemu._KVM.unlink()
    assert accelerator() == "tcg"
