"""The API as tools: for agents, through the `platform` built-in, and for outside clients, at /mcp."""
