"""Print the CPU seconds that AccaSim takes over an SWF file, with its quickest scheduler.

Usage: python accasim_run.py TRACE NODES CPUS_PER_NODE, in a folder that it may write to.
"""

import collections
import collections.abc
import importlib
import json
import sys
import time
from pathlib import Path


def main() -> None:
    # AccaSim 1.1.3 looks for it where Python had it before 3.10.
    vars(collections)["Mapping"] = collections.abc.Mapping
    simulator, schedulers, allocators = (
        importlib.import_module(f"accasim.base.{name}_class")
        for name in ("simulator", "scheduler", "allocator")
    )
    system = {
        "equivalence": {"processor": {"core": 1}},
        "groups": {"node": {"core": int(sys.argv[3]), "mem": 10**9}},
        "resources": {"node": int(sys.argv[2])},
    }
    Path("system.json").write_text(json.dumps(system))
    run = simulator.Simulator(
        sys.argv[1],
        "system.json",
        schedulers.FirstInFirstOut(allocators.FirstFit()),
        scheduling_output=False,
        statistics_output=False,
        show_statistics=False,
        RESULTS_FOLDER_PATH=str(Path.cwd()),
    )
    began = time.process_time()
    run.start_simulation()
    print(run.dispatched_jobs, time.process_time() - began)


if __name__ == "__main__":
    main()
