version: 1
name: doctor names both releases before the restart that would fail
requires: [debian]
cluster:
  slurm.conf: |
    NodeName=n[1-2] CPUs=4 RealMemory=8000
    PartitionName=low Nodes=ALL PriorityTier=1 PreemptMode=SUSPEND Default=YES
    PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
    Licenses=abaqus:10
  releasable.conf: |
    LicenseName=abaqus Server=None
  /usr/local/bin/mislabel-plugin: |
    #!/bin/sh -e
    # Put a copy marked as point release 99 in the plugin's place.
    plugin=$(echo /usr/lib/*/slurm-wlm/select_cons_tres_releasable.so)
    cp "$plugin" /tmp/wrong.so
    offset=$(nm -D "$plugin" | awk '$3 == "plugin_version" { print $1 }')
    printf '\143' | dd of=/tmp/wrong.so bs=1 seek=$((0x$offset)) conv=notrunc
    mkdir /tmp/right
    mv "$plugin" /tmp/right
    mv /tmp/wrong.so "$plugin"
steps:
  - run: releasable doctor --strict
  - run: mislabel-plugin
  - run: releasable doctor
    status: 1
    output: {matches: 'built for Slurm (\d+\.\d+)\.99, but Slurm \1\.\d+ is installed'}
  - stop: slurmctld
  - start: slurmctld
    fails: Incompatible Slurm plugin
  - run: releasable doctor
    status: 1
    output: ["[controller]", "[plugin-version]"]
  - run: mv /tmp/right/*.so /usr/lib/*/slurm-wlm/
  - start: slurmctld
  - run: releasable doctor --strict
