"""Cuts files into the pieces that can be recalled: items of facts and rules, sections of documents, and decisions."""

from collections.abc import Iterator
from datetime import date
from itertools import groupby
from typing import NamedTuple

from lamina.core.context.chunk import document_chunks
from lamina.core.context.loaded import loaded_by_claude_code
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.global_lessons import global_lessons_file
from lamina.core.layers.journal.entries import entries
from lamina.core.layers.lessons.reading import lessons
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import body_of, first_line, title_repeats_the_text
from lamina.core.layers.notes.places import notes
from lamina.core.layers.superseded import superseded_lines
from lamina.core.recall.documents import (
    decision_files,
    has_a_telling_name,
    is_a_log,
    other_documents,
    still_holds,
    telling_sections,
)
from lamina.core.recall.model import DECISION, FACT, GLOBAL_LESSON, LONGEST_QUOTED, NOTE, PASSAGE, RULE
from lamina.core.text.headings import Topic, topic_of
from lamina.core.text.markdown import BULLET, Kind, Section
from lamina.core.workspace.layer import Layer


class Piece(NamedTuple):
    """A part of a file, before the privacy rules have seen it."""

    kind: str
    document: Document
    text: str
    line: int
    stop: int
    title: str = ""
    key: str = ""
    day: date | None = None


def pieces_besides_lessons(memory: Memory) -> Iterator[Piece]:
    """Yield the project's facts, notes, decisions, rules and passages. Lines that are a lesson are left to that."""
    taken = _lines_of_lessons(memory)
    for each in _all_pieces(memory):
        if taken.get(each.document, frozenset()).isdisjoint(range(each.line, each.stop + 1)):
            yield each


def global_pieces(memory: Memory) -> Iterator[Piece]:
    """Yield the items of the user's global lessons."""
    if file := global_lessons_file(memory.workspace.homes):
        page = (document := Document(file)).page
        for item in page.items():
            text = _without_bullet("\n".join(page.lines[item.start : item.stop]))
            yield Piece(GLOBAL_LESSON, document, text, item.start + 1, item.stop)


def is_loaded(memory: Memory, name: str) -> bool:
    """True if Claude Code loads this file by itself, at the start or for some paths."""
    path = f"/{name.lower()}"
    return path.endswith("/claude.md") or "/.claude/rules/" in path or name in loaded_by_claude_code(memory)


def _all_pieces(memory: Memory) -> Iterator[Piece]:
    records = decision_files(memory)
    of_decisions = {each.name for each in records}
    for document in memory.documents(Layer.FACTS):
        if not (document.describes_its_folder or memory.is_only_read(document) or document.name in of_decisions):
            yield from _items(FACT, document)
    for note in notes(memory):
        if note.name not in of_decisions:
            yield from _note(note)
    for entry in reversed(entries(memory)):
        for item in entry.items[Topic.DECISIONS]:
            yield Piece(DECISION, entry.document, item.text, item.start + 1, item.stop, day=entry.date)
    for document in records:
        yield from _sections(DECISION, document) if is_a_log(document) else _record(document)
    for document in memory.documents(Layer.RULES):
        if not (document.file.outside or is_loaded(memory, document.name)):
            yield from _items(RULE, document)
    for document in other_documents(memory):
        if not is_loaded(memory, document.name):
            yield from _of_another_document(document)


def _of_another_document(document: Document) -> Iterator[Piece]:
    """Yield all its sections if its name is telling, and otherwise those under a telling heading."""
    page = document.page
    if not still_holds(page, 0, page.main_sections[0].start if page.main_sections else len(page.lines)):
        return
    if has_a_telling_name(document.name) and not document.describes_its_folder:
        yield from _sections(NOTE, document)
    elif telling := telling_sections(page):
        for each in _sections(PASSAGE, document):
            if any(section.start < each.line <= section.stop for section in telling):
                yield each._replace(kind=PASSAGE)


def _items(kind: str, document: Document) -> Iterator[Piece]:
    """Yield each list item and paragraph, with the words that lead into it. Code alone says nothing."""
    for chunk in document_chunks(document):
        if document.page.kinds[chunk.line - 1] is not Kind.FENCE:
            text = "\n".join([*(each for each in chunk.above if not each.startswith("#")), chunk.text])
            yield Piece(kind, document, _without_bullet(text), chunk.line, chunk.line + chunk.text.count("\n"))


def _note(note: Document) -> Iterator[Piece]:
    """Yield a note whole, or by its sections if it is too long to quote."""
    if len(body := body_of(note.page)) > LONGEST_QUOTED and note.page.main_sections:
        yield from _sections(NOTE, note)
        return
    has_its_title = body.startswith("#") or title_repeats_the_text(note.title, note.page)
    text = body.lstrip("# ") if has_its_title else f"**{note.title}**\n{body}"
    yield Piece(NOTE, note, text, first_line(note.page), note.line_count, note.title, day=note.stated_date)


def _record(document: Document) -> Iterator[Piece]:
    """Yield a record of one decision as its title and its Decision section, or whole if it has none."""
    page = document.page
    if still_holds(page, 0, len(page.lines)):
        if decision := _decision_in(page.sections):
            piece = _titled(DECISION, document, document.title, decision, decision.stop)
            yield piece._replace(day=document.stated_date)
        else:
            yield from (each._replace(kind=DECISION) for each in _note(document))


def _sections(kind: str, document: Document) -> Iterator[Piece]:
    """Yield each section under its heading. One with a Decision section is a record, and gives only that."""
    page, done = document.page, 0
    sections = page.sections_in(page.main_sections[0].start, len(page.lines)) if page.main_sections else []
    if not sections:
        yield from _items(kind, document)
    for section in sections:
        if section.start < done:
            continue
        parts = [each for each in page.sections_in(section.body, section.stop) if each.level == section.level + 1]
        decision = _decision_in(parts)
        done = section.stop if decision else section.own_stop
        if not still_holds(page, section.start, done):
            done = section.stop
        elif topic_of(section.title) is Topic.DECISIONS:
            for item in page.items(section.body, done):
                yield Piece(DECISION, document, item.text, item.start + 1, item.stop)
        else:
            yield _titled(kind, document, section.title, decision or section, decision.stop if decision else done)


def _decision_in(sections: list[Section]) -> Section | None:
    named = (each for each in sections if each.level > 1)
    return next(
        (e for e in named if topic_of(e.title) is Topic.DECISIONS or e.title.lower() == "decision outcome"), None
    )


def _titled(kind: str, document: Document, title: str, section: Section, stop: int) -> Piece:
    """Return a section's lines up to `stop`, under this title. Without any, the text is empty."""
    page = document.page
    stop, gone = page.content_stop(section.body, stop), superseded_lines(page)
    lines = (
        page.lines[at] for at in range(section.body, stop) if at not in gone and page.kinds[at] is not Kind.COMMENT
    )
    body = "\n".join(lines).strip()
    return Piece(kind, document, body and f"**{title}**\n{body}", section.start + 1, stop, title)


def _without_bullet(item: str) -> str:
    marker = BULLET.match(item)
    return item[marker.end() :].replace("\n" + " " * marker.end(), "\n") if marker else item


@once
def _lines_of_lessons(memory: Memory) -> dict[Document, set[int]]:
    by_file = groupby(lessons(memory), key=lambda lesson: lesson.document)
    return {doc: {line for each in own for line in range(each.line, each.stop + 1)} for doc, own in by_file}
