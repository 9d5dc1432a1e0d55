"""Whether each resource names its license server, and whether the plugin can ask it."""

import os
import shutil
from collections.abc import Generator, Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from slurm_releasable.errors import SetupError
from slurm_releasable.site import live
from slurm_releasable.site.doctor.finding import ERROR, NOTE, Finding, Site, finding
from slurm_releasable.site.doctor.installation import slurm_program
from slurm_releasable.site.doctor.programs import local_fault, slurm_user
from slurm_releasable.site.license_server.model import UNCOUNTED
from slurm_releasable.site.program import run_program
from slurm_releasable.slurm.releasable_conf import Resource
from slurm_releasable.slurm.syntax import Setting

# As in slurm/rpc/hook_task.c, after Slurm's own bin folder.
_SEARCH_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_QUERY_TIMEOUT = 30
_ANSWER_HEAD = ["releasable_answer", "1"]


def check(site: Site) -> Iterator[Finding]:
    observes = site.releasable.mode == "Observe"
    for resource in site.releasable.resources:
        if resource.lacks_server:
            yield finding(
                NOTE if observes else ERROR,
                "no-server",
                resource.head,
                f"{resource.name} has neither Server nor CountProgram, so nothing of it is lent"
                f"{' once Mode is Enforce' if observes else ''}.",
                "Add Server=PORT@HOST, or Server=None if no license server needs asking.",
            )


def check_queries(site: Site) -> Iterator[Finding]:
    """Asks each server once, as the plugin does."""
    queries: dict[tuple[str, str], list[Resource]] = {}
    for each in site.releasable.resources:
        if each.server:
            queries.setdefault((each.server, each.value("StatusProgram")), []).append(each)
    if not queries:
        return
    first = next(iter(queries.values()))[0].get("Server")
    if not site.on_controller:
        message = "The license servers were not asked, as this host is no controller."
        yield finding(NOTE, "not-checked", first, message, "Run doctor on the controller.")
        return
    reader = site.releasable.get("ReaderProgram")
    if not (reader and reader.value) and first:
        reader = yield from _reader_on_path(site, first)
    for resources in queries.values():
        # The check of all programs has named those that the plugin would refuse.
        programs = (reader, resources[0].get("StatusProgram"))
        if reader and all(_may_run(site, each) for each in programs if each and each.value):
            yield from _query(site, reader, resources)


def _hooks_path() -> str:
    controller = slurm_program("slurmctld")
    return (
        f"{Path(controller).resolve().parents[1] / 'bin'}:{_SEARCH_PATH}"
        if controller
        else _SEARCH_PATH
    )


def _reader_on_path(site: Site, server: Setting) -> Generator[Finding, None, Setting | None]:
    path = shutil.which("releasable", path=_hooks_path())
    if path is None:
        message = f"The plugin cannot ask the server: no `releasable` is in {_hooks_path()}."
        fix = "Install the slurm-releasable package here, or add: ReaderProgram=/PATH/TO/releasable"
        yield finding(ERROR, "reader", server, message, fix)
        return None
    reader = replace(server, key="ReaderProgram", value=path)
    if fault := local_fault(site, reader):
        message = f"The plugin cannot ask the server: {path} {fault[0]}."
        yield finding(ERROR, "reader", server, message, fault[1])
    return reader


def _may_run(site: Site, program: Setting) -> bool:
    try:
        return local_fault(site, program) is None
    except PermissionError:
        return False


def _query(site: Site, reader: Setting, resources: list[Resource]) -> Iterator[Finding]:
    place, user = resources[0].get("Server"), slurm_user(site)
    if user and os.geteuid() not in (0, user.pw_uid):
        message = f"{resources[0].server} was asked with your rights, and not with SlurmUser's."
        yield finding(NOTE, "not-checked", place, message, "Run doctor as root.")
    try:
        answer = _ask(site, reader, resources)
    except SetupError as error:
        yield finding(
            ERROR,
            "server",
            place,
            f"No handover starts, since the query of {resources[0].server} fails: {error}",
            "Check Server, and that StatusProgram is the vendor's utility, such as lmutil.",
        )
        return
    for resource in resources:
        yield from _feature(site, resource, answer)


def _ask(site: Site, reader: Setting, resources: list[Resource]) -> list[list[str]]:
    environment = {
        "PATH": _hooks_path(),
        "SLURM_CONF": site.slurm.file,
        "RELEASABLE_SERVER": resources[0].server or "",
        "RELEASABLE_STATUS_PROGRAM": resources[0].value("StatusProgram"),
        "RELEASABLE_FEATURES": " ".join(each.effective("Feature") for each in resources),
    }
    command = [*reader.value.split(), "license-server", "--for-plugin"]
    user = slurm_user(site) if os.geteuid() == 0 else None
    finished = run_program(command, _QUERY_TIMEOUT, environment, user=user)
    if finished.status != 0:
        raise SetupError(finished.complaint.removeprefix("releasable: "))
    lines = [[unquote(word) for word in line.split(" ")] for line in finished.output.splitlines()]
    if lines[:1] != [_ANSWER_HEAD] or lines[-1] != ["end"]:
        raise SetupError(f"{command[0]} does not answer as `releasable` does")
    return lines


def _feature(site: Site, resource: Resource, answer: list[list[str]]) -> Iterator[Finding]:
    name, problem = resource.effective("Feature"), "the answer leaves it out"
    for kind, *words in answer:
        if kind == "feature" and words[1:] and words[0] == name and words[1].isdecimal():
            yield from _sizes(site, resource, int(words[1]))
            return
        if kind == "problem" and words[1:] and words[0] == name:
            problem = words[1]
    yield finding(
        ERROR,
        "server-feature",
        resource.get("Feature") or resource.head,
        f"{resource.server} gives no count for {name}: {problem}",
        "Set Feature to the server's own name for it, and check that its vendor daemon runs.",
    )


def _sizes(site: Site, resource: Resource, total: int) -> Iterator[Finding]:
    if (headroom := resource.effective("Headroom")) and headroom >= total:
        message = f"Headroom={headroom} leaves no job any of the server's {total} {resource.name}."
        yield finding(ERROR, "headroom", resource.get("Headroom"), message, "Lower Headroom.")
    count = live.license_counts().get(resource.tres) if site.running else None
    if count and count.total < total - headroom and total != UNCOUNTED:
        yield finding(
            NOTE,
            "pool-size",
            resource.head,
            f"The server has {total} of {resource.name}, and Slurm grants at most {count.total}.",
            f"Give Slurm all {total}, and keep some for desktops with Headroom.",
        )
