"""Showing a session, and forgetting it."""

from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import levels_of
from lamina.core.messages import to_translate, tr
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.search.index import Index
from lamina.core.sessions.library import Library
from lamina.core.sessions.model import Exchange, Session

SECRET_BLOCK = to_translate("Claude had read a file tagged SECRET, so this exchange is not shown.")


def visible_exchanges(memory: Memory, session: Session) -> list[Exchange]:
    """Return a session's exchanges with their current tags, and a placeholder for each SECRET one."""
    exchanges = []
    for exchange, level in zip(session.blocks, levels_of(memory, session.blocks), strict=True):
        if level is Sensitivity.SECRET:
            exchange = Exchange(exchange.id, exchange.time, exchange.line, "", exchange.is_prompt, [tr(SECRET_BLOCK)])
        exchange.tag = level.name if level.is_restricted else ""
        exchanges.append(exchange)
    return exchanges


def forget_session(library: Library, index: Index, session_id: str) -> None:
    """Remove a session from Lamina's library, and wipe its text from the index."""
    library.forget(session_id)
    index.discard()
