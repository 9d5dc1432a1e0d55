"""`releasable doctor`: find whatever makes a handover silently not happen."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from slurm_releasable.site.doctor.examine import Diagnosis, examine_cluster, examine_files
from slurm_releasable.site.doctor.finding import ERROR, WARNING, Finding
from slurm_releasable.slurm.hostlist import expand_hosts
from slurm_releasable.slurm.text import printable

_NODE_WORDS = {"ALL": "ALL", "NONE": ""}
_COLORS = {ERROR: "red", WARNING: "yellow"}


@click.command("doctor")
@click.option("--conf", metavar="FILE", help="Check this slurm.conf and the files beside it alone.")
@click.option("--nodes", metavar="LIST", help="Check files on these nodes, on ALL or on NONE.")
@click.option("--strict", is_flag=True, help="Exit 1 on a warning too.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(conf: str | None, nodes: str | None, strict: bool, as_json: bool) -> int:
    """Check a live cluster, or a configuration, and give the line to change.

    Exits 1 if there is an error, and 2 if slurm.conf cannot be read whole.
    """
    if conf is not None and nodes is not None:
        raise click.UsageError("--nodes needs a live cluster, so it does not go with --conf")
    try:
        names = None if nodes is None else expand_hosts(_NODE_WORDS.get(nodes.upper(), nodes))
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--nodes") from None
    diagnosis = examine_cluster(names) if conf is None else examine_files(Path(conf))
    failed = bool(diagnosis.count(ERROR) or (strict and diagnosis.count(WARNING)))
    click.echo(json.dumps(_as_json(diagnosis, failed)) if as_json else _as_text(diagnosis))
    return int(failed) if diagnosis.whole else 2


def _as_json(diagnosis: Diagnosis, failed: bool) -> dict[str, Any]:
    conf = diagnosis.conf
    return {
        "version": 1,
        "ok": not failed,
        "file": conf.file,
        "kind": diagnosis.kind,
        "nodes": len(conf.nodes),
        "partitions": {
            name: {
                "nodes": len(partition.nodes),
                "priority_tier": partition.priority_tier,
                "preempt_mode": partition.preempt_mode,
            }
            for name, partition in conf.partitions.items()
        },
        "select_type": conf.value("SelectType") or None,
        "preempt_type": conf.value("PreemptType") or None,
        "preempt_mode": conf.value("PreemptMode").upper() or None,
        "licenses": conf.licenses,
        "gres_types": conf.words("GresTypes"),
        "releasable": diagnosis.resources,
        "findings": [asdict(finding) for finding in diagnosis.findings],
    }


def _as_text(diagnosis: Diagnosis) -> str:
    conf = diagnosis.conf
    summary = (
        f"{conf.file}: {len(conf.nodes)} node(s), {len(conf.partitions)} partition(s); "
        f"releasable: {', '.join(diagnosis.resources) or 'nothing'}"
    )
    totals = f"{diagnosis.count(ERROR)} error(s), {diagnosis.count(WARNING)} warning(s)."
    return "\n\n".join([printable(summary), *map(_finding_text, diagnosis.findings), totals])


def _finding_text(finding: Finding) -> str:
    place = ":".join(str(part) for part in (finding.file, finding.line) if part)
    label = click.style(finding.severity, fg=_COLORS.get(finding.severity), bold=True)
    head = f"{label} [{finding.check}] {printable(place)}".rstrip()
    return f"{head}\n  {printable(finding.message)}\n  Fix: {printable(finding.fix)}"
