"""`releasable replay`, on real Slurm daemons with a fast clock."""

import json
import signal
import statistics

import pytest

CLUSTER = """\
version: 1
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
"""
THREE_HANDOVERS = f"""\
{CLUSTER}\
    Licenses=abaqus:10
  releasable.conf: LicenseName=abaqus Server=None
steps:
  - sbatch: -J small -L abaqus:3
  - expect: {{small: running}}
  - sbatch: -J large -L abaqus:7
  - expect: {{large: running}}
  - sbatch: -J first -p urgent -L abaqus:7
  - expect: {{first: running, large: suspended}}
  - sbatch: -J second -p urgent -L abaqus:3
  - expect: {{second: running, small: suspended}}
  - finish: first
  - expect: {{first: completed, large: running, events: resume large}}
  - sbatch: -J third -p urgent -L abaqus:6
  - expect: {{third: running, large: suspended}}
  - finish: [second, third]
  - expect: {{small: running, large: running}}
  - finish: [small, large]
  - expect: {{small: completed, large: completed}}
"""


@pytest.fixture
def succeed(releasable):
    def succeed(*arguments, files=None):
        for name, text in (files or {}).items():
            (releasable.folder / name).write_text(text)
        done = releasable(*arguments)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout

    return succeed


def swf(jobs):
    lines = (f"{n} {at} -1 {run} {cpus}" for n, (at, run, cpus) in enumerate(jobs, 1))
    return "".join(line + " -1" * 13 + "\n" for line in lines)


def sacct(tokens):
    return (
        "JobID|Partition|Submit|ElapsedRaw|AllocTRES|JobName\n"
        f"1|low|1772409600|600|cpu=2,{tokens}=10|secret-project\n"
        f"2|urgent|1772409800|60|cpu=1,{tokens}=10|<b>=now\n"
    )


def handovers(run):
    return [(each["victim"], each["preemptor"]) for each in run["preemptions"]]


def test_first_in_first_out_work_starts_when_it_should(succeed):
    # On 8 CPUs: submit, run time, CPUs and start. The month between the halves must be skipped.
    half = [(0, 120, 4, 0), (10, 200, 3, 10), (20, 60, 8, 210), (30, 90, 1, 270), (40, 90, 7, 270)]
    month = 30 * 86400
    jobs = half + [(at + month, run, cpus, start + month) for at, run, cpus, start in half]
    files = {"t.swf": swf(job[:3] for job in jobs), "c.yaml": CLUSTER}
    result = succeed("replay", "t.swf", "--cluster", "c.yaml", "--fifo", "--json", files=files)
    run = result["runs"]["releasable"]
    assert [(job["submit"], job["state"]) for job in run["jobs"]] == [
        (job[0], "COMPLETED") for job in jobs
    ]
    errors = [seen["start"] - job[3] for seen, job in zip(run["jobs"], jobs, strict=True)]
    mean, worst, fidelity = statistics.fmean(map(abs, errors)), max(errors), run["fidelity"]
    assert min(errors) > -2
    assert fidelity["errors"]["start"] == pytest.approx(
        {"mean": mean, "worst": worst, "samples": 10}, abs=0.01
    )
    # Only a machine that is busy with other work may miss the target, and the result must say so.
    excused = fidelity["warning"] and fidelity["load"] > fidelity["cores"] and worst < 300
    assert (mean <= 15 and worst <= 60) or excused, fidelity


def test_the_three_policies_differ_as_they_should(succeed, tmp_path):
    result = succeed(
        *("replay", "t.txt", "--compare", "stock,requeue,releasable", "--json", "--html", "r.html"),
        *("--speed", 25, "--slurm-conf", "slurm.conf"),
        files={"t.txt": sacct("license/a"), "slurm.conf": "NodeName=n1 CPUs=4\nLicenses=a:10\n"},
    )
    runs = result["runs"]
    stock, requeue, lending = (run["jobs"] for run in runs.values())
    assert [handovers(run) for run in runs.values()] == [[], [("1", "2")], [("1", "2")]]
    assert stock[1]["start"] >= stock[0]["end"]
    for long, urgent in (requeue, lending):
        assert urgent["end"] < stock[1]["start"]
        assert long["run_seconds"] == pytest.approx(600, abs=10)
    assert requeue[0]["lost_seconds"] > 120 and requeue[0]["end"] > 200 + 120 + 590
    assert lending[0]["lost_seconds"] == 0 and lending[0]["suspended_seconds"] >= 60
    assert [span[0] for span in lending[1]["spans"]] == ["pending", "held", "running"]
    assert "Launch lag" in (tmp_path / "r.html").read_text()

    planned = succeed("plan", "t.txt", "--slurm-conf", "slurm.conf", "--pool", "a=10", "--json")
    assert [(each["policy"], each["totals"]["preemptions"]) for each in planned["runs"]] == [
        (policy, run["totals"]["preemptions"]) for policy, run in runs.items()
    ]


