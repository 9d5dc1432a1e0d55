"""Play a plan on a real cluster, and keep it as a file if it fails."""

import contextlib
import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slurm_releasable.chaos import counts
from slurm_releasable.chaos.plan import Plan
from slurm_releasable.errors import InputError
from slurm_releasable.scenario.load import load_text
from slurm_releasable.scenario.model import Scenario
from slurm_releasable.scenario.runner import Outcome, Runner


@dataclass(frozen=True)
class Result:
    plan: Plan
    outcome: Outcome
    played: int
    """How many of the plan's steps were begun."""
    saved: Path | None

    def as_json(self) -> dict[str, Any]:
        outcome, steps = self.outcome, counts.count_steps(self.plan.entries[: self.played])
        return {
            "version": 1,
            "seed": self.plan.seed,
            "duration": self.plan.seconds,
            "sanitizer": outcome.scenario.spec.sanitizer,
            "cluster": dataclasses.asdict(self.plan.chaos_cluster),
            "status": outcome.status,
            "seconds": round(outcome.seconds, 1),
            **counts.count_events(outcome.event_log),
            **{group: sum(kinds.values()) for group, kinds in steps.items()},
            "kinds": steps,
            "message": outcome.message or None,
            "step": outcome.step,
            "place": outcome.place,
            "scenario": str(self.saved) if self.saved else None,
            "logs": str(outcome.logs) if outcome.logs else None,
        }


def play(plan: Plan, runner: Runner, progress: Callable[[str], None]) -> Result:
    """The file is written first, so that a run that is killed leaves it too."""
    text = plan.text()
    path = _new_file(runner.logs / "chaos", f"seed-{plan.seed}", text)
    (scenario,) = load_text(text, str(path))
    played = faults = 0

    def on_progress(_: Scenario, doing: str) -> None:
        nonlocal played, faults
        if played < len(plan.entries) and doing == str(scenario.steps[played]):
            entry = plan.entries[played]
            played += 1
            faults += bool(entry.counts_as and entry.counts_as[0] == "faults")
            when = f"{entry.time:.0f} of {plan.seconds:g} s"
            doing = f"{when if entry.time < plan.seconds else 'drain'}, {faults} faults: {doing}"
        progress(doing)

    runner.on_progress = on_progress
    (outcome,) = runner.run_all([scenario], 1, lambda _: None)
    if outcome.status != "passed" or runner.always_save_logs:
        return Result(plan, outcome, played, path)
    path.unlink()
    for folder in (path.parent, runner.logs):
        with contextlib.suppress(OSError):
            folder.rmdir()
    return Result(plan, outcome, played, None)


def _new_file(folder: Path, stem: str, text: str) -> Path:
    """An earlier failure of the same seed may be rare, so it is never overwritten."""
    path, number = folder / f"{stem}.yaml", 1
    try:
        folder.mkdir(parents=True, exist_ok=True)
        while True:
            with contextlib.suppress(FileExistsError), path.open("x", encoding="utf-8") as file:
                file.write(text)
                return path
            number += 1
            path = folder / f"{stem}.{number}.yaml"
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from None
