"""The operator's templates, and the rollouts that upgrade the tenants that follow them."""
