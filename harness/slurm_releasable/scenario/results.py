"""Outcomes as text, JSON, JUnit XML and HTML."""

import collections
import itertools
import tempfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from slurm_releasable.scenario.evidence import table
from slurm_releasable.scenario.runner import Outcome
from slurm_releasable.slurm.text import printable

_JUNIT_TAGS = {"failed": "failure", "error": "error", "skipped": "skipped"}


def _safe(text: str) -> str:
    return "\n".join(map(printable, text.splitlines()))


def outcome_text(outcome: Outcome) -> str:
    scenario = outcome.scenario
    lines = [f"{outcome.status:<7} {scenario.label}: {scenario.name} ({outcome.seconds:.1f} s)"]
    details = outcome.report.splitlines()
    if outcome.kept:
        details.append(f"kept: releasable cluster shell --name {outcome.kept}")
    return _safe("\n".join(lines + [f"    {line}" for line in details]))


def comparisons(outcomes: list[Outcome]) -> list[str]:
    """For each file with `compare`, a table with a column for each variant."""
    tables = []
    measured = (outcome for outcome in outcomes if outcome.measures)
    for _, group in itertools.groupby(measured, lambda outcome: outcome.scenario.file):
        runs = list(group)
        rows = [["", *(" ".join(run.scenario.variant.values()) for run in runs)]]
        for title in runs[0].measures:
            values = (run.measures.get(title) for run in runs)
            rows.append([title, *("never" if each is None else f"{each:.1f} s" for each in values)])
        tables.append(_safe("\n".join(table(rows))))
    return tables


def summary(outcomes: list[Outcome], seconds: float) -> str:
    counts = collections.Counter(outcome.status for outcome in outcomes)
    bad = [f"{o.status}: {o.scenario.label}" for o in outcomes if o.status in ("failed", "error")]
    totals = ", ".join(f"{count} {status}" for status, count in counts.items())
    return _safe("\n".join([*(bad if len(outcomes) > 1 else []), f"{totals} in {seconds:.0f} s"]))


def as_json(outcomes: list[Outcome]) -> dict[str, Any]:
    counts = collections.Counter(outcome.status for outcome in outcomes)
    return {
        "version": 1,
        **{status: counts[status] for status in ("passed", "failed", "error", "skipped")},
        "scenarios": [
            {
                "file": outcome.scenario.file,
                "name": outcome.scenario.name,
                "variant": outcome.scenario.variant,
                "status": outcome.status,
                "seconds": round(outcome.seconds, 2),
                "message": outcome.message or None,
                "step": outcome.step,
                "place": outcome.place,
                "logs": str(outcome.logs) if outcome.logs else None,
                "cluster": outcome.kept,
                "measures": outcome.measures,
            }
            for outcome in outcomes
        ],
    }


def write_junit(path: Path, outcomes: list[Outcome]) -> None:
    counts = collections.Counter(outcome.status for outcome in outcomes)
    root = ElementTree.Element("testsuites")
    totals = {"failures": counts["failed"], "errors": counts["error"], "skipped": counts["skipped"]}
    totals["tests"] = len(outcomes)
    attributes = {"name": "scenarios"} | {key: str(count) for key, count in totals.items()}
    suite = ElementTree.SubElement(root, "testsuite", attributes)
    for outcome in outcomes:
        names = {"classname": _safe(outcome.scenario.file), "name": _safe(outcome.scenario.label)}
        case = ElementTree.SubElement(suite, "testcase", names, time=f"{outcome.seconds:.2f}")
        if tag := _JUNIT_TAGS.get(outcome.status):
            detail = ElementTree.SubElement(case, tag, message=_safe(outcome.message))
            detail.text = _safe(outcome.report)
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def write_html(path: Path, outcomes: list[Outcome]) -> None:
    from slurm_releasable.report.from_events import run_from_log
    from slurm_releasable.report.page import write_page

    runs = []
    with tempfile.TemporaryDirectory() as folder:
        for outcome in outcomes:
            log = Path(folder, "releasable.jsonl")
            log.write_text(outcome.event_log, encoding="utf-8")
            runs.append(run_from_log(log, label=outcome.scenario.label))
    write_page(path, runs, title="Scenarios")
