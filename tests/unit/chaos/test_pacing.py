from slurm_releasable.chaos.pacing import with_pauses
from slurm_releasable.chaos.plan import make_plan
from slurm_releasable.scenario.load import load_text


def test_each_submission_gets_a_pause_and_nothing_else_changes():
    plan = make_plan(1, 10)
    before, after = (load_text(with_pauses(plan, each).text())[0].steps for each in (0, 77))
    pauses = [index for index, step in enumerate(after) if str(step) == "sleep: 77"]
    assert [str(step) for step in after if str(step) != "sleep: 77"] == list(map(str, before))
    assert {index + 1 for index, step in enumerate(after) if step.action == "sbatch"} <= set(pauses)
