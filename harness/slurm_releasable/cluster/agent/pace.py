"""How often the agent looks. On an emulated processor, looking would leave no time for Slurm."""

import time

slowness = 1


def pause(seconds: float) -> None:
    time.sleep(seconds * slowness)
