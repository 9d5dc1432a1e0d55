"""The set-ups that docs/qos.md and docs/owners.md give are those that their scenarios run."""

import re
from pathlib import Path

import pytest
import yaml

REPOSITORY = Path(__file__).parents[2]


def example(page, scenario):
    story = yaml.safe_load((REPOSITORY / f"scenarios/site/{scenario}.yaml").read_text())
    return (REPOSITORY / f"docs/{page}.md").read_text().replace("@flex", "@ctl"), story


QOS = example("qos", "urgent-qos-is-not-abused")
OWNERS = example("owners", "two-departments")


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page, re.M | re.S)
    return [text for kind, text in found if kind == language]


@pytest.mark.parametrize(("page", "story"), [QOS, OWNERS], ids=["qos", "owners"])
def test_the_files_are_the_page_s(page, story):
    cluster = story["cluster"]
    without_nodes = re.sub(r"^NodeName=.*\n", "", cluster["slurm.conf"], flags=re.M)
    assert blocks(page, "ini") == [without_nodes, cluster["releasable.conf"]]


def test_the_qos_is_made_as_on_the_page():
    page, story = QOS
    assert blocks(page, "sh") == [story["steps"][0]["run"]]


def test_each_refusal_on_the_page_is_seen():
    page, story = QOS
    messages = re.findall(r"^\| [^|]+ \| [^|`]*`([^`]+)` \|$", page.partition("## What")[2], re.M)
    assert messages
    assert [each for each in messages if each not in str(story["steps"])] == []


def test_the_departments_do_and_see_what_the_page_says():
    page, story = OWNERS
    assert blocks(page.replace("sacctmgr -i ", ""), "sh") == [story["cluster"]["sacctmgr"]]
    submitted = [step["sbatch"].split(" ", 2)[2] for step in story["steps"] if "sbatch" in step]
    assert re.findall(r"\$ sbatch (.*) job.sh", page) == submitted
    outputs = [repr(text.strip())[1:-1] for text in blocks(page, "")]
    assert outputs
    assert [each for each in outputs if each not in str(story["steps"])] == []
