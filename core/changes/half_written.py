"""Recognising a hard-linked file whose write was cut short. Only such a file is written in place."""

# A line that someone adds may start as the new text would have, with a bullet or a heading's marks.
_BY_CHANCE = 8


def is_torn(content: bytes, before: bytes, after: bytes) -> bool:
    """True if an interrupted write of either version over the other could have left this content."""
    return content in (*_cut_short(content, before, after), *_cut_short(content, after, before))


def edited_from(content: bytes, before: bytes, after: bytes) -> bytes:
    """Return what the file most likely held when someone edited it: a version, or a write that was cut short."""
    from rapidfuzz.distance import Indel

    whole, partial = (before, after, after + before[len(after) :]), _cut_short(content, before, after)
    added_to = max((state for state in whole if content.startswith(state)), key=len, default=None)
    if added_to is not None and len(partial[1]) <= len(added_to) + _BY_CHANCE:
        return added_to
    return min((*whole, *partial), key=lambda state: Indel.distance(state, content))


def _cut_short(content: bytes, old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Return the start that the content shares with the new version, with and without the rest of the old."""
    from rapidfuzz.distance import Prefix

    written = new[: Prefix.similarity(content, new)]
    return written + old[len(written) :], written
