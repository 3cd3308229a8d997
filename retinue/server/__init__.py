"""Settings, URLs, processes, the command line and the demo."""
