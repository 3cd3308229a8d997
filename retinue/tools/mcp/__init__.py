"""MCP servers: listing their tools, and calling one."""
