"""Tell the plugin that a silent node is dead, through the node's Reason, and see that it acts."""

import re
import time
from dataclasses import dataclass

from slurm_releasable.errors import InputError, SetupError
from slurm_releasable.site import live
from slurm_releasable.site.explain import clock
from slurm_releasable.site.silent_nodes import Holder, Silence, find_silence, state_folder
from slurm_releasable.slurm.hostlist import fold_hosts
from slurm_releasable.slurm.releasable_conf import SELECT_TYPE

MARKER = "releasable forget"
_EARLIER_MARKER = re.compile(rf"^{MARKER}( \d\S*Z)?(: |$)")
_REFUSALS = ("Invalid user id", "Access/permission denied")
_PAUSE = 0.5


@dataclass(frozen=True)
class Forgotten:
    nodes: list[str]
    set_down: list[str]
    freed: list[Holder]
    still_withheld: list[Holder]
    """Jobs of these nodes that may also run on another silent node, or were not let go in time."""
    remaining: list[str]
    """The nodes that the plugin still named at the deadline."""
    has_state_file: bool


def forget(names: list[str], timeout: float) -> Forgotten:
    """Nothing is changed unless every node may be forgotten."""
    config = live.running_config()
    if config.get("selecttype") != SELECT_TYPE:
        raise SetupError(f"the controller runs {config.get('selecttype')}, which withholds nothing")
    nodes = checked_nodes(names, live.nodes())

    def look() -> Silence:
        return find_silence(state_folder(config), live.jobs(with_ended=True))

    before = [holder for holder in look().holders if not holder.nodes.keys().isdisjoint(names)]
    _set_reasons(nodes)
    deadline = time.monotonic() + timeout
    while True:
        silence = look()
        remaining = sorted({node.name for node in silence.nodes()}.intersection(names))
        if not remaining or time.monotonic() >= deadline:
            break
        time.sleep(_PAUSE)

    freed, kept = [], []
    for holder in before:
        same = (h for h in silence.holders if h.job == holder.job)
        if left := next((h for h in same if h.nodes.keys() & holder.nodes.keys()), None):
            kept.append(left)
        else:
            freed.append(holder)
    set_down = [node.name for node in nodes if _must_go_down(node)]
    return Forgotten(names, set_down, freed, kept, remaining, silence.has_state_file)


def checked_nodes(names: list[str], states: list[live.NodeState]) -> list[live.NodeState]:
    known = {node.name: node for node in states}
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"Slurm has no node {fold_hosts(unknown)}, or no partition has it")
    if alive := [name for name in names if _is_in_service(known[name])]:
        raise InputError(
            f"{fold_hosts(alive)} responds and is in service, so the plugin can ask it about its "
            "jobs. If it has only just died, set it DOWN with scontrol first"
        )
    return [known[name] for name in names]


def new_reason(old: str, now: float) -> str:
    """Slurm keeps a Reason's time unless its text changes, so the text has the time too."""
    kept = _EARLIER_MARKER.sub("", old)
    return f"{MARKER} {clock(now)}" + (f": {kept}" if kept else "")


def _is_in_service(node: live.NodeState) -> bool:
    """A node that is still draining runs jobs like any other."""
    is_drained = node.marks >= {"idle", "drain"}
    return not node.is_silent and "down" not in node.marks and not is_drained


def _must_go_down(node: live.NodeState) -> bool:
    return node.is_silent and "down" not in node.marks


def _set_reasons(nodes: list[live.NodeState]) -> None:
    now = time.time()
    groups: dict[tuple[str, bool], list[str]] = {}
    for node in nodes:
        groups.setdefault((new_reason(node.reason, now), _must_go_down(node)), []).append(node.name)
    for (reason, goes_down), names in groups.items():
        # scontrol strips one pair of quotes, which would otherwise be the old reason's own.
        words = [f"NodeName={fold_hosts(names)}", f'Reason="{reason}"']
        try:
            live.ask("scontrol", "update", *words, *(["State=DOWN"] if goes_down else []))
        except SetupError as error:
            if any(refusal in str(error) for refusal in _REFUSALS):
                raise SetupError(
                    "only a Slurm administrator may forget a node; Slurm refused to set the Reason"
                ) from None
            raise
