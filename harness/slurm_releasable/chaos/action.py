"""One thing that a run does, with its undoing."""

from dataclasses import dataclass, field
from typing import Any

Step = dict[str, Any]


@dataclass(frozen=True)
class Action:
    steps: list[Step]
    subject: str = ""
    """What it occupies until it is undone, so that no other action touches that meanwhile."""
    undo: list[Step] = field(default_factory=list)
    lasts: float = 0.0
    """Seconds until the undoing."""
