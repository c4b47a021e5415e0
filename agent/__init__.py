"""What Claude calls: the hooks and the MCP server."""
