"""Each owner's share and use, and whose tokens a job counts against."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from slurm_releasable.site.live import Job
from slurm_releasable.slurm.accounts import lineage
from slurm_releasable.slurm.shares import Share, balances
from slurm_releasable.slurm.status_file import ResourceView


@dataclass(frozen=True)
class OwnerStatus:
    """`parent` is the nearest owner above it. `used` includes sub-accounts."""

    account: str
    parent: str | None
    exists: bool
    share: int
    used: int
    lent: int
    borrowed: int


def owner_statuses(view: ResourceView) -> list[OwnerStatus]:
    shares = {each.account: Share(each.parent, each.share, each.used) for each in view.owners}
    balance = balances(view.pool, view.used, shares)
    return [
        OwnerStatus(e.account, e.parent, e.exists, e.share, e.used, *balance[e.account])
        for e in view.owners
    ]


@dataclass(frozen=True)
class Ownership:
    """`owners` has each owned resource, with none listed if the plugin's figures cannot be read.

    `parents` is the tree of accounts, and empty if slurmdbd does not show it.
    """

    owners: Mapping[str, Mapping[str, OwnerStatus]] = field(default_factory=dict)
    parents: Mapping[str, str] = field(default_factory=dict)

    def is_known(self, job: Job, resource: str) -> bool:
        owners = self.owners.get(resource)
        return bool(owners) and (job.account in self.parents or job.account in (owners or ()))

    def owner_of(self, job: Job, resource: str) -> OwnerStatus | None:
        """The nearest owner at or above its account."""
        owners = self.owners.get(resource, {})
        named = (owners.get(account) for account in lineage(job.account, self.parents))
        return next((owner for owner in named if owner and owner.exists), None)

    def counts_against(self, job: Job, owner: OwnerStatus) -> bool:
        """Also true where we cannot tell."""
        is_unknown = job.account not in self.parents
        return is_unknown or owner.account in lineage(job.account, self.parents)

    def separates(self, job: Job, other: Job) -> bool:
        """Whether ownership can go before rank between the two."""
        if job.account == other.account:
            return False
        return any(
            not (self.is_known(job, resource) and self.is_known(other, resource))
            or self.owner_of(job, resource) is not self.owner_of(other, resource)
            for resource in self.owners
            if job.uses(resource) or other.uses(resource)
        )

    def sentence(self, job: Job, resource: str) -> str | None:
        """Where the job's account stands."""
        if not self.is_known(job, resource):
            return None
        owner = self.owner_of(job, resource)
        if owner is None:
            return f"its account, {job.account}, owns none of {resource}"
        who = "its account" if owner.account == job.account else "the account above its own"
        return f"{who}, {owner.account}, owns {owner.share} of {resource} and uses {owner.used}"
