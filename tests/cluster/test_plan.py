"""`releasable plan` on a machine that has Docker, and no compiler."""

from slurm_releasable.plan.program import ensure_program


def test_the_planner_is_built_in_the_image(releasable, tmp_path, monkeypatch):
    native = releasable("plan", "--pool=abaqus=40", "--json")
    assert native.returncode == 0, native.stderr

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("slurm_releasable.plan.program._compiler", list)
    built = ensure_program(print)
    assert b"ld-linux" not in built.read_bytes()[:4096]
    assert releasable("plan", "--pool=abaqus=40", "--json").stdout == native.stdout
    assert list(built.parent.glob("planner-*")) == [built]
