"""Tenants, members, keys, credentials and model providers."""
