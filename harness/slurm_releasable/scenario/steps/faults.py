"""Steps that break a cluster, and those that mend it."""

import time

from slurm_releasable.errors import SetupError
from slurm_releasable.scenario.expectations import check_outcome, daemon_named
from slurm_releasable.scenario.model import Step
from slurm_releasable.scenario.promises import BrokenPromiseError
from slurm_releasable.scenario.steps.context import Action, StepContext
from slurm_releasable.scenario.values import NotYetError, check_text

_TAKEOVER_SECONDS = 120.0
# Past MessageTimeout. Until then Slurm retries its launches and kills, which would hit a job's
# next run; at a site, cred_expire keeps that run away for longer.
DOWN_SECONDS = 11.0
# slurmctld acts on a node's last reply up to 3 s late, and no command shows whether it has yet.
# Under ReturnToService=2, that reply would put a DOWN node back in service.
_STALE_REPLY_SECONDS = 4.0


def _stop(context: StepContext, step: Step) -> None:
    cluster = context.cluster
    daemon = daemon_named(cluster, step.value)
    context.observer.check_daemons(daemon.name)
    ran = daemon.name in cluster.expected_up
    kill = cluster.stop_daemon(daemon, step.action == "kill" or step.keys.get("signal") == "KILL")
    if ran and not kill and daemon.name.startswith("slurmctld") and cluster.daemon_state(daemon)[1]:
        raise BrokenPromiseError("controller", f"at shutdown, {cluster.describe_failure(daemon)}")


def _start(context: StepContext, step: Step) -> None:
    cluster = context.cluster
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
                context.wait_for(primary_answers, _TAKEOVER_SECONDS, slurm=False)
            context.wait_for(lambda: None, _TAKEOVER_SECONDS)
            cluster.faults.discard(daemon.name)
        return

    def has_exited() -> None:
        if cluster.daemon_state(daemon)[0]:
            raise NotYetError(f"{daemon.name} to fail to start", "it running")

    earlier = len(cluster.read_file(cluster.output_path(daemon)) or "")
    cluster.start_daemon(daemon, wait=False)
    context.wait_for(has_exited, context.deadline_of(step), slurm=False)
    output = (cluster.read_file(cluster.output_path(daemon)) or "")[earlier:]
    check_text(f"what {daemon.name} printed", step.keys["fails"], output)


def _restart(context: StepContext, step: Step) -> None:
    _stop(context, step)
    _start(context, step)


def _node_down(context: StepContext, step: Step) -> None:
    context.cluster.crash_node(step.value)
    context.pause(_STALE_REPLY_SECONDS)
    command = ["scontrol", "update", f"NodeName={step.value}", "State=DOWN", "Reason=scenario"]
    check_outcome("scontrol", {}, context.cluster.run(command))
    context.downed_at[step.value] = time.monotonic()


def _node_up(context: StepContext, step: Step) -> None:
    def is_healthy() -> None:
        slurm = context.history.slurm
        if not slurm.is_healthy(step.value):
            raise NotYetError(f"{step.value} to be up", slurm.nodes[step.value])

    if downed_at := context.downed_at.pop(step.value, None):
        context.pause(max(0, downed_at + DOWN_SECONDS - time.monotonic()))
    _start(context, step)
    # It fails if the node has come back by itself.
    context.cluster.run(["scontrol", "update", f"NodeName={step.value}", "State=RESUME"])
    context.wait_for(is_healthy, context.deadline_of(step))


def _fail_over(context: StepContext, step: Step) -> None:
    cluster = context.cluster
    primary = cluster.daemon("slurmctld")
    if step.value == "takeover":
        # The primary shuts itself down.
        cluster.faults.add(primary.name)
        cluster.expected_up.pop(primary.name, None)
        check_outcome("scontrol takeover", {}, cluster.run(["scontrol", "takeover"]))
    cluster.stop_daemon(primary, kill=step.value == "kill")
    context.wait_for(lambda: None, _TAKEOVER_SECONDS)


ACTIONS: dict[str, Action] = {
    "stop": _stop,
    "kill": _stop,
    "start": _start,
    "restart": _restart,
    "cut-off": lambda context, step: context.cluster.cut_off(step.value),
    "reconnect": lambda context, step: context.cluster.reconnect(step.value),
    "node-down": _node_down,
    "node-up": _node_up,
    "fail-over": _fail_over,
}
