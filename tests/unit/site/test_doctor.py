import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from slurm_releasable.errors import InputError
from slurm_releasable.site.doctor.examine import examine_files
from slurm_releasable.site.elf import plugin_version

REPOSITORY = Path(__file__).parents[3]
SAMPLES = REPOSITORY.parent / "shared/data/slurm-confs"

HEALTHY = {
    "slurm.conf": """\
SelectType=select/cons_tres_releasable
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1000
PreemptType=preempt/partition_prio
PreemptMode=SUSPEND,GANG
ProctrackType=proctrack/cgroup
Licenses=abaqus:10
GresTypes=token,gpu
NodeName=n1 CPUs=4 RealMemory=8000 Gres=token:cfd:4,gpu:1
PartitionName=low Nodes=ALL PreemptMode=SUSPEND
PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
""",
    "releasable.conf": "LicenseName=abaqus Server=27000@flex\nGresName=token:cfd Server=None\n",
    "gres.conf": "Name=gpu File=/dev/null\nName=token Type=cfd Count=4 Flags=CountOnly,Explicit\n",
    "cgroup.conf": "SignalChildrenProcesses=yes\n",
}


def findings(folder, old="", new=""):
    assert old == "" or sum(old in text for text in HEALTHY.values()) == 1
    for name, text in HEALTHY.items():
        (folder / name).write_text(text.replace(old, new, 1) if old else text)
    return examine_files(folder / "slurm.conf").findings


