"""What the operator sees: logs, metrics and traces."""
