"""Eval sets, comparisons of versions, rollouts and insights."""
