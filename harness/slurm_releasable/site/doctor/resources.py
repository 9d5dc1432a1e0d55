"""Whether what releasable.conf names exists, and can be released."""

import difflib
from collections.abc import Collection, Iterator

from slurm_releasable.site.doctor.finding import ERROR, NOTE, WARNING, Finding, Site, finding
from slurm_releasable.slurm.releasable_conf import Resource


def check(site: Site) -> Iterator[Finding]:
    if site.releasable.mode != "Enforce":
        undo = "Run `releasable quiesce --undo`." if site.releasable.mode == "Quiesce" else ""
        yield finding(
            WARNING,
            "mode",
            site.releasable.get("Mode"),
            f"With Mode={site.releasable.mode}, no handover starts.",
            undo or "Set Mode=Enforce when you are ready.",
        )
    for resource in site.releasable.resources:
        yield from (_license if resource.kind == "license" else _gres)(site, resource)
        yield from _timing(site, resource)


def nearest(name: str, known: Collection[str]) -> str:
    """A sentence that starts a fix, or nothing."""
    alike = [each for each in known if each.lower().partition("@")[0] == name.lower()]
    alike += difflib.get_close_matches(name, known, 1)
    return f"Did you mean {alike[0]}? " if alike else ""


def _license(site: Site, resource: Resource) -> Iterator[Finding]:
    licenses = site.slurm.licenses
    if resource.name in licenses:
        if licenses[resource.name] == 0:
            message = f"The pool of {resource.name} is empty."
            yield finding(ERROR, "empty-pool", site.place("Licenses"), message, "Give it a count.")
    elif "@" not in resource.name or not site.has_database:
        remote = ", and there is no slurmdbd for a remote one" if "@" in resource.name else ""
        yield finding(
            ERROR,
            "unknown-license",
            resource.head,
            f"slurm.conf has no license {resource.name}{remote}.",
            f"{nearest(resource.name, licenses)}"
            f"Correct the name, or add {resource.name}:COUNT to Licenses in slurm.conf.",
        )


def _gres(site: Site, resource: Resource) -> Iterator[Finding]:
    name = resource.name.partition(":")[0]
    lines = [line for line in site.gres if line.describes(resource.name)]
    device = next((line for line in lines if line.has_files), None)
    if device:
        message = (
            f"{resource.name} is a device ({device.head.place}), which stays with a suspended job."
        )
        yield finding(ERROR, "device-gres", resource.head, message, "Remove this line.")
        return
    nodes = [
        node
        for node in site.slurm.nodes.values()
        if any(resource.name in (gres, gres.partition(":")[0]) for gres in node.gres)
    ]
    if name.lower() not in site.slurm.words("GresTypes") or not nodes:
        known = {gres for node in site.slurm.nodes.values() for gres in node.gres}
        lack = f"GresTypes has no {name}" if nodes else f"No node has the GRES {resource.name}"
        yield finding(
            ERROR,
            "unknown-gres",
            site.place("GresTypes") if nodes else resource.head,
            f"{lack}.",
            f"Add {name} to GresTypes."
            if nodes
            else f"{nearest(resource.name, known)}Correct the name, or add "
            f"Gres={resource.name}:COUNT to a node and {name} to GresTypes.",
        )
        return
    if f"{resource.name}:no_consume" in nodes[0].value("Gres"):
        message = f"{resource.name} is no_consume, so Slurm never counts it."
        yield finding(ERROR, "no-consume", nodes[0].get("Gres"), message, "Remove no_consume.")
    implicit = [line for line in lines if "explicit" not in line.flags]
    if implicit or not lines:
        kind = resource.name.partition(":")[2]
        flags = [*filter(None, implicit[0].value("Flags").split(",")), "Explicit"] if lines else []
        yield finding(
            WARNING,
            "no-explicit",
            implicit[0].head if implicit else site.beside("gres.conf"),
            f"Without Flags=Explicit, any --exclusive job takes all of a node's {resource.name}.",
            f"Set Flags={','.join(flags)}"
            if lines
            else f"Add: Name={name}{f' Type={kind}' if kind else ''} Count=COUNT "
            "Flags=CountOnly,Explicit",
        )
    if len(nodes) > 1:
        yield finding(
            NOTE,
            "gres-per-node",
            resource.head,
            f"Each of {len(nodes)} nodes has its own {resource.name}; tokens never leave a node.",
            "For a floating pool, use Licenses in slurm.conf and LicenseName here.",
        )


def _timing(site: Site, resource: Resource) -> Iterator[Finding]:
    least, _ = site.grace_time()
    timeout = resource.effective("ReleaseTimeout")
    if timeout <= least:
        yield finding(
            ERROR,
            "timeout-too-short",
            resource.get("ReleaseTimeout") or resource.head,
            f"A handover of {resource.name} times out after {timeout} s, "
            f"but Slurm's suspend_grace_time alone takes {least} s.",
            f"Set ReleaseTimeout={least + 60} or more.",
        )
