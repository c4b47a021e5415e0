"""The pieces that a context is made of. Each is sent whole or not at all."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from lamina.core import limits
from lamina.core.layers.document import Document
from lamina.core.layers.lessons.reading import lessons
from lamina.core.layers.memory import Memory
from lamina.core.layers.superseded import superseded_lines
from lamina.core.text.markdown import BULLET, Item, Kind, Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.text.tokens import estimate

SECONDARY, DETAIL, BACKGROUND, FINISHED, LISTED_ONLY = 2.0, 3.0, 4.0, 5.0, 9.0
"""The ranks from which chunks get less and less of the budget, and then none."""
_WORTH_SPLITTING = 160
_EMPTY_TABLE = regex(r"\|[^\n]*+\n\|[ :|-]++")


class Chunk(NamedTuple):
    document: Document
    text: str
    line: int = 1
    above: tuple[str, ...] = ()
    """The headings, parent item or table header that it needs. Neighbours with the same ones share them."""
    rank: float = 0
    """The lowest are chosen first. They are shown in the order in which they were given."""
    need: int = 0
    """Of a piece of a status: which kind of thing it says, as a `Need`."""
    is_lamina_speaking: bool = False
    """It says something about the file, and so is sent even to a reader who has that."""

    @property
    def headings(self) -> tuple[str, ...]:
        return tuple([each for each in self.above if each[0] == "#"])


def item_chunks(document: Document, page: Markdown, start: int, stop: int, above: tuple[str, ...]) -> Iterator[Chunk]:
    """Yield the list items, paragraphs and code blocks in lines without headings. Long items are split into theirs."""
    gone = superseded_lines(page)
    for item in _with_their_code(page, page.items(start, stop)):
        lines = [page.lines[index].rstrip() for index in range(item.start, item.stop) if index not in gone]
        text = "\n".join([*lines, *([page.open_fence] if item.stop == len(page.lines) and page.open_fence else [])])
        is_long = estimate(text) > _WORTH_SPLITTING
        rows = [index for index in range(item.start, item.stop) if page.lines[index].startswith("|")]
        if is_long and len(rows) > 3 and rows[-1] - rows[0] == len(rows) - 1 and rows[-1] == item.stop - 1:
            header = "\n".join(page.lines[item.start : rows[2]])
            yield from (Chunk(document, page.lines[at], at + 1, (*above, header)) for at in rows[2:] if at not in gone)
        elif is_long and lines and all(line.startswith(">") and not line.startswith((">>", "> >")) for line in lines):
            quoted = Markdown("\n".join(line[1:].removeprefix(" ") for line in lines))
            for _, headings, first, last in outline(quoted, 0, len(quoted.lines), 2 + len(above)):
                for chunk in item_chunks(document, quoted, first, last, (*above, *headings)):
                    yield chunk._replace(line=item.start + chunk.line)
        elif is_long and len(above) < limits.LIST_DEPTH and (inner := _first_nested_item(page, item)):
            parent = "\n".join(page.lines[item.start : inner]).rstrip()
            yield from item_chunks(document, page, inner, item.stop, (*above, parent))
        elif text.strip() and not _EMPTY_TABLE.fullmatch(text):
            yield Chunk(document, text, item.start + 1, above)


def outline(
    page: Markdown, start: int, stop: int, under: int = 2
) -> Iterator[tuple[list[Section], tuple[str, ...], int, int]]:
    """Yield each stretch of these lines that has no heading in it: its sections, their headings, and its lines."""
    sections = [each for each in page.sections_in(start, stop) if each.start not in superseded_lines(page)]
    yield [], (), start, sections[0].start if sections else stop
    path: list[Section] = []
    for section in sections:
        path = [*(each for each in path if each.level < section.level), section]
        headings = tuple(f"{'#' * min(6, under + depth)} {each.title}" for depth, each in enumerate(path, 1))
        yield path, headings, section.body, min(stop, section.own_stop)


def document_chunks(document: Document, page: Markdown | None = None, above: tuple[str, ...] = ()) -> Iterator[Chunk]:
    """Yield all of a text in its own order. A heading that is a statement, with nothing under it, is a chunk too."""
    page = page or document.page
    for path, headings, start, stop in outline(page, 0, len(page.lines), 2 + len(above)):
        chunks = list(item_chunks(document, page, start, stop, (*above, *headings)))
        if not chunks and path and path[-1].own_stop == path[-1].stop and len(path[-1].title.split()) > 3:
            chunks = [Chunk(document, headings[-1], path[-1].start + 1, (*above, *headings[:-1]))]
        yield from _with_labels_above(chunks)


def without_its_lessons(memory: Memory, document: Document, chunks: Iterable[Chunk]) -> list[Chunk]:
    """Leave out a document's lessons, which have a part of their own."""
    lines = {line for each in lessons(memory) if each.document is document for line in range(each.line, each.stop + 1)}
    return [chunk for chunk in chunks if chunk.line not in lines]


def _with_labels_above(chunks: Sequence[Chunk]) -> Iterator[Chunk]:
    """Turn a line that only leads into a list, such as `**Why:**`, into something that its items need above them."""
    label: Chunk | None = None
    for chunk, following in zip_longest(chunks, chunks[1:]):
        is_a_lead = (
            "\n" not in chunk.text and chunk.text.rstrip("*").endswith((":", "：")) and not BULLET.match(chunk.text)
        )
        if is_a_lead and following and following.above == chunk.above and BULLET.match(following.text):
            label = chunk
        elif label and chunk.above == label.above and BULLET.match(chunk.text):
            yield chunk._replace(above=(*chunk.above, label.text))
        else:
            label = None
            yield chunk


def rendered(chunks: Iterable[Chunk]) -> str:
    """Join chunks into Markdown, each after whatever it needs above it."""
    text, last, shown = "", "", tuple[str, ...]()
    for chunk in chunks:
        same = shared_lines(shown, chunk.above)
        for piece in (*chunk.above[same:], chunk.text):
            text += ("\n" if _is_tight(last, piece) else "\n\n") + piece
            last = piece
        shown = chunk.above
    return text.lstrip("\n")


def shared_lines(shown: Sequence[str], needed: Sequence[str]) -> int:
    """Count the lines above the last chunk that can stand for the next one too."""
    pairs = enumerate(zip(shown, needed, strict=False))
    same = next((at for at, (old, new) in pairs if old != new), min(len(shown), len(needed)))
    is_back_from_a_subheading = (
        0 < same < len(shown) and shown[same][0] == "#" and not "".join(needed[same:]).startswith("#")
    )
    return same - is_back_from_a_subheading


def _is_tight(above: str, below: str) -> bool:
    """True for two items of a list, or two rows of a table."""
    is_a_row = below.startswith("|") and "\n" not in below
    return bool(BULLET.match(above) and BULLET.match(below)) or (is_a_row and above.rstrip().endswith("|"))


def _with_their_code(page: Markdown, items: Iterable[Item]) -> list[Item]:
    """Join each code block to the item that leads into it with a colon."""
    joined: list[Item] = []
    for item in items:
        if joined and page.kinds[item.start] is Kind.FENCE and joined[-1].text.rstrip("*").endswith((":", "：")):
            joined[-1] = joined[-1]._replace(stop=item.stop, text="")
        else:
            joined.append(item)
    return joined


def _first_nested_item(page: Markdown, item: Item) -> int | None:
    inside = range(item.start + 1, item.stop) if item.marker else ()
    return next((at for at in inside if page.kinds[at] is Kind.TEXT and BULLET.match(page.lines[at])), None)
