"""Test harness, trace replay and site commands for select/cons_tres_releasable."""
