"""Whatever is done to a trace, it is read or refused, and never crashes a reader or the plan."""

import json
import random

import pytest

from slurm_releasable.errors import InputError
from slurm_releasable.replay.assign import Rules
from slurm_releasable.replay.plan import make_plan
from slurm_releasable.replay.window import Window, choose
from slurm_releasable.trace.model import Trace
from slurm_releasable.trace.reader import DEFAULT_TRACE, read_jobs
from slurm_releasable.trace.summary import summarize

LINES = DEFAULT_TRACE.read_text().splitlines(keepends=True)[:5]
EVENT = {"v": 1, "time": 1772409600, "job": 1, "resource": "license/a", "count": 2, "cpus": 1}
JOB = {"job_id": 1, "time": {"submission": 9, "start": 9, "elapsed": 5}, "required": {"CPUs": 1}}
SAMPLES = {
    "parsable": "".join(LINES),
    "no header": "".join(LINES[1:]),
    "commas": "".join(LINES).replace("|", ","),
    "fixed": "JobID JobName     Submit Elapsed NCPUS\n----- ------- ---------- ------- -----\n"
    + "    1       a 1772409600   01:00     2\n" * 3,
    "swf": "; MaxProcs: 8\n" + ("1 0 0 5 2" + " -1" * 13 + "\n") * 3,
    "json": json.dumps({"jobs": [JOB, JOB]}),
    "log": "".join(
        json.dumps(EVENT | {"event": kind}) + "\n"
        for kind in ("load", "start", "hold", "launch", "drain", "resume", "rollback", "end")
    ),
}
PIECES = ["", "\n", "|", ",", " ", '"', "-", "0", "9" * 30, "1e999", "null", "[]", "\0", "²", "."]


@pytest.mark.parametrize("kind", SAMPLES)
def test_damage(kind, tmp_path):
    chance, path, planned = random.Random(kind), tmp_path / "trace", 0
    for _ in range(150):
        text = SAMPLES[kind]
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(PIECES) + text[at + chance.choice([0, 1, 2, 40]) :]
        path.write_text(text, encoding="utf-8")
        trace = Trace(path)
        try:
            jobs = list(read_jobs(trace))
            json.dumps(summarize(trace, jobs), allow_nan=False)
            plan = make_plan(trace, choose(trace, jobs, Window()), None, Rules())
        except InputError:
            continue
        assert all(job.submit >= 0 and job.run_seconds >= 0 for job in plan.jobs), text
        planned += 1
    assert planned
