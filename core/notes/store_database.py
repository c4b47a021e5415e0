"""Reads the SQLite store of the MCP memory service.

SQLite writes a `-shm` file beside a WAL database even to read it, so only a copy is ever opened.
"""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from lamina.core import limits
from lamina.core.errors import UserError, cause
from lamina.core.messages import tr

_COLUMNS = ("content", "tags", "memory_type", "metadata", "created_at", "created_at_iso", "deleted_at", "superseded_by")
_TRIES = 3


def records_in_database(source: Path | bytes, name: str) -> list[dict[str, Any]]:
    """Return the store's memories, without the deleted ones, as the records that its JSON export has."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "store.db")
            if isinstance(source, bytes):
                copy.write_bytes(source)
            else:
                _copy_with_its_logs(source.resolve(), copy, name)
            with closing(sqlite3.connect(f"{copy.as_uri()}?mode=ro", uri=True)) as database:
                database.text_factory = lambda text: text.decode("utf-8", "replace")
                return list(_records(database, name))
    except sqlite3.Error as error:
        raise UserError(tr("{name} cannot be read as a SQLite database: {error}.", name=name, error=error)) from None
    except OSError as error:
        raise UserError(tr("{name} cannot be copied to be read: {cause}.", name=name, cause=cause(error))) from None


def _copy_with_its_logs(path: Path, copy: Path, name: str) -> None:
    """Copy a database and its logs as they were at one moment. The newest memories are often only in the WAL."""

    def states() -> dict[str, tuple[int, int]]:
        found = {end: os.stat(f"{path}{end}") for end in ("", "-wal", "-journal") if os.path.isfile(f"{path}{end}")}
        return {end: (status.st_size, status.st_mtime_ns) for end, status in found.items()}

    for _ in range(_TRIES):
        before = states()
        for stale in copy.parent.iterdir():
            stale.unlink()
        for end in before:
            shutil.copyfile(f"{path}{end}", f"{copy}{end}")
        if states() == before:
            return
    raise UserError(
        tr("{name} keeps changing while it is read.", name=name), hint=tr("Stop the memory service, and try again.")
    )


def _records(database: sqlite3.Connection, name: str) -> Iterator[dict[str, Any]]:
    """Yield the rows of `memories`. The vectors are in another table, so their extension is not needed."""
    query = "SELECT c.name FROM sqlite_master t, pragma_table_info('memories') c WHERE t.name = ? AND t.type = 'table'"
    present = {column for (column,) in database.execute(query, ["memories"])}
    if not {"content", "content_hash"} <= present:
        lacks = (
            tr("its `memories` table lacks `content` or `content_hash`")
            if present
            else tr("it has no `memories` table")
        )
        raise UserError(tr("{name} is not a store of the MCP memory service: {lacks}.", name=name, lacks=lacks))
    columns, size = [column for column in _COLUMNS if column in present], 0  # an older store lacks the last two
    for row in database.execute(f"SELECT {', '.join(columns)} FROM memories ORDER BY rowid"):
        record = dict(zip(columns, row, strict=True))
        if record.get("deleted_at") is not None:
            continue
        if (size := size + sum(len(str(value)) for value in row)) > limits.STORE_EXPORT_BYTES:
            raise UserError(
                tr(
                    "{name} holds over {store_export_bytes} of text.",
                    name=name,
                    store_export_bytes=limits.in_megabytes(limits.STORE_EXPORT_BYTES),
                )
            )
        yield record | ({"tag": "superseded"} if record.get("superseded_by") else {})
