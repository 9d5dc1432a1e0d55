"""The planner's schedules, in cases that are small enough to work out by hand."""

import random

import pytest

LONG = (0, 600, 2, {"tokens": 10})
URGENT = (200, 60, 1, {"tokens": 10, "p": "urgent"})


@pytest.fixture
def run(plan):
    def run(jobs, policy="releasable", *options, **files):
        pool = [] if any("--pool" in each for each in options) else ["--pool=a=10"]
        (found,) = plan(jobs, f"--compare={policy}", *pool, *options, **files)["runs"]
        return found

    return run


@pytest.fixture
def waits(run):
    """Each job gets an account of its own, so that the report has its wait."""

    def waits(jobs, *arguments, **files):
        named = [(*job[:3], {**(*job, {})[3], "account": f"j{n}"}) for n, job in enumerate(jobs)]
        accounts = run(named, *arguments, **files)["accounts"]
        return [round(accounts[f"j{n}"]["wait_mean"]) for n in range(len(jobs))]

    return waits


def figures(run):
    names = ("urgent_wait_p95", "long_delay_mean", "preemptions", "lost_core_hours")
    return pytest.approx([run["totals"][name] for name in names], abs=0.02)


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("stock", [400, 0, 0, 0]),
        ("requeue", [0, 200 + 120, 1, 2 * 200 / 3600]),
        ("releasable", [2.05, 62.05, 1, 0]),
    ],
)
def test_an_urgent_job_needs_a_long_jobs_tokens(run, policy, expected):
    assert expected == figures(run([LONG, URGENT], policy))


@pytest.mark.parametrize(
    ("keys", "options", "wait"),
    [
        ("", ["--handover=30"], 30),
        ("ReleaseDelay=45", [], 47.05),
        ("MinRunTime=300", [], 102.05),
        ("MaxSuspends=0", [], 400),
        ("Server=27000@flex PreResume=/bin/false", [], 2.05),
        # Each handover is rolled back, until the long job has ended.
        ("ReleaseTimeout=10", ["--handover=20"], None),
    ],
)
def test_the_keys_of_releasable_conf_apply(run, keys, options, wait):
    totals = run([LONG, URGENT], "releasable", *options, releasable=f"LicenseName=a {keys}")[
        "totals"
    ]
    assert totals["unfinished_jobs"] == 0
    assert totals["urgent_wait_p95"] == wait if wait else totals["urgent_wait_p95"] > 400


@pytest.mark.parametrize("policy", ["stock", "requeue", "releasable"])
def test_an_overhead_adds_up_along_a_queue(waits, policy):
    assert waits([LONG] * 3, policy, "--overhead=10") == [10, 620, 1230]


@pytest.mark.parametrize(
    ("policy", "expected"),
    [("requeue", [300, 560 + 300, 1, 0]), ("releasable", [302.05, 562.05, 1, 0])],
)
def test_a_job_is_preempted_during_its_overhead(run, policy, expected):
    assert expected == figures(run([LONG, URGENT], policy, "--overhead=300"))


def test_a_license_that_releasable_conf_does_not_name_is_not_lent(waits):
    assert waits([LONG, URGENT], releasable="LicenseName=other") == [0, 400]


def test_headroom_is_taken_off_the_pool(waits):
    jobs, conf = [(0, 100, 1, {"tokens": 5})] * 2, "LicenseName=a Server=1@flex Headroom=1"
    assert waits(jobs, "stock", releasable=conf) == [0, 100]
    assert waits(jobs, "stock", "--pool=a=11", releasable=conf) == [0, 0]


def test_a_victim_takes_its_surplus_back_from_a_borrower(run):
    urgent, filler = (100, 100, 1, {"tokens": 1, "p": "urgent"}), (110, 900, 1, {"tokens": 2})
    totals = run([LONG, urgent, filler], "releasable", "--handover=0")["totals"]
    # The victim loses the urgent job's 100 s, and the borrower the victim's other 500 s.
    assert totals["preemptions"] == 2
    assert totals["long_delay_mean"] == pytest.approx(300, abs=0.1)


def test_stock_slurm_suspends_for_cores_and_keeps_the_tokens(run, waits):
    jobs = [(0, 600, 8, {"tokens": 6}), (100, 50, 2, {"p": "urgent"})]
    assert figures(run(jobs, "stock")) == [0, 50, 1, 0]
    jobs.append((110, 10, 1, {"tokens": 6, "p": "urgent"}))
    assert waits(jobs, "stock") == [0, 0, 540]
    assert waits(jobs, "releasable") == [0, 0, 0]


