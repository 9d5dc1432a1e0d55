version: 1
name: the shipped mail hook tells the owner of the suspend and of the resume
cluster:
  slurm.conf: |
    NodeName=n1 CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    EventProgram="/etc/slurm/hooks/mail-notice /etc/slurm/sendmail"
    LicenseName=abaqus Server=None
  /etc/slurm/hooks/mail-notice: {shipped: hooks/mail-notice}
  /etc/slurm/sendmail: |
    #!/bin/sh
    cat >>/shared/mailbox
steps:
  - sbatch: -J low -L abaqus:5 --mail-type=END --mail-user=alice@example.org
  - sbatch: -J odd -L abaqus:5 --mail-type=END --mail-user=/shared/not-an-address
  - expect: {low: running, odd: running}
  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect:
      urgent: running
      file:
        path: mailbox
        matches: 'To: alice@example.org\nSubject: Slurm job <low> is suspended\n'
        contains: It gives up 5 of license/abaqus for job <urgent>
        lacks: runs again

  - finish: urgent
  - expect:
      file:
        - {path: mailbox, matches: 'To: alice@example.org\nSubject: Slurm job <low> runs again\n'}
        - {path: mailbox, matches: 'To: \w+\nSubject: Slurm job <odd> runs again\n', lacks: not-an-address}
        - {path: mailbox, contains: "Subject:", times: 4}
