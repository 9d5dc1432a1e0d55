"""Choose the sizes to try, and search among them for the smallest that meets the targets."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

from slurm_releasable.errors import InputError
from slurm_releasable.plan.outcome import Outcome
from slurm_releasable.plan.simulator import Simulator, Trial
from slurm_releasable.plan.targets import Targets
from slurm_releasable.replay import accounts

MAX_SIZES = 1000
UNLIMITED = 10**12
_CURVE_POINTS = 10
_MOST_DISTINCT = 100_000
# How many sizes a search tries for each policy and pool, once it has a border.
_SEARCHED_JOBS, _FEWEST_SEARCHED, _MOST_SEARCHED = 1_000_000, 2, 300

Sizes = tuple[int, ...]


def check_listed(listed: Mapping[str, Sequence[int]]) -> None:
    if (count := math.prod(map(len, listed.values()))) > MAX_SIZES:
        raise InputError(f"--pool gives {count:,} sets of sizes, and the limit is {MAX_SIZES:,}")


class Sweep:
    def __init__(
        self,
        simulator: Simulator,
        policies: Sequence[str],
        targets: Targets,
        own_pools: Mapping[str, int] | None,
    ) -> None:
        self.simulator, self.policies, self.targets = simulator, policies, targets
        self.curve: list[Sizes] = []
        self.notes: list[str] = []
        self._workload = simulator.workload
        plan = self._workload.plan
        self._headroom = {name: plan.site.headroom.get(name, 0) for name in plan.pools}
        sizes = own_pools or {name: plan.pools[name] + n for name, n in self._headroom.items()}
        self.present: Sizes = tuple(sizes.values())
        """The site's own sizes, or those that a replay would take."""

    def outcomes(self, policy: str) -> list[Outcome]:
        found = (each for each in self.simulator.outcomes.values() if each.policy == policy)
        return sorted(found, key=self.targets.size_order)

    @property
    def misfits(self) -> int:
        return min(each.left_out for each in self.simulator.outcomes.values())

    def meeting(self, policy: str) -> list[Outcome]:
        misfits = self.misfits
        return [each for each in self.outcomes(policy) if self.targets.are_met(each, misfits)]

    def closest(self, policy: str) -> Outcome:
        return min(
            self.outcomes(policy),
            key=lambda each: (each.left_out + each.count("unfinished"), self.targets.excess(each)),
        )

    def try_listed(self, listed: Mapping[str, Sequence[int]]) -> None:
        pairs = zip(self._headroom, self.present, strict=True)
        self._try_curve(list(itertools.product(*(listed.get(name, [own]) for name, own in pairs))))

    def try_range(self) -> None:
        """From the mean use, below which the queue only grows, to where no job lacks a token."""
        roomy = self.simulator.run(Trial("stock", (UNLIMITED,) * len(self.present)))
        ranges = [self._range(roomy, name) for name in roomy.pools]
        self._try_curve([*zip(*ranges, strict=True), self.present])

    def _range(self, roomy: Outcome, name: str) -> list[int]:
        peak = max(1, roomy.peak_allocated(name))
        mean = roomy.token_hours(name) * 3600 / max(1, roomy.figures["length"])
        largest = self._largest_job(name, peak)
        low = max(largest, min(mean, peak / 2))
        steps = (low * (peak / low) ** (i / (_CURVE_POINTS - 1)) for i in range(_CURVE_POINTS))
        return [round(size) + self._headroom[name] for size in steps]

    def _largest_job(self, name: str, most: int) -> int:
        return max((count for count in self._workload.counts(name) if count <= most), default=1)

    def _try_curve(self, sizes: Sequence[Sizes]) -> None:
        # The largest go first, as they tell which jobs fit no size.
        self.curve = sorted(set(sizes), key=lambda each: (sum(each), each), reverse=True)
        self.simulator.run_all(Trial(name, each) for each in self.curve for name in self.policies)

    def search(self) -> None:
        """Between the sizes of the curve, and below them. The policies take each step together."""
        for step in itertools.zip_longest(*map(self._search_policy, self.policies), fillvalue=()):
            self.simulator.run_all(itertools.chain.from_iterable(step))

    def _search_policy(self, policy: str) -> Iterator[Sequence[Trial]]:
        """One pool at a time, the dearest first, with the others at the best so far."""
        names = list(self._headroom)
        for name in sorted(names, key=lambda each: -self.targets.prices.get(each, 0)):
            found = self.meeting(policy)
            start = tuple(found[0].pools.values()) if found else self.curve[0]
            yield from self._search_pool(policy, name, start, names.index(name))

    def _search_pool(
        self, policy: str, name: str, start: Sizes, at: int
    ) -> Iterator[Sequence[Trial]]:
        def trial(size: int) -> Trial:
            return Trial(policy, (*start[:at], size, *start[at + 1 :]))

        def verdicts() -> dict[int, bool]:
            tried = ((size, self.simulator.outcomes.get(trial(size))) for size in sizes)
            return {size: self.targets.are_met(each, misfits) for size, each in tried if each}

        misfits = self.misfits
        sizes = [*self._distinct_sizes(name, start[at]), start[at]]
        # Halving finds a border quickly, but more tokens can make a schedule worse.
        while gap := _below_border(sizes, verdicts()):
            yield [trial(gap[len(gap) // 2])]
        most = min(max(_SEARCHED_JOBS // len(self._workload.ids), _FEWEST_SEARCHED), _MOST_SEARCHED)
        yield [trial(size) for size in _untried(sizes, verdicts())[-most:]]
        if left := _untried(sizes, verdicts()):
            self.notes.append(
                f"under {policy}, {len(left)} sizes of {name} from {left[0]} to {left[-1]} were "
                "not tried; --pool tries any"
            )

    def _distinct_sizes(self, name: str, most: int) -> range:
        """Where every job asks for a multiple of some number, the sizes between add nothing."""
        plan, headroom = self._workload.plan, self._headroom[name]
        is_plain = not accounts.matter(plan) and not plan.site.is_gres(name)
        unit = math.gcd(*self._workload.counts(name)) if is_plain else 1
        step = (unit or 1) * math.ceil(most / (unit or 1) / _MOST_DISTINCT)
        return range(self._largest_job(name, most - headroom) + headroom, most, step or 1)


def _untried(sizes: Sequence[int], verdicts: Mapping[int, bool]) -> list[int]:
    """Below the smallest that is known to do."""
    below = itertools.takewhile(lambda size: not verdicts.get(size), sizes)
    return [size for size in below if size not in verdicts]


def _below_border(sizes: Sequence[int], verdicts: Mapping[int, bool]) -> list[int]:
    """Between the smallest that is known to do, and the next below it that is known not to."""
    best = min((size for size, meets in verdicts.items() if meets), default=0)
    failed = max((size for size in verdicts if size < best), default=0)
    return [size for size in sizes if failed < size < best]
