import json

from slurm_releasable.chaos.cluster import HELPER
from slurm_releasable.chaos.plan import make_plan
from slurm_releasable.chaos.play import play
from slurm_releasable.scenario.runner import Runner

# Each job has itself continued from outside proctrack, so it runs on tokens that it has lent.
CHEAT = '[ "$1" = work ] && (setsid sh -c "while kill -CONT $$; do sleep 0.3; done" &)'


def test_a_fixed_seed_keeps_the_promises(releasable, tmp_path):
    """A smoke run. scripts/soak plays long runs with random seeds."""
    seed, duration = 4, 15
    done = releasable(
        "chaos", f"--seed={seed}", f"--duration={duration}", "--json", "--sanitizer=asan"
    )
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"]) == (0, "passed"), done.stdout
    planned = [entry.counts_as for entry in make_plan(seed, duration).entries if entry.counts_as]
    assert result["faults"] == sum(group == "faults" for group, _ in planned) >= 2
    assert result["handovers"] >= 1
    assert result["resumes"] >= 1
    assert result["sanitizer"] == "asan"
    assert f"seed {seed}: " in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_violation_is_found_and_its_file_plays_it_again(releasable, releasable_backend, tmp_path):
    plan = make_plan(4, 30)
    plan.cluster[HELPER] = plan.cluster[HELPER].replace("\n", f"\n{CHEAT}\n", 1)
    # The wrapper would keep the cheat in its step, and stop it too.
    plan.cluster["slurm.conf"] = plan.cluster["slurm.conf"].replace(
        "linuxproc_releasable", "linuxproc"
    )
    earlier = tmp_path / "logs/chaos/seed-4.yaml"
    earlier.parent.mkdir(parents=True)
    earlier.write_text("an earlier failure")

    result = play(plan, Runner(releasable_backend, logs=tmp_path / "logs"), lambda _: None)
    assert result.outcome.status == "failed"
    assert "could run at once" in result.outcome.message
    assert result.played < len(plan.entries)
    assert (result.outcome.logs / "releasable.jsonl").exists()
    assert result.saved.read_text() == plan.text()
    assert earlier.read_text() == "an earlier failure"

    again = releasable("run", result.saved)
    assert again.returncode == 1
    assert "could run at once" in again.stdout
