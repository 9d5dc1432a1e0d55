"""Steps for interactive jobs, through pexpect."""

import contextlib
import time

import pexpect

from slurm_releasable.cluster.hosts import Result
from slurm_releasable.cluster.spec import USERS
from slurm_releasable.scenario.expectations import check_outcome
from slurm_releasable.scenario.job_names import Submission
from slurm_releasable.scenario.model import Step
from slurm_releasable.scenario.references import job_name
from slurm_releasable.scenario.steps.actions import RUNS_SOLVER
from slurm_releasable.scenario.steps.context import Action, StepContext
from slurm_releasable.scenario.terminal import Terminal
from slurm_releasable.scenario.values import NotYetError

_KEYS = {"ctrl-c": "\x03", "ctrl-d": "\x04", "ctrl-z": "\x1a", "enter": "\r"}


def _spawn(context: StepContext, step: Step) -> None:
    name = job_name(step) or ""
    if earlier := context.terminals.pop(name, None):
        earlier.close()
    command = context.scenario.variant_rewrite.command(step.value)
    if name:
        submitted, runs_solver = context.observer.cluster_time(), bool(RUNS_SOLVER.search(command))
        context.job_names.submissions[name] = Submission(submitted, None, runs_solver)
    host, user = step.keys.get("host"), step.keys.get("user", USERS[0])
    context.terminals[name] = Terminal(context.cluster, command, host, user)


def _terminal(context: StepContext, step: Step) -> Terminal:
    """The one that is named, or else the latest."""
    name = step.keys.get("terminal", next(reversed(context.terminals), None))
    if name not in context.terminals:
        raise step.error(f"`{step.action}` needs an earlier `spawn`")
    return context.terminals[name]


def _send(context: StepContext, step: Step) -> None:
    text = _KEYS[step.value] if step.action == "press" else step.value + "\r"
    _terminal(context, step).child.send(text)


def _read_until(context: StepContext, step: Step, text: str | None) -> bool:
    """Whether the text, or with None the end, came in time."""
    child = _terminal(context, step).child
    deadline = time.monotonic() + context.deadline_of(step)
    while time.monotonic() < deadline:
        context.raise_failure()
        with contextlib.suppress(pexpect.TIMEOUT):
            if text is None:
                child.expect(pexpect.EOF, timeout=0.2)
                return True
            return bool(child.expect_exact([text, pexpect.EOF], timeout=0.2) == 0)
    return False


def _see(context: StepContext, step: Step) -> None:
    if not _read_until(context, step, step.value):
        shown = _terminal(context, step).child.before or ""
        raise NotYetError(f"the terminal to show {step.value!r}", repr(shown[-600:]))


def _exits(context: StepContext, step: Step) -> None:
    terminal = _terminal(context, step)
    status = terminal.process.status.result() if _read_until(context, step, None) else None
    result = Result(status, terminal.child.before or "", "")
    check_outcome("the terminal's command", {"status": step.value}, result)


ACTIONS: dict[str, Action] = {
    "spawn": _spawn,
    "type": _send,
    "press": _send,
    "see": _see,
    "exits": _exits,
}
