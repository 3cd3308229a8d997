"""Reports model usage to tenants and to the operator, exactly enough to bill from."""
