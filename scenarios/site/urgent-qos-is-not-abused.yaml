version: 1
name: the urgent QOS of the manual preempts, and its limits refuse its abuse
requires: [users]
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=4
    SelectType=select/cons_tres_releasable
    PreemptType=preempt/qos
    PreemptMode=SUSPEND,GANG
    Licenses=abaqus:10
    PartitionName=batch Nodes=ALL Default=YES OverSubscribe=FORCE:1
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageTRES=license/abaqus
    AccountingStorageEnforce=associations,limits,qos
    PriorityType=priority/multifactor
    PriorityWeightQOS=100000
    PriorityWeightFairshare=10000
  releasable.conf: |
    LicenseName=abaqus Server=27000@ctl MaxSuspendTime=08:00:00
steps:
  - run: |
      sacctmgr -i add qos urgent Priority=100 Preempt=normal Flags=DenyOnLimit UsageFactor=4
      sacctmgr -i modify qos urgent set MaxWall=02:00:00 MaxJobsPerUser=1 MaxSubmitJobsPerUser=2
      sacctmgr -i modify qos urgent set MinTRESPerJob=license/abaqus=1 MaxTRESPerUser=license/abaqus=6,cpu=64
      sacctmgr -i modify user bob set QOS+=urgent
  - expect:
      command: {run: sbatch --test-only --qos=urgent -L abaqus:1 --wrap true, user: bob}
  - run: releasable doctor --strict --nodes NONE
  - sbatch: -J long -L abaqus:10
  - expect: {long: running}

  - {sbatch: --qos=urgent -L abaqus:6, user: alice, status: failure, output: Invalid qos specification}
  - sbatch: -J queued -L abaqus:10
  - run: scontrol update JobId=<queued> QOS=urgent
    user: alice
    status: failure
    output: Invalid qos specification
  - run: scancel <queued>
  - {sbatch: --qos=urgent -L abaqus:6 -t 121, user: bob, status: failure, output: QOSMaxWallDurationPerJobLimit}
  - {sbatch: --qos=urgent -L abaqus:7, user: bob, status: failure, output: QOSMaxLicensePerUser}
  - {sbatch: --qos=urgent -L abaqus:1 -n 65, user: bob, status: failure, output: QOSMaxCpuPerUserLimit}
  - {sbatch: --qos=urgent -n 4, user: bob, status: failure, output: QOSMinLicense}
  - {sbatch: --qos=urgent -L abaqus:1 --array=1-3, user: bob, status: failure, output: QOSMaxSubmitJobPerUserLimit}
  - expect: {long: {is: running, stops: 0}}

  - sbatch: -J urgent --qos=urgent -L abaqus:5
    user: bob
  - expect: {urgent: {is: running, fields: {TimeLimit: "02:00:00"}}, long: suspended}
  # 5 tokens for 120 minutes are charged four times over.
  - run: scontrol show assoc_mgr flags=qos qos=urgent
    output: {matches: 'GrpTRESRunMins=\S*license/abaqus=N\(2[34]\d\d\)'}
  - run: scontrol update JobId=<urgent> TimeLimit=180
    user: bob
    status: failure
    output: Access/permission denied
  - sbatch: -J second --qos=urgent -L abaqus:1
    user: bob
  - expect: {second: {is: pending, reason: QOSMaxJobsPerUserLimit}}
  - {sbatch: --qos=urgent -L abaqus:1, user: bob, status: failure, output: QOSMaxSubmitJobPerUserLimit}
  - run: scancel <second>

  - sbatch: -J filler -L abaqus:2
  - expect: {filler: running}
  - run: releasable status <long>
    user: alice
    output: {matches: 'Waits for: job <urgent>\n.*\nAt the latest: \S+, in 01:5.*\n.*MaxSuspendTime=08:00:00 in 07:5'}
  - finish: urgent
  - expect: {long: {is: running, lost-work: 0}}
