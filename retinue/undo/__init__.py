"""Takes a run's writes back. An undo is a run with no model, whose calls pass the gate like any others."""
