"""The benchmarks run and report. How fast anything is, is not for a test to say."""

import json

from slurm_releasable import bundled


def test_the_benchmarks_run_and_report(releasable):
    parts = ["cycles", "handover", "hooks"]
    path = f"{bundled.root()}:{bundled.PACKAGE.parent}"
    done = releasable(
        *parts, "--quick", "--json", "-k", "GRES, mix", module="benchmarks", PYTHONPATH=path
    )

    assert done.returncode == 0, done.stderr
    figures = json.loads(done.stdout)["figures"]
    assert [each["part"] for each in figures] == 2 * ["cycles"] + 3 * ["handover"] + ["hooks"]
    for each in figures:
        assert each["ours"]["samples"]
        assert each["holds"] in (True, False)
        assert each["measure"] in done.stderr
    main = figures[0]
    assert main["baseline"]["name"] == "stock"
    assert main["ratio"]["median"] == main["ours"]["median"] / main["baseline"]["median"]
    assert main["details"]["depth"] >= 50


def test_growth_pairs_each_long_cycle_with_the_short_ones_beside_it(releasable):
    path = f"{bundled.root()}:{bundled.PACKAGE.parent}"
    arguments = ["growth", "--quick", "--json", "-k", "GRES", "--size", "full_cycles=2"]
    done = releasable(*arguments, module="benchmarks", PYTHONPATH=path)

    assert done.returncode == 0, done.stderr
    figures = json.loads(done.stdout)["figures"]
    assert [each["baseline"]["name"] for each in figures] == [
        "10 pending and 20 holders",
        "100 pending and 2 holders",
    ]
    for each in figures:
        ours, baseline = each["ours"]["samples"], each["baseline"]["samples"]
        assert each["ratio"]["samples"] == [ours[0] / baseline[0], ours[1] / baseline[1]]
