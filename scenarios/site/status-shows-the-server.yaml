version: 1
name: status shows the license server's count, and doctor repeats the plugin's query
requires: [users]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:20
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl PollInterval=1
  /usr/local/lib/lmutil: |
    #!/bin/sh
    id -un >/tmp/asked-by
    exec lmutil "$@"
steps:
  - run: releasable doctor --nodes NONE --json
    output: '"findings": []'

  - {desktop: pc7, login: Ann Lee, holds: {abaqus: 8}}
  - sbatch: -J idler -t 60 -L abaqus:9
    script: solver --tokens abaqus:2
  - sbatch: -J unasked -t 30
    user: bob
    script: solver --tokens abaqus:1
  - expect:
      command:
        run: releasable status
        output:
          matches: 'abaqus +27000@ctl +20 +11 +9 +8 +9 +0 +2 +0 .*\n\n.*\nAnn Lee +pc7 +\S+ +8\n\n.*\n<idler> +alice +\S+ +9 +2 +9 .*\n<unasked> +bob +\S+ +0 +1 +1 '
  - run: releasable status <idler>
    output: so 7 are idle

  # Slurm has 11 tokens free, and the server has room for 3 once the job without -L has ended.
  - sbatch: -J equal -L abaqus:3
  - sbatch: -J large -p urgent -L abaqus:15
  - expect:
      command:
        - run: releasable status <large>
          output: [use outside Slurm, Ann Lee on pc7 has 8, "At the latest: unknown"]
  - run: scancel <large>
  - expect:
      command:
        - run: releasable status <equal>
          output: {matches: 'Waits for: job <unasked>, <idler>\n.*\n.*\nAt the latest: \S+, in 00:2'}
  - run: scancel <equal>

  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect:
      urgent: running
      command:
        run: releasable status --prometheus --output metrics && cat metrics
        output:
          - releasable_handovers_total 1
          - releasable_handover_seconds_count 1
          - 'releasable_outside_tokens{resource="license/abaqus"} 8'
          - 'releasable_server_up{resource="license/abaqus"} 1'
          - releasable_config_stale 0

  - server: {state: garbled}
  - expect:
      command:
        - {run: releasable status, output: no handover of license/abaqus starts while its server fails}
        - {run: releasable doctor --nodes NONE, status: 1, output: "error [server]"}
  - server: {state: up}

  - edit: releasable.conf
    replace: PollInterval=1
    with: PollInterval=1 Feature=abacus StatusProgram=/usr/local/lib/lmutil
  - run: releasable status --prometheus
    output: releasable_config_stale 1
  - run: releasable doctor --nodes NONE; cat /tmp/asked-by
    output: {matches: 'error \[server-feature\] \S+releasable.conf:1\n.*abacus.*abaqus[\s\S]*\nslurm$'}
  - run: rm /tmp/asked-by; chown alice /usr/local/lib/lmutil; releasable doctor --nodes NONE; test ! -e /tmp/asked-by
    output: a user owns /usr/local/lib/lmutil

  - edit: releasable.conf
    text: LicenseName=abaqus Server=27000@ctl PollInterval=1
  - {edit: slurm.conf, append: PrivateData=jobs}
  - reconfigure: slurmctld
  - expect:
      command:
        - {run: releasable status, output: Ann Lee}
        - {run: releasable status, user: alice, output: {contains: [not shown are the license server, you may not read], lacks: [Ann Lee, bob]}}
