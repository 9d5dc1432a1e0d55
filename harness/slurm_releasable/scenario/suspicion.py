"""What the checker's rules report, and the promises' time limits."""

from dataclasses import dataclass

RESUME_SECONDS = 10.0
AGREE_SECONDS = 30.0


@dataclass(frozen=True)
class Suspicion:
    """A state that breaks a promise if it lasts longer than `limit` seconds."""

    key: tuple[object, ...]
    promise: str
    limit: float
    evidence: str
