"""The routes for outside agents, tool runners and callbacks."""
