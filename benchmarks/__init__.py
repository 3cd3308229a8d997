"""Measurements of the real processes, on loopback. docs/figures.md has the figures."""
