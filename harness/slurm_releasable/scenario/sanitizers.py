"""Read what ASan or valgrind has to say once slurmctld has shut down."""

import re

from slurm_releasable.cluster.base import Cluster
from slurm_releasable.scenario.promises import BrokenPromiseError

_VALGRIND_LINE = re.compile(r"^==\d+== ?(.*)", re.M)
_OUR_FRAME = re.compile(
    r"^ +(at|by) 0x.*src/plugins/(select/cons_tres_releasable|proctrack)/", re.M
)


def reports(output: str) -> list[str]:
    """Any of ASan's, and those of valgrind's that have our code on a stack."""
    if (start := output.find("ERROR: AddressSanitizer")) >= 0:
        return [output[start : start + 4000]]
    blocks = "\n".join(_VALGRIND_LINE.findall(output)).split("\n\n")
    return [block for block in blocks if _OUR_FRAME.search(block)]


def check_reports(cluster: Cluster) -> None:
    if not cluster.spec.sanitizer:
        return
    for host in reversed(cluster.spec.controllers):
        daemon = cluster.daemon("slurmctld", host)
        cluster.stop_daemon(daemon)
        if found := reports(cluster.read_file(cluster.output_path(daemon)) or ""):
            evidence = f"{cluster.spec.sanitizer} has {len(found)} reports; the first:\n{found[0]}"
            raise BrokenPromiseError("controller", evidence)
