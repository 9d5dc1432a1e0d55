import collections
import itertools
import os
import subprocess
import sys

import pytest

from slurm_releasable import bundled
from slurm_releasable.chaos.cluster import (
    OWNED,
    POOL,
    RESERVED_TOKENS,
    SERVED_NODE,
    SHARES,
    UNOWNED,
)
from slurm_releasable.chaos.counts import count_steps
from slurm_releasable.chaos.plan import MAX_SECONDS, make_plan
from slurm_releasable.errors import InputError
from slurm_releasable.scenario.load import load_text
from slurm_releasable.scenario.suspicion import AGREE_SECONDS, RESUME_SECONDS
from slurm_releasable.scenario.yaml_text import MAX_CHARACTERS
from slurm_releasable.slurm.releasable_conf import parse_releasable_conf

PLANS = [make_plan(seed, 300) for seed in range(20)]
ENDS = {"kill": "start", "cut-off": "reconnect", "node-down": "node-up", "fail-over": "start"}


def action_of(entry):
    return next(iter(entry.step.items()))


def test_a_seed_gives_the_same_actions_in_every_process():
    command = [sys.executable, "-m", "slurm_releasable", "chaos", "--seed", "7", "--print"]
    for hash_seed in ("1", "2"):
        environment = {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": str(bundled.PACKAGE.parent)}
        printed = subprocess.check_output(command, env=os.environ | environment, text=True)
        assert printed == make_plan(7, 60).text()


def test_seeds_differ():
    steps = {str(make_plan(seed, 5).entries) for seed in range(-5, 6)}
    assert len(steps) == 11


def test_a_longer_run_begins_as_a_shorter_one():
    short = [entry for entry in make_plan(3, 60).entries if entry.time < 60]
    assert short == PLANS[3].entries[: len(short)]


@pytest.mark.parametrize("seed", range(4))
def test_the_text_is_a_scenario_with_the_plans_steps(seed):
    plan = make_plan(seed, 40, "asan")
    (scenario,) = load_text(plan.text())
    assert [step.action for step in scenario.steps] == [action_of(e)[0] for e in plan.entries]
    assert scenario.spec.sanitizer == "asan"
    assert scenario.allow_refusals == plan.chaos_cluster.outside_use
    settings = parse_releasable_conf(plan.cluster["releasable.conf"].encode(), "releasable.conf")
    assert len(settings.resources) == 8


def test_the_longest_plan_fits_a_scenario_file():
    assert len(make_plan(1, 120).text()) * MAX_SECONDS / 120 < MAX_CHARACTERS / 2


def test_every_kind_of_action_is_drawn():
    counts = count_steps(entry for plan in PLANS for entry in plan.entries)
    assert {group: " ".join(kinds) for group, kinds in counts.items()} == {
        "jobs": "filler low mid plain reserved spare srun urgent",
        "commands": "bad-reconfigure cancel hold lower-limit reconfigure requeue reserve resume "
        "shares-reconfigure suspend update-partition",
        "troubles": "broken-conf desktop empty-answer failing-hook hanging-hook late-answer "
        "lingering outside-use server-outage server-restart slow-hook stale-answer",
        "faults": "cut-off fail-over kill-controller kill-slurmd node-down restart-controller "
        "restart-slurmd",
    }
    options = " ".join(entry.step.get("sbatch", "") for entry in PLANS[0].entries)
    for option in ("--array", "-N 2", "-L ", "--gres", "--no-requeue", "-c 4"):
        assert option in options


@pytest.mark.parametrize("plan", PLANS, ids=lambda plan: plan.seed)
def test_each_fault_ends_before_its_daemon_gets_another_and_before_the_drain(plan):
    under_way = {}
    for action, value in map(action_of, plan.entries):
        subject = "slurmctld" if action == "fail-over" else value
        if action in ENDS.values():
            assert under_way.pop(subject) == action
        elif action in (*ENDS, "restart", "reconfigure"):
            assert subject not in under_way
            assert (action, value) != ("cut-off", SERVED_NODE)
            under_way |= {subject: ENDS[action]} if action in ENDS else {}
        elif value == "chaos finish":
            assert not under_way


@pytest.mark.parametrize("plan", PLANS, ids=lambda plan: plan.seed)
def test_hooks_and_the_server_are_well_at_the_drain(plan):
    last = collections.defaultdict(lambda: "well")
    for entry in plan.entries[2:]:
        action, value = action_of(entry)
        if action == "server" and "restart" not in value:
            last |= value
        elif action == "desktop":
            last[value] = entry.step["holds"]
        elif action == "run" and value.startswith("chaos mood"):
            last[value.split()[2]] = value.split()[3]
    assert all(each in ("well", "up", 0, {}, {"abaqus": 0}) for each in last.values())
    assert len(last) > 2


@pytest.mark.parametrize("plan", PLANS[:6], ids=lambda plan: plan.seed)
def test_each_typo_breaks_the_configuration_and_is_mended_before_the_drain(plan):
    good = text = plan.cluster["releasable.conf"]
    edits = [entry.step for entry in plan.entries if "edit" in entry.step]
    edits = [step for step in edits if step["with"] not in SHARES]
    assert edits
    for step in edits:
        assert text.count(step["replace"]) == 1
        text = text.replace(step["replace"], step["with"])
        if text != good:
            with pytest.raises(InputError):
                parse_releasable_conf(text.encode(), "releasable.conf")
    assert text == good


def test_only_a_cluster_with_a_database_gets_limits():
    for plan in PLANS:
        assert (
            ("sacctmgr" in plan.text()) == ("slurmdbd" in plan.text()) == plan.chaos_cluster.limits
        )
    assert {plan.chaos_cluster.limits for plan in PLANS} == {False, True}


def test_calms_are_long_enough_for_the_checkers_time_limits():
    for plan in PLANS:
        actions = (*ENDS, *ENDS.values(), "restart")
        times = [entry.time for entry in plan.entries if action_of(entry)[0] in actions]
        gaps = sorted(later - earlier for earlier, later in itertools.pairwise(times))
        assert gaps[-2] > AGREE_SECONDS + RESUME_SECONDS / 2


def test_the_server_is_left_alone_where_a_refusal_counts():
    strict = [plan for plan in PLANS if not plan.chaos_cluster.outside_use]
    assert strict
    steps = [entry.step for plan in strict for entry in plan.entries[2:]]
    assert not any(step.keys() & {"server", "desktop"} for step in steps)


@pytest.mark.parametrize("shares", SHARES)
def test_all_shares_leave_room_for_the_jobs_that_cannot_borrow(shares):
    conf = parse_releasable_conf(f"LicenseName={OWNED} Owners={shares}".encode(), "file")
    pool = POOL + RESERVED_TOKENS
    sizes = {owner.account: owner.tokens(pool) for owner in conf.resources[0].owners}
    assert sizes.pop("safety", 0) <= sizes.get("body", 0)
    assert sum(sizes.values()) <= pool - UNOWNED


def test_valgrind_is_never_left_by_a_reconfigure():
    assert "reconfigure:" in PLANS[0].text()
    assert "reconfigure:" not in make_plan(0, 300, "valgrind").text()


def test_only_a_run_that_lends_memory_has_sized_jobs_and_loses_its_swap():
    plan = make_plan(2, 300, lends_memory=True)
    (scenario,) = load_text(plan.text())
    conf = parse_releasable_conf(scenario.spec.files["releasable.conf"].text.encode(), "")
    assert all(each.lends_memory for each in conf.resources if each.kind == "license")
    kinds = count_steps(plan.entries)
    assert kinds["jobs"]["sized"] and {"no-swap", "little-swap"} <= kinds["troubles"].keys()
    assert not any("sized" in count_steps(each.entries)["jobs"] for each in PLANS)
