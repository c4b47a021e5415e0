"""Folding a session into the status, by splicing: sections that Lamina does not know stay as they are."""

import re
from datetime import date

from lamina.core.layers.draft import Draft
from lamina.core.layers.log_order import date_and_session_number, has_newest_entry_first
from lamina.core.layers.status.current import CARRIED_OVER, MARKER, log_sections
from lamina.core.layers.status.oldest_parts import oldest_items_first
from lamina.core.text.dates.parse import find_date
from lamina.core.text.editing import add_items, add_section, append, bullets
from lamina.core.text.heading_hints import Hint, hint_of
from lamina.core.text.headings import Topic, topic_of
from lamina.core.text.language import detect, language_of_headings, wording
from lamina.core.text.markdown import Item, Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.text.splice import insert_block, join_lines, remove_lines, splice, split_lines
from lamina.core.text.words import count_words, fingerprint
from lamina.core.workspace.config import StatusMode
from lamina.core.wrapup.dated_facts import is_a_fact, is_latest_work, latest_work
from lamina.core.wrapup.open_items import closing_line

_TOPICS = (Topic.STATE, Topic.DECISIONS, Topic.UNCLEAR, Topic.NEXT)
_HINTS = {
    Topic.STATE: Hint.STATE, Topic.SHIPPED: Hint.DONE, Topic.DECISIONS: Hint.DECISIONS, Topic.UNCLEAR: Hint.PROBLEMS,
    Topic.NEXT: Hint.NEXT,
}  # fmt: skip
_RECENT_DECISIONS = 12
_UPDATED = regex(
    r"(?i)^(\W*(?:last updated|updated|actualizado|"
    r"mis à jour|aktualisiert|atualizado|更新日期?|업데이트)\W*)\d{4}-\d\d-\d\d"
)


def new_status(project: str, language: str, today: date) -> str:
    """Return the text of an empty status file."""
    words = wording(language)
    sections = [line for topic in _TOPICS for line in ("", f"## {words.status_heading(topic)}")]
    return join_lines([f"# {words.status}: {project}", "", MARKER, "", f"{words.updated}: {today}", *sections])


def fold_into_status(text: str, draft: Draft, mode: StatusMode, today: date, language: str) -> str:
    """Return the status text with a session's draft added, in the way that the mode and the file's shape call for."""
    if mode is StatusMode.LEAVE:
        return text
    page = Markdown(text)
    titles = [section.title for section in page.sections]
    language = language_of_headings(titles) or detect(text) or language_of_headings(titles, 1) or language
    if mode is StatusMode.REWRITE:
        return _rewrite_status(text, draft, today, language)
    if log := log_sections(page):
        return _add_dated_section(page, log, draft, today, language)
    if not page.main_sections and (dated := _dated_items(page)):
        return _add_dated_items(page, dated, draft, today, language)
    if done := _section_for_topic(page, Topic.SHIPPED):
        text = (
            add_items(page, done, fresh, done=True)
            if (fresh := _not_yet_in_section(page, done, draft.shipped))
            else text
        )
    for topic in _TOPICS:
        text = _add_under_topic(text, topic, draft[topic], language)
    return text


def fold_into_section(
    text: str, span: tuple[int, int], draft: Draft, mode: StatusMode, today: date, language: str
) -> str:
    """Fold a session into the status that is these lines of a longer text. New headings go under its own."""
    page = Markdown(text)
    start, stop = span[0], page.content_stop(*span)
    first, *others = [each for each in page.main_sections if start <= each.start < stop]
    if others or hint_of(first.title) is Hint.NEXT:
        folded = fold_into_status(join_lines(page.lines[start:stop]), draft, mode, today, detect(text) or language)
        return splice(text, start, stop, split_lines(folded))
    inner = fold_into_status(join_lines(page.lines[first.body : stop]), draft, mode, today, detect(text) or language)
    too_high = {each.start for each in Markdown(inner).sections if each.level <= first.level}
    lines = [
        f"{'#' * (first.level + 1)}{line.lstrip('#')}" if at in too_high else line
        for at, line in enumerate(split_lines(inner))
    ]
    return splice(text, first.body, stop, lines)


def _rewrite_status(text: str, draft: Draft, today: date, language: str) -> str:
    """Remove what the session made outdated, add its items, and update the date."""
    page = Markdown(text)
    stale: list[tuple[int, int]] = []
    state = draft.state
    for section in _topic_sections(page):
        topic = topic_of(section.title)
        items = list(page.items(section.body, section.stop))
        if topic is Topic.SHIPPED:
            stale.append((section.start, section.stop))
        elif topic is Topic.DECISIONS:
            listed = [item for item in items if item.marker]
            surplus = len(listed) + len(_not_yet_in_section(page, section, draft.decisions)) - _RECENT_DECISIONS
            stale += [(item.start, item.stop) for item in oldest_items_first(listed)[: max(0, surplus)]]
        elif topic:
            stale += [(item.start, item.stop) for item in items if _is_outdated(item, topic, draft)]
        if topic is Topic.STATE and draft.shipped and all(map(is_a_fact, draft.state)):
            outdated = [(item.start, item.stop) for item in items if is_latest_work(item.text)]
            is_renewed = outdated and not any(map(is_latest_work, state))
            stale, state = (
                stale + outdated,
                [*latest_work(draft.shipped, today, language), *state] if is_renewed else state,
            )
    for start, stop in sorted(set(stale), reverse=True):
        text = remove_lines(text, start, stop)
    for topic in _TOPICS:
        text = _add_under_topic(text, topic, state if topic is Topic.STATE else draft[topic], language)
    for index, line in enumerate(split_lines(text)[:12]):
        if _UPDATED.match(line):
            return splice(text, index, index + 1, [_UPDATED.sub(rf"\g<1>{today}", line)])
    return text


