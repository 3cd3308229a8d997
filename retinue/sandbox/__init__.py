"""Runs one command in bubblewrap over a copy of some files. Knows nothing of Django or of tenants."""
