"""What each kind of step does. A module's ACTIONS maps a step's key to its function."""
