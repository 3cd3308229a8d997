"""Routes for workspaces, their files, and memories."""