def test_gres_tokens_are_lent_on_a_site_of_200_nodes(succeed):
    conf = "NodeName=c1 CPUs=8 Gres=license:cfx:10\nNodeName=c[2-200] CPUs=8\n"
    trace = sacct("gres/license:cfx") + "3|low|1772409600|30|cpu=1592,node=199|wide\n"
    arguments = ("replay", "t.txt", "--slurm-conf", "slurm.conf", "--speed", 25, "--json")
    result = succeed(*arguments, files={"t.txt": trace, "slurm.conf": conf})
    run = result["runs"]["releasable"]
    assert [job["state"] for job in run["jobs"]] == ["COMPLETED"] * 3
    assert handovers(run) == [("1", "2")]


def test_a_live_scenarios_log_replays_and_becomes_a_scenario_again(succeed, tmp_path):
    def live(scenario, **files):
        succeed("run", scenario, "--logs", f"{scenario}.logs", **files)
        log = next((tmp_path / f"{scenario}.logs").rglob("releasable.jsonl"))
        return log, handovers(succeed("report", log, "--json")["runs"][log.name])

    log, recorded = live("live.yaml", files={"live.yaml": THREE_HANDOVERS})
    assert recorded == [("2", "3"), ("1", "4"), ("2", "5")]
    assert handovers(succeed("replay", log, "--json")["runs"]["releasable"]) == recorded
    succeed("replay", log, "--to-scenario", "again.yaml")
    assert live("again.yaml")[1] == recorded


def test_a_window_becomes_a_scenario_without_its_names(succeed, tmp_path):
    succeed("replay", "t.txt", "--to-scenario", "s.yaml", files={"t.txt": sacct("license/a")})
    assert "secret" not in (tmp_path / "s.yaml").read_text()
    assert "1 passed" in succeed("run", "s.yaml")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_reports_what_ran_and_leaves_nothing(releasable, tmp_path, number):
    (tmp_path / "t.swf").write_text(swf([(0, 86400, 1), (80000, 5, 1)]))
    # A script's background jobs start with SIGINT ignored.
    earlier = signal.signal(signal.SIGINT, signal.SIG_IGN)
    replay = releasable.start("replay", "t.swf", "--compare", "stock", "--json")
    signal.signal(signal.SIGINT, earlier)
    with replay:
        progress = next(line for line in replay.stderr if "jobs done" in line)
        replay.send_signal(number)
        run = json.loads(replay.communicate(timeout=60)[0])["runs"]["stock"]
    assert "0 of 2 jobs done, at least 28 min" in progress
    assert (replay.returncode, run["interrupted"]) == (130, True)
    assert [(job["id"], job["end"]) for job in run["jobs"]] == [("1", None)]
    assert not releasable.left_by(replay.pid)


def test_an_owner_takes_its_share_back_in_the_replay_as_in_the_plan(succeed, tmp_path):
    files = {
        "t.txt": (
            "JobID|Account|Submit|ElapsedRaw|AllocTRES\n"
            "1|NVH|1772409600|500|cpu=1,license/a=6\n"
            "2|it's me|1772409610|500|cpu=1,license/a=4\n"
            "3|front|1772409800|100|cpu=1,license/a=6\n"
        ),
        "slurm.conf": "NodeName=n1 CPUs=4\nLicenses=a:11\n",
        # Neither command may run the utility, which would hold every job back.
        "releasable.conf": (
            "LicenseName=a Server=27000@flex StatusProgram=/bin/false Headroom=1 Owners=crash:7\n"
        ),
        "accounts.txt": "Account|ParentName\nroot|\ncrash|root\nfront|crash\nfront|\n",
    }
    options = ("t.txt", "--slurm-conf", "slurm.conf", "--accounts", "accounts.txt", "--json")
    options += ("--urgent-share", 0, "--compare", "releasable")
    run = succeed("replay", *options, "--speed", 25, files=files)["runs"]["releasable"]
    assert [job["state"] for job in run["jobs"]] == ["COMPLETED"] * 3
    assert [(each["victim"], each["cause"]) for each in run["preemptions"]] == [("1", "owner")]
    (planned,) = succeed("plan", *options, "--pool", "a=11")["runs"]
    assert planned["totals"]["preemptions"] == 1
    assert planned["accounts"]["front"]["wait_mean"] == 2.05
