"""A run's token-hours by license, account and user."""

import itertools
from collections import defaultdict
from dataclasses import dataclass

from slurm_releasable.report.job_store import once_for_stored_jobs
from slurm_releasable.report.lending import lending
from slurm_releasable.report.model import JobHistory, Run
from slurm_releasable.report.totals import HOUR, peak_tokens, wait_of


@dataclass(slots=True)
class Use:
    """Sums over jobs. Idle and unrequested tokens are None where no license server was asked."""

    jobs: int = 0
    wait_seconds: float = 0
    token_hours: float = 0
    idle_token_hours: float | None = None
    unrequested_token_hours: float | None = None

    def add(self, other: "Use") -> None:
        self.jobs += other.jobs
        self.wait_seconds += other.wait_seconds
        self.token_hours += other.token_hours
        if other.idle_token_hours is not None and other.unrequested_token_hours is not None:
            self.idle_token_hours = (self.idle_token_hours or 0) + other.idle_token_hours
            unrequested = (self.unrequested_token_hours or 0) + other.unrequested_token_hours
            self.unrequested_token_hours = unrequested

    @property
    def wait_mean(self) -> float | None:
        return self.wait_seconds / self.jobs if self.jobs else None


@dataclass(frozen=True, slots=True)
class LicenseUse:
    resource: str
    pool: int
    jobs: int
    wait_mean: float | None
    token_hours: float
    peak_tokens: int
    idle_token_hours: float | None
    unrequested_token_hours: float | None
    outside_token_hours: float | None = None
    outside_peak: int | None = None
    server_failed_seconds: float | None = None


@dataclass(frozen=True, slots=True)
class AccountUse:
    resource: str
    account: str
    jobs: int
    wait_mean: float | None
    token_hours: float
    idle_token_hours: float | None
    owned_token_hours: float | None
    lent_token_hours: float | None
    borrowed_token_hours: float | None


@dataclass(frozen=True, slots=True)
class UserUse:
    resource: str
    user: str
    jobs: int
    token_hours: float
    idle_token_hours: float | None
    unrequested_token_hours: float | None


@dataclass(frozen=True, slots=True)
class Breakdown:
    licenses: list[LicenseUse]
    accounts: list[AccountUse]
    users: list[UserUse]


def use_of(job: JobHistory, resource: str) -> Use:
    """Tokens count while the job runs."""
    use = Use(1, wait_of(job))
    if not job.charges:
        use.token_hours = job.seconds("running", "lost") * job.tokens[resource] / HOUR
        return use
    if any(each.resource == resource and each.checked_out is not None for each in job.charges):
        use.idle_token_hours = use.unrequested_token_hours = 0
    for end, charge in job.holdings(resource, "running", "lost"):
        hours = (end - charge.time) / HOUR
        use.token_hours += charge.tokens * hours
        if charge.checked_out is not None:
            use.add(Use(0, 0, 0, charge.idle * hours, charge.unrequested * hours))
    return use


@once_for_stored_jobs
def breakdown(run: Run) -> Breakdown:
    found = Breakdown([], [], [])
    for resource in run.pools:
        accounts, users, whole = defaultdict[str, Use](Use), defaultdict[str, Use](Use), Use()
        for job in run.jobs:
            if resource in job.tokens:
                use = use_of(job, resource)
                for total in (accounts[job.account], users[job.user], whole):
                    total.add(use)
        found.licenses.append(_license(run, resource, whole))
        found.accounts.extend(_accounts(run, resource, accounts))
        found.users.extend(
            UserUse(
                *(resource, user, use.jobs, use.token_hours),
                *(use.idle_token_hours, use.unrequested_token_hours),
            )
            for user, use in _most_first(users)
        )
    return found


def _most_first(uses: dict[str, Use]) -> list[tuple[str, Use]]:
    return sorted(uses.items(), key=lambda item: (-item[1].token_hours, item[0]))


def _license(run: Run, resource: str, use: Use) -> LicenseUse:
    of_jobs = (
        *(resource, run.pools[resource], use.jobs, use.wait_mean, use.token_hours),
        *(peak_tokens(run, resource), use.idle_token_hours, use.unrequested_token_hours),
    )
    answers = [answer for answer in run.answers if answer.resource == resource]
    if not answers:
        return LicenseUse(*of_jobs)
    times = [*(answer.time for answer in answers), run.log_end]
    lasted = [max(0, end - start) for start, end in itertools.pairwise(times)]
    stretches = list(zip(answers, lasted, strict=True))
    return LicenseUse(
        *of_jobs,
        outside_token_hours=sum(answer.outside * seconds for answer, seconds in stretches) / HOUR,
        outside_peak=max(answer.outside for answer in answers),
        server_failed_seconds=sum(seconds for answer, seconds in stretches if answer.failed),
    )


def _accounts(run: Run, resource: str, uses: dict[str, Use]) -> list[AccountUse]:
    lent = lending(run, resource)
    rows = []
    for account, use in _most_first({name: Use() for name in lent} | uses):
        each = lent.get(account)
        rows.append(
            AccountUse(
                *(resource, account, use.jobs, use.wait_mean, use.token_hours),
                use.idle_token_hours,
                *((each.owned, each.lent, each.borrowed) if each else (None, None, None)),
            )
        )
    return rows
