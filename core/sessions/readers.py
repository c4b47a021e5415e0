"""Which reader a transcript needs."""

from pathlib import Path

from lamina.core.sessions.codex_files import rollout_ids
from lamina.core.sessions.reader import TranscriptReader


def reader_for(path: Path, start: bytes = b"") -> type[TranscriptReader]:
    """Return the reader for a file, by its name or, if it may have been renamed, by its first bytes."""
    if rollout_ids(path) or b'"session_meta"' in start[:200]:
        from lamina.core.sessions.codex import RolloutReader

        return RolloutReader
    return TranscriptReader


def session_id_of(path: Path) -> str:
    return ids[0] if (ids := rollout_ids(path)) else path.stem
