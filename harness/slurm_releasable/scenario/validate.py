"""Check a document against the schema, and say what is wrong as a person would."""

import difflib
import re
from collections.abc import Iterable
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from slurm_releasable.errors import InputError
from slurm_releasable.scenario.schema import ACTIONS, SCHEMA
from slurm_releasable.scenario.yaml_text import Items, Table

_TYPE_WORDS = {"object": "keys with values", "array": "a list", "string": "text"}


def suggestion(word: str, known: Iterable[object]) -> str:
    """The nearest valid word, or else all of them, as the end of a sentence."""
    spellings = {str(each).lower(): str(each) for each in known}
    if nearest := difflib.get_close_matches(word.lower()[:100], spellings, 1):
        return f"; did you mean `{spellings[nearest[0]]}`?"
    return f"; use one of: {', '.join(spellings.values())}" if spellings else ""


def line_at(document: Any, path: Iterable[str | int]) -> int:
    line: int = getattr(document, "line", 1)
    for part in path:
        if isinstance(document, Table | Items):
            lines: Any = document.lines
            line = lines[part]
        document = document[part]
    return line


def validate(document: Any, file: str, schema: dict[str, Any] = SCHEMA) -> None:
    checker = Draft202012Validator.FORMAT_CHECKER
    problems = []
    for error in Draft202012Validator(schema, format_checker=checker).iter_errors(document):
        key, cause = _explain(error)
        line = line_at(document, [*error.absolute_path, *([key] if key is not None else [])])
        # A key that is missing is most often there, misspelled.
        problems.append((error.validator == "required", line, cause))
    if problems:
        _, line, cause = min(problems)
        raise InputError(cause, file, line)


def _explain(error: ValidationError) -> tuple[str | None, str]:
    """The key to point at, if the fault is a key, and the cause."""
    value: Any = error.instance
    schema: Any = error.schema
    wanted: Any = error.validator_value
    names = [part for part in error.absolute_path if isinstance(part, str)]
    subject = f"`{names[-1]}`" if names else "a scenario"
    shown = f"`{value[:60]}`" if isinstance(value, str) and value else ""
    if error.validator == "additionalProperties":
        return _unknown_key(value, schema)
    if error.validator == "anyOf":
        first = next(iter(value), None)
        return first, f"`{first or ''}` is not a kind of step{suggestion(first or '', ACTIONS)}"
    if error.validator == "required":
        return None, f"{subject} needs the key `{next(k for k in wanted if k not in value)}`"
    if error.validator == "enum" and names == ["version"]:
        return None, f"this harness reads scenarios of version 1, not {shown or 'this'}"
    if error.validator == "enum":
        return None, f"{subject} cannot be {shown or 'that'}{suggestion(str(value), wanted)}"
    if error.validator == "format":
        return None, f"{shown} is not a regular expression: {error.cause}"
    if error.validator in ("minItems", "minProperties"):
        return None, f"{subject} is empty"
    if schema.get("title") == "a step":
        return None, f"a step is a key with a value, such as `sleep: 1`, not {shown or 'this'}"
    kind = _TYPE_WORDS.get(wanted if isinstance(wanted, str) else wanted[0], "")
    kind = schema["title"] if "pattern" in schema else kind
    return None, f"{subject} must be {kind}" + (f", not {shown}" if shown else "")


def _unknown_key(table: dict[str, Any], schema: dict[str, Any]) -> tuple[str, str]:
    known = schema["properties"]
    patterns = schema.get("patternProperties", {})
    key = next(k for k in table if k not in known and not any(re.search(p, k) for p in patterns))
    actions = [each for each in table if each in ACTIONS]
    if "when" in known and len(actions) > 1:
        first, second = actions[:2]
        return second, f"`{first}` and `{second}` are two steps; start each with `- `"
    return key, f"unknown key `{key}`{suggestion(key, known)}"
