"""The set-up that docs/qos.md gives is the one that its scenario runs."""

import re
from pathlib import Path

import yaml

REPOSITORY = Path(__file__).parents[2]
PAGE = (REPOSITORY / "docs/qos.md").read_text()
SCENARIO = yaml.safe_load((REPOSITORY / "scenarios/site/urgent-qos-is-not-abused.yaml").read_text())


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S)


def test_the_files_are_the_page_s():
    cluster = SCENARIO["cluster"]
    without_nodes = re.sub(r"^NodeName=.*\n", "", cluster["slurm.conf"], flags=re.M)
    assert blocks("ini") == [without_nodes, cluster["releasable.conf"]]


def test_the_commands_are_the_page_s():
    assert blocks("sh") == [SCENARIO["steps"][0]["run"]]


def test_each_refusal_on_the_page_is_seen():
    messages = re.findall(r"^\| [^|]+ \| [^|`]*`([^`]+)` \|$", PAGE.partition("## What")[2], re.M)
    assert messages
    assert [each for each in messages if each not in str(SCENARIO["steps"])] == []
