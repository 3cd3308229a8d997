"""Routes for tenants, people, keys, credentials and model providers."""
