"""Cutting a document into the passages that are ranked."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from lamina.core.layers.superseded import superseded_lines
from lamina.core.text.dates.parse import find_date
from lamina.core.text.markdown import Kind, Markdown

_TARGET = 300
_RUN_ON = 900
_LONGEST = 1_200
_SLICE = 700


class Passage(NamedTuple):
    line: int
    heading: str
    text: str
    day: date | None = None
    """The date of the section or the entry that it is in, where a file holds entries of many days."""
    is_superseded: bool = False


def passages(page: Markdown, lines: list[str]) -> Iterator[Passage]:
    """Cut a page into passages of about 300 characters, each within a section. `lines` are its lines, masked."""
    headings = {section.start: lines[section.start].strip("# \t")[:200] for section in page.sections}
    days, superseded, kinds = _dates_by_line(page), superseded_lines(page), page.kinds
    heading, day, start, size = "", None, 0, 0
    for index, line in enumerate(lines):
        is_header = kinds[index] is Kind.HEADER
        if (
            (size >= _TARGET and (size >= _RUN_ON or not continues_sentence(lines[index - 1], line)))
            or index in headings
            or (is_header and index and kinds[index - 1] is not Kind.HEADER)
            or len(line) > _LONGEST
            or (superseded and (index in superseded) != (start in superseded))
        ):
            yield from _passages_of_lines(lines, start, index, Passage(0, heading, "", day, start in superseded))
            start, size = index, 0
            heading = headings.get(index, heading)
        day = days.get(index, day)
        size += len(line) // 4 if is_header else len(line)
    yield from _passages_of_lines(lines, start, len(lines), Passage(0, heading, "", day, start in superseded))


def slice_exchange(text: str) -> Iterator[str]:
    """Cut an exchange's text into pieces of about 700 characters. Joined, they are the text exactly."""
    position = 0
    while len(text) - position > _SLICE * 3 // 2:
        earliest, latest = position + _SLICE * 2 // 3, position + _SLICE * 3 // 2
        end = text.find("\n", earliest, latest) + 1 or text.find(" ", earliest, latest) + 1 or latest
        yield text[position:end]
        position = end
    yield text[position:]


def continues_sentence(before: str, line: str) -> bool:
    """True if the line continues a hand-wrapped sentence, which stays whole so that a phrase in it can be found."""
    return (before[-1:].isalnum() or before.endswith(",")) and line.lstrip()[:1].isalpha()


def _dates_by_line(page: Markdown) -> dict[int, date | None]:
    """Map each line at which the date changes to that date. An undated section has that of the one around it."""
    days: dict[int, date | None] = {}
    around: list[tuple[int, date]] = []
    for section in page.sections:
        around = [each for each in around if each[0] > section.start]
        if day := find_date(section.title[:200]):
            around.append((section.stop, day))
        days[section.start] = around[-1][1] if around else None
    for header in page.headers if len(page.headers) > 1 else ():
        days[header.start] = find_date(header.values.get("created", "") + " " + header.values.get("date", ""))
    return days


def _passages_of_lines(lines: list[str], start: int, stop: int, like: Passage) -> Iterator[Passage]:
    """Yield a range of lines as one passage, or as several if it is huge. The other fields come from `like`."""
    while start < stop and not lines[start].strip():
        start += 1
    text = "\n".join(lines[start:stop]).rstrip()
    position = 0
    while position < len(text):
        end = len(text)
        if end - position > 2 * _LONGEST:  # only a single huge line gets here
            end = max(text.rfind(" ", position, position + _LONGEST), position + _LONGEST // 2)
        yield Passage(start + 1, like.heading, text[position:end], like.day, like.is_superseded)
        position = end
