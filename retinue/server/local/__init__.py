"""Runs all of Retinue on one machine, with an embedded PostgreSQL and Valkey."""
