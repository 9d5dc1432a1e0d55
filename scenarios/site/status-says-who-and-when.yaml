version: 1
name: status names the jobs that a job waits for, and the latest time that their limits allow
variants:
  tokens: [license, gres]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=8
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - run: scontrol create reservation ReservationName=r Nodes=n1 StartTime=now Duration=10 Users=alice
  - sbatch: -J reserved --reservation=r -t 5 -L abaqus:10
  - expect: {reserved: running}
  - sbatch: -J slow -p urgent -t 6 -L abaqus:4
    when: {tokens: license}
  - expect:
      command:
        - {run: releasable status <slow>, output: [a shorter time limit, "Waits for: job <reserved>"]}
        - {run: releasable status <reserved>, output: [past the end of its reservation r, job <slow> waits]}
    when: {tokens: license}
  - run: scancel -u alice
  - expect: {reserved: cancelled, command: {run: scontrol delete ReservationName=r}}

  - sbatch: -J low -w n1 -n 4 -t 10:00:00 -L abaqus:10
  - expect: {low: running}
  - sbatch: -J first -p urgent -t 30 -L abaqus:2
  - expect: {first: running, low: suspended}
  - sbatch: -J many -p urgent --array=3-4 -t 60 -L abaqus:2
    user: bob
  - sbatch: -J filler -t 7-0 -L abaqus:2
  - expect: {many: running, filler: running}
  - finish: first
  - expect: {first: completed, low: {phase: WAITING}}

  # The filler only borrows, so low does not wait for its 7 days.
  - run: releasable status <low>
    user: alice
    output:
      matches: 'Waits for: job \d+_[34], \d+_[34]\n(  Job \d+_[34] of bob is RUNNING, and ends by .*\n){2}At the latest: \S+, in 00:5'
      contains: Further jobs that outrank it
  - run: releasable status
    output: {matches: '\n<low> +alice +WAITING +\S+ +\d+_[34],\d+_[34] +\S+ +00:5\d:\d\d '}

  # An equal waits for the array's hour, low's 10 hours and the filler's 7 days, in turn.
  - sbatch: -J queued --array=1-9:2 -L abaqus:10
  - expect:
      command:
        run: releasable status $(squeue -h -n queued -o %F)_5
        output: {matches: '^Job \d+_5 [\s\S]*Job <low> of alice is SUSPENDED[\s\S]*, in 7-(09:5|10:00)'}
  - run: scancel -n queued

  # A job with no tokens on low's cores is in the way too.
  - sbatch: -J wide -p urgent -w n1 -N 1 -n 5 -t 120
  - expect: {wide: running}
  - run: releasable status <low>
    output: {matches: 'Job <wide> of alice is RUNNING.*\nAt the latest: \S+, in 0(1:5|2:00)'}
  - run: scontrol update JobId=<many_4> TimeLimit=UNLIMITED
  - run: releasable status <low> --json
    output: {matches: '"latest": null, "caveats": \["job \d+_4 has no time limit"\]'}

  - edit: releasable.conf
    append: Mode=Enfrce
  - reconfigure: slurmctld
  - expect:
      command:
        - run: releasable status
          output: {matches: 'abaqus +10 [\s\S]*Mistake: \S+releasable.conf:\d: Mode must be', lacks: every license}
        - run: releasable status --prometheus
          output: {matches: 'config_ok 0\n[\s\S]*config_mistake\{mistake="\S+releasable.conf:\d: Mode must be'}
