"""The web pages. They reach data only through the API's own views, and so can do nothing that it cannot."""
