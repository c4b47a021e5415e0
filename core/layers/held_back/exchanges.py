"""Finds the exchanges of each session that an agent may not have. The answers are cached, so a session is read once."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

import msgspec
from msgspec import Struct

from lamina.core.errors import UserError
from lamina.core.layers.held_back.cache_keys import restricted_among, state_of_files
from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import quotable, restricted_files
from lamina.core.sessions.library import Library, Listed
from lamina.core.sessions.model import Session
from lamina.core.workspace.file_cache import digest_of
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


class HeldExchangeCache:
    """The stored answers of `held_exchanges_in` that still hold. Call `save` after asking."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._path = memory, memory.workspace.cache / _CACHE
        try:
            old = msgspec.msgpack.decode(self._path.read_bytes(), type=_Cache)
        except (OSError, msgspec.MsgspecError, ValueError):
            old = _Cache()
        new = _Cache(state_of_files(memory), old.restricted)
        if new.files != old.files:
            restricted = restricted_files(memory)
            versions = [file for file in memory.discovery.files if file.name in restricted]
            personal = [each.name for each in memory.files(Layer.PERSONAL)]
            new.restricted = digest_of(sorted(restricted), versions, personal)
        known = old.sessions if new.restricted == old.restricted else {}
        tagged = restricted_among(memory, {name for _, held in known.values() for name in held.open_reads})
        new.sessions = {name: each for name, each in known.items() if tagged.isdisjoint(each[1].open_reads)}
        self._old, self._new = old, new

    def of(self, listed: Listed, read: Callable[[], Session]) -> HeldExchanges:
        """Return what is held back of a session, reading it if need be. One that cannot be read is held back whole."""
        summary = listed.summary
        signature, held = self._new.sessions.get(summary.id, ("", None))
        if held is None or signature != listed.signature:
            try:
                held = held_exchanges_in(self._memory, read())
            except (OSError, UserError):
                return HeldExchanges(list(range(summary.blocks)), True, list(range(len(summary.files))))
            self._new.sessions[summary.id] = listed.signature, held
        return held

    def save(self) -> None:
        if self._new != self._old:
            with suppress(OSError, UnicodeEncodeError):  # without a cache, it only takes longer
                store(self._path, msgspec.msgpack.encode(self._new), durable=False)


def held_exchanges(memory: Memory, library: Library, listing: Iterable[Listed]) -> dict[str, HeldExchanges]:
    """Return what is held back of each session, by its ID."""
    cache = HeldExchangeCache(memory)
    found = {listed.summary.id: cache.of(listed, partial(library.session, listed)) for listed in listing}
    cache.save()
    return found
