version: 1
name: a site's own job_submit.lua calls the policy with its own rules
cluster:
  slurm.conf: |
    JobSubmitPlugins=lua
    GresTypes=license
    NodeName=n1 CPUs=8 Gres=license:cfd:20
    PartitionName=solvers Nodes=ALL Default=YES
    PartitionName=cfd Nodes=ALL
    Licenses=abaqus:20,fluent:20
  releasable.conf: |
    LicenseName=abaqus Server=None
  /etc/slurm/releasable_policy.lua: {shipped: job_submit.lua}
  job_submit.lua: |
    function slurm_job_submit(job_desc, part_list, submit_uid)
        job_desc.comment = "the site's own"
        return policy.submit(job_desc, part_list)
    end

    policy = dofile("/etc/slurm/releasable_policy.lua")
    policy.rules = {
        { resource = "license/abaqus", partitions = { "solvers" } },
        { resource = "license/fluent", partitions = { "solvers" } },
        { resource = "gres/license:cfd", partitions = { "cfd" }, when_missing = "add",
          from_cores = function(cores) return cores + 1 end },
    }
steps:
  - sbatch: -J either -H -L fluent:2
  - sbatch: -J routed -H --gres license:cfd:2
  - sbatch: -J added -H -p cfd -n 4
  - expect:
      either: {fields: {Partition: solvers, Comment: the site}}
      routed: {fields: {Partition: cfd, TresPerNode: "license:cfd:2"}}
      added: {fields: {TresPerNode: "license:cfd:5"}}
  # The default partition is held to the rules too.
  - sbatch: -n 1
    status: failure
    output: Add -L abaqus:1 or -L fluent:1
