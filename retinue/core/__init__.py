"""Tenant scope, ids, errors, API conventions and outbound HTTP."""
