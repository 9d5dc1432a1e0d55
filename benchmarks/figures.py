"""What a benchmark reports: samples, a baseline from the same run, and a target."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Series:
    name: str
    samples: Sequence[float]

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    @property
    def quartiles(self) -> tuple[float, float]:
        if len(self.samples) == 1:
            return self.median, self.median
        lower, _, upper = statistics.quantiles(self.samples, method="inclusive")
        return lower, upper

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "median": self.median,
            "quartiles": self.quartiles,
            "samples": list(self.samples),
        }


@dataclass(frozen=True)
class Target:
    of: Literal["ratio", "median", "worst", "difference"]
    bound: float
    at_least: bool = False

    def __str__(self) -> str:
        return f"{self.of} {'>=' if self.at_least else '<='} {self.bound:g}"


@dataclass(frozen=True)
class Figure:
    measure: str
    unit: str
    ours: Series
    baseline: Series | None = None
    target: Target | None = None
    paired: bool = False
    """The samples were taken in turns. The ratio is then the median of each turn's own."""
    details: dict[str, float] = field(default_factory=dict)

    @property
    def ratios(self) -> Series | None:
        if self.baseline is None or min(self.baseline.samples) <= 0:
            return None
        if not self.paired:
            return Series("ratio", [self.ours.median / self.baseline.median])
        pairs = zip(self.ours.samples, self.baseline.samples, strict=True)
        return Series("ratio", [ours / theirs for ours, theirs in pairs])

    @property
    def holds(self) -> bool | None:
        """None if there is no target."""
        if self.target is None:
            return None
        value = {
            "ratio": self.ratios.median if self.ratios else None,
            "median": self.ours.median,
            "worst": (min if self.target.at_least else max)(self.ours.samples),
            "difference": self.ours.median - self.baseline.median if self.baseline else None,
        }[self.target.of]
        if value is None:
            return False
        return value >= self.target.bound if self.target.at_least else value <= self.target.bound

    def as_json(self) -> dict[str, Any]:
        return {
            "measure": self.measure,
            "unit": self.unit,
            "ours": self.ours.as_json(),
            "baseline": self.baseline and self.baseline.as_json(),
            "ratio": self.ratios and self.ratios.as_json(),
            "target": self.target and str(self.target),
            "holds": self.holds,
            "details": self.details,
        }


def _number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:#.3g}"


def _with_spread(series: Series) -> str:
    if len(series.samples) == 1:
        return _number(series.median)
    return f"{_number(series.median)} ({' to '.join(map(_number, series.quartiles))})"


def describe(figure: Figure) -> str:
    """Each median, with its quartiles in parentheses."""
    sides = [each for each in (figure.ours, figure.baseline) if each]
    parts = [f"{each.name} {_with_spread(each)} {figure.unit}" for each in sides]
    if figure.ratios:
        parts.append(f"ratio {_with_spread(figure.ratios)}")
    notes = [f"{name} {value:g}" for name, value in figure.details.items()]
    if figure.target and figure.target.of == "worst":
        notes.append(f"range {min(figure.ours.samples):.4g} to {max(figure.ours.samples):.4g}")
    notes.append(f"samples {len(figure.ours.samples)}")
    verdict = f": {figure.target} {'holds' if figure.holds else 'MISSED'}" if figure.target else ""
    return f"{figure.measure}{verdict}\n    {', '.join(parts)} [{', '.join(notes)}]"
