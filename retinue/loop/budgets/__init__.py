"""Limits on tokens and dollars. Each model call reserves the most that it could use, and then settles."""
