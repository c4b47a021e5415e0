"""Reading and replacing one of the user's files."""

import errno
import hashlib
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from lamina.core import limits
from lamina.core.errors import UserError, cause
from lamina.core.messages import to_translate, tr
from lamina.core.workspace.replacing import replace_file
from lamina.core.workspace.storage import sync_folder


def read(path: Path, name: str) -> bytes | None:
    """Return a file's bytes, or None if it is missing. Raises UserError if it is unreadable or too large."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UserError(
                tr("{name} is not an ordinary file.", name=name), hint=tr("Move it out of the way, then try again.")
            )
        if status.st_size > limits.CHANGED_FILE_BYTES:
            most = limits.in_megabytes(limits.CHANGED_FILE_BYTES)
            raise UserError(tr("{name} is over {most}, too large to change and undo.", name=name, most=most))
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UserError(tr("{name} cannot be read: {cause}.", name=name, cause=cause(error))) from None


def mode_of(path: Path) -> int | None:
    """Return a file's permission bits, or None if it is missing."""
    try:
        return stat.S_IMODE(path.stat().st_mode)
    except OSError:
        return None


def put(path: Path, content: bytes | None, mode: int | None) -> None:
    """Make the file hold `content`, or not exist. It keeps its mode, its owner and its other names."""
    try:
        if not is_hard_linked(path):  # which needs no room for a second copy
            prepare(path, content, mode)
        commit(path, content)
    finally:
        discard_leftover(path)
    sync_folder(path.parent)


def prepare(path: Path, content: bytes | None, mode: int | None) -> None:
    """Check permissions and write the new content to a temporary file, leaving the file itself as it is."""
    existing = path.stat() if path.exists() else None
    if content is None:
        if existing and not os.access(path.parent, os.W_OK):
            raise PermissionError(errno.EACCES, to_translate("its folder is read-only"), str(path))
        return
    if existing and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, to_translate("the file is read-only"), str(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    discard_leftover(path)
    with (temporary := _temporary(path)).open("xb") as file:  # exclusive, so that a planted link is not followed
        if (wanted := stat.S_IMODE(existing.st_mode) if existing else mode) is not None:
            temporary.chmod(wanted)
        if existing and hasattr(os, "chown"):
            with suppress(OSError):
                os.chown(temporary, existing.st_uid, existing.st_gid)
        _write_and_sync(file, content)


def commit(path: Path, content: bytes | None) -> None:
    """Replace the file with its prepared content, or delete it. A hard-linked file is written in place."""
    if content is None:
        path.unlink(missing_ok=True)
    elif is_hard_linked(path):  # a rename would cut the hard link
        if is_prepared(path):
            _temporary(path).unlink()  # it has held the room until now
        with path.open("r+b") as file:  # never emptied first, so that a kill leaves text to recognise
            file.write(content)
            file.truncate()
            file.flush()
            os.fsync(file.fileno())
    else:
        replace_file(_temporary(path), path)


def is_prepared(path: Path) -> bool:
    """True if a temporary file with new content is waiting beside this file."""
    return _temporary(path).exists()


def is_hard_linked(path: Path) -> bool:
    """True if the file has more than one hard link."""
    try:
        status = path.stat()
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and status.st_nlink > 1


def discard_leftover(path: Path) -> bool:
    """Delete the file's temporary file. True if none is left."""
    with suppress(OSError):
        _temporary(path).unlink()
    return not os.path.lexists(_temporary(path))


def missing_folders(path: Path) -> list[Path]:
    return [folder for folder in path.parents if not folder.exists()]


def remove_empty_folders(folders: list[Path]) -> None:
    for folder in sorted(folders, key=lambda folder: -len(folder.parts)):
        with suppress(OSError):
            folder.rmdir()


def _temporary(path: Path) -> Path:
    """Return the path of a file's temporary file. Its name is a hash, so it is short for any file name."""
    return path.with_name(f".{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}.lamina-tmp")


def _write_and_sync(file: BinaryIO, content: bytes) -> None:
    file.write(content)
    file.flush()
    os.fsync(file.fileno())
