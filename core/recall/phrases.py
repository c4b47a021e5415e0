"""Tells whether a reader has a text already, however it was laid out, by checksums of its runs of words."""

import re
import zlib
from collections.abc import Set

_RUN = 3
_NEARLY_ALL = 0.85
_MORE_THAN_A_TITLE = 20


def phrases(text: str) -> set[int]:
    """Return a checksum for each run of three words in the text."""
    words = re.findall(r"[a-z0-9]+|[^\W_]", text.lower())
    runs = (" ".join(words[at : at + _RUN]) for at in range(max(1, len(words) - _RUN + 1)))
    return {zlib.crc32(run.encode("utf-8", "replace")) for run in runs}


def is_among(text: str, known: Set[int]) -> bool:
    """True if the known phrases have nearly all of a short text, or half of a long one. A title alone is neither."""
    own = phrases(text)
    return len(own & known) >= min(_NEARLY_ALL * len(own), max(_MORE_THAN_A_TITLE, len(own) / 2))
