"""From a trace to what is submitted: window, cluster, tokens and ranks."""

import pytest

from slurm_releasable.errors import InputError
from slurm_releasable.replay import accounts, policy
from slurm_releasable.replay.assign import Rules
from slurm_releasable.replay.fidelity import fifo_starts
from slurm_releasable.replay.plan import make_plan
from slurm_releasable.replay.site_files import read_parents, site_from_slurm_conf
from slurm_releasable.replay.window import Window, choose
from slurm_releasable.trace.model import Trace
from slurm_releasable.trace.reader import read_jobs

SACCT = """\
JobID|Partition|QOS|Submit|Start|ElapsedRaw|AllocTRES
3|short|gold|2026-03-02T02:00:00|2026-03-02T02:00:00|60|cpu=2,node=1,license/abaqus@flex=4,mem=2G
1|long|normal|2026-03-02T00:00:00|2026-03-02T00:00:00|9000|cpu=4,license/abaqus@flex=6,gres/gpu=1
2|long|normal|2026-03-02T01:00:00|None|0|
1|long|normal|2026-03-02T03:00:00|2026-03-02T03:00:00|100|cpu=99
"""
CONF = """\
SelectTypeParameters=CR_Core_Memory
Licenses=Abaqus@flex:8
NodeName=c[1-3] CPUs=4 RealMemory=9000
PartitionName=long Nodes=c[1-2] PriorityTier=1
PartitionName=short Nodes=ALL PriorityTier=50
"""
SWF = "".join(
    f"{n} {n * 10} 0 100 {n % 8 + 1} -1 -1 1 -1 -1 1 1 1 1 1 1 -1 -1\n" for n in range(400)
)


@pytest.fixture
def plan(tmp_path):
    def plan(text=SACCT, conf=None, start=None, length=None, jobs=None, **rules):
        (tmp_path / "trace").write_text(text)
        (tmp_path / "slurm.conf").write_text(conf or "")
        trace = Trace(tmp_path / "trace")
        chosen = choose(trace, read_jobs(trace), Window.parse(start, length, jobs))
        site = site_from_slurm_conf(tmp_path / "slurm.conf") if conf else None
        return make_plan(trace, chosen, site, Rules(**rules))

    return plan


def noted(plan, text):
    return any(text in note for note in plan.notes)


def test_a_cluster_and_a_pool_are_sized_from_the_trace(plan):
    made = plan(urgent=["gold"])
    assert [(job.id, job.submit, job.partition) for job in made.jobs] == [
        ("1", 0, "low"),
        ("3", 7200, "urgent"),
        ("1#2", 10800, "low"),
    ]
    assert [node.cpus for node in made.site.nodes.values()] == [25, 25, 25, 24]
    assert made.pools == {"license/abaqus@flex": 10}
    assert noted(made, "jobs left out: 1 (never started: 1)")
    assert noted(made, "not replayed: gres/gpu")


def test_an_swf_with_a_start_time_takes_a_date(plan):
    made = plan(f"; UnixStartTime: 1772409600\n{SWF}", start="2026-03-02T00:10", length="30s")
    assert [job.id for job in made.jobs] == ["60", "61", "62"]


def test_a_site_gives_nodes_tiers_and_pools(plan):
    made = plan(conf=CONF)
    assert policy.sbatch_options(made.jobs[1], made) == [
        *("--partition=short", "--ntasks=2", "--time=1", "--nodes=1", "--mem-per-cpu=1024"),
        "--licenses=Abaqus_flex:4",
    ]
    assert policy.partition_lines(made, "requeue") == [
        "PartitionName=long Nodes=c[1-2] PriorityTier=1 PreemptMode=REQUEUE",
        "PartitionName=short Nodes=c[1-3] PriorityTier=2 PreemptMode=OFF",
    ]
    assert policy.scheduling_settings(made, "stock")["Licenses"] == "Abaqus_flex:8"
    assert noted(made, "more CPUs than the partition has: 1")


def test_a_sites_releasable_conf_gives_timing_but_no_hooks(plan, tmp_path):
    (tmp_path / "releasable.conf").write_text(
        "LicenseName=DEFAULT ReleaseDelay=9\nLicenseName=Abaqus@flex PreResume=/bin/x\n"
    )
    made = plan(conf=CONF)
    assert policy.releasable_conf(made) == "LicenseName=Abaqus_flex Server=None releasedelay=9\n"
    assert noted(made, "hooks are not run")


@pytest.mark.parametrize(
    ("window", "ids"),
    [
        ({"start": "2h"}, ["3", "1"]),
        ({"start": "2026-03-02T00:30", "length": "2:00:00"}, ["3"]),
        ({"start": "2026-03-02", "length": "120"}, ["1"]),
        ({"jobs": 2}, ["1", "3"]),
    ],
)
def test_windows(plan, window, ids):
    made = plan(**window)
    assert [job.id for job in made.jobs] == ids
    assert made.jobs[0].submit == 0
    assert noted(made, "outside the window")


