"""What releasable.conf lets the plugin do, as far as the promises depend on it."""

from dataclasses import dataclass, field

from slurm_releasable.cluster.config import releasable_settings, server_pools
from slurm_releasable.cluster.spec import ClusterSpec
from slurm_releasable.errors import InputError
from slurm_releasable.scenario.snapshot import Job
from slurm_releasable.scenario.values import seconds
from slurm_releasable.slurm.releasable_conf import ReleasableConf, Resource, parse_releasable_conf
from slurm_releasable.slurm.releasable_values import Owner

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
_PROTECTIONS = ("minruntime", "maxsuspends", "maxsuspendtime")


def _parsed(spec: ClusterSpec) -> ReleasableConf | None:
    try:
        return parse_releasable_conf(spec.files["releasable.conf"].text.encode(), "releasable.conf")
    except (KeyError, InputError):
        return None


@dataclass
class Rules:
    """A resource that was ever releasable stays so here: its victims outlive an edit."""

    resources: dict[str, dict[str, str]] = field(default_factory=dict)
    counts_memory: bool = False
    lends_memory: bool = False
    """Whether any resource has ever had LendMemory=yes."""
    served: dict[str, int] = field(default_factory=dict)
    """The license server's pools."""
    owners: dict[str, tuple[Owner, ...]] = field(default_factory=dict)
    """As last written, by resource."""
    _asked: dict[str, Resource] = field(default_factory=dict)
    """The resources that have a Server."""
    _exempts_young_jobs: bool = False

    def learn(self, spec: ClusterSpec) -> None:
        self.counts_memory = "memory" in spec.conf.value("SelectTypeParameters").lower()
        self.served = server_pools(spec.conf) | spec.server_tokens
        texts = (spec.slurm_conf, *spec.sacctmgr)
        self._exempts_young_jobs = any("preemptexempttime" in text.lower() for text in texts)
        conf = _parsed(spec)
        if self.resources and not conf:
            return  # The last good file stays in force.
        lines = conf.resources if conf and spec.select != "stock" else []
        self.owners = {each.tres.lower(): each.owners for each in lines if each.owners}
        self.lends_memory |= any(each.lends_memory for each in lines)
        self._asked = {each.tres.lower(): each for each in lines if each.server}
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

    def lacks_server(self, resource: str) -> bool:
        """Such a resource lends nothing."""
        settings = self.settings(resource) or {}
        return not (settings.get("server") or settings.get("countprogram"))

    def server_features(self) -> dict[str, str]:
        """What the license server calls each resource that has a Server."""
        return {name: each.effective("Feature") for name, each in self._asked.items()}

    def server_feature(self, resource: str) -> str:
        """Empty if the resource has no Server."""
        name = resource.lower()
        line = self._asked.get(name) or self._asked.get(name.partition(":")[0])
        return str(line.effective("Feature")) if line else ""

    def poll_interval(self, resource: str) -> float:
        return float(self._asked[resource].effective("PollInterval"))

    def _of_feature(self, feature: str) -> list[Resource]:
        return [each for each in self._asked.values() if each.effective("Feature") == feature]

    def headroom(self, feature: str) -> int:
        return max(int(each.effective("Headroom")) for each in self._of_feature(feature))

    def gives_headroom(self, feature: str, job: Job) -> bool:
        own = {job.fields.get(key, "").lower() for key in ("Partition", "QOS")}
        lists = (each.value("HeadroomFrom").split(",") for each in self._of_feature(feature))
        return any(name.lower() in own for names in lists for name in names if name)

    def _of_job(self, job: Job) -> list[dict[str, str]]:
        found = (self.settings(pool.resource) for pool in job.tokens)
        return [settings for settings in found if settings is not None]

    def has(self, job: Job, key: str) -> bool:
        return any(settings.get(key) for settings in self._of_job(job))

    def may_protect(self, job: Job) -> bool:
        """From a preemptor. Nothing protects a borrower from its lender."""
        return self._exempts_young_jobs or any(self.has(job, key) for key in _PROTECTIONS)

    def may_be_exempt_as_interactive(self, job: Job) -> bool:
        """Slurm does not show whether an srun has a terminal."""
        modes = (settings.get("interactive", "").lower() for settings in self._of_job(job))
        return job.fields.get("BatchFlag") == "0" and any(mode != "suspend" for mode in modes)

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
