"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.instincts.evolved_files import FORMS, evolved_path
from lamina.core.instincts.mining import habits
from lamina.core.instincts.model import Habit, Sighting
