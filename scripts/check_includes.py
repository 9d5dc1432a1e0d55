#!/usr/bin/env python3
"""Check that the includes of the C sources point one way, and that no modules form a cycle.

Usage: scripts/check_includes.py [SRC]. A module is the .c and the .h of one name in one folder.
The exit status is 1 if a rule is broken, and 2 if SRC has no C sources.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_SELECT = "plugins/select/cons_tres_releasable"
_COMMON = "common"
_STATE, _VERIFY, _POLICY, _HANDOVER = _CORE = tuple(
    f"{_SELECT}/core/{name}" for name in ("state", "verify", "policy", "handover")
)
_MAY_INCLUDE = {
    _COMMON: (),
    _STATE: (_COMMON,),
    _VERIFY: (_COMMON, _STATE),
    _POLICY: (_COMMON, _STATE),
    _HANDOVER: (_COMMON, _STATE, _VERIFY, _POLICY),
    f"{_SELECT}/slurm": (_COMMON, *_CORE),
    "plugins/proctrack": (_COMMON, *_CORE),
    "planner": (_COMMON, *_CORE),
}
"""Each layer, as a folder under src/, and the layers that it may include besides itself."""

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(["<])([^">\n]+)[">]', re.M)
_COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', re.S)


@dataclass(frozen=True)
class Include:
    file: str
    line: int
    name: str
    target: str | None
    """The file of ours that it names, if any."""
    is_quoted: bool

    @property
    def is_slurms(self) -> bool:
        prefixes = ("src/",) if self.is_quoted else ("src/", "slurm/")
        return not self.target and self.name.startswith(prefixes)

    def problem(self, cause: str) -> str:
        return f"src/{self.file}:{self.line}: {self.name}: {cause}"


def _layer(file: str) -> str | None:
    return next((layer for layer in _MAY_INCLUDE if file.startswith(f"{layer}/")), None)


def _short(path: str) -> str:
    return path.removeprefix(f"{_SELECT}/")


def _without_comments(text: str) -> str:
    def blank(found: re.Match[str]) -> str:
        return found[0] if found[0].startswith('"') else "\n" * found[0].count("\n")

    return _COMMENT_OR_STRING.sub(blank, text)


def _read_includes(src: Path, file: str, files: set[str]) -> Iterator[Include]:
    text = _without_comments((src / file).read_text(encoding="utf-8", errors="replace"))
    for found in _INCLUDE.finditer(text):
        name, is_quoted = found[2], found[1] == '"'
        # As the compiler looks: beside the file for a quoted name, then in the two roots.
        beside = [f"{file.rpartition('/')[0]}/{name}"] if is_quoted else []
        target = next((f for f in (*beside, name, f"{_SELECT}/{name}") if f in files), None)
        yield Include(file, text.count("\n", 0, found.start()) + 1, name, target, is_quoted)


def _headers_that_need_slurm(includes: list[Include]) -> set[str]:
    """Directly, or through other headers."""
    found: set[str] = set()
    while more := {i.file for i in includes if i.is_slurms or i.target in found} - found:
        found |= more
    return found


def _wrong_directions(includes: list[Include]) -> Iterator[str]:
    need_slurm = _headers_that_need_slurm(includes)
    for include in includes:
        if not (layer := _layer(include.file)):
            continue
        if include.target:
            other = _layer(include.target)
            if other and other not in (layer, *_MAY_INCLUDE[layer]):
                yield include.problem(f"{_short(layer)}/ may not include {_short(other)}/")
            elif layer in _CORE and other == _COMMON and include.target in need_slurm:
                yield include.problem("core/ may not include a header that includes Slurm's")
        elif include.is_slurms:
            if layer in _CORE:
                yield include.problem("core/ may not include Slurm's headers")
            elif layer == "planner":
                yield include.problem("planner/ may not include Slurm's headers")
        elif include.is_quoted:
            yield include.problem(f"no such file beside it, under src/ or under src/{_SELECT}/")


def _cycles(includes: list[Include]) -> Iterator[str]:
    """Takes one edge out of each cycle that it finds, so that one run shows them all."""
    edges: dict[str, dict[str, Include]] = {}
    for include in includes:
        if include.target:
            module, other = (name.rpartition(".")[0] for name in (include.file, include.target))
            if module != other:
                edges.setdefault(module, {}).setdefault(other, include)
    while True:
        try:
            graphlib.TopologicalSorter(edges).prepare()
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            closing = edges[cycle[-2]].pop(cycle[-1])
            yield closing.problem(f"closes the cycle {' -> '.join(map(_short, cycle))}")
        else:
            return


def _sources(src: Path) -> list[str]:
    return sorted(path.relative_to(src).as_posix() for path in src.rglob("*.[ch]"))


def problems(src: Path) -> list[str]:
    files = _sources(src)
    includes = [each for file in files for each in _read_includes(src, file, set(files))]
    cause = "is in no layer; move it, or add its folder to scripts/check_includes.py"
    strays = [f"src/{file}: {cause}" for file in files if not _layer(file)]
    return [*strays, *_wrong_directions(includes), *_cycles(includes)]


def main(arguments: list[str]) -> int:
    src = Path(arguments[0]) if arguments else Path(__file__).parents[1] / "src"
    if len(arguments) > 1 or not _sources(src):
        print("usage: scripts/check_includes.py [FOLDER OF C SOURCES]", file=sys.stderr)
        return 2
    found = problems(src)
    for problem in found:
        print(problem, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
