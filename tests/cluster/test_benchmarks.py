"""A smoke run; scripts/soak runs every part. How fast anything is, is not for a test to say."""

import json

from slurm_releasable import bundled


def test_the_scheduler_benchmarks_run_and_report(releasable):
    arguments = ["cycles", "growth", "--quick", "--size", "full_cycles=2", "--json"]
    arguments += ["-k", "GRES, no victim, holders protected"]
    path = f"{bundled.root()}:{bundled.PACKAGE.parent}"
    done = releasable(*arguments, module="benchmarks", PYTHONPATH=path)

    assert done.returncode == 0, done.stderr
    figures = json.loads(done.stdout)["figures"]
    assert [(each["part"], each["baseline"]["name"]) for each in figures] == [
        ("cycles", "stock"),
        ("cycles", "stock"),
        ("growth", "10 pending and 20 holders"),
        ("growth", "100 pending and 2 holders"),
    ]
    assert figures[0]["details"]["depth"] >= 50
    for each in figures:
        assert each["holds"] in (True, False)
        assert each["measure"] in done.stderr
        pairs = list(zip(each["ours"]["samples"], each["baseline"]["samples"], strict=True))
        assert len(pairs) == {"cycles": 1, "growth": 2}[each["part"]]
        assert each["ratio"]["samples"] == [ours / baseline for ours, baseline in pairs]
