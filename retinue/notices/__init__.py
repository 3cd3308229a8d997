"""Sends events to webhooks, and notices to people by email and chat."""
