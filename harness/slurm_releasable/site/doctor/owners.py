"""Whether the owners exist, their shares add up, and Slurm lets them lend and take back."""

from collections.abc import Iterator

from slurm_releasable.site import live
from slurm_releasable.site.doctor.finding import ERROR, NOTE, WARNING, Finding, Site, finding
from slurm_releasable.site.doctor.resources import nearest
from slurm_releasable.slurm.accounts import lineage
from slurm_releasable.slurm.ranks import QOS_COLUMNS, parse_qos
from slurm_releasable.slurm.releasable_conf import Resource
from slurm_releasable.slurm.syntax import Setting

# Slurm turns `associations` on for each of these.
_ENFORCES_LIMITS = {"2", "limits", "safe", "all"}
_ENFORCES_ASSOCIATIONS = _ENFORCES_LIMITS | {"1", "associations", "qos", "wckeys"}


def check(site: Site) -> Iterator[Finding]:
    """What the files show."""
    owned = _owned(site)
    if not owned:
        return
    yield from _enforcement(site, owned[0])
    if "bf_licenses" in site.slurm.words("SchedulerParameters"):
        yield finding(
            WARNING,
            "bf-licenses",
            site.place("SchedulerParameters"),
            "With bf_licenses, the first job that is short of licenses ends Slurm's pass, so an "
            "owner's job can wait behind a borrower's.",
            "Remove bf_licenses.",
        )
    if not site.by_qos:
        yield from _partitions_that_cannot_borrow(site)
    if not (site.running and site.has_database):
        for resource in owned:
            yield from _sum_alone(resource, site.slurm.licenses.get(resource.name))


def check_accounts(site: Site) -> Iterator[Finding]:
    """What needs the controller and slurmdbd."""
    if not (owned := _owned(site)) or not site.has_database:
        return
    accounts, counts = live.accounts(site.running), live.license_counts()
    if "root" not in accounts:
        message = "The owners' accounts were not checked, as slurmdbd does not show them to you."
        yield finding(NOTE, "not-checked", owned[0].get("Owners"), message, "Run doctor as root.")
        return
    parents = {name: each.parent for name, each in accounts.items()}
    for resource in owned:
        yield from _unknown_accounts(resource, parents)
        if count := counts.get(resource.tres):
            yield from _sums(resource, count.total, parents)
            if _ENFORCES_LIMITS.intersection(site.slurm.words("AccountingStorageEnforce")):
                yield from _limits(resource, count.total, accounts, parents)
    if site.by_qos:
        yield from _qos_that_cannot_borrow(site)


def _owned(site: Site) -> list[Resource]:
    return [each for each in site.releasable.resources if each.owners]


def _enforcement(site: Site, resource: Resource) -> Iterator[Finding]:
    enforced = site.slurm.words("AccountingStorageEnforce")
    if not site.has_database:
        lack, key = "there is no slurmdbd", "AccountingStorageType"
        fix = f"Set {key}=accounting_storage/slurmdbd and AccountingStorageEnforce=associations"
    elif not _ENFORCES_ASSOCIATIONS.intersection(enforced):
        lack, key = "any user can submit to any account", "AccountingStorageEnforce"
        kept = [word for word in enforced if word not in ("0", "none")]
        fix = f"Set {key}={','.join(['associations', *kept])}"
    else:
        return
    place = (resource.get("Owners") or resource.head).place
    message = f"The plugin refuses Owners ({place}), since {lack}."
    yield finding(ERROR, "owners-not-enforced", site.place(key), message, fix)


def _unknown_accounts(resource: Resource, parents: dict[str, str]) -> Iterator[Finding]:
    for name in (each.account for each in resource.owners if each.account not in parents):
        yield finding(
            ERROR,
            "unknown-account",
            resource.get("Owners"),
            f"This cluster has no account {name}.",
            f"{nearest(name, parents)}Correct the name, or run `sacctmgr add account {name}`.",
        )


