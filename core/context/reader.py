"""Who a copy of the context is for, unless the user says otherwise."""

from lamina.core.connect.state import connection
from lamina.core.context.build import Audience
from lamina.core.sessions.library import Library
from lamina.core.workspace.connection import CODEX
from lamina.core.workspace.workspace import Workspace

_SESSIONS_READ = 20


def reader_in_use(workspace: Workspace, library: Library) -> Audience:
    """Return the agent that the project is connected to, or Claude Code if it has sessions, or else a chat."""
    if connection(workspace):
        return "code"
    if connection(workspace, CODEX):
        return "codex"
    summaries = (each.summary for each in library.listing(limit=_SESSIONS_READ))
    return "code" if any(each.origin == "claude-code" and not each.is_scripted for each in summaries) else "chat"
