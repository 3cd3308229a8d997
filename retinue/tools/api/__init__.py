"""The routes of the registry and of its sources."""
