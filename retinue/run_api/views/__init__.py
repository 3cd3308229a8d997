"""The routes for runs, their calls, their events and their cost."""
