"""Measurements of the real processes, on loopback. docs/explanations/performance.md has the figures."""
