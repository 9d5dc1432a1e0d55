version: 1
name: LAMMPS over MPI, suspended ten times, gives the output of an undisturbed run
description: |
  The first run goes on until it has been suspended ten times, however fast the machine is. The
  second then does as many rounds. Both print every digit, and the least difference would grow.
requires: [cgroup-v2]
cluster:
  packages: [lammps]
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/cgroup_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None
  /etc/slurm/melt.in: |
    lattice fcc 0.8442
    region box block 0 6 0 4 0 4
    create_box 1 box
    create_atoms 1 box
    mass 1 1.0
    velocity all create 3.0 1234 loop geom
    pair_style lj/cut 2.5
    pair_coeff 1 1 1.0 1.0
    fix move all nve

    variable round loop 100000000
    label again
    run 10 post no
    print "${round} $(pe:%.17g) $(ke:%.17g) $(press:%.17g)" append ${name}.energy
    # One rank reads the file for all, so they agree on the last round.
    variable last delete
    variable last file last-round
    if "${round} >= ${last}" then "jump SELF done"
    next round
    jump SELF again

    label done
    write_dump all custom ${name}.atoms id x y z vx vy vz modify sort id format float %.17g
  /etc/slurm/melt: |
    #!/bin/sh
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_mpi_yield_when_idle=1
    exec srun --mpi=pmix lmp -in /etc/slurm/melt.in -var name "$SLURM_JOB_NAME" -log none
steps:
  - run: echo 100000000 > last-round; echo 0 > rounds
  - sbatch: -J low -N 2 -L abaqus:10
    script: /etc/slurm/melt
  - repeat: 10
    steps:
      - expect:
          low: running
          command: {run: 'test "$(wc -l < low.energy)" -gt "$(cat rounds)"'}
        within: 60
      - sbatch: -J urgent -p urgent -L abaqus:10
      - expect: {urgent: running, low: {is: suspended, phase: RELEASED}}
      - run: wc -l < low.energy > rounds
      - finish: urgent
      - expect: {urgent: completed}
  - run: echo 0 > next && mv next last-round
  - expect: {low: {is: completed, restarts: 0, stops: at least 10}}

  - run: wc -l < low.energy > last-round
  - sbatch: -J undisturbed -N 2 -L abaqus:10
    script: /etc/slurm/melt
  - expect: {undisturbed: {is: completed, stops: 0}}
    within: 5m
  - run: cmp low.energy undisturbed.energy && cmp low.atoms undisturbed.atoms && wc -l < low.atoms
    output: {equals: "393"}
