"""The structure of a Markdown text, by line: headers, code, sections and list items."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from lamina.core import limits
from lamina.core.messages import tr
from lamina.core.pace import checkpoint
from lamina.core.text.frontmatter import Header, header_at, opens_unclosed
from lamina.core.text.regex import regex
from lamina.core.text.splice import split_lines

_FENCE = regex(r"\s*+(?:[-*+]\s++|\d++[.)]\s++)?(`{3,}+(?=[^`]*+$)|~{3,})")
_HEADING = regex(r"[ \xa0]{0,3}(#{1,6})\s+(\S.*)")
_UNDERLINE = regex(r"(={3,}|-{3,})\s*$")
_SENTENCE = regex(r"\*\*|[:：] ?\S|[.。!:]\s*$")
_COMMENT_LINES = 200
RULE = regex(r" {0,3}([-*_])(?:[ \xa0]*+\1){2,}+\s*$")
BULLET = regex(r"(\s*)([-*+•]|\d{1,3}[.)])(?:\s+|$)(\[[\sxX]\](?:\s+|$))?")


class Kind(Enum):
    TEXT = auto()
    HEADING = auto()
    UNDERLINE = auto()
    HEADER = auto()
    FENCE = auto()
    CODE = auto()
    COMMENT = auto()


class Section(NamedTuple):
    """A heading and what is under it, as line indexes. `stop` includes its subsections; `own_stop` does not."""

    title: str
    level: int
    start: int
    body: int
    own_stop: int
    stop: int


class Item(NamedTuple):
    """A list item with what is nested in it, or a paragraph. `marker` is empty for a paragraph."""

    text: str
    start: int
    stop: int
    marker: str = ""
    checked: bool | None = None


class Markdown:
    def __init__(self, text: str, *, as_code: bool = False) -> None:
        self.text = text
        self.lines = split_lines(text)
        self.kinds = [Kind.CODE if as_code else Kind.TEXT] * len(self.lines)
        self.headers: list[Header] = []
        self.open_fence = ""
        """The fence that would close a code block still open at the end of the text."""
        self.long_lines: set[int] = set()
        """Lines of prose that are too long to interpret. They count as code: kept, shown and searched."""
        self._comment_end = -1
        self._headings: list[tuple[int, int, int, str]] = []
        index = len(self.lines) if as_code else 0
        while index < len(self.lines):
            index = self._classify(index)

    @property
    def meta(self) -> Mapping[str, str]:
        """The keys and values of the first frontmatter header."""
        return self.headers[0].values if self.headers else {}

    @property
    def body_start(self) -> int:
        """The index of the first line below the opening header."""
        return self.headers[0].stop if self.headers and self.headers[0].start == 0 else 0

    @cached_property
    def problems(self) -> list[tuple[int, str]]:
        """What is wrong with the frontmatter, as (line, message)."""
        found = [(header.start + 1, header.problem) for header in self.headers if header.problem]
        if not self.body_start and opens_unclosed(self.lines):
            found.append(
                (
                    1,
                    tr(
                        "its frontmatter is not closed within {header_lines} lines, so it is shown as text",
                        header_lines=limits.HEADER_LINES,
                    ),
                )
            )
        return found

    @cached_property
    def sections(self) -> list[Section]:
        sections: list[Section] = []
        own_stop = len(self.lines)
        stops = [own_stop] * 7
        for start, body, level, title in reversed(self._headings):
            sections.append(Section(title, level, start, body, own_stop, stops[level]))
            stops[level:] = [start] * (7 - level)
            own_stop = start
        return sections[::-1]

    @cached_property
    def main_sections(self) -> list[Section]:
        """The top level of the outline, below the title if there is one."""
        sections = self.sections
        if sum(section.level == 1 for section in sections) == 1 and sections[0].level == 1:
            sections = sections[1:]
        top: list[Section] = []
        for section in sections:
            if not top or section.start >= top[-1].stop:
                top.append(section)
        return top

    def sections_in(self, start: int, stop: int) -> list[Section]:
        """Return the sections whose heading is on one of these lines."""
        first, last = (bisect_left(self.sections, line, key=lambda section: section.start) for line in (start, stop))
        return self.sections[first:last]

    def items(self, start: int = 0, stop: int | None = None) -> Iterator[Item]:
        """Yield the top-level list items and the paragraphs in these lines."""
        checkpoint()
        stop = len(self.lines) if stop is None else min(stop, len(self.lines))
        index = start
        while index < stop:
            line = self.lines[index]
            if not line.strip() or self.kinds[index] not in (Kind.TEXT, Kind.FENCE) or RULE.match(line):
                index += 1
                continue
            item = self._parse_item_at(index, stop)
            if item.text:
                yield item
            index = item.stop

    def is_fenced(self, index: int) -> bool:
        """True if this line is inside a code block."""
        return self.kinds[index] is Kind.CODE and index not in self.long_lines

    def content_stop(self, start: int, stop: int) -> int:
        """Return where lines `start:stop` end, once blank lines and rules are taken off the end."""
        while stop > start and self.kinds[stop - 1] is Kind.TEXT:
            if self.lines[stop - 1].strip() and not RULE.match(self.lines[stop - 1]):
                break
            stop -= 1
        return stop

    def visible_lines(self, start: int = 0, stop: int | None = None) -> list[str]:
        """Return the lines without frontmatter and comments."""
        pairs = zip(self.lines[start:stop], self.kinds[start:stop], strict=True)
        return [line for line, kind in pairs if kind not in (Kind.HEADER, Kind.COMMENT)]

    def _parse_item_at(self, start: int, limit: int) -> Item:
        bullet = BULLET.match(self.lines[start])
        indent = len(bullet[1]) if bullet else 0
        stop = index = start + 1
        while index < limit and self.kinds[index] in (Kind.TEXT, Kind.FENCE, Kind.CODE):
            line, kind = self.lines[index], self.kinds[index]
            if index in self.long_lines:
                break
            if line.strip():
                nested = bool(bullet) and len(line) - len(line.lstrip()) > indent
                in_code = kind is Kind.CODE or (kind is Kind.FENCE and self.kinds[stop - 1] is not Kind.TEXT)
                runs_on = index == stop and not BULLET.match(line) and not RULE.match(line)
                if not (nested or in_code or runs_on):
                    break
                stop = index + 1
            index += 1
        if not bullet:
            return Item("\n".join(self.lines[start:stop]).strip(), start, stop)
        margin = re.compile(rf"^(?:[ \xa0]{{0,{bullet.end(2) + 1}}}(?!\t)|\t)")
        rest = [margin.sub("", line) for line in self.lines[start + 1 : stop]]
        text = "\n".join([self.lines[start][bullet.end() :], *rest]).strip()
        return Item(text, start, stop, bullet[2], "x" in bullet[3].lower() if bullet[3] else None)

    def _classify(self, index: int) -> int:
        """Classify whatever starts at this line, and return the index after it."""
        line = self.lines[index]
        if not line:
            return index + 1
        if len(line) > limits.LINE_CHARACTERS:
            self.long_lines.add(index)
            return self._set_line_kinds(index, index + 1, Kind.CODE)
        if line.rstrip() == "---" and (header := header_at(self.lines, index)):
            self.headers.append(header)
            return self._set_line_kinds(index, header.stop, Kind.HEADER)
        if fence := _FENCE.match(line):
            return self._classify_code(index, fence[1])
        if line.lstrip().startswith("<!--") and (stop := self._comment_stop(index)):
            return self._set_line_kinds(index, stop, Kind.COMMENT)
        if heading := _HEADING.match(line):
            title = heading[2].rstrip()
            if (bare := title.rstrip("#"))[-1:].isspace():
                title = bare.rstrip()
            self._headings.append((index, index + 1, len(heading[1]), title))
            self.kinds[index] = Kind.HEADING
        elif _UNDERLINE.match(line) and self._can_be_underlined_heading(index - 1):
            self._headings.append((index - 1, index + 1, 1 if line[0] == "=" else 2, self.lines[index - 1].strip()))
            self.kinds[index - 1 : index + 1] = [Kind.HEADING, Kind.UNDERLINE]
        return index + 1

    def _classify_code(self, start: int, fence: str) -> int:
        self.kinds[start] = Kind.FENCE
        for index in range(start + 1, len(self.lines)):
            bare = self.lines[index].strip()
            if bare.startswith(fence) and not bare.strip(fence[0]):
                self.kinds[index] = Kind.FENCE
                return index + 1
            self.kinds[index] = Kind.CODE
        self.open_fence = fence
        return len(self.lines)

    def _comment_stop(self, start: int) -> int | None:
        """Return the line after the HTML comment that starts here, or None if it does not close cleanly."""
        if self._comment_end < start:  # kept, so that a run of unclosed comments is searched only once
            ends = (index for index in range(start, len(self.lines)) if "-->" in self.lines[index])
            self._comment_end = next(ends, len(self.lines))
        end = self._comment_end
        if end >= len(self.lines) or self.lines[end].partition("-->")[2].strip():
            return None
        if end - start >= _COMMENT_LINES and any("<!--" in self.lines[index] for index in range(start + 1, end + 1)):
            return None  # it was left open, and that end is another comment's
        return end + 1

    def _can_be_underlined_heading(self, index: int) -> bool:
        if index < 0 or self.kinds[index] is not Kind.TEXT or (index and self.lines[index - 1].strip()):
            return False
        line = self.lines[index]
        if _SENTENCE.search(line):
            return False  # people put a rule right under a sentence, and do not mean a heading
        return 0 < len(line.strip()) < 100 and not (BULLET.match(line) or RULE.match(line) or line[0] in "|> \t")

    def _set_line_kinds(self, start: int, stop: int, kind: Kind) -> int:
        self.kinds[start:stop] = [kind] * (stop - start)
        return stop
