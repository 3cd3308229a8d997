"""The tool registry, its schemas and its executors."""
