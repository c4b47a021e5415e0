"""The blocks that lessons are cut from, as markdown-it-py parses them: list items, paragraphs, code, tables and quotes.

Loading the parser takes four bare Python starts, so the line numbers that it finds are kept in the cache, by content.
"""

import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from functools import cache, cached_property
from hashlib import blake2b
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lamina.core.pace import checkpoint
from lamina.core.text.markdown import BULLET, Kind, Markdown
from lamina.core.text.regex import regex
from lamina.core.workspace.homes import Homes

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_CACHE, _MOST_BYTES = "lesson-blocks-2", 600_000
_ENTRY = regex(r"([ipctqr])(\d+)-(\d+)")
_MARKER = regex(r"^(\s*)(?:•|(\d{1,3}[a-z]?)(?=[.)]\s))")
STAMP = regex(
    r"(\*\*|)[\[(]?(?:\d{4}[-/.]\d\d[-/.]\d\d|\d\d[/.]\d\d[/.]\d{4})(?P<time>[ T]\d\d:\d\d)?[\])]?:?\1"
    r"(?: *[|:：—–·-]+ *|(?<=[\])*:]) +)(?=\S)"
)
"""The date that starts an entry of one line, with the mark that sets it off."""


class Form(StrEnum):
    ITEM = "i"
    PARAGRAPH = "p"
    CODE = "c"
    TABLE = "t"
    QUOTE = "q"
    RULE = "r"
    DATED_LINE = "d"
    """Cut from a paragraph, with the lines that it is wrapped over."""


_FORMS = {
    "list_item_open": Form.ITEM, "paragraph_open": Form.PARAGRAPH, "fence": Form.CODE, "code_block": Form.CODE,
    "table_open": Form.TABLE, "blockquote_open": Form.QUOTE, "hr": Form.RULE,
}  # fmt: skip


class Block(NamedTuple):
    """A top-level block, with all that is nested in it."""

    form: Form
    start: int
    stop: int
    text: str
    """A list item's is without its marker and margin."""


class Blocks:
    """The blocks of one text, between its headings. It is parsed when they are first asked for."""

    def __init__(self, page: Markdown) -> None:
        self._page = page

    def within(self, start: int, stop: int) -> list[Block]:
        """Return the blocks that start in these lines."""
        first, last = (bisect_left(self._all, line, key=lambda block: block.start) for line in (start, stop))
        return self._all[first:last]

    @cached_property
    def _all(self) -> list[Block]:
        page = self._page
        key = blake2b(page.text.encode("utf-8", "replace"), digest_size=12).hexdigest()
        path, known = _known(os.environ.get("LAMINA_HOME"))
        if key not in known:
            known[key] = "".join(f"{form}{start}-{stop}" for form, start, stop in _parsed(page))
            with suppress(OSError), path.open("ab") as file:
                file.write(f"\n{key} {known[key]}.".encode())
        found = ((Form(form), int(start), int(stop)) for form, start, stop in _ENTRY.findall(known[key]))
        parted = (part for each in found for part in _parted_at_dates(page, *each))
        blocks = (Block(form, start, stop, _text_of(page, form, start, stop)) for form, start, stop in parted)
        return [block for block in blocks if block.text]


def _parsed(page: Markdown) -> Iterator[tuple[Form, int, int]]:
    """Yield each block's form and lines. What is indented under a list item is in it, even by too little."""
    lines = [_for_the_parser(page, index) for index in range(len(page.lines))]
    for first, last in pairwise([0, *(section.start for section in page.sections), len(lines)]):
        checkpoint()
        found: list[tuple[Form, int, int]] = []
        for token in _parser().parse("\n".join(lines[first:last])):
            form = _FORMS.get(token.type)
            if form and token.map and token.level == (form is Form.ITEM):
                start, stop = first + token.map[0], first + token.map[1]
                while stop > start + 1 and not lines[stop - 1].strip():
                    stop -= 1
                if found and found[-1][0] is Form.ITEM and _indent(lines[start]) > _indent(lines[found[-1][1]]):
                    form, start, _ = found.pop()
                found.append((form, start, stop))
        yield from found


def _parted_at_dates(page: Markdown, form: Form, start: int, stop: int) -> Iterator[tuple[Form, int, int]]:
    """Yield a block, or its dated lines. One date in the middle of a paragraph is only where a sentence wrapped."""
    dated = [at for at in range(start, stop) if STAMP.match(page.lines[at])] if form is Form.PARAGRAPH else []
    cuts = dated if len(dated) > 1 or start in dated else []
    for first, last in pairwise(sorted({start, *cuts, stop})):
        yield Form.DATED_LINE if first in cuts else form, first, last


def _for_the_parser(page: Markdown, index: int) -> str:
    """Blank what is no content, and let `•` or any number, even `5b.`, start an item, as it does for a person."""
    if page.kinds[index] not in (Kind.TEXT, Kind.FENCE, Kind.CODE) or index in page.long_lines:
        return ""
    line = page.lines[index].replace("\xa0", " ").replace("\r", " ")
    return _MARKER.sub(lambda marker: marker[1] + ("1".zfill(len(marker[2])) if marker[2] else "-"), line)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _text_of(page: Markdown, form: Form, start: int, stop: int) -> str:
    lines = page.visible_lines(start, stop)
    if form is Form.ITEM and lines and (bullet := BULLET.match(lines[0])):
        margin = re.compile(rf"^(?:[ \xa0]{{0,{bullet.end(2) + 1}}}(?!\t)|\t)")
        lines = [lines[0][bullet.end() :], *(margin.sub("", line) for line in lines[1:])]
    return "\n".join(lines).strip()


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return parser.disable(["inline", "text_join", "heading", "lheading", "reference"])


@cache
def _known(home: str | None) -> tuple[Path, dict[str, str]]:
    """Load the cache, without entries that were cut short. It starts again once it is too long."""
    path, stored = Homes.from_environment().cache / _CACHE, ""
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        stored = path.read_text("ascii", "replace")
        if len(stored) > _MOST_BYTES:
            path.unlink()
    return path, {line[:24]: line[25:-1] for line in stored.split("\n") if line.endswith(".")}
