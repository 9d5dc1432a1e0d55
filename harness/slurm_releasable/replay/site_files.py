"""The files that can describe a replay's cluster."""

from pathlib import Path

from slurm_releasable.cluster.config import releasable_settings
from slurm_releasable.replay.site import Site, site_from_conf
from slurm_releasable.scenario.load import load_file
from slurm_releasable.slurm.conf import read_conf
from slurm_releasable.slurm.syntax import read_statements
from slurm_releasable.slurm.text import read_text


def site_from_slurm_conf(path: Path) -> Site:
    """A releasable.conf beside the file is read too."""
    beside = path.with_name("releasable.conf")
    statements = None
    if beside.is_file():
        statements = list(read_statements(read_text(beside), str(beside), None, None))
    return site_from_conf(read_conf(path), statements)


def site_from_scenario(path: Path) -> Site:
    """Of a scenario with variants, the first."""
    spec = load_file(path)[0].spec
    return site_from_conf(spec.conf, releasable_settings(spec) or None)
