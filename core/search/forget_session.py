"""Showing a session, going back into it, and forgetting it."""

import shlex

from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import levels_of
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.search.index import Index
from lamina.core.sessions.library import Library, Listed
from lamina.core.sessions.model import Exchange, Session

SECRET_BLOCK = "Claude had read a file tagged SECRET, so this exchange is not shown."


def visible_exchanges(memory: Memory, session: Session) -> list[Exchange]:
    """Return a session's exchanges with their current tags, and a placeholder for each SECRET one."""
    exchanges = []
    for exchange, level in zip(session.blocks, levels_of(memory, session.blocks), strict=True):
        if level is Sensitivity.SECRET:
            exchange = Exchange(exchange.id, exchange.time, exchange.line, "", exchange.is_prompt, [SECRET_BLOCK])
        exchange.tag = level.name if level.is_restricted else ""
        exchanges.append(exchange)
    return exchanges


def resume_command(listed: Listed) -> str | None:
    """Return the shell command that resumes a session, or None once Claude Code no longer has its transcript.

    It changes folder first, since Claude Code finds a session only from where that was started.
    """
    if listed.is_copy:
        return None
    resume = f"claude --resume {shlex.quote(listed.summary.id)}"
    return f"cd {shlex.quote(listed.summary.cwd)} && {resume}" if listed.summary.cwd else resume


def forget_session(library: Library, index: Index, session_id: str) -> None:
    """Remove a session from Lamina's library, and wipe its text from the index."""
    library.forget(session_id)
    index.discard()
