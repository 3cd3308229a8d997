"""The web pages. Past signing in, they reach data only through the API's own views, so can do no more than it."""
