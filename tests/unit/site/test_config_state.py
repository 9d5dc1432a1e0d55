import zlib
from urllib.parse import quote

import pytest

from slurm_releasable.errors import SetupError
from slurm_releasable.site import live
from slurm_releasable.site.config_state import ConfigState, await_in_force, config_state

GOOD = "Mode=Observe\nLicenseName=abaqus # 100%\n"
REFUSAL = f"mistake /etc/releasable.conf 2 {quote('Slurm has no abacus')}\n"


@pytest.fixture
def running(tmp_path, monkeypatch):
    monkeypatch.setattr(live, "license_counts", lambda: {"license/abaqus": None})
    return {"selecttype": "select/cons_tres_releasable", "statesavelocation": str(tmp_path)}


def save(folder, body):
    data = f"releasable_state 1\n{body}".encode()
    (folder / "releasable_state").write_bytes(data + b"end %08x\n" % zlib.crc32(data))


def state_with(folder, running, text):
    (folder / "releasable.conf").write_text(text)
    return config_state(folder / "slurm.conf", running)


def test_the_state_file_says_what_is_in_force(tmp_path, running):
    save(tmp_path, f"conf {quote(GOOD)}\n")
    state = state_with(tmp_path, running, "\nMdoe=Enforce")
    assert state.mistake.startswith(f"{tmp_path}/releasable.conf:2: unknown key Mdoe")
    assert state.in_force.mode == "Observe"
    assert state_with(tmp_path, running, "Mode=Enforce").mistake is None


def test_a_refusal_stands_until_the_controller_reads_the_file_again(tmp_path, running):
    save(tmp_path, REFUSAL)
    state = state_with(tmp_path, running, GOOD)
    assert state.mistake == "/etc/releasable.conf:2: Slurm has no abacus"
    assert state.in_force.resources == []


def test_without_the_state_file_only_a_good_file_is_taken_to_be_in_force(tmp_path, running):
    assert config_state(tmp_path / "slurm.conf", running) == ConfigState(None, None)
    assert state_with(tmp_path, running, GOOD).in_force.mode == "Observe"
    assert state_with(tmp_path, running, "LicenseName=abacus") == ConfigState(
        f'{tmp_path}/releasable.conf:1: Slurm has no license named "abacus"', None
    )


def test_only_a_controller_needs_the_file(tmp_path, running):
    running["slurmctldhost[0]"] = "localhost"
    assert "cannot read it" in config_state(tmp_path / "slurm.conf", running).mistake


def test_a_change_that_the_controller_refused_is_no_success(tmp_path, running):
    save(tmp_path, f"conf {quote(GOOD)}\n{REFUSAL}")
    await_in_force(GOOD.encode(), running, None)
    with pytest.raises(SetupError, match=r"releasable\.conf:2: Slurm has no abacus"):
        await_in_force(b"Mode=Quiesce\n", running, None)
