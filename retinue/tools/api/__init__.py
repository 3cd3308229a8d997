"""Routes for tools and their sources."""
