"""Triggers: a signed event from another system starts a run, or joins a thread."""
