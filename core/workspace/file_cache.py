"""Keeps what was worked out from a project's files until they change, so that discovery need not read them again."""

import os
from collections.abc import Callable
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

from lamina.core.workspace.storage import NewerFormat, load_any_version, save_record


class FileCache:
    """Answers by key, each valid while some files stay as they were. With no path, nothing is kept."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        stored = (load_any_version(path) or {}).get("answers") if path else None
        self._stored: dict[str, Any] = stored if isinstance(stored, dict) else {}
        self._used: dict[str, Any] = {}

    def get(self, key: str, state: str, work_out: Callable[[], Any]) -> Any:
        """Return the answer that was stored for this key and state, or else work it out. It must suit JSON."""
        known = self._used.get(key) or self._stored.get(key)
        if not (isinstance(known, list) and len(known) == 2 and known[0] == state):
            known = [state, work_out()]
        self._used[key] = known
        return known[1]

    def last(self, key: str) -> Any:
        """Return the answer that was stored for this key, however old, or None."""
        known = self._stored.get(key)
        return known[-1] if isinstance(known, list) and known else None

    def save(self) -> None:
        """Store the answers that were asked for, and forget the others."""
        if self._path and self._used != self._stored:
            with suppress(OSError, NewerFormat):
                save_record(self._path, {"answers": self._used}, durable=False)


def state_of(*paths: Path | str) -> str:
    """Return a text that changes when any of these files does."""
    parts = []
    for path in paths:
        with suppress(OSError, ValueError):
            status = os.stat(path)
            parts.append(f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
    return " ".join(parts)


def digest_of(*values: object) -> str:
    """Return a short text that changes when any of these values does."""
    return blake2b(ascii(values).encode(), digest_size=16).hexdigest()
