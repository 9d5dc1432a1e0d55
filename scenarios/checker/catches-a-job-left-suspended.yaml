version: 1
name: the checker catches a suspended job that nobody resumes
breaks: stranded
cluster:
  select: stock
  slurm.conf: |
    NodeName=n1 CPUs=4
    PartitionName=low Nodes=ALL Default=YES
    PreemptType=preempt/none
    PreemptMode=OFF
    Licenses=abaqus:10
steps:
  - sbatch: -J low -L abaqus:10
  - expect: {low: running}
  # With its priority back, the job no longer shows that an operator suspended it.
  - run: scontrol suspend <low> && scontrol release <low>
