version: 1
name: lent tokens count against no limit, so a job preempts where the limits equal the pool
description: Each of the limits would stop the urgent job by itself.
variants:
  tokens: [license, gres]
  tres: {of-license: license/abaqus, of-gres: "gres/license:abaqus"}
except:
  - {tokens: license, tres: of-gres}
  - {tokens: gres, tres: of-license}
cluster:
  slurm.conf: |
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageEnforce=limits
    AccountingStorageTRES=<tres>
    NodeName=n1 CPUs=8
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND QOS=site Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF QOS=site
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
  sacctmgr: |
    add qos site MaxTRESPerUser=<tres>=10
    modify qos normal set MaxTRESPerAccount=<tres>=10
    add account department GrpTRES=<tres>=10
    modify account lab set Parent=department
  # Each distinct LIMIT(USAGE) of the tokens, over all associations and QOS.
  /usr/local/bin/limit-usage: |
    #!/bin/sh
    scontrol -o show assoc_mgr | grep -oE '(GrpTRES|MaxTRESP[AU])=[^ ]*' |
        grep -oP 'abaqus=\K[^,]*' | LC_ALL=C sort -u | xargs
steps:
  - sbatch: -J low -L abaqus:4
  - sbatch: -J cancelled -L abaqus:3
  - sbatch: -J requeued -L abaqus:3
  - expect:
      low: running
      cancelled: running
      requeued: running
      command: {run: limit-usage, output: {equals: 10(10) N(0) N(10)}}

  - sbatch: -J urgent -p urgent -L abaqus:9
  - expect: &lent
      urgent: running
      low: suspended
      command: {run: limit-usage, output: {equals: 10(9) N(0) N(9)}}
  - {restart: slurmctld, when: {tokens: license}}
  - {reconfigure: slurmctld, when: {tokens: gres}}
  - expect: *lent

  # Slurm subtracts a job's tokens at its end, lent or not.
  - run: scancel <cancelled> && scontrol requeuehold <requeued>
  - expect: {cancelled: cancelled, requeued: pending}
  - expect: *lent

  - finish: urgent
  - expect:
      low: {is: running, lost-work: 0}
      command: {run: limit-usage, output: {equals: 10(4) N(0) N(4)}}
  - finish: low
  - expect:
      command: {run: limit-usage, output: {equals: 10(0) N(0)}}
