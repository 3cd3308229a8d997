"""Routes for agents, grants, policies and caps."""
