from xml.etree import ElementTree

from slurm_releasable.cluster.spec import ClusterSpec
from slurm_releasable.scenario import results
from slurm_releasable.scenario.model import Scenario
from slurm_releasable.scenario.runner import Outcome


def outcome(policy, status="passed", **facts):
    scenario = Scenario("a story", ClusterSpec(""), file="story.yaml", variant={"policy": policy})
    return Outcome(scenario, status, **facts)


def test_a_job_s_output_stays_text_in_junit_and_on_a_terminal(tmp_path):
    failed = outcome("stock", "failed", message="seen: <b>\x1b[2J\0")
    results.write_junit(tmp_path / "junit.xml", [outcome("plugin"), failed])
    suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert suite.find("testcase[@name='story[stock]']/failure").text == r"seen: <b>\x1b[2J\x00"
    assert "\x1b" not in results.outcome_text(failed)


def test_variants_are_compared_side_by_side():
    runs = [outcome("stock", measures={"wait": None}), outcome("plugin", measures={"wait": 1.26})]
    assert results.comparisons(runs) == ["      stock  plugin\nwait  never  1.3 s"]
