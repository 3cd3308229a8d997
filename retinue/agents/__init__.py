"""Agents, with their versions, and the grants, policies and caps that limit their tool calls."""
