"""Takes closed items out of a status. A log keeps its past, and its new entry has only what is still open."""

from collections.abc import Sequence
from copy import deepcopy
from datetime import date
from itertools import count

from lamina.core.layers.draft import Draft
from lamina.core.text.heading_hints import hint_of
from lamina.core.text.headings import topic_of
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import remove_lines, split_lines
from lamina.core.wrapup.dated_facts import is_overtaken
from lamina.core.wrapup.open_items import OpenItem


def without_closed(text: str, items: Sequence[OpenItem], draft: Draft, today: date) -> str:
    """Return the status without the items that the draft closes, nor its branch's earlier stopping point.

    Numbered steps keep their numbers, since other text may refer to them.
    """
    lines = [line.rstrip() for line in split_lines(text)]
    gone = {line for item in items if item.id in (draft.closed or ()) for line in lines_of(item, lines)}
    overtaken = (item for item in Markdown(text).items() if is_overtaken(item.text, draft.branches, today))
    gone |= {line for item in overtaken for line in range(item.start, item.stop)}
    return without_lines(text, gone)


def without_lines(text: str, gone: set[int]) -> str:
    """Return the status without these lines, nor the heading of a step that they leave empty."""
    for start in sorted((line for line in gone if line - 1 not in gone), reverse=True):
        stop = next(line for line in count(start) if line not in gone)
        text = _without_emptied_heading(remove_lines(text, start, stop), start)
    return text


def carried_over(items: Sequence[OpenItem], draft: Draft) -> Draft:
    """Return the draft with the steps and questions that stay open, for a log's new entry."""
    whole = deepcopy(draft)
    for item in items:
        if item.is_listed and item.id not in (draft.closed or ()):
            whole.add(item.topic, item.text)
    return whole


def lines_of(item: OpenItem, lines: list[str]) -> range:
    """Return the item's own lines. The same words may stand elsewhere too, and the file may have moved on a little."""
    own = [line.rstrip() for line in item.source.split("\n")]
    places = (at for at, line in enumerate(lines) if line == own[0] and lines[at : at + len(own)] == own)
    start = min(places, key=lambda at: abs(at + 1 - item.line), default=None)
    return range(0) if start is None else range(start, start + len(own))


def _without_emptied_heading(text: str, line: int) -> str:
    """Remove the heading above this line if it only names a step, and nothing is left under it."""
    page = Markdown(text)
    section = next((each for each in reversed(page.sections) if each.start < line), None)
    if section is None or section in page.main_sections or section is page.sections[0]:
        return text
    is_empty = page.content_stop(section.body, section.stop) == section.body
    names_a_step = not topic_of(section.title) and (not hint_of(section.title) or len(section.title.split()) > 3)
    return remove_lines(text, section.start, section.body) if is_empty and names_a_step else text
