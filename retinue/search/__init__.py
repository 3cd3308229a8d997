"""Finds runs, tool calls, approvals and audit events by the words and identifiers in them."""
