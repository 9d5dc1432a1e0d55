"""What the machine that runs the harness offers."""

import os

CLUSTERS_PER_CORE = 4
"""Scenarios mostly wait, so several run well on one core."""
_MOST_CLUSTERS = 32
"""A machine without namespaces has ports for few more."""


def cores() -> int:
    """Those that this process may use, which a batch job or `taskset` can limit."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def clusters_at_once(per_core: int = CLUSTERS_PER_CORE) -> int:
    return min(per_core * cores(), _MOST_CLUSTERS)


def is_ci() -> bool:
    """CI services set this variable. There, a test must not be skipped for a missing program."""
    return os.environ.get("CI", "").lower() not in ("", "0", "false", "no")
