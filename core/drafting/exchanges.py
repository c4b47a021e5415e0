"""The exchanges that a draft may draw on."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import structs

from lamina.core.layers.bookkeeping import is_memory_path
from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import quotable
from lamina.core.sessions.agents import CLAUDE
from lamina.core.sessions.model import Exchange, Session


class SessionExchange(NamedTuple):
    """An exchange with its place in a session. `previous` is None at the start, or if it may not be quoted."""

    session: str
    number: int
    block: Exchange
    previous: Exchange | None
    agent: str = CLAUDE.name


def quotable_exchanges(memory: Memory, sessions: Iterable[Session]) -> Iterator[SessionExchange]:
    """Yield the exchanges that are not restricted, were not taken back, and do not repeat an earlier session's."""
    seen = set()
    for session in sessions:
        previous, allowed = None, quotable(memory, session.blocks)
        for number, exchange in enumerate(session.blocks, 1):
            if exchange.is_taken_back:
                continue
            is_quotable, key = allowed[number - 1], (exchange.id, exchange.prompt)
            if is_quotable and key not in seen:
                work = structs.replace(
                    exchange, files=[name for name in exchange.files if not is_memory_path(memory, name)]
                )
                yield SessionExchange(session.summary.id, number, work, previous, session.summary.agent.name)
            seen.add(key)
            previous = exchange if is_quotable else None
