"""Replace an earlier plugin by this one, in the middle of handovers, and then go back to stock."""

import subprocess

import pytest

from slurm_releasable import bundled
from slurm_releasable.cluster.docker.cluster import DockerCluster
from slurm_releasable.cluster.docker.plugin import ensure_plugins
from slurm_releasable.scenario.load import load_text
from slurm_releasable.scenario.session import Session

# The last version that had no state file, and no process state in its records.
EARLIER = "a649a53"
STORY = """\
version: 1
cluster:
  slurm.conf: |
    SelectType=select/cons_tres_releasable
    NodeName=n1 CPUs=16 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=a:10,b:10,c:10,d:10
  releasable.conf: |
    LicenseName=DEFAULT ReleaseTimeout=600 HookTimeout=300
    LicenseName=a PostSuspend="/usr/local/bin/gate drain"
    LicenseName=b,c
    LicenseName=d PreResume="/usr/local/bin/gate resume"
steps:
  - close: [drain, resume]
  - sbatch: -J draining -L a:10
  - sbatch: -J released -L b:10
  - sbatch: -J waiting -L c:10
  - sbatch: -J reacquiring -L d:10
  - expect: {draining: running, released: running, waiting: running, reacquiring: running}
  - sbatch: -J holding -p urgent -L a:10
  - sbatch: -J borrower -p urgent -L b:10
  - sbatch: -J early -p urgent -L c:6
  - sbatch: -J late -p urgent -L c:4
  - sbatch: -J brief -p urgent -L d:10
  - expect: {borrower: running, early: running, late: running, brief: running}
  - finish: [early, brief]
  - &phases
    expect:
      holding: {is: held, phase: HOLDING}
      draining: {is: suspended, phase: DRAINING}
      released: {is: suspended, phase: RELEASED}
      waiting: {is: suspended, phase: WAITING}
      reacquiring: {is: suspended, phase: REACQUIRING}
      used: {a: 10, b: 10, c: 4, d: 10}
  - expect: {released: {record: {process: none}}}

  - stop: slurmctld
  - run: cp --remove-destination /opt/releasable/upgrade/*.so /usr/lib/*/slurm-wlm
  - {edit: releasable.conf, replace: DEFAULT, with: DEFAULT Server=None}
  - start: slurmctld
  - expect: {released: {record: {process: STOPPED}}, gates: {drain: 2, resume: 2}}
  - *phases

  - run: releasable quiesce > quiesce.out
    background: true
  - expect: {file: {path: /shared/quiesce.out, contains: Waiting for, lacks: safe}}
  - open: [drain, resume]
  - expect: {holding: {is: running, restarts: 0}}
  - finish: [holding, borrower, late]
  - expect:
      draining: &unharmed {is: running, stops: 1, lost-work: 0}
      released: *unharmed
      waiting: *unharmed
      reacquiring: *unharmed
      used: {a: 10, b: 10, c: 10, d: 10}
      events: [{event: rollback, times: 0}]
      log: {lacks: ["error: releasable", underflow, is kept as]}
      file: {path: /shared/quiesce.out, contains: It is safe}

  - {edit: slurm.conf, replace: select/cons_tres_releasable, with: select/cons_tres}
  - restart: slurmctld
  - restart: n1
  - expect: {released: *unharmed, used: {a: 10, b: 10, c: 10, d: 10}}
  - finish: [draining, released, waiting, reacquiring]
  - expect:
      draining: &done {is: completed, restarts: 0}
      released: *done
      waiting: *done
      reacquiring: *done
      used: {a: 0, b: 0, c: 0, d: 0}
"""


@pytest.fixture
def earlier_sources(tmp_path):
    command = ["git", "-C", bundled.root(), "archive", EARLIER]
    archive = subprocess.run(command, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip(f"needs a clone whose history has commit {EARLIER}")
    subprocess.run(["tar", "-x", "-C", tmp_path], input=archive.stdout, check=True)
    return tmp_path


def test_no_job_is_lost_to_an_upgrade_or_the_way_back(releasable_backend, earlier_sources):
    (scenario,) = load_text(STORY)
    cluster = releasable_backend.cluster(scenario.spec)
    if not isinstance(cluster, DockerCluster):
        pytest.skip("needs Docker")
    earlier = ensure_plugins(cluster.image, print, root=earlier_sources)
    current = cluster.plugins.items()
    cluster.plugins = {name.replace("plugins/", "upgrade/"): data for name, data in current}
    cluster.plugins |= {f"plugins/{name}": data for name, data in earlier.items()}
    with cluster, Session(cluster, scenario) as session:
        for step in scenario.steps:
            session.do(step)
