"""Replay made-up traces with the plugin, and print the timing errors in trace seconds.

Usage: python benchmarks/replay_fidelity.py [fifo] [site]
"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path


def swf(jobs: int, most_gap: int, run_seconds: range, sizes: list[int]) -> str:
    chance, submit, lines = random.Random(1), 0, []
    for job in range(1, jobs + 1):
        submit += chance.randrange(most_gap)
        cpus = chance.choice(sizes)
        lines.append(f"{job} {submit} -1 {chance.choice(run_seconds)} {cpus}" + " -1" * 13)
    return "\n".join(lines)


CASES = {
    "fifo": (
        swf(60, 40, range(60, 240), [4, 8, 16, 32]),
        "NodeName=n[1-4] CPUs=16\nSchedulerType=sched/builtin\n",
        50,
    ),
    "site": (
        swf(300, 6, range(120, 600), [8, 16, 32, 32, 64, 128, 512]),
        "NodeName=n[1-200] CPUs=32\nLicenses=abaqus:1000\n",
        20,
    ),
}


def main() -> None:
    for name in sys.argv[1:] or CASES:
        trace, conf, speed = CASES[name]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "trace.swf").write_text(trace)
            Path(folder, "slurm.conf").write_text(conf)
            command = [sys.executable, "-m", "slurm_releasable", "replay", f"{folder}/trace.swf"]
            command += [f"--slurm-conf={folder}/slurm.conf", f"--speed={speed}", "--json"]
            output = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
        run = json.loads(output)["runs"]["releasable"]
        fidelity = run["fidelity"]
        print(f"{name}: {speed}x, load {fidelity['load']:.1f} on {fidelity['cores']} cores")
        print(f"  {len(run['preemptions'])} preemptions; broken: {run['violations'] or 'none'}")
        for kind, error in fidelity["errors"].items():
            print(f"  {kind:7} mean {error['mean']:5.1f}  worst {error['worst']:5.1f}")


if __name__ == "__main__":
    main()
