"""What an `edit` step makes of a cluster's files."""

import dataclasses

from slurm_releasable.cluster.spec import ClusterSpec, File
from slurm_releasable.errors import InputError
from slurm_releasable.scenario.model import Step
from slurm_releasable.scenario.validate import suggestion
from slurm_releasable.scenario.values import is_true


def edited(spec: ClusterSpec, step: Step) -> ClusterSpec:
    keys, name = step.keys, str(step.value)
    files = spec.files | {"slurm.conf": File(spec.slurm_conf)}
    if not keys.keys() & {"replace", "append", "text", "remove"}:
        raise step.error("`edit` needs `replace` and `with`, `append`, `text` or `remove`")
    if ("replace" in keys) != ("with" in keys):
        raise step.error("`replace` and `with` go together")
    if name not in files and "text" not in keys:
        raise step.error(f"the cluster has no file {name}{suggestion(name, files)}")

    text = str(keys["text"]) if "text" in keys else files[name].text
    if "replace" in keys:
        if str(keys["replace"]) not in text:
            raise step.error(f"{name} does not contain `{keys['replace']}`", keys, "replace")
        text = text.replace(str(keys["replace"]), str(keys["with"]))
    if "append" in keys:
        text = f"{text.rstrip()}\n{keys['append']}\n"
    files[name] = dataclasses.replace(files.get(name, File("")), text=text)
    if is_true(keys.get("remove")):
        del files[name]

    slurm_conf = files.pop("slurm.conf", File("")).text
    changed = dataclasses.replace(spec, slurm_conf=slurm_conf, files=files)
    try:
        changed.check()
    except InputError as error:
        raise step.error(f"after this edit, {error}") from None
    # A node that is added has no host, so it gets no slurmd.
    return dataclasses.replace(changed, slurmd_nodes=tuple(spec.nodes))
