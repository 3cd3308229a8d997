"""Batches: one request starts many runs, a few at a time."""
