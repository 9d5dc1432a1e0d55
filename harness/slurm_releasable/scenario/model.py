"""A scenario, ready to run: one variant of one file."""

import dataclasses
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml

from slurm_releasable.cluster.backend import Backend
from slurm_releasable.cluster.spec import ClusterSpec
from slurm_releasable.errors import InputError
from slurm_releasable.scenario.schema import ACTIONS
from slurm_releasable.scenario.variant_rewrite import VariantRewrite


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list) else value


@dataclass(frozen=True)
class Step:
    keys: Mapping[str, Any]
    """The step as the file has it."""
    file: str = "<step>"
    line: int | None = None

    @property
    def action(self) -> str:
        return next(key for key in self.keys if key in ACTIONS)

    @property
    def value(self) -> Any:
        return self.keys[self.action]

    @property
    def place(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"

    @property
    def inner(self) -> list["Step"]:
        """The steps of a `repeat`."""
        steps = self.keys.get("steps", [])
        return [Step(keys, self.file, getattr(keys, "line", self.line)) for keys in steps]

    def error(self, cause: str, within: Any = None, key: str | None = None) -> InputError:
        """At the line of that key of one of its mappings, if that is known."""
        return InputError(cause, self.file, getattr(within, "lines", {}).get(key, self.line))

    def words(self) -> list[str]:
        try:
            return shlex.split(str(self.value))
        except ValueError as error:
            raise self.error(f"cannot split into words: {error}") from None

    def __str__(self) -> str:
        shown = {key: _plain(value) for key, value in self.keys.items() if key != "steps"}
        text = yaml.dump(shown, default_flow_style=True, sort_keys=False, width=1 << 20)
        return " ".join(text.replace("'", "").split())[1:-1]


@dataclass(frozen=True)
class Scenario:
    name: str
    written: ClusterSpec
    """The cluster as the file has it, which `edit` steps change."""
    steps: tuple[Step, ...] = ()
    file: str = "<scenario>"
    variant: dict[str, str] = field(default_factory=dict)
    variant_rewrite: VariantRewrite = field(default_factory=VariantRewrite)
    requires: frozenset[str] = frozenset()
    allow_refusals: bool = False
    breaks: str | None = None
    compare: dict[str, str] = field(default_factory=dict)
    emulated: "Scenario | None" = None
    """The same story with the `times` for an emulated processor, if the file has `times`."""

    @property
    def spec(self) -> ClusterSpec:
        return self.variant_rewrite.spec(self.written)

    @property
    def label(self) -> str:
        """The file's stem, with the variant: `restart[gres-HOLDING]`."""
        stem = self.file.rpartition("/")[2].rpartition(".")[0] or self.file
        return stem + (f"[{'-'.join(self.variant.values())}]" if self.variant else "")

    def with_cluster(self, **changes: Any) -> "Scenario":
        """With other values for some fields of its ClusterSpec."""
        written = dataclasses.replace(self.written, **changes)
        emulated = self.emulated and self.emulated.with_cluster(**changes)
        return dataclasses.replace(self, written=written, emulated=emulated)

    def timed_for(self, backend: Backend) -> "Scenario":
        return self.emulated if self.emulated and backend.is_emulated else self


def walk(steps: list[Step] | tuple[Step, ...]) -> Iterator[Step]:
    """Each step, and those inside it."""
    for step in steps:
        yield step
        yield from walk(step.inner)
