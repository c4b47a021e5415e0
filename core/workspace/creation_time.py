"""When a file or folder was made."""

import os
import sys
from pathlib import Path

_CURRENT_FOLDER, _WANT_BIRTH, _BIRTH_OFFSET = -100, 0x800, 80  # from statx(2)


def creation_time_ns(path: Path) -> int | None:
    """Return a path's creation time in nanoseconds, or None if it is missing or the disk does not record that."""
    if sys.platform == "linux":  # where Python's stat lacks it
        import ctypes
        import struct

        answer, statx = ctypes.create_string_buffer(256), getattr(ctypes.CDLL(None), "statx", None)
        if statx is None or statx(_CURRENT_FOLDER, os.fsencode(path), 0, _WANT_BIRTH, answer):
            return None
        seconds, nanoseconds = struct.unpack_from("qI", answer, _BIRTH_OFFSET)
        return int(seconds * 10**9 + nanoseconds) if struct.unpack_from("I", answer)[0] & _WANT_BIRTH else None
    try:
        status = path.stat()
    except OSError:
        return None
    return int(getattr(status, "st_birthtime", status.st_ctime) * 10**9)


def earliest_known_time_ns(path: Path) -> int:
    """Return a path's creation time, or where that is not recorded, the earliest time that it is known to exist."""
    if (time := creation_time_ns(path)) is not None:
        return time
    return min(os.lstat(each).st_ctime_ns for each in (path, *path.glob("*")))
