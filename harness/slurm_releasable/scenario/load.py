"""Read scenario files. A file gives one scenario for each combination of its variants."""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from slurm_releasable import bundled
from slurm_releasable.cluster.spec import ClusterSpec, File
from slurm_releasable.errors import InputError
from slurm_releasable.scenario.model import Scenario, Step
from slurm_releasable.scenario.references import check_references
from slurm_releasable.scenario.schema import SCHEMA
from slurm_releasable.scenario.validate import suggestion, validate
from slurm_releasable.scenario.values import as_list, is_true
from slurm_releasable.scenario.variant_rewrite import VariantRewrite
from slurm_releasable.scenario.yaml_text import MAX_CHARACTERS, Builder, Items, Table, compose
from slurm_releasable.slurm.text import read_text

SUFFIXES = (".yaml", ".yml")
MAX_VARIANTS = 200
_VARIANTS_SCHEMA = {
    "type": "object",
    "properties": {
        key: SCHEMA["properties"][key] for key in ("version", "variants", "except", "times")
    },
    "$defs": SCHEMA["$defs"],
}

Axes = dict[str, dict[str, yaml.Node]]
"""For each variable, the value of each label."""


def find_files(paths: Iterable[Path]) -> list[Path]:
    found: list[Path] = []
    for path in paths:
        files = [path]
        if path.is_dir():
            files = sorted(each for each in path.rglob("*") if each.suffix.lower() in SUFFIXES)
            files = [each for each in files if not each.name.startswith(".")]
            if not files:
                raise InputError("this folder holds no .yaml file", path)
        found += files
    return list(dict.fromkeys(found))


def load_file(path: Path) -> list[Scenario]:
    return load_text(read_text(path, MAX_CHARACTERS), str(path))


def load_text(text: str, file: str = "scenario.yaml") -> list[Scenario]:
    root = compose(text, file)
    if root is None:
        raise InputError("the file is empty; a scenario needs `version` and `cluster`", file, 1)
    outline = Builder(file).build(root)
    validate(outline, file, _VARIANTS_SCHEMA)
    axes = _axes(root)
    if math.prod(map(len, axes.values())) > MAX_VARIANTS:
        cause = f"more than the limit of {MAX_VARIANTS} combinations"
        raise InputError(cause, file, outline.lines["variants"])
    if twice := sorted(axes.keys() & outline.get("times", {}).keys()):
        cause = f"`{twice[0]}` is already a name in `variants`"
        raise InputError(cause, file, outline["times"].lines[twice[0]])
    scenarios = []
    for labels in itertools.product(*axes.values()):
        variant = dict(zip(axes, labels, strict=True))
        if any(_holds(each, variant, axes, file) for each in as_list(outline.get("except", []))):
            continue
        usual = _expand(root, file, variant, "usual")
        emulated = _expand(root, file, variant, "emulated") if "times" in outline else None
        scenarios.append(dataclasses.replace(usual, emulated=emulated))
    if not scenarios:
        raise InputError("no variant is left to run", file, outline.lines.get("except", 1))
    return scenarios


def _expand(root: yaml.Node, file: str, variant: dict[str, str], speed: str) -> Scenario:
    axes = _axes(root)
    times = {name: values[speed] for name, values in _axes(root, "times").items()}
    document = Builder(file, times | dict(_variables(variant, axes))).build(root)
    validate(document, file)
    _keep_chosen_steps(document, variant, axes, file)
    return _scenario(document, file, variant)


def _children(node: yaml.Node) -> dict[str, yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return {key.value: value for key, value in node.value}
    return {each.value: each for each in node.value} if isinstance(node, yaml.SequenceNode) else {}


def _axes(root: yaml.Node, key: str = "variants") -> Axes:
    variants = _children(root).get(key)
    return {name: _children(node) for name, node in _children(variants).items()} if variants else {}


def _variables(variant: dict[str, str], axes: Axes) -> Iterator[tuple[str, yaml.Node]]:
    for name, label in variant.items():
        node = axes[name][label]
        yield name, node
        if isinstance(node, yaml.MappingNode):
            yield from ((f"{name}.{key}", value) for key, value in _children(node).items())


def _holds(condition: Table, variant: dict[str, str], axes: Axes, file: str) -> bool:
    for name, labels in condition.items():
        line = condition.lines[name]
        if name not in axes:
            raise InputError(f"`variants` has no `{name}`{suggestion(name, axes)}", file, line)
        for label in as_list(labels):
            if label not in axes[name]:
                cause = f"`{name}` is never `{label}`{suggestion(label, axes[name])}"
                raise InputError(cause, file, line)
    return all(variant[name] in as_list(labels) for name, labels in condition.items())


def _keep_chosen_steps(parent: Table, variant: dict[str, str], axes: Axes, file: str) -> None:
    steps: Items = parent.get("steps", Items(0))
    steps[:] = [each for each in steps if _holds(each.pop("when", {}), variant, axes, file)]
    for step in steps:
        _keep_chosen_steps(step, variant, axes, file)


def _file(value: Any, file: str, line: int) -> File:
    if isinstance(value, str):
        return File(value)
    sources = [key for key in ("text", "shipped", "copy") if key in value]
    if len(sources) != 1:
        raise InputError("a file needs one of `text`, `shipped` and `copy`", file, line)
    text = value[sources[0]]
    if sources != ["text"]:
        folder = Path(file).parent if "copy" in value else bundled.root() / "etc"
        try:
            text = read_text(folder / text, MAX_CHARACTERS)
        except InputError as error:
            raise InputError(str(error), file, line) from None
    return File(text, int(value["mode"], 8) if "mode" in value else None, value.get("owner"))


def _cluster(table: Table, file: str) -> ClusterSpec:
    names = [key for key in table if key != "slurm.conf" and ("." in key or "/" in key)]
    commands = (line.strip() for line in table.get("sacctmgr", "").splitlines())
    return ClusterSpec(
        slurm_conf=table["slurm.conf"],
        files={name: _file(table[name], file, table.lines[name]) for name in names},
        select=table.get("select", "releasable"),
        sacctmgr=tuple(line for line in commands if line and not line.startswith("#")),
        server_tokens={name: int(n) for name, n in table.get("license-server", {}).items()},
        packed=is_true(table.get("packed")),
        environment=dict(table.get("environment", {})),
        sanitizer=table.get("sanitizer"),
        packages=tuple(as_list(table.get("packages", []))),
    )


def _scenario(document: Table, file: str, variant: dict[str, str]) -> Scenario:
    written = _cluster(document["cluster"], file)
    try:
        written.check()
        variant_rewrite = VariantRewrite.of(written, variant)
        variant_rewrite.spec(written).check()
    except InputError as error:
        first = document["cluster"].lines["slurm.conf"]
        line = first + (error.line or 0 if "\n" in written.slurm_conf else 0)
        raise InputError(error.cause, file, line) from None
    if variant.get("tokens") == "gres" and not variant_rewrite.as_gres:
        cause = "the variant `gres` needs a Licenses line in slurm.conf to turn into GRES"
        raise InputError(cause, file, document["variants"].lines["tokens"])
    scenario = Scenario(
        name=document.get("name") or Path(file).stem.replace("-", " "),
        written=written,
        steps=tuple(Step(keys, file, keys.line) for keys in document.get("steps", [])),
        file=file,
        variant=variant,
        variant_rewrite=variant_rewrite,
        requires=frozenset(as_list(document.get("requires", []))),
        allow_refusals="allow" in document,
        breaks=document.get("breaks"),
        compare=dict(document.get("compare", {})),
    )
    check_references(scenario)
    return scenario
