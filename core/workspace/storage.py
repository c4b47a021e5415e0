"""Lamina's own files in the user's data and cache folders: atomic, versioned and private to the user."""

import json
import os
import sys
import threading
from pathlib import Path
from typing import Any, TypeVar

from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.workspace.replacing import replace_file

T = TypeVar("T")
Record = dict[str, Any]
FORMAT_VERSION = 1


class NewerFormat(UserError):
    """The error for a file that a later release stored, which is neither read nor replaced."""

    def __init__(self, name: str, version: int) -> None:
        super().__init__(
            tr("{name} was written by a newer Lamina (format {version}).", name=name, version=version),
            hint=tr("Upgrade Lamina to use it."),
        )


def make_private_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def store(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Write a file atomically, readable by the user only. `durable` also flushes it to the disk."""
    make_private_folder(path.parent)
    temporary = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.tmp")
    try:
        with open(temporary, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        replace_file(temporary, path)
    except OSError as error:
        error.filename = str(path)  # a full disk names no file, and other faults name the temporary one
        raise
    finally:
        temporary.unlink(missing_ok=True)
    if durable:
        sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Flush a folder to the disk, where the system allows it, so that a rename survives a power cut."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError:
        return
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # where fsync leaves this, and each file before it, in the drive's own cache
            import fcntl

            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    except OSError:
        pass
    finally:
        os.close(descriptor)


def save_record(path: Path, record: Record, *, durable: bool = True) -> None:
    load_record(path)  # which refuses a newer format
    store(path, json.dumps({"version": FORMAT_VERSION, **record}).encode(), durable=durable)


def discard_record(path: Path) -> None:
    load_record(path)  # which refuses a newer format
    path.unlink(missing_ok=True)


def load_record(path: Path) -> Record | None:
    """Read a JSON record, or return None if it is missing or damaged. Raise if its format is newer."""
    if record := load_any_version(path):
        require_known_version(record, str(path))
    return record


def load_any_version(path: Path) -> Record | None:
    """Read a JSON record whatever its format's version, or return None if it is missing or damaged."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def require_known_version(record: Record, name: str) -> None:
    version = record.get("version", FORMAT_VERSION)
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise NewerFormat(name, version)


def load_as(path: Path, kind: type[T]) -> T | None:
    """Read a JSON record into a typed one. A missing record has the defaults, and one of another shape is None."""
    import msgspec  # the hooks load this module, and read no typed record

    try:
        return msgspec.convert(load_record(path) or {}, kind)
    except msgspec.ValidationError:
        return None


def names_in(record: Record | None) -> set[str]:
    """Return the names that a record lists under `files`."""
    names = (record or {}).get("files")
    return set(map(str, names)) if isinstance(names, list) else set()
