version: 1
name: a full disk under the event log is named as such, and costs no event once it has room again
requires: [small-disk]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
    EventLog=/dev/shm/events.jsonl
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running, events: [start low]}
  # Blank lines leave 40 bytes in the log's last page, so the next event is torn.
  - run: |
      cd /dev/shm
      page=$(getconf PAGESIZE)
      yes "" | head -c $((page - 40 - $(stat -c %s events.jsonl))) >> events.jsonl
      cat /dev/zero > filler
    status: failure
    output: No space left on device
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: running, log: {matches: 'EventLog.*No space left on device'}}

  - run: rm /dev/shm/filler
  - finish: urgent
  - expect: {events: [end urgent, reacquire low, resume low]}
