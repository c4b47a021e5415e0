"""The instincts: those mined from sessions, together with those in Homunculus files."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from lamina.core import clock
from lamina.core.instincts.corrections import mine_corrections
from lamina.core.instincts.domains import domain_of
from lamina.core.instincts.fixes import mine_fixes
from lamina.core.instincts.loops import without_loops
from lamina.core.instincts.model import Instinct, MinedInstinct, Sighting, faded_confidence, instinct_of
from lamina.core.instincts.moves import moves_of_session
from lamina.core.instincts.preferences import mine_preferences
from lamina.core.instincts.rewrites import mine_rewrites
from lamina.core.instincts.sequences import mine_sequences
from lamina.core.instincts.sources import log_files, session_trails
from lamina.core.layers.instincts import StoredInstinct, stored_instincts
from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import restricted_files
from lamina.core.privacy.credentials import mask
from lamina.core.sessions.sources import state_of_sources
from lamina.core.text.words import slug
from lamina.core.workspace.storage import store

MOST = 50
_CACHE = "habits-3"
_UNSTATED = 0.5
_decode = msgspec.msgpack.Decoder(tuple[str, str, list[Instinct]]).decode


def all_instincts(memory: Memory, *, max_age: float = 0) -> list[Instinct]:
    """Return mined and stored instincts, most confident first. For `max_age` seconds, new sessions may go unread."""
    kept = {
        instinct.id: instinct for instinct in reversed([_instinct_from_file(each) for each in stored_instincts(memory)])
    }
    found = [
        instinct._replace(path=file.path, line=file.line) if (file := kept.pop(instinct.id, None)) else instinct
        for instinct in mined_instincts(memory, max_age)
    ]
    return sorted([*found, *kept.values()], key=lambda instinct: (-instinct.confidence, instinct.id))


def mined_instincts(memory: Memory, max_age: float = 0) -> list[Instinct]:
    """Return the instincts mined from sessions and logs, from the cache if its sources have not changed."""
    logs, sessions = [path for path, _ in log_files(memory)], state_of_sources(memory.workspace)
    if not logs and not sessions:
        return []
    cache, sources = memory.workspace.cache / _CACHE, repr([sessions, *map(_file_state, logs)])
    terms = repr([clock.today(), sorted(restricted_files(memory).items())])
    with suppress(OSError, msgspec.MsgspecError, ValueError):
        known_terms, known_sources, known = _decode(cache.read_bytes())
        if known_terms == terms and (known_sources == sources or time.time() - cache.stat().st_mtime < max_age):
            return known
    found = _run_miners(memory)
    with suppress(OSError):
        store(cache, msgspec.msgpack.encode((terms, sources, found)), durable=False)
    return found


def _run_miners(memory: Memory) -> list[Instinct]:
    """Run every miner over the sessions, and return the most confident instincts."""
    everything = [without_loops(trail) for trail in session_trails(memory)]
    runs = [moves_of_session(trail) for trail in everything]
    remedies = list(mine_fixes(runs))
    remedies += list(mine_rewrites(everything, remedies))
    found = [*mine_corrections(everything), *remedies, *mine_preferences(everything)]
    found += _without_retries(remedies, mine_sequences(runs))
    weighed = [instinct_of(each, domain_of(f"{each.action} {each.trigger}"), clock.today()) for each in found]
    return sorted(weighed, key=lambda instinct: (-instinct.confidence, -instinct.confirmed, instinct.id))[:MOST]


def _without_retries(remedies: list[MinedInstinct], found: Iterable[MinedInstinct]) -> list[MinedInstinct]:
    """Drop the sequences that only say a fix is followed by another try, which is the same instinct."""
    retries = set()
    for each in remedies:
        failed, _, remedy = each.key.partition(" first ")
        retries |= {f"after {remedy} {failed}", f"before {failed} {remedy}"}
    return [each for each in found if each.key not in retries]


def _file_state(path: Path) -> tuple[str, int, int]:
    """Return a file's path, size and modification time, to notice when it changes."""
    with suppress(OSError):
        return str(path), path.stat().st_size, path.stat().st_mtime_ns
    return str(path), 0, 0


def _instinct_from_file(instinct: StoredInstinct) -> Instinct:
    document, trigger, action = instinct.document, mask(instinct.trigger), mask(instinct.action)
    evidence = tuple(
        Sighting(day.isoformat() if day else "", "", document.name, line, mask(text))
        for line, day, text in instinct.evidence
    )
    stated = _UNSTATED if instinct.confidence is None else instinct.confidence
    return Instinct(
        instinct.id or slug(f"{document.path.stem} {instinct.line if instinct.line > 1 else ''}", 80),
        "file",
        trigger,
        action,
        instinct.domain or domain_of(f"{action} {trigger}"),
        # Another tool looks after the confidence of its own files.
        faded_confidence(stated, instinct.validated, clock.today()) if instinct.is_laminas else stated,
        evidence,
        len(evidence),
        path=document.name,
        line=instinct.line,
        is_foreign=document.file.outside,
    )
