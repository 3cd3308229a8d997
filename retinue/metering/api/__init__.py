"""The usage reports of a tenant and of the operator."""
