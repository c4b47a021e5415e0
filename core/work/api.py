"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.work.known_endings import refresh_endings
from lamina.core.work.last_words import last_words
from lamina.core.work.reopening import resume_command
from lamina.core.work.rows import BranchRow, branch_rows
