"""Reports what tenants have used, for billing."""
