"""Approvals, which hold a call until people decide on it, and the inbox of everything that waits for a person."""
