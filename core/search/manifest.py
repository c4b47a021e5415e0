"""The record of what a shard of the index holds.

Its file has a line of JSON, then one line per session. Years of sessions make many lines, and a search needs only
those of its hits, so they are parsed when asked for.
"""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lamina.core.workspace.storage import store

INCOMPLETE = "incomplete"


class Indexed(NamedTuple):
    """What the manifest records of one session. Hits take its title and path from here, since both can change."""

    title: str
    path: str
    signature: str
    rewrites: int
    blocks: int


@dataclass
class Manifest:
    """The record of which files, sessions or commits a shard holds."""

    files: dict[str, str] = field(default_factory=dict)
    secret: list[str] = field(default_factory=list)
    restricted: list[str] = field(default_factory=list)
    """The files or commits that no agent may have, the secret ones too."""
    sessions_state: str = ""
    branches_state: str = ""
    tags_state: str = ""
    """Of the restricted files, when the commits were judged by them."""
    lingering_since: float = 0
    """When a file was deleted whose text is no longer found, but is still in the shard's own files."""
    rows: int = 0
    seals: dict[str, int] = field(default_factory=dict)
    """When each of tantivy's segment files was written. It never changes one, and does not notice if another does."""
    session_lines: bytes = b""

    @property
    def is_complete(self) -> bool:
        return self.sessions_state != INCOMPLETE

    @classmethod
    def load(cls, path: Path) -> "Manifest":
        """Read a manifest. Raises ValueError if it is malformed, or if a segment file has changed since."""
        head, newline, rest = path.read_bytes().partition(b"\n")
        loaded = cls(**json.loads(head), session_lines=newline + rest if rest else b"")
        kinds = (loaded.files, dict), (loaded.seals, dict), (loaded.secret, list), (loaded.restricted, list)
        if not all(isinstance(value, kind) for value, kind in kinds):
            raise ValueError("not a manifest")
        if any(loaded.seals.get(name, time) != time for name, time in _segment_modified_times(path.parent).items()):
            raise ValueError("a segment was changed")
        return loaded

    def save(self, path: Path) -> None:
        self.seals = _segment_modified_times(path.parent)
        head = {name: value for name, value in vars(self).items() if name != "session_lines"}
        store(path, json.dumps(head).encode() + self.session_lines, durable=False)

    def session(self, session_id: str) -> Indexed:
        """Return one session's record, without parsing the others."""
        start = self.session_lines.index(b"\n[" + json.dumps(session_id).encode()) + 1
        end = self.session_lines.find(b"\n", start)
        return Indexed(*json.loads(self.session_lines[start : end if end > 0 else None])[1:])

    def sessions(self) -> dict[str, Indexed]:
        """Return every indexed session's record, by ID."""
        return {
            row[0]: Indexed(*row[1:]) for row in json.loads(b"[" + self.session_lines[1:].replace(b"\n", b",") + b"]")
        }

    def set_sessions(self, sessions: dict[str, Indexed]) -> None:
        self.session_lines = "".join(f"\n{json.dumps([name, *each])}" for name, each in sessions.items()).encode()


def _segment_modified_times(folder: Path) -> dict[str, int]:
    times = {}
    for name in os.listdir(folder):
        if not name.startswith((".", "meta", "manifest")):
            with suppress(FileNotFoundError):  # another process has merged it away
                times[name] = os.stat(f"{folder}/{name}").st_mtime_ns
    return times
