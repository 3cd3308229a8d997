"""The commands that talk to a server: `apply`, `export` and `eval`."""
