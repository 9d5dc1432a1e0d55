"""Whether HeadroomFrom names jobs that can be suspended."""

from collections.abc import Iterator

from slurm_releasable.site import live
from slurm_releasable.site.doctor.finding import WARNING, Finding, Site, finding
from slurm_releasable.site.doctor.resources import nearest
from slurm_releasable.slurm.ranks import QOS_COLUMNS, Qos, parse_qos
from slurm_releasable.slurm.syntax import Setting


def check(site: Site) -> Iterator[Finding]:
    settings = {
        setting: setting.value.split(",")
        for each in site.releasable.resources
        if (setting := each.get("HeadroomFrom")) and setting.value
    }
    qos = _qos(site) if settings else None
    for setting, names in settings.items():
        for name in filter(None, names):
            yield from _source(site, setting, name, qos)


def _qos(site: Site) -> dict[str, Qos] | None:
    """None where the files alone cannot tell."""
    if not site.has_database:
        return {}
    if not site.running:
        return None
    return parse_qos(live.accounting("qos", QOS_COLUMNS), site.slurm.value("PreemptMode"))


def _source(
    site: Site, setting: Setting, name: str, qos: dict[str, Qos] | None
) -> Iterator[Finding]:
    partition, named_qos = site.slurm.partitions.get(name), (qos or {}).get(name.lower())
    if partition is None and named_qos is None and qos is not None:
        message = f"No partition or QOS is named {name}, so no job is suspended for Headroom."
        fix = f"{nearest(name, [*site.slurm.partitions, *qos])}Correct the name."
    elif partition and not site.by_qos and "suspend" not in site.preempt_modes(partition):
        message = f"Jobs of partition {name} cannot be suspended, so none gives way for Headroom."
        fix = f"Set PreemptMode=SUSPEND on {name}."
    elif named_qos and site.by_qos and named_qos.preempt_mode != "suspend":
        message = f"Jobs of QOS {name} cannot be suspended, so none gives way for Headroom."
        fix = f"Run: sacctmgr modify qos {name} set PreemptMode=suspend"
    else:
        return
    yield finding(WARNING, "headroom", setting, message, fix)
