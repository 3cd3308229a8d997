"""Scenarios that measure what the check on destinations stops, and how much honest work it holds."""
