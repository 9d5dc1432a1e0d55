version: 1
name: sacct shows a victim's tokens, its suspended time and who preempted it
variants:
  tokens: [license, gres]
  tres: {of-license: license/abaqus, of-gres: "gres/license:abaqus"}
except:
  - {tokens: license, tres: of-gres}
  - {tokens: gres, tres: of-license}
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    AccountingStorageType=accounting_storage/slurmdbd
    AccountingStorageTRES=<tres>
  releasable.conf: |
    LicenseName=abaqus Server=None
steps:
  - sbatch: -J low -L abaqus:6
  - sbatch: -J cancelled -L abaqus:4
  - expect: {low: running, cancelled: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect: {urgent: {is: running, work: at least 2}}
  - run: scancel <cancelled>
  - finish: urgent
  - expect: {low: running}
  - finish: low

  - expect:
      command:
        - run: sacct -XnP -j <low> -o State,Suspended,AllocTRES,SystemComment
          output: {matches: '^COMPLETED\|00:00:(0[3-9]|[12]\d)\|.*abaqus=6\b.*\|.* for=<urgent> '}
        - run: sacct -XnP -j <cancelled> -o State,AllocTRES,SystemComment
          output: {matches: '^CANCELLED.*\|.*abaqus=4\b.*\|.* for=<urgent> '}
        - run: sacct -XnP -j <urgent> -o State,AllocTRES,SystemComment
          output: {matches: '^COMPLETED\|.*abaqus=10\b.*\|.* from=<low>,<cancelled> '}
        # A message that slurmdbd refuses would block all that follow it.
        - {run: sdiag, output: {matches: 'DBD Agent queue size: 0\n'}}