def test_assigned_tokens_and_urgency_follow_the_seed_and_are_declared(plan):
    def chosen(made):
        return {job.id: (job.tokens, job.partition) for job in made.jobs}

    made = plan(SWF)
    holders = [job for job in made.jobs if job.tokens]
    assert 160 < len(holders) < 240
    assert 20 < sum(job.partition == "urgent" for job in holders) < 60
    assert {job.tokens["license/abaqus"] for job in holders if job.cpus == 8} == {12}
    assert chosen(plan(SWF, start="10m")).items() <= chosen(made).items()
    assert chosen(plan(SWF, seed=2)) != chosen(made)
    assert noted(made, "tokens were assigned") and noted(made, "urgency was assigned")


def test_a_site_with_no_licenses_gets_none_invented(plan):
    made = plan(SWF, conf="NodeName=n1 CPUs=8\nPartitionName=a Nodes=ALL\n")
    assert (made.pools, len(made.partitions)) == ({}, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            {"text": "JobID|State|Start|End\n1|F|Unknown|Unknown\n"},
            "Submit, AllocCPUS.*sacct --all",
        ),
        ({"start": "9d"}, "none of its 4 jobs"),
        ({"length": "soon"}, "not a length of time"),
        ({"text": SWF, "start": "2026-03-02"}, "no dates"),
        ({"urgent": ["platinum"]}, "platinum; seen: gold, long"),
        ({"resources": ["license/cfx"]}, "no job in the window has license/cfx"),
        ({"pools": {"license/cfx": 3}}, "--pool names license/cfx"),
        ({"conf": "NodeName=n1 CPUs=1"}, "no job fits"),
        ({"conf": "NodeName=n[1-501]"}, "1 to 500 nodes"),
    ],
)
def test_what_cannot_be_played_is_refused(plan, arguments, message):
    with pytest.raises(InputError, match=message):
        plan(**arguments)


def test_the_first_in_first_out_schedule(plan):
    jobs = [(0, 100, 3), (10, 50, 2), (20, 10, 1), (30, 10, 4)]
    text = "".join(f"1 {s} 0 {run} {cpus}" + " -1" * 13 + "\n" for s, run, cpus in jobs)
    conf = "NodeName=n[1-2] CPUs=2\n"
    assert fifo_starts(plan(text, conf + "SchedulerType=sched/builtin")) == [0, 100, 100, 150]
    assert fifo_starts(plan(text, conf)) is None


def test_a_job_is_submitted_when_it_became_eligible(plan):
    made = plan(
        "JobID|Submit|Eligible|Start|ElapsedRaw|AllocCPUS\n"
        "1|1772409600|1772409900|1772409950|60|1\n"
        "2|1772409610|1772409610|1772409610|60|1\n"
    )
    assert [(job.id, job.submit) for job in made.jobs] == [("2", 0), ("1", 290)]


def test_owners_bring_accounts_and_their_shares_shrink_with_the_pool(plan, tmp_path):
    (tmp_path / "releasable.conf").write_text(
        "LicenseName=a Server=27000@flex Headroom=10 Owners=crash:60,nvh:30%\n"
    )
    made = plan(
        "JobID|Account|Submit|ElapsedRaw|AllocTRES\n"
        "1|front|1772409600|60|cpu=1,license/a=6\n"
        "2|a,parent=b|1772409600|60|cpu=1,license/a=6\n",
        conf="NodeName=n1 CPUs=4\nLicenses=a:100\n",
        pools={"license/a": 60},
    )
    made.site.parents = {"front": "crash"}
    odd = f"x{b'a,parent=b'.hex()}"
    assert policy.releasable_conf(made) == "LicenseName=a Server=None Owners=crash:30,nvh:30%\n"
    assert policy.scheduling_settings(made, "stock")["Licenses"] == "a:50"
    assert f"--account={odd}" in policy.sbatch_options(made.jobs[1], made)
    assert not any(each.protected for each in made.partitions.values())
    assert [" ".join(words) for words in accounts.sacctmgr_commands(made, ["root"])] == [
        f"add account names={odd},crash,nvh parent=root",
        "add account names=front parent=crash",
        f"add user root account={odd},crash,nvh,front",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Account|ParentName\nroot|\ncrash|root\ncrash|\nfront|crash\n",
        '\ufeffAccount,Par Name\r\n\r\nCrash,ROOT\r\n"front",crash,\r\n',
        "crash|root|\nfront|crash|\n",
    ],
)
def test_the_accounts_file_gives_parents(tmp_path, text):
    (tmp_path / "accounts").write_text(text)
    assert read_parents(tmp_path / "accounts") == {"crash": "root", "front": "crash"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a|b\nb|c\nc|a\n", "accounts:3: c would be above itself"),
        ("a|b\na|c\n", "accounts:2: a has two parents"),
        ("a|b\nlinux|a|alice|1\n", r"accounts:2: this is not ACCOUNT\|PARENT"),
    ],
)
def test_a_bad_accounts_file_is_refused(tmp_path, text, message):
    (tmp_path / "accounts").write_text(text)
    with pytest.raises(InputError, match=message):
        read_parents(tmp_path / "accounts")
