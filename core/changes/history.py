"""Applied change sets, kept in the user's data folder with the bytes needed to reverse them."""

import hashlib
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from lamina.core.changes.changeset import Change, ChangeSet
from lamina.core.errors import UserError
from lamina.core.workspace.storage import Record, load_record, save_record, store
from lamina.core.workspace.workspace import Workspace

UNASKED_TAG = "unasked"
"""Marks what a hook or the MCP server wrote."""
_PRIVATE = "private:"
_WORTH_THREADS = 16


@dataclass(frozen=True)
class Entry:
    id: str
    title: str
    time: datetime
    paths: tuple[str, ...]
    tags: dict[str, list[str]]
    undone_at: int | None
    """Counts up with each undo, so that redo can take them in reverse order."""

    @property
    def undone(self) -> bool:
        return self.undone_at is not None

    @property
    def unasked(self) -> bool:
        return UNASKED_TAG in self.tags


class History:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._folder = workspace.data / "history"

    def entries(self) -> Iterator[Entry]:
        """Newest first, read as they are asked for."""
        for number in self._numbers():
            if record := load_record(self._path(number)):
                paths = tuple(self._workspace.name_of(self.locate(change["path"])) for change in record["changes"])
                time = datetime.fromisoformat(record["time"])
                yield Entry(number, record["title"], time, paths, record["tags"], record.get("undone_at"))

    def next_id(self) -> str:
        return str(max(map(int, self._numbers()), default=0) + 1)

    def record(self, number: str) -> Record:
        record = load_record(self._path(number)) if number in self._numbers() else None
        if record is None:
            raise UserError(f"There is no change {number} in the history.", hint="`lamina history` lists them.")
        return record

    def save(self, number: str, record: Record) -> None:
        save_record(self._path(number), record)

    def change_set(self, number: str) -> ChangeSet:
        record = self.record(number)
        return ChangeSet(record["title"], self._workspace.root, self.unpack(record["changes"]), tags=record["tags"])

    def pack(self, changes: tuple[Change, ...]) -> list[Record]:
        digests = self._keep_all({side for change in changes for side in (change.before, change.after)})
        return [
            {
                "path": self.portable(change.path),
                "before": digests[change.before],
                "after": digests[change.after],
                "mode": change.mode,
                "partner": change.partner and self.portable(change.partner),
            }
            for change in changes
        ]

    def unpack(self, packed: list[Record]) -> tuple[Change, ...]:
        return tuple(
            Change(
                self.locate(change["path"]),
                self._fetch(change["before"]),
                self._fetch(change["after"]),
                change["mode"],
                self.locate(change["partner"]) if change["partner"] else None,
            )
            for change in packed
        )

    def portable(self, path: Path) -> str:
        """A name that stays right when the workspace or the data folder moves."""
        if path.is_relative_to(self._workspace.private_notes):
            return _PRIVATE + path.relative_to(self._workspace.private_notes).as_posix()
        name = self._workspace.name_of(path)
        return f"./{name}" if name.startswith(_PRIVATE) else name

    def locate(self, name: str) -> Path:
        if name.startswith(_PRIVATE):
            return self._workspace.private_notes / name.removeprefix(_PRIVATE)
        return self._workspace.locate(name)

    def _numbers(self) -> list[str]:
        return sorted((path.stem for path in self._folder.glob("*.json") if path.stem.isdigit()), key=int, reverse=True)

    def _path(self, number: str) -> Path:
        return self._folder / f"{number}.json"

    def _keep_all(self, contents: set[bytes | None]) -> dict[bytes | None, str | None]:
        if len(contents) < _WORTH_THREADS:
            return {content: self._keep(content) for content in contents}
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor() as pool:  # hashing, compressing and waiting for the disk all release the GIL
            return dict(zip(contents, pool.map(self._keep, contents), strict=True))

    def _keep(self, content: bytes | None) -> str | None:
        if content is None:
            return None
        digest = hashlib.sha256(content).hexdigest()
        if not (path := self._folder / "contents" / digest).exists():
            store(path, zlib.compress(content, 1))
        return digest

    def _fetch(self, digest: str | None) -> bytes | None:
        if digest is None:
            return None
        path = self._folder / "contents" / digest
        try:
            return zlib.decompress(path.read_bytes())
        except (OSError, zlib.error):
            raise UserError(f"The undo history is damaged: {path} cannot be read. Nothing was written.") from None
