"""Steps for interactive jobs, through pexpect."""

import contextlib
import time
from typing import TYPE_CHECKING

import pexpect
from pexpect.fdpexpect import fdspawn

from slurm_releasable.cluster.hosts import Hosts, Result
from slurm_releasable.cluster.spec import USERS
from slurm_releasable.errors import SetupError
from slurm_releasable.scenario.actions import RUNS_SOLVER, Action
from slurm_releasable.scenario.expectations import check_outcome
from slurm_releasable.scenario.model import Step
from slurm_releasable.scenario.references import job_name
from slurm_releasable.scenario.roster import Submission
from slurm_releasable.scenario.values import NotYetError

if TYPE_CHECKING:
    from slurm_releasable.scenario.session import Session

_KEYS = {"ctrl-c": "\x03", "ctrl-d": "\x04", "ctrl-z": "\x1a", "enter": "\r"}


class Terminal:
    """A command on a terminal in the cluster. `child` is pexpect's."""

    def __init__(self, cluster: Hosts, command: str, host: str | None, user: str | None) -> None:
        self.process, self._socket = cluster.open_terminal(command, host=host, user=user)
        self.child = fdspawn(
            self._socket.fileno(), encoding="utf-8", codec_errors="replace", use_poll=True
        )

    def close(self) -> None:
        with contextlib.suppress(SetupError):
            self.process.kill()
        self._socket.close()


def _spawn(session: "Session", step: Step) -> None:
    name = job_name(step) or ""
    if earlier := session.terminals.pop(name, None):
        earlier.close()
    command = session.scenario.dialect.command(step.value)
    if name:
        submitted, runs_solver = session.observer.cluster_time(), bool(RUNS_SOLVER.search(command))
        session.roster.submissions[name] = Submission(submitted, None, runs_solver)
    host, user = step.keys.get("host"), step.keys.get("user", USERS[0])
    session.terminals[name] = Terminal(session.cluster, command, host, user)


def _terminal(session: "Session", step: Step) -> Terminal:
    """The one that is named, or else the latest."""
    name = step.keys.get("terminal", next(reversed(session.terminals), None))
    if name not in session.terminals:
        raise step.error(f"`{step.action}` needs an earlier `spawn`")
    return session.terminals[name]


def _send(session: "Session", step: Step) -> None:
    text = _KEYS[step.value] if step.action == "press" else step.value + "\r"
    _terminal(session, step).child.send(text)


def _read_until(session: "Session", step: Step, text: str | None) -> bool:
    """Whether the text, or with None the end, came in time."""
    child = _terminal(session, step).child
    deadline = time.monotonic() + session.deadline_of(step)
    while time.monotonic() < deadline:
        session.raise_failure()
        with contextlib.suppress(pexpect.TIMEOUT):
            if text is None:
                child.expect(pexpect.EOF, timeout=0.2)
                return True
            return bool(child.expect_exact([text, pexpect.EOF], timeout=0.2) == 0)
    return False


def _see(session: "Session", step: Step) -> None:
    if not _read_until(session, step, step.value):
        shown = _terminal(session, step).child.before or ""
        raise NotYetError(f"the terminal to show {step.value!r}", repr(shown[-600:]))


def _exits(session: "Session", step: Step) -> None:
    terminal = _terminal(session, step)
    status = terminal.process.status.result() if _read_until(session, step, None) else None
    result = Result(status, terminal.child.before or "", "")
    check_outcome("the terminal's command", {"status": step.value}, result)


ACTIONS: dict[str, Action] = {
    "spawn": _spawn,
    "type": _send,
    "press": _send,
    "see": _see,
    "exits": _exits,
}