def test_the_lowest_rank_that_will_do_is_the_victim(run):
    jobs = [
        (0, 600, 1, {"tokens": 5, "p": "mid"}),
        (1, 600, 1, {"tokens": 5}),
        (100, 60, 1, {"tokens": 5, "p": "urgent"}),
    ]
    assert figures(run(jobs)) == [2.05, 62.05, 1, 0]


def test_a_small_job_can_get_in_between_two_requeues(waits):
    jobs = [(0, 900, 1, {"tokens": 5})] * 2 + [(10, 900, 1, {"tokens": 5}), URGENT]
    conf = "Licenses=a:10\nKillWait=50"
    assert waits(jobs, "requeue", conf=conf) == [0, 0, 190, 60]


def test_backfill_starts_only_what_ends_before_the_reservation(waits):
    jobs = [(0, 600, 6, {"tokens": 1}), (10, 60, 8), (20, 60, 2, {"minutes": 20}), (25, 60, 2)]
    assert waits(jobs, "stock") == [0, 590, 640, 5]
    assert waits(jobs, "stock", "--fifo") == [0, 590, 640, 635]


@pytest.mark.parametrize(("depth", "starts"), [(61, False), (62, True)])
def test_backfill_looks_at_so_many_jobs_that_have_their_tokens(waits, depth, starts):
    wide = [(10, 60, 8, {"tokens": tokens}) for tokens in (1, 2, 2, 3, 9) * 15]
    later = [(25, *job[1:]) for job in wide]
    jobs = [(0, 600, 6, {"tokens": 2}), *wide, (10, 60, 8), (20, 60, 2), *later]
    conf = f"Licenses=a:10\nSchedulerParameters=bf_max_job_test={depth}"
    assert (waits(jobs, "stock", conf=conf)[len(wide) + 2] == 10) == starts


def test_jobs_pass_one_that_waits_for_tokens(waits):
    jobs = [(0, 600, 1, {"tokens": 6}), (10, 60, 1, {"tokens": 6}), (20, 900, 1, {"tokens": 4})]
    assert waits(jobs, "stock", "--fifo") == [0, 590, 0]


def test_a_victim_keeps_its_memory(waits):
    files = {
        "nodes": "n1 CPUs=8 RealMemory=1000",
        "conf": "Licenses=a:10\nSelectTypeParameters=CR_Core_Memory",
    }
    for memory, wait in (("200M", 2), ("300M", 400)):
        jobs = [(*LONG[:3], {**LONG[3], "tres": "mem=800M"})]
        jobs.append((*URGENT[:3], {**URGENT[3], "tres": f"mem={memory}"}))
        assert waits(jobs, **files) == [0, wait]


@pytest.mark.parametrize(
    ("memory", "rate", "swap_seconds"), [("200M", 10, 0), ("1000M", 10, 80), ("300M", 2, 400)]
)
def test_lent_memory_takes_time_to_go_out_and_to_come_back(run, memory, rate, swap_seconds):
    jobs = [(*LONG[:3], {**LONG[3], "tres": "mem=800M"})]
    jobs.append((*URGENT[:3], {**URGENT[3], "tres": f"mem={memory}"}))
    found = run(
        jobs,
        "releasable",
        f"--swap-rate={rate}",
        nodes="n1 CPUs=8 RealMemory=1000",
        conf="Licenses=a:10\nSelectTypeParameters=CR_Core_Memory",
        releasable="LicenseName=a LendMemory=yes",
    )
    assert [2.05 + swap_seconds, 62.05 + 2 * swap_seconds, 1, 0] == figures(found)


def test_a_job_waits_for_room_on_as_many_nodes_as_it_had(waits):
    first = [(0, 100, 3, {"tokens": 1})] * 2
    assert waits([*first, (0, 9, 2, {"tres": "node=1"})], nodes="n[1-2] CPUs=4") == [0, 0, 100]
    assert waits([*first, (0, 9, 2, {"tres": "node=2"})], nodes="n[1-2] CPUs=4") == [0, 0, 0]


def test_a_gres_is_a_pool_on_each_node(waits):
    def job(at, count, partition="low"):
        return at, 600, 1, {"tres": f"gres/license:a={count}", "p": partition}

    jobs = [job(0, 3), job(0, 3), job(10, 4), job(20, 5, "urgent")]
    files = {"nodes": "n[1-2] CPUs=4 Gres=license:a:5", "conf": ""}
    assert waits(jobs, "stock", "--pool=gres/license:a=10", **files) == [0, 0, 590, 580]
    assert waits(jobs, "releasable", "--pool=gres/license:a=10", **files) == [0, 0, 590, 2]
    assert waits(jobs, "stock", "--pool=gres/license:a=20", **files) == [0, 0, 0, 0]


