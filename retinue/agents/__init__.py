"""Agents: their identity, versions and grants, and the gate."""
