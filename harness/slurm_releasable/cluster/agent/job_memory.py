"""Read what the kernel counts of each job's memory, under cgroup v2."""

import contextlib
import re
import time
from pathlib import Path
from typing import Any

_OOM_KILLS = re.compile(r"^oom_kill (\d+)", re.M)


def _oom_kills(path: Path) -> int:
    found = _OOM_KILLS.search(path.read_text())
    return int(found[1]) if found else 0


def read() -> dict[str, Any]:
    """Each job's resident bytes and OOM kills, and the kernel's count, which outlives a job."""
    began, jobs = time.time(), {}
    for job in Path("/sys/fs/cgroup/system.slice").glob("*slurmstepd.scope/job_*"):
        with contextlib.suppress(OSError):
            resident = int((job / "memory.current").read_text())
            jobs[job.name.removeprefix("job_")] = resident, _oom_kills(job / "memory.events")
    kills = _oom_kills(Path("/proc/vmstat"))
    return {"began": began, "jobs": jobs, "oom_kills": kills}
