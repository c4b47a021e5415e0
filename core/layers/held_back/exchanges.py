"""Finds the exchanges of each session that an agent may not have. The answers are cached, so a session is read once."""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import blake2b

import msgspec
from msgspec import Struct

from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import quotable, restricted_files
from lamina.core.privacy.policy import Exit, may_leave
from lamina.core.sessions.file_tags import tag_of_file
from lamina.core.sessions.library import Library, Listed
from lamina.core.sessions.model import Session
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.storage import store

# Raise the number when the rules for what a session has read change.
_CACHE = "held-talk-1"


class HeldExchanges(Struct):
    blocks: list[int]
    """Counted from 0."""
    has_title: bool
    """Whether the session's title may have been made from one of them."""
    files: list[int] = []
    """Which of the summary's files only they edited, by position."""
    open_reads: list[str] = []
    """The files that the other exchanges read. A tag on one of them outdates this answer."""


class _Cache(Struct):
    files: str = ""
    """A digest of the state of every memory file."""
    restricted: str = ""
    """A digest of which files were restricted or personal then."""
    sessions: dict[str, tuple[str, HeldExchanges]] = {}


def held_exchanges_in(memory: Memory, session: Session) -> HeldExchanges:
    """Find which of one session's exchanges, edited files and title an agent may not have."""
    exchanges = session.blocks
    held = [number for number, is_open in enumerate(quotable(memory, exchanges)) if not is_open]
    # A title is the first prompt, unless a model or the user wrote one, which can draw on any exchange.
    first = next(
        (number for number, exchange in enumerate(exchanges) if exchange.is_prompt and exchange.prompt), len(exchanges)
    )
    has_title = bool(held) and (bool(session.summary.title_rank) or held[0] <= first)
    others = [exchanges[number] for number in set(range(len(exchanges))).difference(held)]
    edited = {name for exchange in others for name in exchange.files}
    files = [at for at, name in enumerate(session.summary.files) if name not in edited] if held else []
    return HeldExchanges(held, has_title, files, sorted({name for exchange in others for name in exchange.read}))


def held_exchanges(memory: Memory, library: Library, listing: Iterable[Listed]) -> dict[str, HeldExchanges]:
    """Return what is held back of each session, by its ID. One that cannot be read now is held back whole."""
    path = memory.workspace.cache / _CACHE
    try:
        old = msgspec.msgpack.decode(path.read_bytes(), type=_Cache)
    except (OSError, msgspec.MsgspecError, ValueError):
        old = _Cache()
    new = _Cache(state_of_files(memory), old.restricted)
    if new.files != old.files:
        restricted = restricted_files(memory)
        versions = [file for file in memory.discovery.files if file.name in restricted]
        new.restricted = _digest(sorted(restricted), versions, [each.name for each in memory.files(Layer.PERSONAL)])
    known = old.sessions if new.restricted == old.restricted else {}
    reads = {name for _, held in known.values() for name in held.open_reads}
    tagged = {name for name in reads if not may_leave(Exit.CLAUDE, tag_of_file(memory.workspace, name))}
    found, new.sessions = {}, {name: each for name, each in known.items() if tagged.isdisjoint(each[1].open_reads)}
    for listed in listing:
        summary = listed.summary
        signature, held = new.sessions.get(summary.id, ("", None))
        try:
            if held is None or signature != listed.signature:
                held = held_exchanges_in(memory, library.session(listed))
            new.sessions[summary.id] = listed.signature, held
        except (OSError, UserError):
            held = HeldExchanges(list(range(summary.blocks)), True, list(range(len(summary.files))))
        found[summary.id] = held
    if new != old:
        with suppress(OSError, UnicodeEncodeError):  # without a cache, it only takes longer
            store(path, msgspec.msgpack.encode(new), durable=False)
    return found


def state_of_files(memory: Memory) -> str:
    """Return a digest that changes when any memory file does."""
    return _digest([(each.name, each.layer, *each[3:]) for each in memory.discovery.files])


def _digest(*values: object) -> str:
    return blake2b(ascii(values).encode(), digest_size=16).hexdigest()
