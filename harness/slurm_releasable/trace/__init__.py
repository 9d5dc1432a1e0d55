"""Job traces: sacct's text and JSON, the Standard Workload Format and the plugin's event log."""
