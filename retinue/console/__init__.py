"""The web console. Except for signing in, pages reach data only through the API's views, which check permissions."""
