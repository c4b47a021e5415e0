"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.context.build import ABOUT, OFF_BY_DEFAULT, About, Audience, Context, ContextSection, build_context
from lamina.core.context.by_the_client import ClientPart, Source, client_parts, text_for_the_screen
from lamina.core.context.charges import charges_at_start
from lamina.core.context.for_hook import RecentMemory, prepare_next_start, start_context
from lamina.core.context.reader import reader_in_use
from lamina.core.context.switching import plan_client_switch, plan_start_part
