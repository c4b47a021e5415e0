"""Lays out the chosen pieces of a status so that they read as a text, with no heading twice and no holes in a list."""

from collections.abc import Iterator, Sequence

from lamina.core.context.chunk import LISTED_ONLY, Chunk
from lamina.core.context.status import Need
from lamina.core.text.regex import regex
from lamina.core.text.tokens import estimate

_NUMBER = regex(r"(\d{1,3})[.)](?= )")
_GAP_TOKENS = 120


def arranged(chunks: Sequence[Chunk]) -> list[Chunk]:
    """Put each section where its first sent piece is, with its pieces in the file's order. The unsent come last."""
    mended = {old: new for items in _numbered_lists(chunks) for old, new in _without_gaps(items)}
    chunks = [mended.get(each, each) for each in chunks]
    places: dict[tuple[str, ...], int] = {}

    def place(chunk: Chunk) -> tuple[list[int], int]:
        headings = chunk.headings
        return [places.setdefault(headings[: at + 1], len(places)) for at in range(len(headings))], chunk.line

    sent = sorted((each for each in chunks if each.rank < LISTED_ONLY), key=place)
    return sent + [each for each in chunks if each.rank >= LISTED_ONLY]


def _numbered_lists(chunks: Sequence[Chunk]) -> list[list[Chunk]]:
    """Return the items of each numbered list, without those that are finished or that go first anyway."""
    lists: list[list[Chunk]] = []
    last, above = 0, None
    for chunk in sorted(chunks, key=lambda each: each.line):
        if found := _NUMBER.match(chunk.text):
            if int(found[1]) <= last or chunk.above != above:
                lists.append([])
            last, above = int(found[1]), chunk.above
            if chunk.need != Need.DONE and chunk.rank >= 0:
                lists[-1].append(chunk)
    return lists


def _without_gaps(items: Sequence[Chunk]) -> Iterator[tuple[Chunk, Chunk]]:
    """Yield each item that must change, and how: a short gap is filled, and after a long one the numbers go."""
    sent = [each for each in items if each.rank < LISTED_ONLY]
    gaps = [each for each in items if sent and each.rank >= LISTED_ONLY and each.line < sent[-1].line]
    if sum(estimate(each.text) for each in gaps) <= _GAP_TOKENS:
        yield from ((each, each._replace(rank=sent[-1].rank)) for each in gaps)
    else:
        later = (each for each in sent if each.line > gaps[0].line)
        yield from ((each, each._replace(text=_NUMBER.sub("-", each.text, 1))) for each in later)
