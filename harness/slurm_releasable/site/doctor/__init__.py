"""Find whatever makes a handover silently not happen. Each module holds one family of checks."""
