"""Read YAML with every scalar as its text, and remember the line of everything.

PyYAML's own reading turns OFF into false and 1:30:00 into 5400, and accepts a key twice.
"""

import re
from collections.abc import Mapping
from typing import Any

import yaml

from slurm_releasable.errors import InputError

MAX_CHARACTERS = 4 * 1024 * 1024
MAX_DEPTH = 32
MAX_VALUES = 200_000
PLACEHOLDER = re.compile(r"<([A-Za-z][\w.+-]*)>")


class Table(dict[str, Any]):
    """A mapping. `lines` has the line of each key."""

    def __init__(self, line: int) -> None:
        super().__init__()
        self.line = line
        self.lines: dict[str, int] = {}


class Items(list[Any]):
    """A sequence. `lines` has the line of each item."""

    def __init__(self, line: int) -> None:
        super().__init__()
        self.line = line
        self.lines: list[int] = []


class _ShallowLoader(yaml.BaseLoader):
    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            problem = f"nested deeper than the limit of {MAX_DEPTH} levels"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=self.get_mark())
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


def compose(text: str, file: str) -> yaml.Node | None:
    try:
        node: yaml.Node | None = yaml.compose(text.rstrip("\x1a"), _ShallowLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        cause = f"not valid YAML: {error.problem}"
        if "'\\t'" in cause:
            cause += "; indent with spaces"
        elif "mapping values are not allowed" in cause:
            cause += "; check the indentation, and quote a value that holds `: `"
        raise InputError(cause, file, mark.line + 1 if mark else None) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"not valid YAML: {error.reason}", file, line) from None
    return node


class Builder:
    """Makes Python values of nodes, putting each variable's node in place of its `<name>`."""

    def __init__(self, file: str, variables: Mapping[str, yaml.Node] | None = None) -> None:
        self._file = file
        self._variables = variables or {}
        self._count = 0

    def build(self, node: yaml.Node, depth: int = 0) -> Any:
        self._count += 1
        if self._count > MAX_VALUES or depth > MAX_DEPTH:
            limits = f"{MAX_VALUES:,} values or {MAX_DEPTH} levels"
            raise self._error(f"aliases or variants expand past the limit of {limits}", node)
        if isinstance(node, yaml.MappingNode):
            return self._table(node, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return self._items(node, depth + 1)
        whole = PLACEHOLDER.fullmatch(node.value)
        if whole and whole[1] in self._variables:
            return self.build(self._variables[whole[1]], depth + 1)
        text = PLACEHOLDER.sub(lambda found: self._text_of(found, node, depth), node.value)
        if len(text) > MAX_CHARACTERS:
            raise self._error(f"a value passes the limit of {MAX_CHARACTERS:,} characters", node)
        return text

    def _error(self, cause: str, node: yaml.Node) -> InputError:
        return InputError(cause, self._file, node.start_mark.line + 1)

    def _text_of(self, found: re.Match[str], node: yaml.Node, depth: int) -> str:
        if found[1] not in self._variables:
            return found[0]
        value = self.build(self._variables[found[1]], depth + 1)
        if not isinstance(value, str):
            raise self._error(f"{found[0]} is not text, so it must stand alone", node)
        return value

    def _table(self, node: yaml.MappingNode, depth: int) -> Table:
        table = Table(node.start_mark.line + 1)
        merged = Table(table.line)
        for key_node, value_node in node.value:
            key, value = self.build(key_node, depth), self.build(value_node, depth)
            if not isinstance(key, str):
                raise self._error("a key must be text", key_node)
            if key == "<<" and isinstance(value, Table):
                merged = value
            elif key in table:
                raise self._error(f"`{key}` is already given on line {table.lines[key]}", key_node)
            else:
                table[key] = value
                table.lines[key] = key_node.start_mark.line + 1
        for key in merged.keys() - table.keys():
            table[key], table.lines[key] = merged[key], merged.lines[key]
        return table

    def _items(self, node: yaml.SequenceNode, depth: int) -> Items:
        items = Items(node.start_mark.line + 1)
        for child in node.value:
            value = self.build(child, depth)
            if isinstance(value, Items):  # no list holds lists, so a named list is spliced in
                items.extend(value)
                items.lines.extend(value.lines)
            else:
                items.append(value)
                items.lines.append(child.start_mark.line + 1)
        return items