def test_a_gres_job_that_is_wider_than_its_node_is_left_out(run):
    jobs = [(0, 60, cpus, {"tres": "gres/license:a=1"}) for cpus in (6, 1)]
    files = {"nodes": "n[1-2] CPUs=4 Gres=license:a:5", "conf": ""}
    assert run(jobs, "releasable", "--pool=gres/license:a=10", **files)["left_out"]["jobs"] == ["1"]


@pytest.mark.parametrize("policy", ["stock", "requeue", "releasable"])
def test_random_work_all_runs_within_the_pool(plan, policy):
    chance = random.Random(policy)
    jobs = [
        (
            number * 40,
            chance.randrange(900),
            chance.choice((1, 2, 4, 12)),
            {"tokens": chance.randrange(9), "p": chance.choice(("low", "low", "mid", "urgent"))},
        )
        for number in range(1500)
    ]
    arguments = (jobs, f"--compare={policy}", "--pool=a=8,20,50")
    document = plan(*arguments, nodes="n[1-6] CPUs=8")
    work = sum(run * more["tokens"] for _, run, _, more in jobs) / 3600
    for run in document["runs"]:
        totals = run["totals"]
        assert (totals["jobs"], totals["unfinished_jobs"]) == (1500, 0)
        assert totals["preemptions"] and totals["peak_tokens"] <= run["pools"]["license/a"]
        assert run["accounts"][""]["token_hours"]["license/a"] == pytest.approx(work)
    assert plan(*arguments, nodes="n[1-6] CPUs=8") == document


def test_random_work_all_finishes_on_lent_memory_and_urgent_jobs_gain(run):
    chance = random.Random(1)
    jobs = [
        (
            number * 120,
            chance.randrange(900),
            (cpus := chance.choice((1, 2, 4, 12))),
            {
                "tokens": chance.randrange(9),
                "tres": f"mem={cpus * chance.choice((50, 125, 250))}M",
                "p": chance.choice(("low", "low", "mid", "urgent")),
            },
        )
        for number in range(1500)
    ]
    files = {
        "nodes": "n[1-4] CPUs=8 RealMemory=1000",
        "conf": "Licenses=a:10\nSelectTypeParameters=CR_Core_Memory",
    }
    kept, lent = (
        run(jobs, "releasable", "--pool=a=40", releasable=f"LicenseName=a {keys}", **files)[
            "totals"
        ]
        for keys in ("", "LendMemory=yes")
    )
    assert (lent["jobs"], lent["unfinished_jobs"]) == (1500, 0)
    assert lent["urgent_wait_p95"] < kept["urgent_wait_p95"]


def owned(at, run, tokens, account, partition="low"):
    return at, run, 1, {"tokens": tokens, "account": account, "p": partition}


@pytest.mark.parametrize(
    ("asks", "policy", "accounts", "wait"),
    [
        (owned(100, 60, 6, "crash"), "releasable", "", 2.05),
        (owned(100, 60, 6, "crash"), "stock", "", 500),
        (owned(100, 60, 7, "crash"), "releasable", "", 500),
        (owned(100, 60, 6, "front"), "releasable", "", 500),
        (owned(100, 60, 6, "front"), "releasable", "front|crash", 2.05),
    ],
)
def test_an_owner_takes_its_share_back(run, tmp_path, asks, policy, accounts, wait):
    (tmp_path / "accounts").write_text(accounts)
    jobs = [owned(0, 600, 6, "nvh", "mid"), owned(0, 600, 4, "nvh", "mid"), asks]
    conf = "LicenseName=a Owners=crash:6,nvh:40%"
    found = run(jobs, policy, f"--accounts={tmp_path}/accounts", releasable=conf)
    assert found["accounts"][asks[3]["account"]]["wait_mean"] == wait


def test_an_urgent_job_takes_nothing_from_an_account_within_its_share(run):
    jobs = [owned(0, 600, 6, "crash"), owned(100, 60, 5, "nvh", "urgent")]
    for owners, wait in (("Owners=crash:6", 500), ("", 2.05)):
        assert run(jobs, releasable=f"LicenseName=a {owners}")["totals"]["urgent_wait_p95"] == wait


def test_owners_and_ranks_together_let_all_work_finish(plan):
    """They put jobs in no one order, so lenders could wait for each other in a circle."""
    chance = random.Random(1)
    jobs = [
        owned(
            number * 20,
            chance.randrange(chance.choice((5, 100, 1000))),
            chance.randint(1, 12),
            chance.choice(("x", "y", "z")),
            chance.choice(("low", "low", "mid", "urgent")),
        )
        for number in range(1100)
    ]
    document = plan(
        *(jobs, "--compare=releasable", "--pool=a=30"),
        nodes="n1 CPUs=64",
        releasable="LicenseName=a Owners=x:50%,y:50%",
    )
    assert [run["totals"]["unfinished_jobs"] for run in document["runs"]] == [0]
