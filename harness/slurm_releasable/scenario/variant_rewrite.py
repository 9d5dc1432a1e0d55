"""Say a scenario that is written for `-L` and partitions with GRES or QOS in their place."""

import dataclasses
import re
from dataclasses import dataclass, field

from slurm_releasable.cluster.config import releasable_settings
from slurm_releasable.cluster.spec import ACCOUNT, ClusterSpec, File
from slurm_releasable.slurm.conf import counted_names
from slurm_releasable.slurm.hostlist import expand_hosts, fold_hosts
from slurm_releasable.slurm.syntax import Setting

_LICENSES = re.compile(r"(?<!\S)(?:-L ?|--licenses[= ])([\w@.:,-]+)")
_GRES = re.compile(r"(?<!\S)--gres[= ]([\w.:,-]+) ?")
_PARTITION = re.compile(r"(?<!\S)(?:-p ?|--partition[= ])([\w.-]+)")
_SUBMISSION = re.compile(r"\b(?:sbatch|srun|salloc)\b.*")
_LICENSE_NAME = re.compile(r"\bLicenseName=(\S+)", re.I)


def _line(statement: list[Setting], without: tuple[str, ...] = ()) -> str:
    return " ".join(str(each) for each in statement if each.key.lower() not in without)


@dataclass(frozen=True)
class VariantRewrite:
    as_gres: frozenset[str] = frozenset()
    """The licenses that become GRES of the first node."""
    as_qos: dict[str, str] = field(default_factory=dict)
    """For each partition that becomes a QOS, the options that stand for it."""

    @classmethod
    def of(cls, spec: ClusterSpec, variant: dict[str, str]) -> "VariantRewrite":
        as_gres: set[str] = set()
        if variant.get("tokens") == "gres":
            heads = (line[0] for line in releasable_settings(spec))
            named = {
                word for head in heads if head.key.lower() == "licensename" for word in head.words
            }
            licenses = spec.conf.licenses
            as_gres = {name for name in licenses if name.lower() in named} or set(licenses)
        as_qos = {}
        if variant.get("preempt") == "qos":
            for name, partition in spec.conf.partitions.items():
                others = [node for node in spec.conf.nodes if node not in partition.nodes]
                as_qos[name] = f"--qos={name}" + (f" -x {','.join(others)}" if others else "")
        return cls(frozenset(as_gres), as_qos)

    def spec(self, written: ClusterSpec) -> ClusterSpec:
        spec = self._with_gres(written) if self.as_gres else written
        return self._with_qos(spec) if self.as_qos else spec

    def command(self, text: str) -> str:
        """Rewrite the options of each sbatch, srun and salloc in a command line."""
        return _SUBMISSION.sub(lambda found: self.options(found[0]), text)

    def options(self, text: str) -> str:
        text = _PARTITION.sub(lambda found: self.as_qos.get(found[1], found[0]), text)
        return " : ".join(map(self._gres_options, text.split(" : "))) if self.as_gres else text

    def _gres_options(self, text: str) -> str:
        found = _LICENSES.search(text)
        asked = counted_names(found[1]) if found else {}
        gres = [f"license:{name}:{count}" for name, count in asked.items() if name in self.as_gres]
        if not gres:
            return text
        kept = ",".join(f"{name}:{n}" for name, n in asked.items() if name not in self.as_gres)
        options = f"--gres={','.join(gres + _GRES.findall(text))}" + (f" -L {kept}" if kept else "")
        return _LICENSES.sub(options, _GRES.sub("", text), 1)

    def _with_gres(self, spec: ClusterSpec) -> ClusterSpec:
        conf = spec.conf
        first = next(iter(conf.nodes.values()))
        moved = {name: count for name, count in conf.licenses.items() if name in self.as_gres}
        kept = [f"{name}:{count}" for name, count in conf.licenses.items() if name not in moved]
        gres = [first.value("Gres"), *(f"license:{name}:{count}" for name, count in moved.items())]
        lines = ["GresTypes=" + ",".join(dict.fromkeys([*conf.words("GresTypes"), "license"]))]
        lines += [f"Licenses={','.join(kept)}"] if kept else []
        for statement in conf.statements:
            if statement[0] is first.head:
                own = _line(statement[1:], ("gres",))
                lines.append(f"NodeName={first.name} {own} Gres={','.join(filter(None, gres))}")
                if rest := expand_hosts(first.head.value)[1:]:
                    lines.append(f"NodeName={fold_hosts(rest)} {_line(statement[1:])}")
            else:
                lines.append(_line(statement, ("licenses", "grestypes")))

        files = dict(spec.files)
        files["gres.conf"] = File(
            files.get("gres.conf", File("")).text.rstrip()
            + "".join(
                f"\nNodeName={first.name} Name=license Type={name} Count={count}"
                " Flags=CountOnly,Explicit"
                for name, count in moved.items()
            )
            + "\n"
        )
        if own_file := files.get("releasable.conf"):
            text = _LICENSE_NAME.sub(self._gres_name, own_file.text)
            files["releasable.conf"] = dataclasses.replace(own_file, text=text)
        return dataclasses.replace(spec, slurm_conf="\n".join(lines), files=files)

    def _gres_name(self, found: re.Match[str]) -> str:
        if found[1].upper() == "DEFAULT":
            return "GresName=DEFAULT"
        names = found[1].split(",")
        if not self.as_gres.issuperset(names):
            return found[0]
        return "GresName=" + ",".join(f"license:{name}" for name in names)

    def _with_qos(self, spec: ClusterSpec) -> ClusterSpec:
        """Slurm suspends by QOS only within a partition, so the partitions become one."""
        partitions = sorted(spec.conf.partitions.values(), key=lambda each: each.priority_tier)
        default = next(
            (p for p in partitions if p.value("Default").upper() == "YES"), partitions[0]
        )
        lines = [
            _line(statement, ("preempttype", "accountingstoragetype"))
            for statement in spec.conf.statements
            if statement[0].key.lower() != "partitionname"
        ]
        lines += [
            "PreemptType=preempt/qos",
            "AccountingStorageType=accounting_storage/slurmdbd",
            "PartitionName=all Nodes=ALL Default=YES OverSubscribe=FORCE:1",
        ]
        commands = []
        for each in partitions:
            lower = (p for p in partitions if p.priority_tier < each.priority_tier)
            victims = ",".join(p.name for p in lower if p.preempt_mode != "OFF")
            command = f"add qos {each.name} Priority={each.priority_tier}"
            if each.preempt_mode in ("REQUEUE", "CANCEL"):
                command += f" PreemptMode={each.preempt_mode}"
            commands.append(command + (f" Preempt={victims}" if victims else ""))
        names = ",".join(each.name for each in partitions)
        commands.append(f"modify account {ACCOUNT} set QOS={names} DefaultQOS={default.name}")
        sacctmgr = (*commands, *spec.sacctmgr)
        return dataclasses.replace(spec, slurm_conf="\n".join(lines), sacctmgr=sacctmgr)
