"""Remembers which file contents the decoder found to be plain UTF-8.

Loading the decoder takes a third as long as starting the app, and nearly every start reads only files seen before.
"""

import os
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from lamina.core.text.decoding import Decoded, decode
from lamina.core.workspace.homes import Homes

_KEY_BYTES = 12
_MOST_BYTES = 100_000 * _KEY_BYTES


def decode_cached(content: bytes) -> Decoded:
    """Return what `decode` would, without loading the decoder for content that it has called UTF-8 before."""
    key = b"".join(number.to_bytes(4) for number in (len(content), zlib.crc32(content), zlib.adler32(content)))
    path, known = _known_keys(os.environ.get("LAMINA_HOME"))
    if key in known:
        return Decoded(content.decode("utf-8", "surrogateescape"))
    decoded = decode(content)
    if decoded == Decoded(decoded.text):
        known.add(key)
        with suppress(OSError), path.open("ab") as file:
            file.write(key)
    return decoded


@cache
def _known_keys(home: str | None) -> tuple[Path, set[bytes]]:
    """Load the cache, and start it again if it is too long or was cut short."""
    path, stored = Homes.from_environment().cache / "utf8-contents", b""
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        stored = path.read_bytes()
        if len(stored) > _MOST_BYTES or len(stored) % _KEY_BYTES:
            path.unlink()
    return path, {stored[at : at + _KEY_BYTES] for at in range(0, len(stored), _KEY_BYTES)}
