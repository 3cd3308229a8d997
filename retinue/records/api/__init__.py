"""Routes for evidence, exports and erasure."""
