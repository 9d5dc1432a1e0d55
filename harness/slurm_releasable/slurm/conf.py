"""slurm.conf, read as Slurm reads it. Every value keeps its file and line."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from slurm_releasable.errors import InputError
from slurm_releasable.slurm.hostlist import MAX_HOSTS, expand_hosts
from slurm_releasable.slurm.syntax import OnError, Setting, parse_count, read_statements
from slurm_releasable.slurm.text import PathLike, read_text

_ENTRY_KEYS = {"nodename", "partitionname", "nodeset", "downnodes", "frontendname"}
_SYNONYMS = {"features": "feature", "procs": "cpus", "shared": "oversubscribe"}
_GRES_FLAGS = {"no_consume"}


@dataclass(frozen=True)
class Entry:
    """A line that defines something, with DEFAULT lines applied. Keys are in lower case."""

    name: str
    head: Setting
    settings: dict[str, Setting]

    def get(self, key: str) -> Setting | None:
        return self.settings.get(key.lower())

    def value(self, key: str, default: str = "") -> str:
        setting = self.get(key)
        return setting.value if setting else default

    def integer(self, key: str, default: int) -> int:
        setting = self.get(key)
        return setting.integer() if setting else default


@dataclass(frozen=True)
class Node(Entry):
    """One node. Those of one NodeName line share `head` and `settings`."""

    @property
    def cpus(self) -> int:
        sockets = self.integer("Sockets", 1)
        if self.get("SocketsPerBoard"):
            sockets = self.integer("Boards", 1) * self.integer("SocketsPerBoard", 1)
        cores = sockets * self.integer("CoresPerSocket", 1)
        return self.integer("CPUs", cores * self.integer("ThreadsPerCore", 1))

    @property
    def memory(self) -> int:
        """In megabytes."""
        return self.integer("RealMemory", 1)

    @property
    def features(self) -> list[str]:
        return [feature for feature in self.value("Feature").split(",") if feature]

    @property
    def gres(self) -> dict[str, int]:
        """Counts by `name` or `name:type`."""
        return counted_names(self.value("Gres"))


@dataclass(frozen=True)
class Partition(Entry):
    """`nodes` has ALL and node sets expanded; it may name nodes that no line defines."""

    nodes: tuple[str, ...] = ()

    @property
    def priority_tier(self) -> int:
        """The old key Priority sets the tier too, and wins over PriorityTier."""
        return self.integer("Priority", self.integer("PriorityTier", 1))

    @property
    def preempt_mode(self) -> str | None:
        """The partition's own, in upper case; None if it follows the cluster's."""
        return self.value("PreemptMode").upper() or None


@dataclass
class SlurmConf:
    """`settings` has the last value of each cluster-wide key; `statements` has every line."""

    file: str
    settings: dict[str, Setting] = field(default_factory=dict)
    nodes: dict[str, Node] = field(default_factory=dict)
    partitions: dict[str, Partition] = field(default_factory=dict)
    node_sets: dict[str, tuple[str, ...]] = field(default_factory=dict)
    statements: list[list[Setting]] = field(default_factory=list)
    included: list[str] = field(default_factory=list)

    def get(self, key: str) -> Setting | None:
        return self.settings.get(key.lower())

    def value(self, key: str, default: str = "") -> str:
        setting = self.get(key)
        return setting.value if setting else default

    def words(self, key: str) -> list[str]:
        """The comma-separated items of a value, in lower case."""
        setting = self.get(key)
        return setting.words if setting else []

    def all(self, key: str) -> list[Setting]:
        """Every line that starts with a key that may repeat, such as SlurmctldHost."""
        return [line[0] for line in self.statements if line[0].key.lower() == key.lower()]

    @property
    def licenses(self) -> dict[str, int]:
        return counted_names(self.value("Licenses").replace(";", ","))


def counted_names(text: str) -> dict[str, int]:
    """`a:10,gpu:v100:2,b` as {"a": 10, "gpu:v100": 2, "b": 1}."""
    counts: dict[str, int] = {}
    for item in filter(None, text.split(",")):
        parts = [part for part in item.strip().split(":") if part.lower() not in _GRES_FLAGS]
        try:
            count = parse_count(parts[-1]) if len(parts) > 1 else None
        except ValueError:
            count = None
        name = ":".join(parts if count is None else parts[:-1])
        counts[name] = counts.get(name, 0) + (1 if count is None else count)
    return counts


def read_conf(path: PathLike, on_error: OnError | None = None) -> SlurmConf:
    """Read a file and those that it includes. With `on_error`, bad lines are passed to it."""
    return parse_conf(read_text(path), str(path), Path(path).parent, on_error)


def parse_conf(
    text: str, file: str = "slurm.conf", folder: Path | None = None, on_error: OnError | None = None
) -> SlurmConf:
    """As `read_conf`, from a string. Include works only if `folder` is given."""
    conf = SlurmConf(file)
    defaults: dict[str, dict[str, Setting]] = {key: {} for key in _ENTRY_KEYS}
    entries: list[Entry] = []
    for statement in read_statements(text, file, folder, on_error, conf.included):
        conf.statements.append(statement)
        for index, head in enumerate(statement):
            kind = head.key.lower()
            if kind not in _ENTRY_KEYS:
                conf.settings[kind] = head
                continue
            settings = defaults[kind] | _by_key(statement[index + 1 :])
            if head.value.upper() == "DEFAULT":
                defaults[kind] = settings
            else:
                entries.append(Entry(head.value, head, settings))
            break
    # Slurm builds nodes, then sets, then partitions, whatever their order in the file.
    for kind, add in (
        ("nodename", _add_nodes),
        ("nodeset", _add_set),
        ("partitionname", _add_partition),
    ):
        for entry in (entry for entry in entries if entry.head.key.lower() == kind):
            try:
                if not entry.name or "=" in entry.name:
                    raise entry.head.error(f"{entry.head.key} has no name, or a stray quote")
                add(conf, entry)
            except InputError as error:
                if not on_error:
                    raise
                on_error(error)
    return conf


def _by_key(settings: Iterable[Setting]) -> dict[str, Setting]:
    return {_SYNONYMS.get(each.key.lower(), each.key.lower()): each for each in settings}


def _hosts(setting: Setting | None) -> list[str]:
    if setting is None:
        return []
    try:
        return expand_hosts(setting.value)
    except ValueError as error:
        raise setting.error(str(error)) from None


def _add_nodes(conf: SlurmConf, entry: Entry) -> None:
    for key in ("CPUs", "Boards", "Sockets", "SocketsPerBoard", "CoresPerSocket", "RealMemory"):
        entry.integer(key, 1)
    for name in _hosts(entry.head):
        if earlier := conf.nodes.get(name):
            raise entry.head.error(f"node {name} is already defined at {earlier.head.place}")
        conf.nodes[name] = Node(name, entry.head, entry.settings)
    if len(conf.nodes) > MAX_HOSTS:
        raise entry.head.error(f"more than the limit of {MAX_HOSTS:,} nodes")


def _members(conf: SlurmConf, setting: Setting | None) -> list[str]:
    members: list[str] = []
    for name in _hosts(setting):
        members += conf.nodes if name.upper() == "ALL" else conf.node_sets.get(name, [name])
    return members


def _add_set(conf: SlurmConf, entry: Entry) -> None:
    members = _members(conf, entry.get("Nodes"))
    if feature := entry.value("Feature"):
        members += [node.name for node in conf.nodes.values() if feature in node.features]
    conf.node_sets[entry.name] = tuple(dict.fromkeys(members))


def _add_partition(conf: SlurmConf, entry: Entry) -> None:
    for key in ("PriorityTier", "Priority"):
        entry.integer(key, 1)
    members = dict.fromkeys(_members(conf, entry.get("Nodes")))
    conf.partitions[entry.name] = Partition(entry.name, entry.head, entry.settings, tuple(members))