def doctor(*arguments):
    command = [sys.executable, "-m", "slurm_releasable", "doctor", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_a_healthy_site_has_no_finding(tmp_path):
    assert findings(tmp_path) == []
    assert doctor("--conf", tmp_path, "--strict").returncode == 0


@pytest.mark.parametrize(
    ("old", "new", "check", "place", "fix"),
    [
        ("_releasable", "", "select-type", "slurm.conf:1", "SelectType=select/cons_tres_rel"),
        ("partition_prio", "none", "preempt-type", "slurm.conf:4", "PreemptType=preempt/part"),
        ("partition_prio", "qos", "qos-without-database", "slurm.conf:4", "slurmdbd"),
        ("SUSPEND,GANG", "requeue", "no-gang", "slurm.conf:5", "PreemptMode=REQUEUE,GANG"),
        ("=SUSPEND\n", "=REQUEUE\n", "no-suspend", "slurm.conf:10", "PreemptMode=SUSPEND"),
        ("PriorityTier=2", "", "no-higher-tier", "slurm.conf:11", "PriorityTier=2"),
        ("=OFF", "=OFF State=DOWN", "partition-not-up", "slurm.conf:11", "State=UP"),
        ("DefMemPerCPU=1000", "", "memory", "slurm.conf:2", "DefMemPerCPU=1000"),
        ("DefMemPerCPU=1000", "DefMemPerCPU=1001", "memory", "slurm.conf:3", "DefMemPerCPU=1000"),
        (
            "Licenses",
            "PreemptParameters=suspend_grace_time=9,youngest_first\nLicenses",
            "grace-time-ignored",
            "slurm.conf:7",
            "last item",
        ),
        (
            "Licenses",
            "PreemptParameters=suspend_grace_time=0\nLicenses",
            "no-grace-time",
            "slurm.conf:7",
            "=2",
        ),
        (" Server=27000@flex", "", "no-server", "releasable.conf:1", "Server=None"),
        ("@flex", "@flex StatusProgram=/no/lmutil", "hook", "releasable.conf:1", "Install"),
        ("@flex", "@flex HeadroomFrom=lwo", "headroom", "releasable.conf:1", "mean low"),
        ("@flex", "@flex HeadroomFrom=low,urgent", "headroom", "releasable.conf:1", "SUSPEND on"),
        ("abaqus:10", "abaqus:0", "empty-pool", "slurm.conf:7", "count"),
        ("Name=abaqus", "Name=abacus", "unknown-license", "releasable.conf:1", "mean abaqus"),
        ("Name=abaqus", "Name=abaqus@flex", "unknown-license", "releasable.conf:1", "Licenses"),
        ("Name=token:cfd", "Name=token:cdf", "unknown-gres", "releasable.conf:2", "token:cfd"),
        ("Types=token,", "Types=", "unknown-gres", "slurm.conf:8", "GresTypes"),
        ("Name=token:cfd", "Name=gpu", "releasable-conf", "releasable.conf:2", "Correct"),
        ("Count=4", "File=/dev/zero", "device-gres", "releasable.conf:2", "Remove"),
        ("cfd:4", "cfd:no_consume:4", "no-consume", "slurm.conf:9", "no_consume"),
        (",Explicit", "", "no-explicit", "gres.conf:2", "Flags=CountOnly,Explicit"),
        ("=yes", "=no", "cgroup-hides-sigtstp", "cgroup.conf:1", "SignalChildrenProcesses=yes"),
        ("Licenses", "PrologFlags=X11\nLicenses", "stepmgr", "slurm.conf:7", "cgroup_releasable"),
        ("GresName", "mode=quiesce\nGresName", "mode", "releasable.conf:2", "--undo"),
        ("None\n", "None ReleaseTimeout=2\n", "timeout-too-short", "releasable.conf:2", "=62"),
        ("None\n", "None \\\nRelaseDelay=1\n", "releasable-conf", "releasable.conf:3", "Correct"),
        ("None\n", "None PreResume=/no/hook\n", "hook", "releasable.conf:2", "Install"),
    ],
)
def test_each_fault_is_named_with_its_line(tmp_path, old, new, check, place, fix):
    (found,) = findings(tmp_path, old, new)
    assert (found.check, f"{Path(found.file).name}:{found.line}") == (check, place)
    assert fix in found.fix


@pytest.mark.parametrize(("mode", "fix"), [(0o644, "chmod 755"), (0o777, "chmod go-w")])
def test_a_hook_that_cannot_run(tmp_path, mode, fix):
    hook = tmp_path / "hook"
    hook.touch()
    hook.chmod(mode)
    (found,) = findings(tmp_path, "None\n", f'None PreResume="{hook} --now"\n')
    assert (found.severity, found.fix) == ("error", f"Run: {fix} {hook}")


def test_a_link_is_judged_by_its_target(tmp_path):
    (tmp_path / "open").mkdir()
    (tmp_path / "open").chmod(0o777)
    (tmp_path / "open/hook").touch(0o755)
    (tmp_path / "link").symlink_to("open/hook")
    (found,) = findings(tmp_path, "None\n", f"None PreResume={tmp_path}/link\n")
    assert found.fix == f"Run: chmod go-w {tmp_path}/open"


def test_the_wrapper_needs_no_help_with_signals_or_steps(tmp_path):
    stepmgr = "PrologFlags=Contain\nSlurmctldParameters=enable_stepmgr\n"
    (found,) = findings(tmp_path, "Licenses", f"{stepmgr}Licenses")
    assert (found.severity, found.check, found.line) == ("error", "stepmgr", 8)
    findings(tmp_path, "Licenses", f"{stepmgr}ProctrackType=proctrack/cgroup_releasable\nLicenses")
    (tmp_path / "cgroup.conf").unlink()
    assert examine_files(tmp_path / "slurm.conf").findings == []


def test_a_node_hook_needs_the_wrapper(tmp_path):
    (found,) = findings(tmp_path, "None\n", "None PostResume=/bin/true\n")
    assert (found.line, found.fix[-41:]) == (6, "ProctrackType=proctrack/cgroup_releasable")


def test_the_shipped_example_is_sound(tmp_path):
    example = (REPOSITORY / "etc/releasable.conf.example").read_text()
    assert findings(tmp_path, HEALTHY["releasable.conf"], example) == []


@pytest.mark.parametrize("content", [b"", b"\x7fELF\x02\n" * 100, b"a,b\n1,2\n"])
def test_what_is_no_configuration_is_refused(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    result = doctor("--conf", tmp_path / "file")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith(f"releasable: {tmp_path}/file")


@pytest.mark.parametrize("name", ["slurm.conf", "gres.conf", "cgroup.conf", "included.conf"])
@pytest.mark.parametrize(
    ("save", "line", "cause"),
    [
        (lambda text: gzip.compress(text.encode()), 1, "gzipped"),
        (lambda text: text.encode("utf-16"), 1, "UTF-16"),
        (lambda text: text.encode("utf-16-le"), 1, "UTF-16"),
        (lambda text: text.encode("utf-8-sig"), 1, "byte order mark"),
        (lambda text: text.replace("\n", "\r").encode(), 1, "carriage return"),
        (lambda text: text.replace("\n", "\n\xa0", 1).encode(), 2, "no-break space"),
        (lambda text: text.replace("\n", "\n\xa0", 1).encode("cp1252"), 2, "no-break space"),
        (lambda text: text.encode() + b"\x1a", None, "Ctrl-Z"),
    ],
)
def test_a_file_that_slurm_cannot_read_as_it_was_saved(tmp_path, name, save, line, cause):
    (tmp_path / "included.conf").write_text("# nothing yet\n")
    findings(tmp_path, "Licenses", "Include included.conf\nLicenses")
    path = tmp_path / name
    text = "# ours\n" + path.read_text()
    path.write_bytes(save(text))
    (found,) = examine_files(tmp_path).findings
    assert (found.severity, found.check, found.file) == ("error", "syntax", str(path))
    assert found.line == (line or text.count("\n") + 1)
    assert cause in found.message


def test_what_slurm_reads_is_no_fault(tmp_path):
    added = '# caf\xe9\xa0\ufeff\r\nPartitionName=voil\xe0 AllowGroups="a\xa0b"\r\nLicenses'
    assert "syntax" not in [each.check for each in findings(tmp_path, "Licenses", added)]


@pytest.mark.parametrize("name", ["releasable.conf", "draft"])
def test_a_releasable_conf_alone_is_not_held_to_slurms_syntax(tmp_path, name):
    (tmp_path / name).write_text(
        '\ufeffLicenseName=a\xa0CountProgram=/x\rGresName="b"Server=None\r'
    )
    diagnosis = examine_files(tmp_path / name)
    assert diagnosis.resources == ["license/a", "gres/b"]
    assert [each.check for each in diagnosis.findings] == ["not-slurm-conf"]


def test_a_pipe_for_releasable_conf_is_not_waited_for(tmp_path):
    (tmp_path / "slurm.conf").write_text(HEALTHY["slurm.conf"])
    os.mkfifo(tmp_path / "releasable.conf")
    assert "not a regular file" in doctor("--conf", tmp_path).stdout


def test_a_missing_include_is_bad_input(tmp_path):
    findings(tmp_path, "Licenses", "Include gone.conf\nLicenses")
    result = doctor("--conf", tmp_path / "slurm.conf")
    assert result.returncode == 2
    assert "slurm.conf:7\n  Include gone.conf" in result.stdout


def test_plugin_version_is_read_from_the_file(tmp_path):
    plugin = tmp_path / "plugin.so"
    source = b"const int before = 7; const unsigned plugin_version = 0x190508;"
    subprocess.run(["cc", "-shared", "-s", "-xc", "-", "-o", plugin], input=source, check=True)
    assert plugin_version(plugin) == "25.05.8"
    plugin.write_bytes(plugin.read_bytes()[:2000])
    with pytest.raises(InputError, match="damaged"):
        plugin_version(plugin)


@pytest.mark.skipif(not SAMPLES.is_dir(), reason=f"the real sites' files are not in {SAMPLES}")
def test_real_sites_files():
    for file, right in json.loads((SAMPLES / "expected.json").read_text()).items():
        result = doctor("--conf", SAMPLES / file, "--json")
        if "<DIR>" in (SAMPLES / file).read_text():
            assert result.returncode == 2
            continue
        right.pop("note", None), right.pop("lines_by_name", None)
        assert {key: json.loads(result.stdout)[key] for key in right} == right
        assert result.returncode == (1 if right["kind"] == "slurm.conf" else 0)