def _sum_alone(resource: Resource, pool: int | None) -> Iterator[Finding]:
    """The files do not say which accounts are below which."""
    shares = [each.tokens(pool or 0) for each in resource.owners]
    if pool is None or sum(shares) <= pool:
        return
    is_sure = max(shares) > pool
    yield finding(
        ERROR if is_sure else WARNING,
        "shares",
        resource.get("Owners"),
        f"The shares of {resource.name} add up to {sum(shares)}, and its pool is {pool}."
        + ("" if is_sure else " The plugin refuses that, unless some are of sub-accounts."),
        "Lower them." if is_sure else "Lower them, or run doctor on the cluster to be sure.",
    )


def _sums(resource: Resource, pool: int, parents: dict[str, str]) -> Iterator[Finding]:
    shares = {each.account: each.tokens(pool) for each in resource.owners}
    below: dict[str | None, list[str]] = {}
    for name in filter(parents.__contains__, shares):
        above = next((each for each in lineage(name, parents)[1:] if each in shares), None)
        below.setdefault(above, []).append(name)
    for above, names in below.items():
        whole = pool if above is None else shares[above]
        if (total := sum(shares[name] for name in names)) > whole:
            limit = f"{above} owns {whole}" if above else f"the pool has {whole}"
            yield finding(
                ERROR,
                "shares",
                resource.get("Owners"),
                f"The shares of {', '.join(names[:8])}{', ...' if names[8:] else ''} add up to "
                f"{total}, and {limit} of {resource.name}.",
                f"Lower them by {total - whole}.",
            )


def _limits(
    resource: Resource, pool: int, accounts: dict[str, live.Account], parents: dict[str, str]
) -> Iterator[Finding]:
    """A limit on an owner, or on an account above one."""
    shares = {each.account: each.tokens(pool) for each in resource.owners}
    covered: dict[str, list[str]] = {}
    for owner in shares:
        for name in lineage(owner, parents):
            covered.setdefault(name, []).append(owner)
    for name, owners in covered.items():
        limit = accounts[name].limits.get(resource.tres, pool) if name in accounts else pool
        if limit >= pool:
            continue
        outermost = [o for o in owners if set(lineage(o, parents)[1:]).isdisjoint(owners)]
        owned = sum(shares[owner] for owner in outermost)
        if limit < owned:
            effect = f"cannot even use the {owned} that are owned there"
        else:
            effect = f"can borrow {f'only {limit - owned}' if limit > owned else 'nothing'}"
        yield finding(
            WARNING if limit <= owned else NOTE,
            "grptres",
            resource.get("Owners"),
            f"With GrpTRES={resource.tres}={limit}, the account {name} {effect}, however many "
            "tokens are idle.",
            f"Run: sacctmgr modify account {name} set GrpTRES={resource.tres}=-1",
        )


def _partitions_that_cannot_borrow(site: Site) -> Iterator[Finding]:
    partitions = site.slurm.partitions.values()
    top = max((each.priority_tier for each in partitions), default=0)
    for each in partitions:
        if each.priority_tier == top and set(site.preempt_modes(each)) <= {"off", "gang"}:
            fix = f"Set PreemptMode=SUSPEND on {each.name}"
            yield _cannot_borrow(
                f"partition {each.name}", each.get("PreemptMode") or each.head, fix
            )


def _qos_that_cannot_borrow(site: Site) -> Iterator[Finding]:
    qos = parse_qos(live.accounting("qos", QOS_COLUMNS), site.slurm.value("PreemptMode"))
    outranked = {name for each in qos.values() for name in each.preempts}
    for name, each in qos.items():
        if name not in outranked and each.preempt_mode == "off":
            fix = f"Run `sacctmgr modify qos {name} set PreemptMode=suspend`"
            yield _cannot_borrow(f"QOS {name}", site.place("PreemptType"), fix)


def _cannot_borrow(jobs: str, place: Setting | str, fix: str) -> Finding:
    message = (
        f"Jobs of {jobs} cannot be preempted, so they get only their account's share and "
        "unowned tokens."
    )
    fix += "; nothing outranks it, so only an owner would suspend its jobs."
    return finding(NOTE, "cannot-borrow", place, message, fix)
