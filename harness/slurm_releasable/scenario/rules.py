"""What releasable.conf lets the plugin do, as far as the promises depend on it."""

from dataclasses import dataclass, field

from slurm_releasable.cluster.config import releasable_settings
from slurm_releasable.cluster.spec import ClusterSpec
from slurm_releasable.scenario.snapshot import Job
from slurm_releasable.scenario.values import seconds

_KINDS = {"licensename": "license", "gresname": "gres"}
_DEFAULT_TIMEOUT = 300.0
_SLOW_KEYS = (
    "presuspend",
    "postresume",
    "postsuspend",
    "preresume",
    "countprogram",
    "releasedelay",
)


@dataclass
class Rules:
    """A resource that was ever releasable stays so here: its victims outlive an edit."""

    resources: dict[str, dict[str, str]] = field(default_factory=dict)
    counts_memory: bool = False

    def learn(self, spec: ClusterSpec) -> None:
        self.counts_memory = "memory" in spec.conf.value("SelectTypeParameters").lower()
        defaults: dict[str, dict[str, str]] = {kind: {} for kind in _KINDS.values()}
        for head, *rest in releasable_settings(spec) if spec.select != "stock" else []:
            if kind := _KINDS.get(head.key.lower()):
                settings = defaults[kind] | {each.key.lower(): each.value for each in rest}
                if head.value.upper() == "DEFAULT":
                    defaults[kind] = settings
                else:
                    self.resources |= {f"{kind}/{name}": settings for name in head.words}

    def settings(self, resource: str) -> dict[str, str] | None:
        """None if it may not be released, as a GPU never may."""
        untyped = resource.lower().partition(":")[0]
        if untyped == "gres/gpu":
            return None
        return self.resources.get(resource.lower(), self.resources.get(untyped))

    def _of_job(self, job: Job) -> list[dict[str, str]]:
        found = (self.settings(pool.resource) for pool in job.tokens)
        return [settings for settings in found if settings is not None]

    def has(self, job: Job, key: str) -> bool:
        return any(settings.get(key) for settings in self._of_job(job))

    def timeout(self, job: Job, key: str = "releasetimeout") -> float:
        times = []
        for settings in self._of_job(job):
            try:
                times.append(seconds(settings.get(key) or settings["releasetimeout"]))
            except (KeyError, ValueError):
                times.append(_DEFAULT_TIMEOUT)
        return max(times, default=_DEFAULT_TIMEOUT)

    def hook_time(self, job: Job) -> float:
        """How long its hooks may keep a job in one phase."""
        if not any(self.has(job, key) for key in _SLOW_KEYS):
            return 0.0
        return max(self.timeout(job), self.timeout(job, "hooktimeout"))
