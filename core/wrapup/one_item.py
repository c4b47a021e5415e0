"""Ticks, rewords or adds one step or question of the status, outside a wrap-up."""

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.context.status import logged_entries
from lamina.core.errors import UserError
from lamina.core.layers.archive import retire_removed_text
from lamina.core.layers.draft import Draft
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import CARRIED_OVER, is_generated, log_sections, status_in_use, status_path
from lamina.core.messages import tr
from lamina.core.text.editing import add_items, bullets
from lamina.core.text.heading_hints import Hint, hint_of
from lamina.core.text.headings import Topic, topic_of
from lamina.core.text.language import detect, language_of_headings, wording
from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex
from lamina.core.text.splice import insert_block, splice, split_lines
from lamina.core.text.words import plain, shorten
from lamina.core.workspace.config import StatusMode
from lamina.core.workspace.evidence import SECTION_MARK, status_section
from lamina.core.workspace.patterns import owner_of
from lamina.core.wrapup.closing_items import lines_of, without_lines
from lamina.core.wrapup.open_items import OpenItem, open_items
from lamina.core.wrapup.status_text import fold_into_section, fold_into_status, new_status

_OPEN_BOX = regex(r"^(\s*(?:[-*+]|\d+[.)])\s+)\[[ ~/>]\]")
_BEFORE_THE_WORDS = regex(r"\s*(?:(?:[-*+]|\d+[.)])\s+(?:\[[ ~/>]\]\s+)?|#+\s+)?")
_IN_A_TITLE = 40


def wording_of(item: OpenItem) -> str:
    """Return the words of an item's first line, as they are stored."""
    return _BEFORE_THE_WORDS.sub("", item.source.partition("\n")[0], 1)


def plan_tick(memory: Memory, item: OpenItem) -> ChangeSet:
    """Close an item. One with a box is ticked where it stands, and any other moves to the archive."""
    staging, before = _start(memory)
    own = _place_of(item, before)
    lines = split_lines(before)[own.start : own.stop]
    # With no step left in a log's newest entry, those of the entry before would count again.
    other_steps = [each.id for each in open_items(memory) if each.topic is Topic.NEXT and each.line - 1 not in own]
    text, page = before, Markdown(before)
    newest = _entries(memory, page)[:1]
    if not other_steps and item.topic is Topic.NEXT and newest and own.start in range(*newest[0]):
        text = insert_block(before, page.content_stop(*newest[0]), [CARRIED_OVER])
    if _OPEN_BOX.match(lines[0]):
        after = splice(text, own.start, own.stop, [_OPEN_BOX.sub(r"\1[x]", line) for line in lines])
    else:
        after = without_lines(text, set(own))
        retire_removed_text(staging, status_path(memory), before, after, clock.now())
    return _finish(staging, memory, after, tr("Close “{item}”", item=shorten(plain(wording_of(item)), _IN_A_TITLE)))


def plan_reword(memory: Memory, item: OpenItem, words: str) -> ChangeSet:
    """Give an item's first line other words. Its marker, and the lines under it, stay."""
    staging, before = _start(memory)
    at, first = _place_of(item, before).start, item.source.partition("\n")[0]
    line = first.removesuffix(wording_of(item)) + _one_line(words)
    after = before if line == first else splice(before, at, at + 1, [line])
    return _finish(staging, memory, after, tr("Reword “{item}”", item=shorten(plain(wording_of(item)), _IN_A_TITLE)))


def plan_add_item(memory: Memory, words: str) -> ChangeSet:
    """Add a next step, or an open question if the words end with a question mark. It starts a status if need be."""
    staging, before = _start(memory)
    words, page = _one_line(words), Markdown(before)
    topic, entries = Topic.UNCLEAR if words.endswith(("?", "？")) else Topic.NEXT, _entries(memory, page)
    older = {line for entry in entries[1:] for line in range(*entry)}
    # An older entry's steps count only while nothing newer has any, so they come along.
    standing = [each.text for each in open_items(memory) if each.topic is topic and each.line - 1 in older]
    texts = [*standing, words]
    after = _added_under_its_heading(memory, page, topic, texts)
    if entries and (log_sections(page) or _is_only_in_older_entries(memory, after, words)):
        after = _added_to_entry(page, entries[0], topic, texts, memory.language)
    return _finish(staging, memory, after, tr("Add “{words}”", words=shorten(plain(words), _IN_A_TITLE)))


