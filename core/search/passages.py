"""Cutting a document into the passages that are ranked."""

from collections.abc import Iterator
from dataclasses import dataclass

from lamina.core.text.markdown import Kind, Markdown

_TARGET = 300
_LONGEST = 1_200
_SLICE = 700


@dataclass(frozen=True)
class Passage:
    line: int
    heading: str
    text: str


def passages(page: Markdown, lines: list[str]) -> Iterator[Passage]:
    """Runs of about 300 characters that stay within a section. `lines` are the page's, masked."""
    headings = {section.start: lines[section.start].strip("# \t") for section in page.sections}
    heading, start, size = "", 0, 0
    for index, line in enumerate(lines):
        opens_a_block = page.kinds[index] is Kind.HEADER and index > 0 and page.kinds[index - 1] is not Kind.HEADER
        if size >= _TARGET or index in headings or opens_a_block or len(line) > _LONGEST:
            yield from _passage(lines, start, index, heading)
            start, size = index, 0
        heading = headings.get(index, heading)
        size += len(line) if page.kinds[index] is not Kind.HEADER else len(line) // 4
    yield from _passage(lines, start, len(lines), heading)


def _passage(lines: list[str], start: int, stop: int, heading: str) -> Iterator[Passage]:
    while start < stop and not lines[start].strip():
        start += 1
    text = "\n".join(lines[start:stop]).rstrip()
    position = 0
    while position < len(text):
        end = len(text)
        if end - position > 2 * _LONGEST:  # only a single huge line gets here
            end = max(text.rfind(" ", position, position + _LONGEST), position + _LONGEST // 2)
        yield Passage(start + 1, heading[:200], text[position:end])
        position = end


def slices(text: str) -> Iterator[str]:
    """Talk is wordier than notes, so its pieces are longer. Joined, they are the text exactly."""
    position = 0
    while len(text) - position > _SLICE * 3 // 2:
        earliest, latest = position + _SLICE * 2 // 3, position + _SLICE * 3 // 2
        end = text.find("\n", earliest, latest) + 1 or text.find(" ", earliest, latest) + 1 or latest
        yield text[position:end]
        position = end
    yield text[position:]
