"""Check, before any cluster starts, that steps name only jobs, hosts and files that will exist."""

import re
from collections.abc import Iterator
from typing import Any

from slurm_releasable.cluster.base import MULTI_NODE_SRUN
from slurm_releasable.cluster.spec import USERS, ClusterSpec
from slurm_releasable.scenario.edits import edited
from slurm_releasable.scenario.model import Scenario, Step, walk
from slurm_releasable.scenario.schema import CHECKS
from slurm_releasable.scenario.validate import suggestion
from slurm_releasable.scenario.values import as_list
from slurm_releasable.scenario.yaml_text import PLACEHOLDER

_COMMAND_ACTIONS = ("sbatch", "spawn", "run", "type")
_JOB_NAME = re.compile(r"""(?<![^\s"'])(?:-J ?|--job-name[= ])["']?([\w.<>-]+)""")
_SEVERAL_NODES = re.compile(r"(?<!\S)(?:-N ?|--nodes[= ])(?:[2-9]|\d\d)")
_PART = re.compile(r"(.+?)(?:_(\d+)|\+(\d+))")
_NODE_ACTIONS = ("node-down", "node-up")
_DAEMON_ACTIONS = ("restart", "stop", "kill", "start")
_TERMINAL_ACTIONS = ("type", "press", "see", "exits")


def job_name(step: Step) -> str | None:
    """What later steps call the job of an `sbatch` or the terminal of a `spawn`."""
    found = _JOB_NAME.search(str(step.value))
    return step.keys.get("as") or (found[1] if found else None)


def job_names_in(step: Step) -> list[str]:
    """Of every job that a step's command or script submits."""
    if step.action not in _COMMAND_ACTIONS:
        return []
    return _JOB_NAME.findall(f"{step.value}\n{step.keys.get('script', '')}")


def split_part(reference: str) -> tuple[str, int | None, int | None]:
    """`low_3` is a task of the array `low`, and `low+1` a component of the job `low`."""
    part = _PART.fullmatch(reference)
    if not part:
        return reference, None, None
    return part[1], int(part[2]) if part[2] else None, int(part[3]) if part[3] else None


def daemon_names(spec: ClusterSpec) -> list[str]:
    accounting = ["slurmdbd", "mariadb"] if spec.accounting else []
    return ["slurmctld", *spec.controllers, *spec.nodes, *accounting]


def _expected_jobs(expected: Any) -> Iterator[tuple[str, str]]:
    """Each job that an `expect` names, with the key under which it does."""
    for key, value in expected.items():
        if key == "events":
            for event in as_list(value):
                if isinstance(event, str):
                    yield from ((name, key) for name in event.split()[1:])
                else:
                    named = (event.get(field, []) for field in ("job", "other", "victims"))
                    yield from ((name, key) for names in named for name in as_list(names))
        elif key not in CHECKS:
            yield key, key
            record = value.get("record", {}) if isinstance(value, dict) else {}
            named = (record.get(field, []) for field in ("for", "from"))
            yield from ((name, key) for names in named for name in as_list(names))


class _References:
    def __init__(self, scenario: Scenario) -> None:
        self._spec = scenario.spec
        self._written = scenario.written
        self._jobs: set[str] = set()
        self._terminals: set[str] = set()

    def check(self, step: Step) -> None:
        action, spec = step.action, self._spec
        if action in _COMMAND_ACTIONS:
            self._check_command(step)
        elif action == "expect":
            self._check_expect(step)
        elif action in ("finish", "solver"):
            for name in as_list(step.value):
                self._check_job(step, name)
        elif action == "edit":
            self._written = edited(self._written, step)
        elif action in _DAEMON_ACTIONS:
            self._one_of(step, "daemon", step.value, daemon_names(spec))
        elif action in _NODE_ACTIONS:
            self._one_of(step, "node", step.value, spec.nodes)
        elif action in ("cut-off", "reconnect"):
            self._one_of(step, "host", step.value, spec.hosts)
        elif action == "fail-over" and len(spec.controllers) < 2:
            raise step.error("`fail-over` needs a second SlurmctldHost line in slurm.conf")
        if action in _TERMINAL_ACTIONS and not self._terminals:
            raise step.error(f"`{action}` needs an earlier `spawn`")
        self._check_place(step, step.keys)

    def _one_of(self, step: Step, kind: str, name: object, known: Any) -> None:
        if str(name) not in known:
            raise step.error(f"there is no {kind} `{name}`{suggestion(str(name), known)}")

    def _check_place(self, step: Step, keys: Any) -> None:
        spec = self._spec
        for key, known in (
            ("host", spec.controllers + spec.nodes),
            ("user", ["root", "slurm", *USERS]),
            ("terminal", self._terminals),
            ("of", daemon_names(spec)),
        ):
            if key in keys:
                self._one_of(step, "daemon" if key == "of" else key, keys[key], known)

    def _check_command(self, step: Step) -> None:
        text = str(step.value)
        if step.action == "sbatch":
            step.words()
        for name in PLACEHOLDER.findall(text):
            # `<word>` can be the shell's own, so only a near miss is refused.
            hint = suggestion(name, self._jobs)
            if name != "i" and not self._knows(name) and "did you mean" in hint:
                raise step.error(f"no earlier step submits a job `{name}`{hint}")
        self._jobs.update(job_names_in(step))
        name = job_name(step)
        if name in CHECKS:
            raise step.error(f"`{name}` has a meaning of its own in `expect`; rename the job")
        if name:
            self._jobs.add(name)
        if step.action == "spawn":
            self._terminals.add(name or "")

    def _check_expect(self, step: Step) -> None:
        for name, key in _expected_jobs(step.value):
            self._check_job(step, name, key)
        for key in ("log", "file", "command"):
            for each in as_list(step.value.get(key, [])):
                self._check_place(step, each if isinstance(each, dict) else {})
        for node in step.value.get("nodes", {}):
            self._one_of(step, "node", node, self._written.conf.nodes)

    def _knows(self, reference: str) -> bool:
        patterns = (re.escape(name).replace("<i>", r"(\d+|<i>)") for name in self._jobs)
        names = (reference, split_part(reference)[0])
        return any(re.fullmatch(pattern, name) for pattern in patterns for name in names)

    def _check_job(self, step: Step, name: str, key: str | None = None) -> None:
        if name not in self._jobs and not self._knows(name) and not name.isdigit():
            hint = suggestion(name, [*sorted(self._jobs), *(CHECKS if key == name else [])])
            cause = f"no earlier step submits a job `{name}`{hint}"
            raise step.error(cause, step.value if key else None, key)


def check_references(scenario: Scenario) -> None:
    references = _References(scenario)
    for step in walk(scenario.steps):
        references.check(step)


def _runs_srun_on_several_nodes(step: Step) -> bool:
    text = f"{step.value}\n{step.keys.get('script', '')}"
    return step.action in _COMMAND_ACTIONS and "srun" in text and bool(_SEVERAL_NODES.search(text))


def needed_features(scenario: Scenario) -> frozenset[str]:
    """What the file requires, and what its cluster and steps show that it does."""
    actions = {step.action for step in walk(scenario.steps)}
    spec = scenario.spec
    shown = {
        "cut-off": "cut-off" in actions,
        "backup": len(spec.controllers) > 1,
        "accounting": spec.accounting,
        MULTI_NODE_SRUN: any(map(_runs_srun_on_several_nodes, walk(scenario.steps))),
    }
    return scenario.requires | {feature for feature, needed in shown.items() if needed}