def _added_under_its_heading(memory: Memory, page: Markdown, topic: Topic, texts: list[str]) -> str:
    draft = Draft(next=texts) if topic is Topic.NEXT else Draft(unclear=texts)
    status, today, language = status_in_use(memory), clock.today(), memory.language
    if status and status.is_section and (span := status_section(page)):
        return fold_into_section(page.text, span, draft, StatusMode.ADD, today, language)
    start = page.text if page.text.strip() else new_status(memory.root.name, language, today)
    return fold_into_status(start, draft, StatusMode.ADD, today, language)


def _added_to_entry(page: Markdown, entry: tuple[int, int], topic: Topic, texts: list[str], language: str) -> str:
    """Add items to a log entry's own section for the topic, or else to a new one at the entry's end."""
    inner = [each for each in page.sections if entry[0] < each.start < entry[1]]
    named = (each for each in inner if topic_of(each.title) is topic)
    hinted = (each for each in inner if topic is Topic.NEXT and hint_of(each.title) is Hint.NEXT)
    if section := next(named, None) or next(hinted, None):
        return add_items(page, section, texts)
    level = next((each.level for each in page.sections if each.start == entry[0]), 1)
    language = language_of_headings([each.title for each in page.sections]) or detect(page.text) or language
    heading = f"{'#' * min(6, level + 1)} {wording(language).status_heading(topic)}"
    return insert_block(page.text, page.content_stop(*entry), [heading, "", *bullets(texts)])


def _is_only_in_older_entries(memory: Memory, text: str, words: str) -> bool:
    page = Markdown(text)
    older = {line for entry in _entries(memory, page)[1:] for line in range(*entry)}
    return all(at in older for at, line in enumerate(page.lines) if line.endswith(words))


def _start(memory: Memory) -> tuple[Staging, str]:
    """Return a new staging, and the status's present text."""
    if (status := status_in_use(memory)) and status.document.is_secret:
        raise UserError(tr("{name} is tagged SECRET, so it is changed only in your editor.", name=status.document.name))
    staging = Staging(memory.workspace)
    return staging, staging.text(status_path(memory))


def _finish(staging: Staging, memory: Memory, after: str, title: str) -> ChangeSet:
    path, status = status_path(memory), status_in_use(memory)
    before = staging.page(path)
    if status and status.is_section and (span := status_section(before)) and not status_section(Markdown(after)):
        # With few items left, only a mark still shows that the section is the status.
        heading = next(each for each in before.sections if each.start == span[0])
        after = splice(after, heading.body, heading.body, [SECTION_MARK])
    if is_generated(before) or owner_of(memory.workspace.name_of(path)):
        staging.warn("setup", path, tr("is kept by another program, which may write over this"))
    staging.write(path, after)
    return checked_change_set(staging, memory, title)


def _place_of(item: OpenItem, text: str) -> range:
    if not (own := lines_of(item, [line.rstrip() for line in split_lines(text)])):
        raise UserError(tr("The status no longer has this item in these words. Nothing was written."))
    return own


def _entries(memory: Memory, page: Markdown) -> list[tuple[int, int]]:
    """Return the lines of each entry of the status's log, the newest first. A log may have just one."""
    if (status := status_in_use(memory)) and status.is_section:
        return logged_entries(page, *(status_section(page) or (0, 0)))
    return logged_entries(page, 0, len(page.lines)) or [(each.start, each.stop) for each in log_sections(page)[:1]]


def _one_line(words: str) -> str:
    if not words.strip():
        raise UserError(tr("There are no words to write."))
    return " ".join(words.strip().splitlines())
