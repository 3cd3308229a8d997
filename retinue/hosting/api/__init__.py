"""The routes for templates, for their rollouts, and for the tenants that follow them."""
