import pytest

from slurm_releasable.scenario.sanitizers import reports
from slurm_releasable.scenario.values import NotYetError, amount_fits, check_text, seconds


@pytest.mark.parametrize(
    ("text", "value"),
    [("30", 30), ("500ms", 0.5), ("2m", 120), ("1:30", 90), ("1:30:00", 5400), ("1-0:0:1", 86401)],
)
def test_durations(text, value):
    assert seconds(text) == value


@pytest.mark.parametrize(
    ("amount", "fitting"),
    [("3", [3]), ("at least 4", [4, 5]), ("at most 1", [0, 1]), ("2 to 3.5", [2, 3])],
)
def test_amounts(amount, fitting):
    assert [number for number in range(6) if amount_fits(amount, number)] == fitting


@pytest.mark.parametrize(
    ("passing", "failing"),
    [
        ("one", "three"),
        (["one", "two"], ["one", "three"]),
        ({"lacks": "three"}, {"lacks": "two"}),
        ({"matches": "^two$"}, {"matches": "^wo"}),
        ({"equals": "one\ntwo\none"}, {"equals": "one"}),
        ({"contains": "one", "times": "2"}, {"contains": "one", "times": "1"}),
    ],
)
def test_text_tests(passing, failing):
    check_text("it", passing, "one\ntwo\none\n")
    with pytest.raises(NotYetError):
        check_text("it", failing, "one\ntwo\none\n")


def test_only_valgrind_reports_with_our_code_count():
    block = "==7== Invalid read of size 4\n==7==    at 0x1: f ({}/f.c:3)\n==7== \n"
    ours = block.format("/build/tree/src/plugins/select/cons_tres_releasable/core")
    assert len(reports(block.format("/usr/src/slurm/src/common") + ours)) == 1
    assert reports("slurmctld: ok\n==7==ERROR: AddressSanitizer: heap-use-after-free")
