"""Steps that change what is so at the stand-in license server."""

import dataclasses
import json
from collections.abc import Callable
from typing import Any

from slurm_releasable.cluster.spec import File
from slurm_releasable.scenario.expectations import check_outcome
from slurm_releasable.scenario.model import Step
from slurm_releasable.scenario.steps.context import Action, StepContext
from slurm_releasable.scenario.values import is_true, seconds

_CONDITIONS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("state", "user-as", "host-as"), str),
    **dict.fromkeys(("remove-after", "delay", "linger"), seconds),
    **dict.fromkeys(("lmremove", "pids", "start-times"), is_true),
}
_DESKTOP_OPTIONS = {"login": "--user", "machine": "--host"}


def _numbers(counts: dict[str, Any]) -> dict[str, int]:
    return {name: int(count) for name, count in counts.items()}


def _tokens(step: Step) -> str:
    return ",".join(f"{name}:{count}" for name, count in step.keys["holds"].items())


def _set_conditions(context: StepContext, conditions: dict[str, Any]) -> None:
    with context.observer.changed:
        context.history.server.conditions = conditions
    path = f"{context.cluster.layout.stand_ins}/conditions.json"
    context.cluster.write_files({path: File(json.dumps(conditions))})


def _server(context: StepContext, step: Step) -> None:
    conditions = dict(context.history.server.conditions)
    for key, value in step.value.items():
        if key in _CONDITIONS:
            conditions[key.replace("-", "_")] = _CONDITIONS[key](value)
        elif key == "total":
            pools = context.written.server_tokens | _numbers(value)
            context.configure(dataclasses.replace(context.written, server_tokens=pools))
        elif key != "restart":
            conditions[key] = conditions.get(key, {}) | _numbers(value)
    _set_conditions(context, conditions)
    if is_true(step.value.get("restart")):
        context.cluster.run(["stand-in-server", "restart"], check=True)


def _check_in(context: StepContext, desktop: str) -> None:
    context.cluster.run(["stand-in-server", "checkin", "--", desktop], check=True)
    context.desktops.discard(desktop)
    # The server writes no line for a request that leaves its queue.
    with context.observer.changed:
        context.history.server.queue.pop(desktop, None)


def _desktop(context: StepContext, step: Step) -> None:
    if not any(_numbers(step.keys["holds"]).values()):
        _check_in(context, step.value)
        return
    options = [
        f"{flag}={step.keys[key]}" for key, flag in _DESKTOP_OPTIONS.items() if key in step.keys
    ]
    options += ["--queue"] * is_true(step.keys.get("queue"))
    context.desktops.add(step.value)
    command = ["stand-in-server", "checkout", *options, "--", step.value, _tokens(step)]
    check_outcome("the desktop's checkout", step.keys, context.cluster.run(command))


def _solver(context: StepContext, step: Step) -> None:
    """Solvers look for a file with their job's id."""
    folder, order = context.cluster.layout.stand_ins, File(_tokens(step) or ":0")
    context.cluster.write_files({f"{folder}/tokens-{job}": order for job in context.job_ids(step)})


def reset(context: StepContext) -> None:
    """The server is well, and only jobs use it."""
    _set_conditions(context, {})
    for desktop in sorted(context.desktops):
        _check_in(context, desktop)


ACTIONS: dict[str, Action] = {"server": _server, "desktop": _desktop, "solver": _solver}
