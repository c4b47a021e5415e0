"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.exports.agents_md import plan_export_agents
from lamina.core.exports.graph import plan_export_graph
