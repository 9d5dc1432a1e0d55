# For `promtool test rules`. Each test looks once before its alert is due, and once after.
rule_files: [../../../etc/monitoring/releasable.rules.yml]
evaluation_interval: 1m
tests:
  - name: a node stays silent
    interval: 1m
    input_series:
      - {series: 'releasable_silent_node{node="n7"}', values: 1x20}
    alert_rule_test:
      - {alertname: ReleasableTokensWithheld, eval_time: 9m, exp_alerts: []}
      - alertname: ReleasableTokensWithheld
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, node: n7}
            exp_annotations:
              summary: Tokens are withheld for jobs on the silent node n7.
              description: Bring it back, or make sure that it is dead and run `releasable forget n7`.

  - name: an invariant breaks
    interval: 1m
    input_series:
      - {series: 'releasable_broken_invariants_total', values: 0x5 1x5}
    alert_rule_test:
      - {alertname: ReleasableInvariantBroken, eval_time: 5m, exp_alerts: []}
      - alertname: ReleasableInvariantBroken
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The plugin found its own counts inconsistent.
              description: Please report the "invariant broken" lines of slurmctld's log.

  - name: the server fails for longer than a restart
    interval: 1m
    input_series:
      - {series: 'releasable_server_up{resource="license/abaqus"}', values: 1 0x3 1 0x10}
    alert_rule_test:
      - {alertname: ReleasableServerFails, eval_time: 10m, exp_alerts: []}
      - alertname: ReleasableServerFails
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, resource: license/abaqus}
            exp_annotations:
              summary: The license server of license/abaqus gives no count, so no handover starts.
              description: "`releasable status` gives the cause, and `releasable doctor` repeats the query."

  - name: the queries stop
    interval: 1m
    input_series:
      - {series: 'releasable_server_up{resource="license/abaqus"}', values: 1x20}
      - {series: 'releasable_poll_interval_seconds{resource="license/abaqus"}', values: 120x20}
      - {series: 'releasable_server_answer_age_seconds{resource="license/abaqus"}', values: 0+60x20}
    alert_rule_test:
      - {alertname: ReleasableServerFails, eval_time: 12m, exp_alerts: []}
      - alertname: ReleasableServerFails
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical, resource: license/abaqus}
            exp_annotations:
              summary: The license server of license/abaqus gives no count, so no handover starts.
              description: "`releasable status` gives the cause, and `releasable doctor` repeats the query."

  - name: the key is missing
    interval: 1m
    input_series:
      - {series: 'releasable_server_unset{resource="license/abaqus"}', values: 0x5 1x10}
    alert_rule_test:
      - {alertname: ReleasableServerUnset, eval_time: 10m, exp_alerts: []}
      - alertname: ReleasableServerUnset
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, resource: license/abaqus}
            exp_annotations:
              summary: Nothing of license/abaqus is lent.
              description: Give it Server=PORT@HOST or Server=None in releasable.conf.

  - name: the file is not in force
    interval: 1m
    input_series:
      - {series: 'releasable_config_stale', values: 0x5 1x20}
    alert_rule_test:
      - {alertname: ReleasableConfigStale, eval_time: 20m, exp_alerts: []}
      - alertname: ReleasableConfigStale
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The controller does not run on the releasable.conf that is on its disk.
              description: Correct any mistake that `releasable status` names, and run `scontrol reconfigure`.

  - name: the third rollback comes after a reconfigure
    interval: 1m
    input_series:
      - {series: 'releasable_rollbacks_total{cause="server"}', values: 0x60 1x5 2x5 0x5 1x5}
    alert_rule_test:
      - {alertname: ReleasableHandoversFail, eval_time: 78m, exp_alerts: []}
      - alertname: ReleasableHandoversFail
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: warning, cause: server}
            exp_annotations:
              summary: Handovers keep being rolled back, for the cause server.
              description: The event log's rollback events name the jobs.

  - name: a hook fails three times
    interval: 1m
    input_series:
      - {series: 'releasable_hook_failures_total{hook="PreResume"}', values: 0x60 2x5 3x5}
    alert_rule_test:
      - {alertname: ReleasableHookFails, eval_time: 66m, exp_alerts: []}
      - alertname: ReleasableHookFails
        eval_time: 68m
        exp_alerts:
          - exp_labels: {severity: warning, hook: PreResume}
            exp_annotations:
              summary: PreResume keeps failing.
              description: The event log's hook events have its status and output.

  - name: a victim is first in line for an hour
    interval: 1m
    input_series:
      - {series: 'releasable_oldest_job_seconds{resource="license/abaqus",phase="WAITING"}', values: 0+60x70}
      - {series: 'releasable_oldest_job_seconds{resource="license/abaqus",phase="RELEASED"}', values: 9000x70}
    alert_rule_test:
      - {alertname: ReleasableVictimWaits, eval_time: 60m, exp_alerts: []}
      - alertname: ReleasableVictimWaits
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, resource: license/abaqus, phase: WAITING}
            exp_annotations:
              summary: A suspended job has been first in line for license/abaqus for over an hour.
              description: "`releasable status` says what it waits for."

  - name: the timer stops
    interval: 1m
    input_series:
      - {series: 'releasable_status_timestamp_seconds', values: 0+60x10 600x20}
    alert_rule_test:
      - {alertname: ReleasableMetricsStale, eval_time: 20m, exp_alerts: []}
      - alertname: ReleasableMetricsStale
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The metrics of releasable licenses are over 10 minutes old.
              description: Check that slurmctld answers, and see `systemctl status releasable-metrics`.

  - name: the plugin runs, and its file cannot be read
    interval: 1m
    input_series:
      - {series: 'releasable_status_file_ok', values: '0x40'}
      - {series: 'releasable_enabled', values: 0x20 1x20}
    alert_rule_test:
      - {alertname: ReleasableMetricsIncomplete, eval_time: 35m, exp_alerts: []}
      - alertname: ReleasableMetricsIncomplete
        eval_time: 37m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The counters and the license servers' metrics are missing, so their alerts cannot fire.
              description: Collect the metrics as root or SlurmUser, on a host that has StateSaveLocation.
