"""The commands that talk to a server: `apply`, `export`, `eval` and `connect`."""
