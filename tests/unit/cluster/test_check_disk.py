"""docker/guest/check-disk, on a small disk."""

import os
import runpy
import shutil
import subprocess

import pytest

from slurm_releasable import bundled


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A tree, with a whole copy of it in ../disk."""
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/usr/sbin:/sbin")
    if not (shutil.which("mke2fs") and shutil.which("debugfs")):
        pytest.skip("needs e2fsprogs")
    root = tmp_path / "root"
    for folder in ("usr/lib/two words", "var/lib/dpkg/info"):
        (root / folder).mkdir(parents=True)
    (root / "lib").symlink_to("usr/lib")
    (root / "usr/lib/two words/é").write_text("text")
    (root / "usr/lib/libc.so").write_text("code")
    (root / "var/lib/dpkg/info/libc.list").write_text("/.\n/lib/libc.so\n/usr/share/doc/left-out\n")
    subprocess.run(["mke2fs", "-q", "-t", "ext4", "-d", root, tmp_path / "disk", "4M"], check=True)
    return root


def check(root):
    script = runpy.run_path(bundled.root() / "docker/guest/check-disk")
    script["main"](root, root.parent / "disk")


def remove_from_disk(root, path):
    subprocess.run(["debugfs", "-w", "-R", f'rm "{path}"', root.parent / "disk"], check=True)


def test_a_whole_disk_passes(root):
    check(root)


def test_a_missing_file_and_a_short_one_are_named(root, capsys):
    remove_from_disk(root, "/usr/lib/two words/é")
    (root / "usr/lib/libc.so").write_text("more code")
    with pytest.raises(SystemExit, match="the disk lacks 2 of 11 files"):
        check(root)
    assert capsys.readouterr().err.splitlines() == [
        "/usr/lib/libc.so is a file of 9 bytes, but on the disk it is a file of 4 bytes",
        "/usr/lib/two words/é is a file of 4 bytes, but on the disk it is missing",
    ]


def test_a_package_s_file_is_missed_though_no_listing_shows_it(root, monkeypatch, capsys):
    remove_from_disk(root, "/usr/lib/libc.so")
    monkeypatch.setattr(os, "walk", lambda _: [])
    with pytest.raises(SystemExit):
        check(root)
    assert capsys.readouterr().err.startswith("/usr/lib/libc.so is a file")


def test_a_file_that_is_no_disk_fails(root):
    (root.parent / "disk").write_bytes(b"")
    with pytest.raises(SystemExit, match="the disk lacks 11 of 11 files"):
        check(root)
