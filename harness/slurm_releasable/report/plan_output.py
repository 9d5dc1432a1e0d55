"""The result of `releasable plan`: a page for a manager, a table in the terminal, CSV and JSON."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from slurm_releasable.report import plan_advice, plan_charts, plan_tables
from slurm_releasable.report.export import write_csv, write_text
from slurm_releasable.report.plan_model import Plan
from slurm_releasable.report.templates import render
from slurm_releasable.report.terminal import plain_console, print_remarks, print_table
from slurm_releasable.slurm.text import printable


def write_plan(
    document: dict[str, Any], *, html: Path | None, csv: Path | None, as_json: bool
) -> None:
    plan = Plan(document)
    if as_json:
        click.echo(json.dumps(document))
    else:
        _print(plan)
    if html:
        write_text(html, plan_page(plan))
    if csv:
        write_csv(csv, plan_tables.csv_rows(plan))
    for path in filter(None, (html, csv)):
        click.echo(f"Wrote {path}", err=True)


def _print(plan: Plan) -> None:
    """The recommendation comes last, where the eye is when the command ends."""
    console = plain_console()
    console.print(printable(plan_advice.scope(plan)))
    for table in plan_tables.sizes(plan):
        print_table(console, table)
    print_remarks(console, list(plan_advice.assumptions(plan)), plan_advice.cautions(plan))
    headline, *reasons = map(printable, plan_advice.advice(plan))
    console.print(f"\n{headline}", style="bold")
    console.print("\n".join(reasons))


def plan_page(plan: Plan) -> Iterator[str]:
    headline, *reasons = plan_advice.advice(plan)
    shown = {plan.featured.policy: plan.featured} | plan.shown
    return render(
        "plan.html.j2",
        title=f"License plan from {plan.trace}",
        headline=headline,
        reasons=reasons,
        cautions=list(plan_advice.cautions(plan)),
        scope=plan_advice.scope(plan),
        summary=plan_tables.summary(plan),
        curves=list(plan_charts.curves(plan)),
        has_several=len(plan.featured.pools) > 1,
        has_smallest=bool(plan.smallest),
        uses=[
            (f"{run.name} and {plan_advice.tokens(run.pools)}", charts)
            for run in shown.values()
            if (charts := list(plan_charts.use_charts(plan, run)))
        ],
        tables=[t for t in (plan_tables.licenses(plan), plan_tables.accounts(plan)) if t.rows],
        sizes=plan_tables.sizes(plan),
        assumptions=list(plan_advice.assumptions(plan)),
    )
