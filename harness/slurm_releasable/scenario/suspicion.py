"""What the checker's rules report, and the promises' time limits."""

from dataclasses import dataclass

RESUME_SECONDS = 10.0
AGREE_SECONDS = 30.0
STEP_START_SECONDS = 5.0
"""What a suspend may lose to a victim whose step is starting, or that is between two steps."""


@dataclass(frozen=True)
class Suspicion:
    """A state that breaks a promise if it lasts longer than `limit` seconds."""

    key: tuple[object, ...]
    promise: str
    limit: float
    evidence: str
