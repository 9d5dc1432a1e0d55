"""The files that can describe a replay's cluster."""

from pathlib import Path

from slurm_releasable.cluster.config import releasable_settings
from slurm_releasable.replay.site import Site, site_from_conf
from slurm_releasable.scenario.load import load_file
from slurm_releasable.slurm.conf import read_conf
from slurm_releasable.slurm.releasable_conf import parse_releasable_conf, read_releasable_conf


def site_from_slurm_conf(path: Path) -> Site:
    """A releasable.conf beside the file is read too."""
    beside = path.with_name("releasable.conf")
    releasable = read_releasable_conf(beside) if beside.is_file() else None
    return site_from_conf(read_conf(path), releasable)


def site_from_scenario(path: Path) -> Site:
    """Of a scenario with variants, the first."""
    spec = load_file(path)[0].spec
    if not releasable_settings(spec):
        return site_from_conf(spec.conf, None)
    data = spec.files["releasable.conf"].text.encode()
    return site_from_conf(spec.conf, parse_releasable_conf(data, "releasable.conf"))
