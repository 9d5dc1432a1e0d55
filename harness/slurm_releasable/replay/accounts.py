"""A plan's accounts and owners, in Slurm's words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from slurm_releasable.replay.plan import Plan
from slurm_releasable.slurm.releasable_values import Owner


def matter(plan: Plan) -> bool:
    """Without owners, no decision depends on a job's account."""
    return bool(plan.pools.keys() & plan.site.owners.keys())


def owning(plan: Plan) -> set[str]:
    return {owner.account for name in plan.pools for owner in plan.site.owners.get(name, ())}


def owners(plan: Plan, resource: str) -> list[Owner]:
    """In a smaller pool than the site's, the shares in tokens shrink in proportion."""
    named = plan.site.owners.get(resource, ())
    whole = plan.site.pools.get(resource) or sum(each.amount for each in named if not each.percent)
    pool = min(plan.pools[resource], whole)
    return [
        each if each.percent or not whole else each._replace(amount=each.amount * pool // whole)
        for each in named
    ]


def owner_of(plan: Plan, resource: str, account: str) -> str | None:
    named = {owner.account for owner in plan.site.owners.get(resource, ())}
    return next((name for name in plan.site.lineage(account) if name in named), None)


def slurm_name(plan: Plan, account: str) -> str:
    """A trace's text must not reach sacctmgr as a list or an option."""
    if re.fullmatch(r"[a-z0-9_][a-z0-9_.-]{0,63}", account) or account in owning(plan):
        return account
    return f"x{account.encode(errors='replace').hex():.62}"


def with_those_above(plan: Plan, accounts: Iterable[str]) -> list[str]:
    """These accounts and the owners, each after its parent."""
    lines = (list(plan.site.lineage(name)) for name in sorted({*accounts, *owning(plan)}))
    return list(dict.fromkeys(name for line in lines for name in reversed(line)))


def sacctmgr_commands(plan: Plan, users: Sequence[str]) -> list[list[str]]:
    if not matter(plan):
        return []
    children = defaultdict(list)
    for account in with_those_above(plan, (job.account for job in plan.jobs)):
        parent = slurm_name(plan, plan.site.parents.get(account, "root"))
        children[parent].append(slurm_name(plan, account))
    everyone = ",".join(name for names in children.values() for name in names)
    return [
        *(
            ["add", "account", f"names={','.join(names)}", f"parent={parent}"]
            for parent, names in children.items()
        ),
        ["add", "user", ",".join(users), f"account={everyone}"],
    ]
