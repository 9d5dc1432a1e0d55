"""Steps that break a cluster, and those that mend it."""

import time
from typing import TYPE_CHECKING

from slurm_releasable.errors import SetupError
from slurm_releasable.scenario.actions import Action
from slurm_releasable.scenario.expectations import check_outcome, daemon_named
from slurm_releasable.scenario.model import Step
from slurm_releasable.scenario.promises import BrokenPromiseError
from slurm_releasable.scenario.values import NotYetError, check_text

if TYPE_CHECKING:
    from slurm_releasable.scenario.session import Session

_TAKEOVER_SECONDS = 120.0
# Past MessageTimeout. Until then Slurm retries its launches and kills, which would hit a job's
# next run; at a site, cred_expire keeps that run away for longer.
DOWN_SECONDS = 11.0
# slurmctld acts on a node's last reply up to 3 s late, and no command shows whether it has yet.
# Under ReturnToService=2, that reply would put a DOWN node back in service.
_STALE_REPLY_SECONDS = 4.0


def _stop(session: "Session", step: Step) -> None:
    cluster = session.cluster
    daemon = daemon_named(cluster, step.value)
    session.observer.check_daemons(daemon.name)
    ran = daemon.name in cluster.expected_up
    kill = cluster.stop_daemon(daemon, step.action == "kill" or step.keys.get("signal") == "KILL")
    if ran and not kill and daemon.name.startswith("slurmctld") and cluster.daemon_state(daemon)[1]:
        raise BrokenPromiseError("controller", f"at shutdown, {cluster.describe_failure(daemon)}")


def _start(session: "Session", step: Step) -> None:
    cluster = session.cluster
    daemon = daemon_named(cluster, step.value)

    def primary_answers() -> None:
        """The backup can still answer for a moment, before it falls silent."""
        first, _, _ = cluster.run(["scontrol", "ping"]).stdout.partition("\n")
        if not first.endswith("is UP"):
            raise NotYetError("the primary to answer", first)

    if "fails" not in step.keys:
        try:
            cluster.start_daemon(daemon)
        except SetupError as error:
            raise NotYetError(f"{daemon.name} to start", str(error)) from None
        if daemon.name.startswith("slurmctld"):
            # The fault lasts until it answers; a backup takes 30 s to give control back.
            cluster.faults.add(daemon.name)
            if len(cluster.spec.controllers) > 1 and daemon == cluster.daemon("slurmctld"):
                session.wait_for(primary_answers, _TAKEOVER_SECONDS, slurm=False)
            session.wait_for(lambda: None, _TAKEOVER_SECONDS)
            cluster.faults.discard(daemon.name)
        return

    def has_exited() -> None:
        if cluster.daemon_state(daemon)[0]:
            raise NotYetError(f"{daemon.name} to fail to start", "it running")

    earlier = len(cluster.read_file(cluster.output_path(daemon)) or "")
    cluster.start_daemon(daemon, wait=False)
    session.wait_for(has_exited, session.deadline_of(step), slurm=False)
    output = (cluster.read_file(cluster.output_path(daemon)) or "")[earlier:]
    check_text(f"what {daemon.name} printed", step.keys["fails"], output)


def _restart(session: "Session", step: Step) -> None:
    _stop(session, step)
    _start(session, step)


def _node_down(session: "Session", step: Step) -> None:
    session.cluster.crash_node(step.value)
    session.pause(_STALE_REPLY_SECONDS)
    command = ["scontrol", "update", f"NodeName={step.value}", "State=DOWN", "Reason=scenario"]
    check_outcome("scontrol", {}, session.cluster.run(command))
    session.downed_at[step.value] = time.monotonic()


def _node_up(session: "Session", step: Step) -> None:
    def is_healthy() -> None:
        slurm = session.history.slurm
        if not slurm.is_healthy(step.value):
            raise NotYetError(f"{step.value} to be up", slurm.nodes[step.value])

    if downed_at := session.downed_at.pop(step.value, None):
        session.pause(max(0, downed_at + DOWN_SECONDS - time.monotonic()))
    _start(session, step)
    # It fails if the node has come back by itself.
    session.cluster.run(["scontrol", "update", f"NodeName={step.value}", "State=RESUME"])
    session.wait_for(is_healthy, session.deadline_of(step))


def _fail_over(session: "Session", step: Step) -> None:
    cluster = session.cluster
    primary = cluster.daemon("slurmctld")
    if step.value == "takeover":
        # The primary shuts itself down.
        cluster.faults.add(primary.name)
        cluster.expected_up.pop(primary.name, None)
        check_outcome("scontrol takeover", {}, cluster.run(["scontrol", "takeover"]))
    cluster.stop_daemon(primary, kill=step.value == "kill")
    session.wait_for(lambda: None, _TAKEOVER_SECONDS)


ACTIONS: dict[str, Action] = {
    "stop": _stop,
    "kill": _stop,
    "start": _start,
    "restart": _restart,
    "cut-off": lambda session, step: session.cluster.cut_off(step.value),
    "reconnect": lambda session, step: session.cluster.reconnect(step.value),
    "node-down": _node_down,
    "node-up": _node_up,
    "fail-over": _fail_over,
}
