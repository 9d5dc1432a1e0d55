"""What goes wrong at the license server, and who else uses it."""

import random

from slurm_releasable.chaos import cluster as names
from slurm_releasable.chaos.action import Action, Step
from slurm_releasable.chaos.cluster import ChaosCluster

_DESKTOPS = ("pc1", "pc2")


def _for_a_while(key: str, value: object, usual: object, lasts: float) -> Action:
    return Action([{"server": {key: value}}], f"server {key}", [{"server": {key: usual}}], lasts)


def _desktop(rng: random.Random, lasts: float) -> Action:
    name, holds = rng.choice(_DESKTOPS), {names.SERVED: rng.randint(1, 5)}
    takes: Step = {"desktop": name, "holds": holds, "queue": rng.random() < 0.5, "status": "any"}
    return Action([takes], name, [{"desktop": name, "holds": {}}], 2 * lasts)


def server_trouble(rng: random.Random, cluster: ChaosCluster) -> tuple[str, Action]:
    lasts = rng.uniform(2, 12)
    taken, none = ({names.SERVED: count} for count in (rng.randint(1, names.POOL), 0))
    outage = rng.choice(("down", "hung", "vendor-down"))
    troubles = {
        "outside-use": _for_a_while("outside", taken, none, lasts),
        "desktop": _desktop(rng, lasts),
        "server-outage": _for_a_while("state", outage, "up", lasts),
        "empty-answer": _for_a_while("state", rng.choice(("empty", "garbled")), "up", lasts),
        "late-answer": _for_a_while("delay", rng.randint(1, 4), 0, lasts),
    }
    if cluster.asks_server:
        # A bare count gives the plugin no way to tell these.
        troubles |= {
            "stale-answer": _for_a_while("state", "stale", "up", lasts),
            "lingering": _for_a_while("linger", rng.randint(1, 4), 0, lasts),
            "server-restart": Action([{"server": {"restart": True}}]),
        }
    kind = rng.choices(list(troubles), [3 if each == "desktop" else 1 for each in troubles])[0]
    return kind, troubles[kind]
