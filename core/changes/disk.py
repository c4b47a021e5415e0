"""Reading and replacing one of the user's files."""

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path

from lamina.core.errors import UserError, cause
from lamina.core.workspace.storage import sync_folder

MAX_SIZE = 200_000_000


def read(path: Path, name: str) -> bytes | None:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UserError(f"{name} is not an ordinary file.", hint="Move it out of the way, then try again.")
        if status.st_size > MAX_SIZE:
            raise UserError(f"{name} is over {MAX_SIZE // 1_000_000} MB, too large to change and undo.")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UserError(f"{name} cannot be read: {cause(error)}.") from None


def mode_of(path: Path) -> int | None:
    try:
        return stat.S_IMODE(path.stat().st_mode)
    except OSError:
        return None


def put(path: Path, content: bytes | None, mode: int | None) -> None:
    """Make the file hold `content`, or not exist. It keeps its mode, its owner and its other names."""
    if content is None:
        path.unlink(missing_ok=True)
    elif has_other_names(path):
        with path.open("wb") as file:  # a rename would cut the hard link
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    else:
        _replace(path, content, mode)
    sync_folder(path.parent)


def has_other_names(path: Path) -> bool:
    return path.is_file() and path.stat().st_nlink > 1


def discard_leftover(path: Path) -> None:
    with suppress(OSError):
        _temporary(path).unlink()


def missing_folders(path: Path) -> list[Path]:
    return [folder for folder in path.parents if not folder.exists()]


def remove_empty_folders(folders: list[Path]) -> None:
    for folder in sorted(folders, key=lambda folder: -len(folder.parts)):
        with suppress(OSError):
            folder.rmdir()


def _temporary(path: Path) -> Path:
    return path.with_name(f".{path.name[:60]}.lamina-tmp")


def _replace(path: Path, content: bytes, mode: int | None) -> None:
    existing = path.stat() if path.exists() else None
    if existing and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only", str(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = _temporary(path)
    discard_leftover(path)
    try:
        with temporary.open("xb") as file:  # exclusive, so that a planted link is not followed
            if (wanted := stat.S_IMODE(existing.st_mode) if existing else mode) is not None:
                temporary.chmod(wanted)
            if existing and hasattr(os, "chown"):
                with suppress(OSError):
                    os.chown(temporary, existing.st_uid, existing.st_gid)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        discard_leftover(path)
