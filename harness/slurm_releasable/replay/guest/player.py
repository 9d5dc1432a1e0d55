"""Submit the jobs of plan.json on time, and print what happens as JSON Lines.

Every time that is printed is in trace seconds. The container ends with its owner, so nothing
is stopped or removed here.
"""

import json
import os
import re
import threading
import time
import traceback
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from .daemons import ClusterError, FastCluster
from .logs import JobLog, Tail

_ACTIVE = {"PENDING", "CONFIGURING", "RUNNING", "SUSPENDED", "COMPLETING", "REQUEUED", "SUBMITTED"}
_REQUEUED = re.compile(r"preempted JobId=(\d+) has been requeued .* for JobId=(\d+)")
_LICENSE = re.compile(r"LicenseName=(\S+) +Total=(\d+) Used=(\d+)")
_POLL_SECONDS = 0.4
_MOST_MISSES = 3
_printing = threading.Lock()


def say(kind: str, **fields: object) -> None:
    with _printing:
        print(json.dumps({"kind": kind, **fields}), flush=True)


class Player:
    def __init__(self, plan: dict[str, Any], cluster: FastCluster) -> None:
        self._plan, self._cluster = plan, cluster
        self._processes, self._events = JobLog(), Tail("releasable.jsonl")
        self._controller_log = Tail("slurmctld.log")
        # Held while a job is being submitted or the queue is being read into the fields below.
        self._lock = threading.Lock()
        self._index_of: dict[int, int] = {}
        self._active: dict[int, list[str]] = {}
        self._marks: Counter[tuple[int, str]] = Counter()
        self._submitted = self._misses = self._silences = 0
        self._patience = max(3, 30 / cluster.speed)
        self._origin = cluster.fast_time(time.monotonic() + 0.1)

    def _trace_time(self, real: float | None = None) -> float:
        return self._cluster.fast_time(time.monotonic() if real is None else real) - self._origin

    def play(self) -> None:
        submitting = ThreadPoolExecutor(1).submit(self._submit_all)
        while self._submitted < len(self._plan["jobs"]) or self._active:
            time.sleep(_POLL_SECONDS)
            self._cluster.check_alive()
            if submitting.done():
                submitting.result()
            self._poll()
        self._poll()

    def _submit_all(self) -> None:
        for index, job in enumerate(self._plan["jobs"]):
            while (early := job["submit"] - self._trace_time()) > 0:
                time.sleep(min(early / self._cluster.speed, 0.05))
            if job["after"]:
                self._wait_for(job["after"])
            speed = self._cluster.speed
            zero = -self._cluster.fast_time(0) / speed
            numbers = (index, job["run_seconds"] / speed, job["launch_credit"], speed, zero)
            script = ["job.sh", *map(str, (*numbers, job["outlasts"], self._patience))]
            with self._lock:
                answer = self._cluster.run("sbatch", "--parsable", *job["options"], *script)
                if answer.returncode:
                    say("refused", job=index, message=answer.stderr.strip())
                else:
                    self._index_of[int(answer.stdout)] = index
                    self._active[index] = ["SUBMITTED"]
                    say("submitted", job=index, time=self._trace_time())
                self._submitted += 1

    def _wait_for(self, marks: list[list[Any]]) -> None:
        """Keep an event log's order, unless this run has plainly gone another way."""
        deadline = time.monotonic() + self._patience
        while self._misses < _MOST_MISSES:
            with self._lock:
                self._read_logs()
            if all(self._marks[index, mark] >= count for index, mark, count in marks):
                self._misses = 0
                return
            if time.monotonic() > deadline:
                self._misses += 1
                return
            time.sleep(0.01)

    def _poll(self) -> None:
        asked, known = self._trace_time(), set(self._active)
        queue = self._cluster.run("squeue", "-ha", "--states=all", "--format=%i|%T|%S|%e|%V|%N|%r")
        licenses = self._cluster.run("scontrol", "--oneliner", "show", "licenses").stdout
        self._silences = self._silences + 1 if queue.returncode else 0
        if self._silences > _MOST_MISSES:
            raise ClusterError(f"slurmctld does not answer: {queue.stderr.strip()}")
        if queue.returncode:
            return
        rows = [line.split("|", 6) for line in queue.stdout.splitlines()]
        with self._lock:
            suspended = (int(number) for number, state, *_ in rows if state == "SUSPENDED")
            self._read_logs(self._index_of.get(number, -1) for number in suspended)
            for number, *fields in rows:
                index = self._index_of.get(int(number), -1)
                known.discard(index)
                if index in self._active and self._active[index] != fields:
                    self._changed(number, index, fields)
            for index in known:
                self._changed("", index, ["FORGOTTEN", "", "", "", "", ""])
            counts = {name: [int(used), int(of)] for name, of, used in _LICENSE.findall(licenses)}
            say("poll", time=asked, licenses=counts, load=os.getloadavg()[0])
            if not self._active and self._submitted < len(self._plan["jobs"]):
                due = self._plan["jobs"][self._submitted]["submit"]
                self._origin -= max(0, due - self._trace_time() - 0.1 * self._cluster.speed)

    def _changed(self, number: str, index: int, fields: list[str]) -> None:
        state, start, end, submit, nodes, reason = fields
        # Slurm cuts its times down to whole seconds.
        times = [
            int(text) + 0.5 - self._origin if text.isdigit() else None for text in (start, end)
        ]
        say("state", job=index, state=state, start=times[0], end=times[1], nodes=nodes, why=reason)
        before, self._active[index] = self._active[index], fields
        if state not in _ACTIVE:
            del self._active[index]
        # A requeued job waits for its credential to expire, which had to be made very long.
        elif reason == "BeginTime" and (before[3:4], before[-1]) != ([submit], reason):
            now = self._cluster.fast_time(time.monotonic())
            delay = max(0, round(int(submit) + self._plan["requeue_delay"] - now))
            self._cluster.run("scontrol", "update", f"JobId={number}", f"StartTime=now+{delay}")

    def _read_logs(self, suspended: Iterable[int] = ()) -> None:
        for index, what, real in self._processes.marks(suspended):
            self._marks[index, what] += 1
            say("process", job=index, what=what, time=self._trace_time(real))
        for line in self._events.lines():
            event = json.loads(line)
            job, other = (self._index_of.get(event.get(key)) for key in ("job", "other"))
            if job is not None:
                when = event["time"] - self._origin
                say(
                    "event",
                    job=job,
                    what=event["event"],
                    time=when,
                    other=other,
                    why=event["cause"],
                )
        for line in self._controller_log.lines():
            if match := _REQUEUED.search(line):
                victim, other = (self._index_of.get(int(number)) for number in match.groups())
                say("requeued", job=victim, other=other, time=self._trace_time())


def main() -> None:
    plan = json.loads(Path("plan.json").read_text())
    try:
        cluster = FastCluster(plan["speed"])
        if plan["sacctmgr"]:
            cluster.start_accounting(plan["database"], plan["sacctmgr"])
        cluster.start(plan["nodes"])
        Player(plan, cluster).play()
    except ClusterError as error:
        say("failed", message=str(error))
    except Exception:
        say("failed", message=f"the player crashed. {traceback.format_exc()}")
    else:
        say("finished")


if __name__ == "__main__":
    main()
