import pytest
from click.testing import CliRunner

from slurm_releasable.chaos.plan import make_plan
from slurm_releasable.chaos.play import play
from slurm_releasable.cli.chaos import command
from slurm_releasable.errors import InputError
from slurm_releasable.scenario.runner import Runner


@pytest.mark.parametrize("duration", ["0", "-5", "soon", "", "nan", "2h", "1e9", "UNLIMITED"])
def test_a_bad_duration_is_refused(duration):
    result = CliRunner().invoke(command, ["--duration", duration, "--print"])
    assert result.exit_code == 2
    assert "--duration" in result.output


@pytest.mark.parametrize("duration", ["90", "90s", "1.5m", "1:30"])
def test_durations_are_read_as_in_a_scenario(duration):
    result = CliRunner().invoke(command, ["--seed", "1", "--duration", duration, "--print"])
    assert result.output == make_plan(1, 90).text()


def test_a_folder_that_cannot_take_the_scenario_is_refused_before_the_run(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be written"):
        play(make_plan(1, 1), Runner(None, logs=tmp_path / "file"), print)
