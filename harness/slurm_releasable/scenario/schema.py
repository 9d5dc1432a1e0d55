"""The JSON Schema of a scenario file. Run this module to print it.

The harness reads every scalar as text and editors do not, so each scalar allows both.
"""

import json
from typing import Any

from slurm_releasable.cluster.base import FEATURES
from slurm_releasable.scenario.values import AMOUNT, DURATION
from slurm_releasable.slurm.record import PHASES

Schema = dict[str, Any]

PROMISES = ("over-granted", "stranded", "moved", "controller", "lost")
JOB_WORDS = (
    *("pending", "held", "running", "suspended"),
    *("completed", "cancelled", "failed", "timeout", "ended"),
)
EVENTS = (
    *("load", "start", "hold", "drain", "release", "launch", "wait", "reacquire", "resume"),
    *("rollback", "end", "hook", "observe", "rebuild", "warning", "invariant"),
    *("use", "server", "share", "memory"),
)
SERVER_STATES = ("up", "down", "hung", "vendor-down", "empty", "garbled", "flood", "stale")
_SCALAR = ["string", "number", "boolean"]


def _ref(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def _scalar(pattern: str, title: str) -> Schema:
    return {"type": _SCALAR, "pattern": pattern, "title": title}


def _table(properties: Schema, *required: str, others: Schema | bool = False) -> Schema:
    table = {"type": "object", "properties": properties, "additionalProperties": others}
    return table | ({"required": list(required)} if required else {})


def _map(values: Schema) -> Schema:
    return {"type": "object", "additionalProperties": values}


def _by_type(kind: str, then: Schema, otherwise: Schema) -> Schema:
    """Unlike oneOf, this gives one exact error."""
    return {"if": {"type": kind}, "then": then, "else": otherwise}


def _one_or_more(item: Schema) -> Schema:
    return _by_type("array", {"items": item, "minItems": 1}, item)


_TEXT, _FLAG, _COUNT = _ref("text"), _ref("flag"), _ref("count")
_TIME, _AMOUNT, _TEST = _ref("duration"), _ref("amount"), _ref("text-test")
_TEXTS, _NAME = _one_or_more(_TEXT), _scalar(r"^[A-Za-z][\w.-]*$", "a name")
_TESTS = {
    "contains": _TEXTS,
    "lacks": _TEXTS,
    "matches": _one_or_more({"type": "string", "format": "regex"}),
    "equals": _TEXT,
    "times": _AMOUNT,
}
_OUTCOME = {"status": _scalar(r"^(\d{1,3}|failure|any)$", "a number, failure or any")}
_OUTCOME |= {"output": _TEST}
_PLACE = {"host": _TEXT, "user": _TEXT, "folder": _TEXT, "env": _map(_TEXT)}

_RECORD = dict.fromkeys(("for", "cause", "why", "flags", "process", "nodes", "swap"), _TEXT)
_RECORD |= {"from": _TEXTS, "tokens": _map(_AMOUNT), "note": _TEST}
_JOB = {
    "is": _one_or_more({"enum": list(JOB_WORDS)}),
    "state": _TEXTS,
    "reason": _TEST,
    "phase": _one_or_more({"enum": [*sorted(PHASES), "none"]}),
    "record": _table(_RECORD | dict.fromkeys(("suspends", "rollbacks", "swapped"), _AMOUNT)),
    "processes": {"enum": ["running", "stopped", "none"]},
    "nodes": _TEXT,
    "holds": _map(_AMOUNT),
    "output": _TEST,
    "fields": _map(_TEST),
    **dict.fromkeys(("solvers", "work", "lost-work", "wait", "stops", "restarts"), _AMOUNT),
    "count": _AMOUNT,
}
_EVENT = _by_type(
    "object",
    _table({"event": {"enum": list(EVENTS)}, "times": _AMOUNT}, "event", others=_TEXTS),
    _scalar(rf"^({'|'.join(EVENTS)})( \S+)?$", "an event's name, then perhaps a job's"),
)
CHECKS = {
    "used": _map(_AMOUNT),
    "total": _map(_AMOUNT),
    "server": _table(
        dict.fromkeys(("in-use", "desktops", "queued"), _map(_AMOUNT))
        | dict.fromkeys(("refusals", "desktop-refusals"), _AMOUNT)
    ),
    "nodes": _map(_TEXT),
    "gates": _map(_AMOUNT),
    "events": _one_or_more(_EVENT),
    "log": _one_or_more(_by_type("object", _table(_TESTS | {"of": _TEXT}), _TEXT)),
    "file": _one_or_more(_table(_TESTS | {"path": _TEXT, "host": _TEXT, "exists": _FLAG}, "path")),
    "command": _one_or_more(_table({"run": _TEXT} | _PLACE | _OUTCOME, "run")),
}
_EXPECT = _table(CHECKS, others=_by_type("object", _table(_JOB), _JOB["is"]))
_SERVER = dict.fromkeys(("total", "outside", "reserved", "queued"), _map(_COUNT))
_SERVER |= dict.fromkeys(("remove-after", "delay", "linger"), _TIME)
_SERVER |= dict.fromkeys(("restart", "lmremove", "pids", "start-times"), _FLAG)
_SPELLING = _scalar(r"^([^{}]|\{(user|USER|host|HOST)\})+$", "a text with {user} or {host}")
_SERVER |= {"state": {"enum": list(SERVER_STATES)}, "user-as": _SPELLING, "host-as": _SPELLING}
_HOLDS = {"holds": _map(_COUNT)}
_TERMINAL = {"terminal": _TEXT}
_EDITS = dict.fromkeys(("replace", "with", "append", "text"), _TEXT) | {"remove": _FLAG}

ACTIONS: dict[str, tuple[Schema, Schema]] = {
    "sbatch": (_TEXT, {"script": _TEXT, "as": _NAME} | _PLACE | _OUTCOME),
    "finish": (_TEXTS, {}),
    "run": (_TEXT, {"within": _TIME, "background": _FLAG} | _PLACE | _OUTCOME),
    "expect": (_EXPECT | {"minProperties": 1}, {"within": _TIME, "for": _TIME}),
    "sleep": (_TIME, {}),
    "repeat": (_COUNT, {"steps": _ref("steps")}),
    "spawn": (_TEXT, {"as": _NAME, "host": _TEXT, "user": _TEXT}),
    "type": (_TEXT, _TERMINAL),
    "press": ({"enum": ["ctrl-c", "ctrl-d", "ctrl-z", "enter"]}, _TERMINAL),
    "see": (_TEXT, _TERMINAL | {"within": _TIME}),
    "exits": (_OUTCOME["status"], _TERMINAL | {"within": _TIME}),
    "edit": (_TEXT, _EDITS),
    "reconfigure": ({"enum": ["slurmctld"]}, {}),
    "save": ({"enum": ["slurmctld"]}, {}),
    "close": (_one_or_more(_NAME), {}),
    "open": (_one_or_more(_NAME), {}),
    "server": (_table(_SERVER), {}),
    "desktop": (_NAME, _HOLDS | {"login": _TEXT, "machine": _TEXT, "queue": _FLAG} | _OUTCOME),
    "solver": (_TEXTS, _HOLDS),
    "restart": (_TEXT, {"signal": {"enum": ["TERM", "KILL"]}}),
    "stop": (_TEXT, {}),
    "kill": (_TEXT, {}),
    "start": (_TEXT, {"fails": _TEST}),
    "cut-off": (_TEXT, {}),
    "reconnect": (_TEXT, {}),
    "node-down": (_TEXT, {}),
    "node-up": (_TEXT, {}),
    "fail-over": ({"enum": ["takeover", "stop", "kill"]}, {}),
}
"""Each action's own value, and the keys that may stand beside it."""

_NEEDS = {"repeat": ["steps"], "desktop": ["holds"], "solver": ["holds"]}
_CONDITION = _map(_TEXTS)
_STEP = {
    "type": "object",
    "title": "a step",
    "anyOf": [{"required": [action]} for action in ACTIONS],
    "dependentSchemas": {
        action: _table({action: value, **keys, "when": _CONDITION}, *_NEEDS.get(action, []))
        for action, (value, keys) in ACTIONS.items()
    },
}
_FILE = dict.fromkeys(("text", "shipped", "copy", "owner"), _TEXT)
_FILE |= {"mode": _scalar("^[0-7]{3,4}$", "an octal mode such as 0755")}
_CLUSTER = {
    "slurm.conf": _TEXT,
    "releasable.conf": _ref("file"),
    "gres.conf": _ref("file"),
    "select": {"enum": ["releasable", "stock"]},
    "sacctmgr": _TEXT,
    "license-server": _map(_COUNT),
    "environment": _map(_TEXT),
    "packed": _FLAG,
    "packages": _one_or_more(_scalar(r"^[a-z0-9][a-z0-9+.-]+$", "the name of a Debian package")),
    "sanitizer": {"enum": ["asan", "valgrind"]},
}
_BESIDE_SLURM_CONF = r"^(cgroup|topology|plugstack|mpi|acct_gather)\.conf$|^\w+\.lua$"
_VALUES = {"type": ["array", "object"], "minItems": 1, "minProperties": 1, "items": _TEXT}

SCHEMA: Schema = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "title": "a slurm-releasable scenario",
    **_table(
        {
            "version": {"enum": ["1", 1]},
            "name": _TEXT,
            "description": _TEXT,
            "requires": _one_or_more({"enum": list(FEATURES)}),
            "variants": _table(
                {
                    "tokens": {"type": "array", "items": {"enum": ["license", "gres"]}},
                    "preempt": {"type": "array", "items": {"enum": ["partition_prio", "qos"]}},
                },
                others=_VALUES,
            ),
            "except": _one_or_more(_CONDITION),
            "times": _map(_table({"usual": _TEXT, "emulated": _TEXT}, "usual", "emulated")),
            "allow": _one_or_more({"enum": ["refusals"]}),
            "breaks": {"enum": list(PROMISES)},
            "compare": _map(_scalar(r"^\S+ (wait|work|lost-work)$", "JOB wait|work|lost-work")),
            "cluster": _table(_CLUSTER, "slurm.conf")
            | {"patternProperties": {f"^/.*[^/]$|{_BESIDE_SLURM_CONF}": _ref("file")}},
            "steps": _ref("steps"),
        },
        "version",
        "cluster",
    ),
    "$defs": {
        "text": {"type": _SCALAR},
        "flag": _scalar("^([Tt]rue|[Ff]alse|TRUE|FALSE|yes|no|YES|NO)$", "true or false"),
        "count": _scalar(r"^\d{1,9}$", "a whole number"),
        "duration": _scalar(DURATION, "a duration such as 30, 500ms, 2m or 1:30:00"),
        "amount": _scalar(AMOUNT, "an amount such as 3, `at least 3`, `at most 3` or `2 to 5`"),
        "text-test": _by_type("object", _table(_TESTS), _TEXTS),
        "file": _by_type("object", _table(_FILE), _TEXT),
        "steps": {"type": "array", "items": _ref("step")},
        "step": _STEP,
    },
}


def published() -> str:
    """For editors, which see a variant's `<name>` where the harness sees its value."""

    def loosen(node: Any) -> Any:
        if isinstance(node, list):
            return [loosen(each) for each in node]
        if not isinstance(node, dict):
            return node
        loose = {key: loosen(value) for key, value in node.items()}
        if "enum" in node or "pattern" in node or node is _STEP:
            return {"anyOf": [loose, _ref("placeholder")]}
        return loose

    schema = loosen(SCHEMA)
    schema["$defs"]["placeholder"] = {"type": "string", "pattern": r"<[A-Za-z][\w.+-]*>"}
    # An anchor can stand for a list of steps, which the harness splices in.
    schema["$defs"]["steps"]["items"] = _by_type("array", _ref("steps"), _ref("step"))
    return json.dumps(schema, indent=1) + "\n"


if __name__ == "__main__":
    print(published(), end="")
