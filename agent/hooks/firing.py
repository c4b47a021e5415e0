"""Sees that an event is handled once, though the plugin and the project's own hooks may both get it."""

import os
import time
import zlib

from lamina.core.workspace.connection import FIRED_FOLDER, Connection

_CLAIMS_FOLDER = os.path.join(FIRED_FOLDER, "claims")
_CLAIM_SECONDS = 60


def claim(connection: Connection, content: bytes, route: str) -> bool:
    """True unless the same event has just come by another route.

    Claude Code starts both hooks at once with the same input, so the first to create a file named after it wins.
    Reading the settings instead would mean guessing which of them the client has loaded.
    """
    folder = os.path.join(connection.data, _CLAIMS_FOLDER)
    path = os.path.join(folder, f"{zlib.crc32(content):08x}-{len(content)}")
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        _drop_old_claims(folder)
        with open(path, "xb") as file:
            file.write(route.encode())
    except FileExistsError:
        return _is_a_repeat(path, route)
    except OSError:
        pass  # a full disk must not cost the session its context
    return True


def note_fired(connection: Connection, event: str) -> None:
    """Keep the time of an event, as the time of an empty file."""
    try:
        open(path := os.path.join(connection.data, FIRED_FOLDER, event), "ab").close()
        os.utime(path)
    except OSError:
        return


def _is_a_repeat(path: str, route: str) -> bool:
    """True if a claim is this route's own, from an earlier event that was the same. Another's is used up."""
    try:
        with open(path, "rb") as file:
            if file.read() == route.encode():
                return True
        os.unlink(path)
    except OSError:
        pass
    return False


def _drop_old_claims(folder: str) -> None:
    for name in os.listdir(folder):
        try:
            if abs(time.time() - os.path.getmtime(path := os.path.join(folder, name))) > _CLAIM_SECONDS:
                os.unlink(path)
        except OSError:
            continue  # another hook was quicker
