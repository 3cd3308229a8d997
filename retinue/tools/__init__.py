"""The tool registry: defining and importing tools, validating their arguments, and calling them over HTTP or MCP."""
