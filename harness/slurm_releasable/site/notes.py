"""The sentences that `status` adds below its tables, and below its explanation of a job."""

from slurm_releasable.site.explain import NO_SERVER_FIX
from slurm_releasable.site.live import Job
from slurm_releasable.site.owners import Ownership
from slurm_releasable.site.queue import cause_of, is_lent
from slurm_releasable.site.servers import count_sentences, problem_sentence, use_sentence
from slurm_releasable.site.silent_nodes import Silence
from slurm_releasable.site.survey import Survey
from slurm_releasable.slurm.record import SWAP_FAILURES
from slurm_releasable.slurm.releasable_conf import Resource


def cluster_notes(survey: Survey) -> list[str]:
    notes = []
    if survey.conf is None:
        notes.append("showing every license, as the releasable.conf in force cannot be read here")
    if not survey.enabled:
        selected = survey.config.get("selecttype")
        notes.append(f"the controller runs {selected}, so nothing is released")
    if survey.conf_state.is_unread and not survey.conf_state.mistake:
        notes.append("releasable.conf has changed; `scontrol reconfigure` puts it in force")
    if survey.is_partial:
        notes.append("PrivateData may hide others' jobs; lent and in transit count those shown")
    notes += map(_no_server, survey.without_server.values())
    notes += filter(None, (problem_sentence(*each) for each in survey.servers.items()))
    notes += _unseen(survey, list(survey.counts))
    for view in survey.view.resources:
        gone = (owner.account for owner in view.owners if not owner.exists)
        notes += [f"the account {name} is deleted, and owns no {view.resource}" for name in gone]
    return notes + _memory_notes(survey) + _silence_notes(survey.silence)


class JobDetails:
    """What the license servers and the owners have to do with a job."""

    def __init__(self, survey: Survey, ownership: Ownership) -> None:
        self._survey, self._ownership = survey, ownership
        self._without_server = survey.without_server
        self._counts = {name: count_sentences(name, s) for name, s in survey.servers.items()}
        self._uses: dict[int, list[str]] = {}
        for name, server in survey.servers.items():
            for use in server.jobs:
                self._uses.setdefault(use.id, []).append(use_sentence(name, use))

    def of(self, job: Job) -> list[str]:
        resources = [name for name in self._survey.counts if job.uses(name)]
        waits = job.state in ("PENDING", "CONFIGURING") or is_lent(job)
        details = list(self._uses.get(job.id, ()))
        for name in resources:
            if waits and name in self._without_server:
                details.append(_no_server(self._without_server[name]))
            if waits:
                details += self._counts.get(name, ())
            if sentence := self._ownership.sentence(job, name):
                details.append(sentence)
        if cause_of(job) in ("server", "headroom", "owner", "owned"):
            details += _unseen(self._survey, resources)
        return details


def _memory_notes(survey: Survey) -> list[str]:
    notes = []
    lends = any(each.lends_memory for each in survey.settings.values())
    if lends and survey.config.get("proctracktype") != "proctrack/cgroup_releasable":
        notes.append(f"no memory is lent, as {SWAP_FAILURES['no-wrapper']}")
    if lent := sum(job.record.swapped for job in survey.jobs if job.record and is_lent(job)):
        notes.append(f"suspended jobs have lent {lent} MB of memory, whose contents are in swap")
    return notes


def _no_server(resource: Resource) -> str:
    return (
        f"nothing of {resource.tres} is lent, as {resource.head.place} has neither Server nor "
        f"CountProgram; {NO_SERVER_FIX}"
    )


def _unseen(survey: Survey, resources: list[str]) -> list[str]:
    """What this host cannot show, if the site has any of it."""
    if not survey.view.missing:
        return []
    settings = [each for name, each in survey.settings.items() if name in resources]
    parts = []
    if survey.conf is None or any(each.server for each in settings):
        parts.append("the license server's count, use outside Slurm and jobs' checkouts")
    if survey.conf is None or any(each.owners for each in settings):
        parts.append("owners' shares and use")
    return [f"not shown are {', and '.join(parts)}, as {survey.view.missing}"] if parts else []


def _silence_notes(silence: Silence) -> list[str]:
    notes = [silence.problem] if silence.problem else []
    if silence.withholds_all:
        notes.append(
            "the state file was unusable, so every free token is withheld until each node has "
            "registered or is forgotten"
        )
    if silence.holders and not silence.has_state_file:
        notes.append("without the state file, withheld counts only jobs that Slurm still shows")
    if silence.holders:
        notes.append("if a silent node is really dead, `releasable forget NODE` frees its tokens")
    return notes
