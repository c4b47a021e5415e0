"""Tells whether a reader has a text already, however it was laid out, by checksums of its runs of words."""

import re
import zlib
from collections.abc import Set

_RUN = 3
_NEARLY_ALL = 0.85


def phrases(text: str) -> set[int]:
    """Return a checksum for each run of three words in the text."""
    words = re.findall(r"[a-z0-9]+|[^\W_]", text.lower())
    runs = (" ".join(words[at : at + _RUN]) for at in range(max(1, len(words) - _RUN + 1)))
    return {zlib.crc32(run.encode("utf-8", "replace")) for run in runs}


def is_among(text: str, known: Set[int]) -> bool:
    """True if nearly all of the text is among the known phrases. A title alone does not stand for its lesson."""
    own = phrases(text)
    return len(own & known) >= _NEARLY_ALL * len(own)
