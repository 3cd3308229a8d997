"""Measurements of the real processes, on loopback. docs/guarantees.md has the figures and their method."""
