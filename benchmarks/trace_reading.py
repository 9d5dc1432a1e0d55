"""Time `trace` and `report` on large made-up files, beside a loop that only splits their lines.

Usage: python benchmarks/trace_reading.py [JOBS...]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

BASELINE = "import sys\nfor line in open(sys.argv[1]): line.split(sys.argv[2] or None)\nprint(0)"


def sacct(jobs: int) -> Iterator[str]:
    """Each job has a batch and an extern step, as it has without --allocations."""
    chance = random.Random(1)
    yield "JobID|User|Partition|QOS|State|Submit|Start|End|Elapsed|Timelimit|AllocTRES|JobName\n"
    for job in range(1, jobs + 1):
        submit = datetime(2026, 1, 1) + timedelta(seconds=job * 10)
        run = timedelta(seconds=chance.randrange(86400))
        times = (
            f"{submit.isoformat()}|{submit.isoformat()}|{(submit + run).isoformat()}|{run!s:0>8}"
        )
        tres = f"cpu={chance.randint(1, 64)},license/abaqus={chance.randint(5, 30)},mem=8G,node=1"
        yield f"{job}|u{job % 300}|batch|normal|COMPLETED|{times}|1-00:00:00|{tres}|run{job}\n"
        for step in ("batch", "extern"):
            yield f"{job}.{step}||||COMPLETED|{times}||{tres}|{step}\n"


def swf(jobs: int) -> Iterator[str]:
    chance = random.Random(1)
    for job in range(1, jobs + 1):
        run, cpus = chance.randrange(86400), chance.randint(1, 64)
        yield f"{job} {job * 10} 5 {run} {cpus} -1 -1 {cpus} 86400 -1 1 {job % 99} 1 -1 1 1 -1 -1\n"


def events(jobs: int) -> Iterator[str]:
    """Each job starts, is seen by the license server, and ends."""
    chance = random.Random(1)
    for job in range(1, jobs + 1):
        at, count = 1767225600 + job * 30, chance.randint(5, 30)
        line = {"v": 1, "job": job, "resource": "license/abaqus", "count": count, "cause": None}
        start = {"event": "start", "time": at, "submit": at - 5, "cpus": 4, "name": f"run{job}"}
        owner = {"user": f"u{job % 300}", "account": f"a{job % 20}", "partition": "batch"}
        use = {"event": "use", "time": at + 20, "requested": count, "checked_out": 5}
        end = {"event": "end", "time": at + chance.randint(30, 900), "state": "COMPLETED"}
        yield from (json.dumps(line | more) + "\n" for more in (start | owner, use, end))


def measure(*arguments: str) -> tuple[float, float, float, bytes]:
    """Elapsed seconds, CPU seconds, peak megabytes and the output."""
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as child:
        assert child.stdout
        output = child.stdout.read()
        usage = os.wait4(child.pid, 0)[2]
    cpu = usage.ru_utime + usage.ru_stime
    return time.perf_counter() - began, cpu, usage.ru_maxrss / 1024, output


def main() -> None:
    print("format  command      jobs  elapsed s  CPU s  peak MB  CPU / splitting only")
    sizes = [int(count) for count in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder:
        path, page = Path(folder, "trace"), Path(folder, "page.html")
        for write, delimiter, usual in (
            (sacct, "|", 10**6),
            (swf, "", 10**6),
            (events, ",", 300_000),
        ):
            commands = [["trace", "--json"]]
            if write is events:
                commands.append(["report", "--html", str(page)])
            for jobs in sizes or [usual]:
                with path.open("w") as file:
                    file.writelines(write(jobs))
                baseline = measure("-c", BASELINE, str(path), delimiter)[1]
                for command in commands:
                    elapsed, cpu, peak, output = measure(
                        "-m", "slurm_releasable", *command, str(path)
                    )
                    assert (
                        f'"replayable": {jobs},'.encode() in output
                        or f" {jobs} (".encode() in output
                    )
                    figures = f"{elapsed:10.1f} {cpu:6.1f} {peak:8.0f} {cpu / baseline:8.1f}"
                    print(f"{write.__name__:7} {command[0]:7} {jobs:9} {figures}", flush=True)


if __name__ == "__main__":
    main()
