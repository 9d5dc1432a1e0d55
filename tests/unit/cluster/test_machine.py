import os
from types import SimpleNamespace

import pytest

from slurm_releasable.cluster import machine
from slurm_releasable.scenario.pytest_plugin import pytest_xdist_auto_num_workers


@pytest.mark.parametrize(("cores", "clusters"), [(1, 4), (2, 8), (6, 24), (128, 32)])
def test_clusters_at_once_follow_the_cores_that_we_may_use(monkeypatch, cores, clusters):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(cores)), raising=False)
    assert machine.clusters_at_once() == clusters


@pytest.mark.parametrize(("per_core", "workers"), [(2, 6), (None, None)])
def test_pytest_sizes_its_workers_only_when_asked(monkeypatch, per_core, workers):
    monkeypatch.setattr(machine, "cores", lambda: 3)
    assert pytest_xdist_auto_num_workers(SimpleNamespace(getoption=lambda _: per_core)) == workers
