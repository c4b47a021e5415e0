"""Cuts a text into lessons by the unit that its owner has named, with no guessing."""

from collections.abc import Iterator

from lamina.core.layers.lessons.blocks import Block, Blocks, Form
from lamina.core.layers.lessons.model import LessonShape
from lamina.core.layers.lessons.spans import Span
from lamina.core.text.dates.parse import find_date
from lamina.core.text.markdown import Markdown, Section
from lamina.core.workspace.config import LessonUnit

_LEVELS = {LessonUnit.H1: 1, LessonUnit.H2: 2, LessonUnit.H3: 3, LessonUnit.H4: 4}
_OPENING = {
    LessonUnit.ITEMS: {Form.ITEM: LessonShape.BULLET},
    LessonUnit.PARAGRAPHS: {Form.PARAGRAPH: LessonShape.PARAGRAPH, Form.DATED_LINE: LessonShape.LINE},
}


def spans_by_unit(page: Markdown, unit: LessonUnit, start: int, stop: int) -> list[Span]:
    """Return each heading of a level, list item or paragraph in these lines, with what belongs to it."""
    if unit in _LEVELS:
        return [_section(page, each) for each in page.sections_in(start, stop) if each.level == _LEVELS[unit]]
    blocks, sections = Blocks(page), page.sections_in(start, stop)
    found = list(_from_blocks(blocks.within(start, sections[0].start if sections else stop), unit))
    for section in sections:
        own = _from_blocks(blocks.within(section.body, section.own_stop), unit)
        found += [span._replace(day=find_date(section.title), under=section.title) for span in own]
    return found


def _section(page: Markdown, section: Section) -> Span:
    stop = page.content_stop(section.body, section.stop)
    return Span(section.start, stop, LessonShape.HEADING, section.title, find_date(section.title))


def _from_blocks(blocks: list[Block], unit: LessonUnit) -> Iterator[Span]:
    """Yield a span for each block of the unit's form. Other blocks belong to the one above, up to a rule."""
    span: Span | None = None
    for block in blocks:
        shape = _OPENING.get(unit, {}).get(block.form)
        if shape or block.form is Form.RULE:
            yield from filter(None, [span])
            span = Span(block.start, block.stop, shape, opening=block) if shape else None
        elif span:
            span = span._replace(stop=block.stop)
    yield from filter(None, [span])
