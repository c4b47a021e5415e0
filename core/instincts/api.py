"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.instincts.evolved_files import FORMS, evolved_path
from lamina.core.instincts.mining import all_instincts
from lamina.core.instincts.model import Instinct, Sighting
