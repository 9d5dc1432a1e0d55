import itertools

import pytest

from check_includes import main, problems

SELECT = "plugins/select/cons_tres_releasable"
LAYERS = {
    "common": "common",
    "state": "core/state",
    "verify": "core/verify",
    "policy": "core/policy",
    "handover": "core/handover",
    "slurm": "slurm/job",
    "proctrack": "plugins/proctrack",
}
ALLOWED = {
    "common": "",
    "state": "common",
    "verify": "common state",
    "policy": "common state",
    "handover": "common state verify policy",
    "slurm": "common state verify policy handover",
    "proctrack": "common state verify policy handover",
}


@pytest.fixture
def check(tmp_path):
    """Takes each file, named as an include would name it, with what it includes."""

    def check(files):
        for name, includes in files.items():
            path = tmp_path / (SELECT if name.startswith(("core/", "slurm/")) else "") / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(f"#include {each}\n" for each in includes))
        return problems(tmp_path)

    return check


@pytest.mark.parametrize(("user", "used"), list(itertools.product(LAYERS, repeat=2)))
def test_which_layer_may_include_which(check, user, used):
    header = f"{LAYERS[used]}/b.h"
    found = check({f"{LAYERS[user]}/a.c": ["<stdio.h>", f'"{header}"'], header: []})
    if used in (user, *ALLOWED[user].split()):
        assert found == []
    else:
        (problem,) = found
        assert f"/a.c:2: {header}: " in problem
        assert "may not include" in problem


@pytest.mark.parametrize("header", ['"src/common/log.h"', "<slurm/slurm.h>"])
@pytest.mark.parametrize("layer", LAYERS)
def test_only_core_may_not_include_slurms_headers(check, layer, header):
    found = check({f"{LAYERS[layer]}/a.c": [header], "common/log.h": []})
    assert len(found) == LAYERS[layer].startswith("core/")


def test_core_may_not_reach_slurm_through_common(check):
    files = {"common/compat.h": ["<slurm/slurm.h>"], "common/b.h": ['"common/compat.h"']}
    files |= {"common/plain.h": [], "common/plain.c": ['"common/compat.h"']}
    (problem,) = check(files | {"core/state/a.c": ['"common/plain.h"', '"common/b.h"']})
    assert "a.c:2: common/b.h: core/ may not include a header that includes Slurm's" in problem


def test_angle_brackets_hide_nothing(check):
    (problem,) = check({"common/a.c": ["<core/state/b.h>"], "core/state/b.h": []})
    assert "common/ may not include core/state/" in problem


@pytest.mark.parametrize("name", ["../handover/b.h", "b.h", "config.h"])
def test_an_include_that_cannot_be_placed_is_refused(check, name):
    (problem,) = check({"core/state/a.c": [f'"{name}"'], "core/handover/b.h": []})
    assert "no such file" in problem


def test_a_file_in_no_layer_is_refused(check):
    (problem,) = check({"core/a.c": []})
    assert "core/a.c: is in no layer" in problem


def test_an_include_in_a_comment_does_not_count(check):
    (problem,) = check({"core/state/a.c": ["<stdio.h> /*", '"gone.h" */', '"real.h"']})
    assert "a.c:3: real.h" in problem


def test_each_cycle_is_found_though_no_header_is_in_one(check):
    uses = {"a": "b", "b": "c", "c": "a", "d": "e", "e": "d", "f": "a"}
    files = {f"common/{name}.h": [] for name in uses}
    files |= {f"common/{name}.c": [f'"{name}.h"', f'"common/{b}.h"'] for name, b in uses.items()}
    cycles = [each.partition("cycle ")[2].replace("common/", "") for each in check(files)]
    steps = [pair for cycle in cycles for pair in itertools.pairwise(cycle.split(" -> "))]
    assert sorted(steps) == sorted(uses.items())[:5]


def test_one_name_in_two_folders_is_two_modules(check):
    files = {"slurm/job/a.c": ['"slurm/log/a.h"'], "slurm/log/a.c": ['"slurm/job/a.h"']}
    (problem,) = check(files | {"slurm/job/a.h": [], "slurm/log/a.h": []})
    assert "closes the cycle" in problem


def test_the_exit_status(check, tmp_path, capsys):
    assert main([str(tmp_path)]) == 2
    check({"common/a.c": []})
    assert main([str(tmp_path)]) == 0
    check({"common/a.c": ['"gone.h"']})
    assert main([str(tmp_path)]) == 1
    assert "src/common/a.c:1: gone.h" in capsys.readouterr().err
