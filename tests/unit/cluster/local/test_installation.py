import pytest
from click.testing import CliRunner

from slurm_releasable.cli.run import command
from slurm_releasable.cluster.local.installation import find_installation
from slurm_releasable.errors import InputError

PROGRAMS = ("sbin/slurmctld", "sbin/slurmd", "sbin/slurmstepd", "bin/scontrol", "bin/sbatch")


def put(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def slurm(folder, says="slurm 25.05.8", number="0x190508", plugins="lib/slurm"):
    for program in PROGRAMS:
        put(folder / "prefix" / program, f"#!/bin/sh\necho {says}\n")
    put(folder / "prefix" / plugins / "select_cons_tres.so")
    put(folder / "tree/META")
    put(folder / "tree/slurm/slurm_version.h", f"#define SLURM_VERSION_NUMBER {number}\n")
    return folder / "prefix", folder / "tree"


@pytest.mark.parametrize("plugins", ["lib/slurm", "lib64/slurm", "lib/x86_64-linux-gnu/slurm-wlm"])
def test_the_plugin_folder_is_found_where_packages_put_it(tmp_path, plugins):
    found = find_installation(*slurm(tmp_path, "slurm-wlm 24.11.5", "0x180b05", plugins))
    assert (found.version, found.plugins) == ("24.11.5", tmp_path / "prefix" / plugins)


def test_a_tree_of_another_point_release_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"tree of Slurm 25\.05\.7, but .* has Slurm 25\.05\.8"):
        find_installation(*slurm(tmp_path, number="0x190507"))


@pytest.mark.parametrize(
    ("missing", "cause"),
    [
        ("prefix/sbin/slurmd", "prefix: has no sbin/slurmd"),
        ("prefix/lib/slurm/select_cons_tres.so", "prefix: has no lib/slurm"),
        ("tree/slurm/slurm_version.h", "tree: is not configured"),
    ],
)
def test_a_missing_part_is_named(tmp_path, missing, cause):
    folders = slurm(tmp_path)
    (tmp_path / missing).unlink()
    with pytest.raises(InputError, match=cause):
        find_installation(*folders)


def test_wrong_folders_are_refused(tmp_path):
    prefix, tree = slurm(tmp_path)
    for folders, cause in (
        ((tree, prefix), "give the --prefix"),
        ((prefix, prefix), "is not a Slurm tree"),
        ((prefix, tmp_path / "typo"), "typo: no such folder"),
        (slurm(tmp_path / "a b"), "' ' in a path"),
        (slurm(tmp_path / "mute", says="'libmunge is missing' >&2"), "libmunge is missing"),
    ):
        with pytest.raises(InputError, match=cause):
            find_installation(*folders)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--slurm-prefix", "/usr"], "give both"),
        (["--slurm-source", "/usr"], "give both"),
        (["--slurm-prefix", "/usr", "--slurm-source", "/usr", "--keep"], "--keep needs Docker"),
    ],
)
def test_options_that_do_not_go_together(monkeypatch, arguments, cause):
    monkeypatch.setattr("slurm_releasable.cli.run.interrupt_on_termination", lambda: None)
    with pytest.raises(InputError, match=cause):
        CliRunner().invoke(command, arguments, catch_exceptions=False)
