"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.context.build import ABOUT, OFF_BY_DEFAULT, About, Audience, Context, ContextSection, build_context
from lamina.core.context.for_hook import RecentMemory, prepare_next_start, start_context
