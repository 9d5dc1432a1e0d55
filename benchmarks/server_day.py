"""A day on the stand-in server, with desktops and with jobs that take more than they ask for."""

import dataclasses
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.bench import Bench, output
from benchmarks.figures import Figure, Series, Target
from benchmarks.policies import Record, clusters, now, on_each, policy_spec
from benchmarks.tokens import POOL, Window, close_window, useful_token_seconds
from slurm_releasable.cluster.base import Cluster
from slurm_releasable.cluster.spec import ClusterSpec

_POLL_SECONDS = 2
"""Both sides ask the server this often, as the day is short."""
_UNSEEN_SECONDS = _POLL_SECONDS + 2.0
"""A checkout is unknown to a job's start for so long: a poll, a query and a launch."""
_JOB_EVERY, _DESKTOP_EVERY, _DESKTOPS = 2.0, 12.0, 3
_SYNC = f"""while :; do
    releasable license-server --server 27000@ctl --feature abaqus --sync abaqus@flex
    sleep {_POLL_SECONDS}
done"""


@dataclass(frozen=True)
class _Job:
    time: float
    asks: int
    takes: int
    seconds: int
    partition: str

    def command(self, license_name: str) -> str:
        solver = (
            f"exec solver --work {self.seconds} --tokens abaqus:{self.takes} --when-refused die"
        )
        request = f"-L {license_name}:{self.asks}" if self.asks else ""
        return f"sbatch --parsable -o /dev/null -p {self.partition} {request} --wrap '{solver}'"


@dataclass(frozen=True)
class _Desktop:
    time: float
    name: str
    takes: int

    def command(self) -> str:
        if not self.takes:
            return f"stand-in-server checkin {self.name}"
        return f"stand-in-server checkout {self.name} abaqus:{self.takes}"


@dataclass(frozen=True)
class _Day:
    began: float
    window: Window
    jobs: dict[int, _Job]

    def is_correct(self, record: Record) -> bool:
        job = self.jobs.get(record["job"])
        return bool(job and job.asks == job.takes)

    def refusals(self) -> list[Record]:
        """Of the jobs that asked correctly. Each dies of its first."""
        refused = (each for each in self.window.history if each["event"] == "refusal")
        return list(filter(self.is_correct, refused))

    def unseen_before(self, refusal: Record) -> list[Record]:
        """The checkouts since the last query that nobody had asked Slurm for."""
        return [
            each
            for each in self.window.history
            if each["event"] == "checkout" and not self.is_correct(each)
            if 0 <= refusal["time"] - each["time"] <= _UNSEEN_SECONDS
        ]

    def use(self) -> float:
        useful = useful_token_seconds(self.window.history, self.began, self.window.ended)
        return 100 * useful / (POOL * (self.window.ended - self.began))


def _job(rng: random.Random, moment: float) -> _Job:
    takes, kind = rng.choice((2, 4, 4, 6, 8)), rng.random()
    asks = 0 if kind < 0.1 else 1 if kind < 0.2 else takes
    if kind > 0.9:
        return _Job(moment, asks, takes, rng.randint(4, 8), "urgent")
    return _Job(moment, asks, takes, rng.randint(10, 30), "low")


def _plan(seconds: int) -> list[_Job | _Desktop]:
    """The jobs want somewhat more than the pool, and the desktops a fifth of it."""
    rng = random.Random(1)
    jobs = [_job(rng, rng.uniform(0, seconds)) for _ in range(round(seconds / _JOB_EVERY))]
    desktops = [
        _Desktop(rng.uniform(0, seconds), f"pc{rng.randrange(_DESKTOPS)}", rng.choice((0, 2, 4, 6)))
        for _ in range(round(seconds / _DESKTOP_EVERY))
    ]
    steps: list[_Job | _Desktop] = [*jobs, *desktops]
    return sorted(steps, key=lambda each: each.time)


def _play(cluster: Cluster, seconds: int) -> _Day:
    is_stock, jobs = cluster.spec.select == "stock", {}
    if is_stock:
        cluster.start(_SYNC, lambda *_: None).send(b"")
    start, began = time.monotonic(), now(cluster)
    for step in _plan(seconds):
        time.sleep(max(0, start + step.time - time.monotonic()))
        if isinstance(step, _Desktop):
            cluster.run(step.command())  # It may be refused.
        else:
            jobs[int(output(cluster, step.command("abaqus@flex" if is_stock else "abaqus")))] = step
    time.sleep(max(0, start + seconds - time.monotonic()))
    return _Day(began, close_window(cluster), jobs)


def _specs() -> dict[str, ClusterSpec]:
    rules = f"Server=27000@ctl PollInterval={_POLL_SECONDS}"
    database = "AccountingStorageType=accounting_storage/slurmdbd"
    remote = f"add resource name=abaqus server=flex count={POOL} type=license"
    stock = policy_spec("stock suspend", "n1 CPUs=64", POOL, database)
    return {
        "plugin": policy_spec("plugin", "n1 CPUs=64", POOL, rules=rules),
        "stock with --sync": dataclasses.replace(stock, sacctmgr=(remote,)),
    }


def server_day(bench: Bench) -> Iterator[Figure]:
    seconds = bench.sizes.mixed_seconds
    with clusters(bench, _specs()) as running:
        played = on_each(running, lambda cluster: _play(cluster, seconds))
        days = {name: played[name] for name in running}

    def refused(measure: str, excuse: str, target: Target | None = None) -> Figure:
        """`excuse` is a key of the checkouts that excuse a refusal."""
        ours, baseline = (
            Series(
                name,
                [sum(all(excuse not in c for c in day.unseen_before(r)) for r in day.refusals())],
            )
            for name, day in days.items()
        )
        correct = sum(job.asks == job.takes for job in days["plugin"].jobs.values())
        return Figure(measure, "jobs", ours, baseline, target, details={"correct jobs": correct})

    measure = "correct jobs that were refused"
    yield refused(measure, "")
    yield refused(f"{measure}, with no new desktop since the query", "desktop", Target("worst", 0))
    yield refused(f"{measure}, with no checkout beyond a request since the query", "job")
    ours, baseline = (Series(name, [day.use()]) for name, day in days.items())
    yield Figure(f"tokens doing jobs' work over {seconds} s", "%", ours, baseline)
