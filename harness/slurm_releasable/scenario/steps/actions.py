"""Steps that users and operators take: submit, run, finish, edit."""

import re
import shlex
from typing import Any

from slurm_releasable.cluster.daemons import Daemon
from slurm_releasable.cluster.spec import USERS, File
from slurm_releasable.scenario.edits import edited
from slurm_releasable.scenario.expectations import check_outcome
from slurm_releasable.scenario.job_names import Submission
from slurm_releasable.scenario.model import Step
from slurm_releasable.scenario.references import job_name
from slurm_releasable.scenario.steps.context import Action, StepContext
from slurm_releasable.scenario.values import as_list, is_true, seconds

RUNS_SOLVER = re.compile(r"(?<![\w/.-])solver(?![\w/.-])")


def _place(step: Step, user: str | None = None) -> dict[str, Any]:
    keys = step.keys
    return {
        "host": keys.get("host"),
        "user": keys.get("user", user),
        "folder": keys.get("folder"),
        "environment": keys.get("env"),
    }


def _sbatch(context: StepContext, step: Step) -> None:
    options = context.scenario.variant_rewrite.options(step.value)
    words = Step({"sbatch": options}, step.file, step.line).words()
    script = step.keys.get("script", "" if "--wrap" in options else "exec solver")
    if script and not script.startswith("#!"):
        script = f"#!/bin/bash\n{script}\n"
    submitted = context.observer.cluster_time()
    result = context.cluster.run(
        ["sbatch", "--parsable", *words], stdin=script, timeout=60, **_place(step, USERS[0])
    )
    check_outcome("sbatch", step.keys, result)
    number, name = re.match(r"\d+", result.stdout), job_name(step)
    if name and number:
        runs_solver = bool(RUNS_SOLVER.search(script or options))
        context.job_names.submissions[name] = Submission(submitted, int(number[0]), runs_solver)


def _run(context: StepContext, step: Step) -> None:
    command = context.scenario.variant_rewrite.command(step.value)
    if is_true(step.keys.get("background")):
        context.cluster.start(command, lambda *_: None, **_place(step)).send(b"")
        return
    result = context.cluster.run(command, timeout=context.deadline_of(step), **_place(step))
    check_outcome("the command", step.keys, result)


def _finish(context: StepContext, step: Step) -> None:
    """Solvers look for a file with their job's id."""
    ids, folder = context.job_ids(step), context.cluster.layout.stand_ins
    context.cluster.write_files({f"{folder}/finish-{number}": File("") for number in ids})


def _edit(context: StepContext, step: Step) -> None:
    context.configure(edited(context.written, step))


def _held_up_controller(context: StepContext) -> Daemon | None:
    cluster = context.cluster
    return next(filter(cluster.has_silent_client, list(cluster.expected_up.values())), None)


def _reconfigure(context: StepContext, step: Step) -> None:
    cluster, deadline = context.cluster, context.deadline_of(step)
    was_held_up = _held_up_controller(context)
    result = cluster.run(["scontrol", "reconfigure"], timeout=deadline)
    if result.status and (hung := _held_up_controller(context)):
        cluster.restart_daemon(hung, kill=True)
    # A later Slurm drops a silent client after MessageTimeout, just as scontrol gives up.
    elif not (was_held_up and "Socket timed out" in result.output):
        check_outcome("scontrol reconfigure", {}, result)
    # slurmctld replies before it runs itself again, so only a later answer is the new process's.
    context.wait_for(lambda: None, deadline)
    context.observer.checker.note_reconfigure()


def _save(context: StepContext, step: Step) -> None:
    """Slurm has no command for it, but saves its jobs within 5 s of a change to one."""
    state = shlex.quote(f"{context.cluster.layout.state}/job_state")
    script = f"""
        jobs=$(squeue -ho %A --states=PD,CF,R,S) || exit
        read -r job <<< "$jobs"
        # A job that has ended cannot be changed, but its end is saved like a change.
        [ -n "$job" ] || exec sleep 6
        mark=$(mktemp) && trap 'rm "$mark"' EXIT
        scontrol update "JobId=$job" AdminComment=saved || exit
        until [ {state} -nt "$mark" ]; do sleep 0.2; done
    """
    check_outcome("the save", {}, context.cluster.run(script, timeout=context.deadline_of(step)))


def _gates(context: StepContext, step: Step) -> list[str]:
    return [f"{context.cluster.layout.stand_ins}/closed-{name}" for name in as_list(step.value)]


def _close(context: StepContext, step: Step) -> None:
    context.cluster.write_files(dict.fromkeys(_gates(context, step), File("")))


def _open(context: StepContext, step: Step) -> None:
    context.cluster.run(["rm", "-f", *_gates(context, step)], check=True)


ACTIONS: dict[str, Action] = {
    "sbatch": _sbatch,
    "run": _run,
    "finish": _finish,
    "sleep": lambda context, step: context.pause(seconds(step.value)),
    "edit": _edit,
    "reconfigure": _reconfigure,
    "save": _save,
    "close": _close,
    "open": _open,
}
