"""A status with its next steps and open questions moved to the top."""

from dataclasses import replace

from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import Status
from lamina.core.messages import to_translate, tr
from lamina.core.text.display import one_line
from lamina.core.text.heading_hints import is_put_off
from lamina.core.text.headings import Topic, topic_of
from lamina.core.text.markdown import BULLET, Markdown
from lamina.core.text.words import count_words
from lamina.core.wrapup.open_items import OpenItem, open_items
from lamina.tui.home.status_reading import StatusReading
from lamina.tui.widgets.blocks import Block, Form
from lamina.tui.widgets.inline import inline

# The others stay where they are in the file, and move up as these are closed.
_LEADING = ((Topic.NEXT, to_translate("Next"), 8), (Topic.UNCLEAR, to_translate("Open questions"), 5))
_WORDS_OF_A_TOPIC = 2


def steps_first(memory: Memory, status: Status) -> StatusReading:
    """Cut the status into blocks, and put those of its first open items before all the others."""
    reading = StatusReading(status.document.page, status.document)
    lines = [line.rstrip() for line in reading.page.lines]
    items = [each for each in open_items(memory) if each.is_listed and _stands_in(each, lines)]
    # An inner box comes after the item around it, and so has the last word on its own lines.
    reading.items = {line: item for item in items for line in _lines_of(item)}
    lead: list[Block] = []
    moved: set[int] = set()
    told: set[int] = set()
    for topic, title, most in _LEADING:
        own, label = [item for item in items if item.topic is topic and _may_lead(item, reading.page)], ""
        for item in own[:most]:
            if blocks := _blocks_of(item, reading, moved):
                above = next((each for each in reversed(reading.page.sections) if each.start < item.line - 1), None)
                is_telling = above is not None and not _is_only_a_topic(above.title)
                wanted = f"{tr(title)} · {inline(one_line(above.title)).plain}" if above and is_telling else tr(title)
                lead += [*([_label(wanted)] if wanted != label else []), *blocks]
                label = wanted
                told.update([above.start] if above else [])
        if label and (more := sum(item.line - 1 not in moved for item in own[most:])):
            lead.append(_label(tr("and {more:,} more below", more=more)))
    if lead:
        rest = [each for each in reading.formatted if each.start not in moved or each.form is Form.ROW or not each.stop]
        notices = [each for each in rest if not each.stop and each.form is Form.QUIET]
        rest = _without_gaps(rest[len(notices) :], moved, told)
        inside = [each for each in rest if status.start <= each.start < status.stop]
        around = [each for each in rest if not status.start <= each.start < status.stop]
        reading.led = [
            *notices,
            *lead,
            *_after(tr("The rest of the status"), inside),
            *_after(tr("Outside the status"), around),
        ]
    return reading


def _may_lead(item: OpenItem, page: Markdown) -> bool:
    """False for a quoted remark, and for an item that is struck through or in a backlog."""
    around = (each for each in page.sections if each.start < item.line - 1 < each.stop)
    below_the_title = (each for each in around if each.level > 1 or each in page.main_sections)
    return not item.text.startswith((">", "~~")) and not any(is_put_off(each.title) for each in below_the_title)


def _is_only_a_topic(heading: str) -> bool:
    """True for a heading such as "Next steps", which says no more than the pane's own label."""
    return topic_of(heading) in (Topic.NEXT, Topic.UNCLEAR) and count_words(heading) <= _WORDS_OF_A_TOPIC


def _lines_of(item: OpenItem) -> range:
    return range(item.line - 1, item.line + item.source.count("\n"))


def _stands_in(item: OpenItem, lines: list[str]) -> bool:
    """True if the item is whole lines of the file. One that is cut out of a quotation is not."""
    own = _lines_of(item)
    return lines[own.start : own.stop] == [line.rstrip() for line in item.source.split("\n")]


def _blocks_of(item: OpenItem, reading: StatusReading, moved: set[int]) -> list[Block]:
    """Return an item's blocks, the first with a box or a bullet, and note its lines as moved."""
    own = _lines_of(item)
    blocks = [each for each in reading.formatted if each.start in own and each.stop and each.form is not Form.BLANK]
    if own.start in moved or not blocks or blocks[0].start != own.start or blocks[-1].stop > own.stop:
        return []
    moved.update(own)
    first, mark = blocks[0], "- [ ] " if item.topic is Topic.NEXT else "- "
    if first.form is Form.ROW:
        return [Block(Form.TEXT, first.start, first.stop, mark + item.text)]
    bullet = BULLET.match(first.source)
    number = f"{bullet[2]} " if bullet and bullet[2][0].isdigit() else ""
    return [
        replace(first, form=Form.TEXT, source=mark + number + first.source[bullet.end() if bullet else 0 :]),
        *blocks[1:],
    ]


def _without_gaps(blocks: list[Block], moved: set[int], told: set[int]) -> list[Block]:
    """Drop the headings that have moved with their whole section, and the blank lines that are left over."""
    kept: list[Block] = []
    for block in reversed(blocks):
        if block.form is Form.BLANK and (not kept or kept[-1].form is Form.BLANK):
            continue
        following = next((each for each in reversed(kept) if each.form not in (Form.BLANK, Form.RULE)), None)
        is_bare = block.form is Form.HEADING and (following is None or following.start >= block.stop)
        is_told = is_bare and (block.start in told or _is_only_a_topic(block.source))
        if not is_told or moved.isdisjoint(range(block.start, block.stop)):
            kept.append(block)
    return kept[::-1]


def _after(title: str, blocks: list[Block]) -> list[Block]:
    first = next((at for at, each in enumerate(blocks) if each.selectable), None)
    return [] if first is None else [_label(title), *blocks[first:]]


def _label(title: str) -> Block:
    return Block(Form.LABEL, 0, 0, title)
