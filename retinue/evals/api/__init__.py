"""Routes for eval sets, eval runs, rollouts and insights."""
