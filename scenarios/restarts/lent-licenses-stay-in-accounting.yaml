version: 1
name: limits and sacct stay right when Slurm makes a victim's TRES anew
description: Slurm does so at a resize, and when slurmdbd first answers after a restart.
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageEnforce=limits
    AccountingStorageTRES=license/abaqus
    SlurmctldDebug=debug2
    NodeName=n[1-2] CPUs=4
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
  # Each distinct LIMIT(USAGE) of the tokens, over all associations and QOS.
  /usr/local/bin/limit-usage: |
    #!/bin/sh
    scontrol -o show assoc_mgr | grep -oE '(GrpTRES|MaxTRESP[AU])=[^ ]*' |
        grep -oP 'abaqus=\K[^,]*' | LC_ALL=C sort -u | xargs
steps:
  - run: sacctmgr -i modify account lab set GrpTRES=license/abaqus=10
  - sbatch: -J low -N 2 -L abaqus:10
  - expect: {low: running}
  - sbatch: -J urgent -p urgent -L abaqus:4
  - expect: {urgent: running, low: suspended}

  - run: scontrol update JobId=<low> NumNodes=1
  - expect:
      used: {abaqus: 4}
      command:
        - &lent {run: limit-usage, output: {equals: 10(4) N(0) N(4)}}
        - {run: "sacct -XnP -j <low> -o AllocTRES", output: {matches: 'abaqus=10,.*node=1\b'}}

  - stop: slurmdbd
  - restart: slurmctld
  - expect: {urgent: running, low: suspended}
  - start: slurmdbd
  # Slurm notices only once it has something to send.
  - sbatch: -J other --wrap true
  - expect:
      log: got real data from the database
  - expect:
      low: {fields: {AllocTRES: abaqus=10, ReqTRES: abaqus=10}}
      command: *lent

  - finish: urgent
  - expect:
      low: running
      command: {run: limit-usage, output: {equals: 10(10) N(0) N(10)}}
  - finish: low
  - expect:
      command:
        - {run: limit-usage, output: {equals: 10(0) N(0)}}
        - {run: "sacct -XnP -j <low> -o State,AllocTRES", output: {matches: 'COMPLETED.*abaqus=10,'}}
