version: 1
name: every rank of an MPI job on two nodes stops and continues, and its result is right
requires: <launch.needs>
variants:
  launch:
    # Debian builds Slurm with PMIx; not every site does.
    srun: {command: srun --mpi=pmix, needs: [mpi, debian]}
    mpirun: {command: mpirun --bind-to none, needs: [mpi]}
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=8 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
    ProctrackType=proctrack/linuxproc_releasable
  releasable.conf: |
    LicenseName=abaqus Server=None PreSuspend="/usr/local/bin/gate before" PostResume="/usr/local/bin/gate after"
  /etc/slurm/sum.c: |
    #include <mpi.h>
    #include <stdio.h>
    #include <unistd.h>

    int main(int argc, char **argv)
    {
        long rounds = 0, total = 0;
        int rank, last = 0;

        MPI_Init(&argc, &argv);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        while (!last) {
            long mine = ++rounds * (rank + 1), sum;

            MPI_Allreduce(&mine, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
            total += sum;
            last = !access("enough", F_OK);
            MPI_Bcast(&last, 1, MPI_INT, 0, MPI_COMM_WORLD);
            if (rounds == 1)
                printf("rank %d works\n", rank);
            fflush(stdout);
            usleep(100000);
        }
        printf("rank %d is %s\n", rank, total == 5 * rounds * (rounds + 1) ? "right" : "wrong");
        return MPI_Finalize();
    }
steps:
  - run: mpicc -o sum /etc/slurm/sum.c
  - sbatch: -J low -N 2 --ntasks-per-node=2 -L abaqus:10
    env: {OMPI_MCA_pml: ob1, OMPI_MCA_btl: "self,tcp", OMPI_MCA_mpi_yield_when_idle: "1"}
    script: <launch.command> ./sum
  - expect:
      low: {output: {contains: works, times: 4}}

  - sbatch: -J urgent -p urgent -L abaqus:10
  - expect:
      urgent: running
      low: suspended
      command:
        - {host: n1, run: &stopped "pgrep -c -x -r T sum", output: {equals: "2"}}
        - {host: n2, run: *stopped, output: {equals: "2"}}

  - finish: urgent
  - expect: {low: running, gates: {before: 2, after: 2}}
  - run: touch enough
  - expect:
      low: {is: completed, output: {contains: is right, times: 4}}
