"""The exchanges that a draft may draw on."""

from collections.abc import Iterable, Iterator

from msgspec import structs

from lamina.core.drafting.compose import SessionExchange
from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import quotable
from lamina.core.sessions.model import Session
from lamina.core.text.words import fold
from lamina.core.workspace import patterns
from lamina.core.workspace.walk import WRAP_UP_SKILL


def quotable_exchanges(memory: Memory, sessions: Iterable[Session]) -> Iterator[SessionExchange]:
    """Yield the exchanges that are not restricted, and do not repeat an earlier session's."""
    seen = set()
    for session in sessions:
        previous, allowed = None, quotable(memory, session.blocks)
        for number, exchange in enumerate(session.blocks, 1):
            is_quotable, key = allowed[number - 1], (exchange.id, exchange.prompt)
            if is_quotable and key not in seen:
                work = structs.replace(
                    exchange, files=[name for name in exchange.files if not is_memory_path(memory, name)]
                )
                yield SessionExchange(session.summary.id, number, work, previous, number == len(session.blocks))
            seen.add(key)
            previous = exchange if is_quotable else None


def is_memory_path(memory: Memory, name: str) -> bool:
    """True if the path is a memory file or one of Lamina's own. Editing those is bookkeeping, not work."""
    folder = memory.discovery.exercise_folder
    if folder and (memory.root / name).is_relative_to(folder):
        return True
    is_wiring = name.startswith((".mcp.json", f"{WRAP_UP_SKILL}/"))
    is_own = is_wiring or name.startswith(".lamina/") or name.endswith(("/.gitkeep", "learnings/index.json"))
    return is_own or patterns.layer_of(fold(name)) is not None or memory.has(name)
