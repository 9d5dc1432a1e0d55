import pytest
from click.testing import CliRunner

from benchmarks.__main__ import main
from benchmarks.figures import Figure, Series, Target, describe
from benchmarks.tokens import longest_suspension, useful_token_seconds

OURS, STOCK = Series("plugin", [2, 30, 8]), Series("stock", [1, 10, 2])


@pytest.mark.parametrize(
    ("target", "paired", "holds"),
    [
        (Target("ratio", 3.5), False, False),
        (Target("ratio", 3.5), True, True),
        (Target("median", 8), False, True),
        (Target("median", 9, at_least=True), False, False),
        (Target("worst", 29), False, False),
        (Target("worst", 2, at_least=True), False, True),
        (Target("difference", 5), False, False),
        (None, False, None),
    ],
)
def test_a_target_judges_the_statistic_that_it_names(target, paired, holds):
    assert Figure("wait", "ms", OURS, STOCK, target, paired).holds is holds


def test_a_ratio_to_nothing_is_a_miss():
    figure = Figure("wait", "ms", OURS, Series("stock", [0]), Target("ratio", 100))
    assert figure.holds is False
    assert figure.as_json()["ratio"] is None


def test_the_text_has_medians_quartiles_and_the_verdict():
    assert describe(Figure("wait", "ms", OURS, STOCK, Target("ratio", 1.05), paired=True)) == (
        "wait: ratio <= 1.05 MISSED\n"
        "    plugin 8.00 (5.00 to 19.0) ms, stock 2.00 (1.50 to 6.00) ms,"
        " ratio 3.00 (2.50 to 3.50) [samples 3]"
    )


def test_only_work_that_is_kept_and_inside_the_window_is_useful():
    def run(name, *moments, last="progress"):
        records = [{"run": name, "event": "progress", "time": t, "work": w} for t, w in moments]
        records[0]["tokens"], records[-1]["event"] = {"abaqus": 5}, last
        return records

    history = [
        {"event": "checkout", "time": 11},
        *run("finished", (6, 0), (10, 4), (13, 7), last="finish"),
        *run("killed", (10, 0), (15, 5)),
        *run("suspended at the end", (12, 0), (14, 2), (25, 3)),
    ]
    assert useful_token_seconds(history, 10, 20) == 5 * (3 + 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["speed"], "is not one of"),
        (["--size", "node=5"], "is not one of nodes"),
        (["--size", "runs=0"], "runs takes a whole number from 1"),
        (["--size", "runs"], "runs takes a whole number"),
        (["cycles", "-k", "gpu"], "no workload's name has 'gpu'"),
    ],
)
def test_a_wrong_argument_is_refused_before_any_cluster_starts(arguments, message):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 2
    assert message in result.output


def test_a_suspension_that_has_not_ended_counts_until_the_end_of_the_window():
    signals = [(1, "a", "SIGTSTP"), (4, "b", "SIGTSTP"), (8, "a", "SIGCONT"), (30, "b", "SIGCONT")]
    history = [{"event": "signal", "time": t, "run": run, "name": n} for t, run, n in signals]
    assert longest_suspension(history, ended=10) == 7
    assert longest_suspension(history, ended=20) == 16
