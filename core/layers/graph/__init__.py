"""The graph: what links to what, from notes and from an MCP memory file."""
