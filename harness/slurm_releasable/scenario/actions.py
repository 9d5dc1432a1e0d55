"""Steps that users and operators take: submit, run, finish, edit."""

import dataclasses
import json
import re
import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from slurm_releasable.cluster.daemons import Daemon
from slurm_releasable.cluster.spec import USERS, File
from slurm_releasable.scenario.edits import edited
from slurm_releasable.scenario.expectations import check_outcome
from slurm_releasable.scenario.model import Step
from slurm_releasable.scenario.references import job_name
from slurm_releasable.scenario.roster import Submission
from slurm_releasable.scenario.values import NotYetError, as_list, is_true, seconds

if TYPE_CHECKING:
    from slurm_releasable.scenario.session import Session

Action = Callable[["Session", Step], None]
RUNS_SOLVER = re.compile(r"(?<![\w/.-])solver(?![\w/.-])")


def _place(step: Step, user: str | None = None) -> dict[str, Any]:
    keys = step.keys
    return {
        "host": keys.get("host"),
        "user": keys.get("user", user),
        "folder": keys.get("folder"),
        "environment": keys.get("env"),
    }


def _sbatch(session: "Session", step: Step) -> None:
    options = session.scenario.dialect.options(step.value)
    words = Step({"sbatch": options}, step.file, step.line).words()
    script = step.keys.get("script", "" if "--wrap" in options else "exec solver")
    if script and not script.startswith("#!"):
        script = f"#!/bin/bash\n{script}\n"
    submitted = session.observer.cluster_time()
    result = session.cluster.run(
        ["sbatch", "--parsable", *words], stdin=script, timeout=60, **_place(step, USERS[0])
    )
    check_outcome("sbatch", step.keys, result)
    number, name = re.match(r"\d+", result.stdout), job_name(step)
    if name and number:
        runs_solver = bool(RUNS_SOLVER.search(script or options))
        session.roster.submissions[name] = Submission(submitted, int(number[0]), runs_solver)


def _run(session: "Session", step: Step) -> None:
    command = session.scenario.dialect.command(step.value)
    if is_true(step.keys.get("background")):
        session.cluster.start(command, lambda *_: None, **_place(step)).send(b"")
        return
    result = session.cluster.run(command, timeout=session.deadline_of(step), **_place(step))
    check_outcome("the command", step.keys, result)


def _finish(session: "Session", step: Step) -> None:
    """Solvers look for a file with their job's id."""
    ids: set[int] = set()

    def find() -> None:
        with session.observer.changed:
            for name in as_list(step.value):
                if not (found := session.roster.ids(name)):
                    raise NotYetError(f"a job {name}", "none in the queue")
                ids.update(found)

    session.wait_if_needed(find, step)
    folder = session.cluster.layout.stand_ins
    session.cluster.write_files({f"{folder}/finish-{number}": File("") for number in ids})


def _edit(session: "Session", step: Step) -> None:
    session.written = edited(session.written, step)
    _configure(session)


def _configure(session: "Session") -> None:
    spec = session.scenario.dialect.spec(session.written)
    with session.observer.changed:
        session.observer.rules.learn(spec)
    session.cluster.configure(spec)


def _held_up_controller(session: "Session") -> Daemon | None:
    cluster = session.cluster
    return next(filter(cluster.has_silent_client, list(cluster.expected_up.values())), None)


def _reconfigure(session: "Session", step: Step) -> None:
    cluster, deadline = session.cluster, session.deadline_of(step)
    was_held_up = _held_up_controller(session)
    result = cluster.run(["scontrol", "reconfigure"], timeout=deadline)
    if result.status and (hung := _held_up_controller(session)):
        cluster.restart_daemon(hung, kill=True)
        session.wait_for(lambda: None, deadline)
    elif was_held_up and "Socket timed out" in result.output:
        # A later Slurm drops the client after MessageTimeout, just as scontrol gives up.
        session.wait_for(lambda: None, deadline)
    else:
        check_outcome("scontrol reconfigure", {}, result)
    session.observer.checker.note_reconfigure()


def _save(session: "Session", step: Step) -> None:
    """Slurm has no command for it, but saves its jobs within 5 s of a change to one."""
    state = shlex.quote(f"{session.cluster.layout.state}/job_state")
    script = f"""
        jobs=$(squeue -ho %A --states=PD,CF,R,S) || exit
        read -r job <<< "$jobs"
        # A job that has ended cannot be changed, but its end is saved like a change.
        [ -n "$job" ] || exec sleep 6
        mark=$(mktemp) && trap 'rm "$mark"' EXIT
        scontrol update "JobId=$job" AdminComment=saved || exit
        until [ {state} -nt "$mark" ]; do sleep 0.2; done
    """
    check_outcome("the save", {}, session.cluster.run(script, timeout=session.deadline_of(step)))


def _gates(session: "Session", step: Step) -> list[str]:
    return [f"{session.cluster.layout.stand_ins}/closed-{name}" for name in as_list(step.value)]


def _close(session: "Session", step: Step) -> None:
    session.cluster.write_files(dict.fromkeys(_gates(session, step), File("")))


def _open(session: "Session", step: Step) -> None:
    session.cluster.run(["rm", "-f", *_gates(session, step)], check=True)


def _server(session: "Session", step: Step) -> None:
    conditions = session.server_conditions
    for key, value in step.value.items():
        if key == "state":
            conditions[key] = value
        elif key == "remove-after":
            conditions["remove_after"] = seconds(value)
        elif key == "total":
            pools = session.written.server_tokens | {name: int(n) for name, n in value.items()}
            session.written = dataclasses.replace(session.written, server_tokens=pools)
            _configure(session)
        else:
            conditions[key] = conditions.get(key, {}) | {name: int(n) for name, n in value.items()}
    path = f"{session.cluster.layout.stand_ins}/conditions.json"
    session.cluster.write_files({path: File(json.dumps(conditions))})


ACTIONS: dict[str, Action] = {
    "sbatch": _sbatch,
    "run": _run,
    "finish": _finish,
    "sleep": lambda session, step: session.pause(seconds(step.value)),
    "edit": _edit,
    "reconfigure": _reconfigure,
    "save": _save,
    "close": _close,
    "open": _open,
    "server": _server,
}
