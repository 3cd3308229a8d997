"""Settings, URLs, processes and the command line."""
