"""MCP servers over streamable HTTP: listing their tools, and calling one."""