def _is_outdated(item: Item, topic: Topic, draft: Draft) -> bool:
    """True if the session replaced, finished or answered this item of the status."""
    if fingerprint(item.text) in map(fingerprint, draft[topic]):
        return False
    if topic is Topic.STATE and any(is_latest_work(text) or not is_a_fact(text) for text in draft.state):
        return not is_a_fact(item.text) or is_latest_work(item.text)  # another branch's facts stay
    if item.checked:
        return True
    is_left_to_words = draft.closed is None or topic is Topic.STATE
    return (
        is_left_to_words and bool(item.marker or topic is Topic.UNCLEAR) and bool(closing_line(item.text, topic, draft))
    )


def _topic_sections(page: Markdown) -> list[Section]:
    """Return the sections with a known meaning, outside any log of past sessions."""
    found: list[Section] = []
    title = page.sections[0] if page.sections and page.sections[0] not in page.main_sections else None
    skip_until = 0
    for section in page.sections:
        if section is title or section.start < skip_until:
            continue
        if topic_of(section.title):
            found.append(section)
        if topic_of(section.title) or find_date(section.title):
            skip_until = section.stop
    return found


def _section_for_topic(page: Markdown, topic: Topic) -> Section | None:
    section = min((s for s in _topic_sections(page) if topic_of(s.title) is topic), key=lambda s: s.level, default=None)
    if section is None:
        return _section_that_hints_at(page, topic)
    if not any(page.items(section.body, section.own_stop)):
        inner = (s for s in page.sections if section.start < s.start < section.stop and topic_of(s.title) is topic)
        return next(inner, section)
    return section


def _section_that_hints_at(page: Markdown, topic: Topic) -> Section | None:
    """Return the file's own section for a topic, where its heading says so in other words. Never one of a log entry."""
    logged = [
        each for each in page.sections if each.level > 1 and date_and_session_number(each) and not hint_of(each.title)
    ]
    own = page.sections[1:] if page.sections and page.sections[0] not in page.main_sections else page.sections
    fitting = (each for each in own if hint_of(each.title) is _HINTS[topic] and _is_general(each.title, topic))
    outside = (each for each in fitting if not any(entry.start < each.start < entry.stop for entry in logged))
    return min(outside, key=lambda each: each.level, default=None)


def _is_general(title: str, topic: Topic) -> bool:
    """False for a heading about one phase or day, such as "Phase 2 complete", under which nothing new belongs."""
    words = re.sub(r"^\W*\d+[.)、]", "", title)
    if topic in (Topic.NEXT, Topic.UNCLEAR):
        return count_words(words) <= 8
    return count_words(words) <= 4 and not re.search(r"\d", words)


def _not_yet_in_section(page: Markdown, section: Section | None, texts: list[str]) -> list[str]:
    known = {fingerprint(item.text) for item in page.items(section.body, section.stop)} if section else set()
    return [text for text in texts if fingerprint(text) not in known]


def _add_under_topic(text: str, topic: Topic, texts: list[str], language: str) -> str:
    page = Markdown(text)
    section = _section_for_topic(page, topic)
    if not (fresh := _not_yet_in_section(page, section, texts)):
        return text
    if section:
        return add_items(page, section, fresh)
    return add_section(page, wording(language).status_heading(topic), bullets(fresh))


def _add_dated_section(page: Markdown, log: list[Section], draft: Draft, today: date, language: str) -> str:
    words, level = wording(language), min(log[0].level, 5)
    lines = [f"{'#' * level} {words.session} {today}"]
    for topic in (Topic.STATE, Topic.SHIPPED, *_TOPICS[1:]):
        if draft[topic]:
            lines += ["", f"{'#' * (level + 1)} {words.status_heading(topic)}", "", *bullets(draft[topic])]
    if len(lines) == 1 and not draft.closed:
        return page.text
    lines += ["", CARRIED_OVER] if draft.closed and not draft.next else []
    if has_newest_entry_first(log):
        return insert_block(page.text, log[0].start, lines)
    return append(page.text, lines) if log[-1].stop == len(page.lines) else insert_block(page.text, log[-1].stop, lines)


def _dated_items(page: Markdown) -> list[tuple[date, Item]]:
    """Return the list items with their dates if the file is mostly a dated list, and otherwise none."""
    listed = [item for item in page.items(page.body_start) if item.marker]
    dated = [(day, item) for item in listed if (day := find_date(item.text[:30]))]
    return dated if len(dated) > 1 and len(dated) * 2 > len(listed) else []


def _add_dated_items(page: Markdown, dated: list[tuple[date, Item]], draft: Draft, today: date, language: str) -> str:
    words = wording(language)
    topics = (Topic.STATE, Topic.SHIPPED, *_TOPICS[1:])
    lines = bullets(
        [f"{today} {words.status_heading(topic)}: {text}" for topic in topics for text in draft[topic]], dated[0][1]
    )
    at = dated[0][1].start if dated[0][0] > dated[-1][0] else dated[-1][1].stop
    return splice(page.text, at, at, lines)
