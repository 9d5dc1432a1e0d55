# Prometheus alerts on the metrics of `releasable status --prometheus`.
groups:
  - name: releasable
    rules:
      - alert: ReleasableTokensWithheld
        expr: releasable_silent_node == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Tokens are withheld for jobs on the silent node {{ $labels.node }}."
          description: "Bring it back, or make sure that it is dead and run `releasable forget {{ $labels.node }}`."

      - alert: ReleasableInvariantBroken
        expr: increase(releasable_broken_invariants_total[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: The plugin found its own counts inconsistent.
          description: Please report the "invariant broken" lines of slurmctld's log.

      - alert: ReleasableServerFails
        # Either the queries fail, or they have stopped coming back.
        expr: >-
          releasable_server_up == 0
          or releasable_server_answer_age_seconds > 3 * releasable_poll_interval_seconds + 60
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The license server of {{ $labels.resource }} gives no count, so no handover starts."
          description: "`releasable status` gives the cause, and `releasable doctor` repeats the query."

      - alert: ReleasableServerUnset
        expr: releasable_server_unset == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Nothing of {{ $labels.resource }} is lent."
          description: Give it Server=PORT@HOST or Server=None in releasable.conf.

      - alert: ReleasableConfigStale
        expr: releasable_config_stale == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The controller does not run on the releasable.conf that is on its disk.
          description: Correct any mistake that `releasable status` names, and run `scontrol reconfigure`.

      - alert: ReleasableHandoversFail
        expr: increase(releasable_rollbacks_total[1h]) > 2.5
        labels: {severity: warning}
        annotations:
          summary: "Handovers keep being rolled back, for the cause {{ $labels.cause }}."
          description: The event log's rollback events name the jobs.

      - alert: ReleasableHookFails
        expr: increase(releasable_hook_failures_total[1h]) > 2.5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.hook }} keeps failing."
          description: The event log's hook events have its status and output.

      - alert: ReleasableVictimWaits
        expr: releasable_oldest_job_seconds{phase="WAITING"} > 3600
        labels: {severity: warning}
        annotations:
          summary: "A suspended job has been first in line for {{ $labels.resource }} for over an hour."
          description: "`releasable status` says what it waits for."

      - alert: ReleasableMetricsStale
        expr: time() - releasable_status_timestamp_seconds > 600
        labels: {severity: warning}
        annotations:
          summary: The metrics of releasable licenses are over 10 minutes old.
          description: Check that slurmctld answers, and see `systemctl status releasable-metrics`.

      - alert: ReleasableMetricsIncomplete
        expr: releasable_status_file_ok == 0 and releasable_enabled == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The counters and the license servers' metrics are missing, so their alerts cannot fire.
          description: Collect the metrics as root or SlurmUser, on a host that has StateSaveLocation.
