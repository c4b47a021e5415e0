"""Reads what can be recalled: lessons, global lessons, facts, short notes and the journal's decisions."""

from collections.abc import Iterator
from datetime import date
from itertools import chain, groupby
from typing import NamedTuple

from lamina.core.context.build import without_credentials
from lamina.core.context.chunk import document_chunks
from lamina.core.context.loaded import loaded_by_claude_code
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.global_lessons import global_lessons_file
from lamina.core.layers.journal.entries import entries
from lamina.core.layers.lessons.reading import lessons, newest_distinct
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import body_of, first_line, title_repeats_the_text
from lamina.core.layers.notes.places import notes
from lamina.core.layers.superseded import without_superseded
from lamina.core.pace import checkpoint, paced
from lamina.core.recall.model import DECISION, FACT, GLOBAL_LESSON, LESSON, LONGEST_QUOTED, NOTE, Recallable
from lamina.core.recall.phrases import is_among, phrases
from lamina.core.text.display import printable
from lamina.core.text.headings import Topic
from lamina.core.text.markdown import BULLET
from lamina.core.text.words import count_words, fingerprint, plain, shorten
from lamina.core.workspace.layer import Layer

SOURCE_LAYERS = (Layer.LEARNINGS, Layer.FACTS, Layer.NOTES, Layer.JOURNAL, Layer.STATUS, Layer.SKILL, Layer.RULES)
_KEPT_BY_A_PERSON = (Layer.FACTS, Layer.SKILL, Layer.RULES)
_FEWEST_WORDS = 4
_TITLE_CHARACTERS = 120


class _Piece(NamedTuple):
    """A part of a file, before the privacy rules have seen it."""

    kind: str
    document: Document
    text: str
    line: int
    stop: int
    title: str = ""
    key: str = ""
    day: date | None = None


def recallables(memory: Memory) -> list[Recallable]:
    """Return everything that Claude may be given, once each: no restricted or superseded text, and no credential."""
    found, seen = [], set[str]()
    for each in paced([*_of_the_project(memory), *global_lessons(memory)]):
        if seen.isdisjoint(keys := (each.key, fingerprint(each.text))):
            found.append(each)
            seen.update(keys)
    return found


def global_lessons(memory: Memory) -> list[Recallable]:
    """Return the global lessons, those that this project has too included."""
    return list(_released(memory, _global_lessons(memory)))


def is_in_the_rules(memory: Memory, recallable: Recallable) -> bool:
    """True if Claude Code loads its file by itself, at the start or for some paths, or the same words at the start."""
    name = f"/{recallable.name.lower()}"
    is_for_some_paths = name.endswith("/claude.md") or "/.claude/rules/" in name
    is_loaded = is_for_some_paths or recallable.name in loaded_by_claude_code(memory)
    return is_loaded or is_among(recallable.text, _phrases_of_the_rules(memory))


@once
def _of_the_project(memory: Memory) -> list[Recallable]:
    return list(_released(memory, chain(_lessons(memory), _facts(memory), _notes(memory), _decisions(memory))))


@once
def _phrases_of_the_rules(memory: Memory) -> set[int]:
    loaded = filter(None, map(memory.find, loaded_by_claude_code(memory)))
    return {each for document in loaded for each in phrases(document.page.text)}


def _released(memory: Memory, pieces: Iterator[_Piece]) -> Iterator[Recallable]:
    """Yield the pieces as Claude may have them."""
    for piece in pieces:
        checkpoint()
        document = piece.document
        if not document.is_current or memory.for_claude(document, "") is None:
            continue
        text, title = (_masked(memory, document, each) for each in (without_superseded(piece.text), piece.title))
        if count_words(text) >= _FEWEST_WORDS:
            is_kept = document.layer in _KEPT_BY_A_PERSON and not memory.is_only_read(document)
            yield Recallable(
                piece.key or fingerprint(text),
                piece.kind,
                title or shorten(plain(text[:1000]), _TITLE_CHARACTERS),
                text,
                document.name,
                piece.line,
                piece.stop,
                piece.day.isoformat() if piece.day else "",
                is_kept or piece.kind == GLOBAL_LESSON,
            )


def _masked(memory: Memory, document: Document, text: str) -> str:
    return printable(memory.for_claude(document, _masker(memory, document)(text)) or "") if text else ""


_masker = once(without_credentials)


def _lessons(memory: Memory) -> Iterator[_Piece]:
    # A restricted twin must not hide a lesson that may be sent.
    allowed = [each for each in lessons(memory) if not each.document.sensitivity.is_restricted]
    for each in newest_distinct(allowed):
        if not each.is_archived:
            # A title that was cut short may end in half a credential, which nothing would know.
            rule, text = (_masked(memory, each.document, part) for part in (each.rule, each.text))
            title = each._replace(rule=rule, text=text).title
            yield _Piece(LESSON, each.document, each.item, each.line, each.stop, title, each.key, each.date)


def _global_lessons(memory: Memory) -> Iterator[_Piece]:
    if file := global_lessons_file(memory.workspace.homes):
        page = (document := Document(file)).page
        for item in page.items():
            text = _without_bullet("\n".join(page.lines[item.start : item.stop]))
            yield _Piece(GLOBAL_LESSON, document, text, item.start + 1, item.stop)


def _facts(memory: Memory) -> Iterator[_Piece]:
    """Yield each list item and paragraph of the facts, with the words that lead into it."""
    for document in memory.documents(Layer.FACTS):
        if document.describes_its_folder or memory.is_only_read(document):
            continue
        for chunk in document_chunks(document):
            if chunk.line not in _lines_of_lessons(memory).get(document, ()):
                text = "\n".join([*(each for each in chunk.above if not each.startswith("#")), chunk.text])
                yield _Piece(FACT, document, _without_bullet(text), chunk.line, chunk.line + chunk.text.count("\n"))


def _without_bullet(item: str) -> str:
    marker = BULLET.match(item)
    return item[marker.end() :].replace("\n" + " " * marker.end(), "\n") if marker else item


def _notes(memory: Memory) -> Iterator[_Piece]:
    """Yield each note that is short enough to quote. A longer one is for the search."""
    for note in notes(memory):
        body = body_of(note.page)
        if len(body) <= LONGEST_QUOTED and note not in _lines_of_lessons(memory):
            has_its_title = body.startswith("#") or title_repeats_the_text(note.title, note.page)
            text = body.lstrip("# ") if has_its_title else f"**{note.title}**\n{body}"
            yield _Piece(NOTE, note, text, first_line(note.page), note.line_count, note.title, day=note.stated_date)


def _decisions(memory: Memory) -> Iterator[_Piece]:
    for entry in reversed(entries(memory)):
        for item in entry.items[Topic.DECISIONS]:
            yield _Piece(DECISION, entry.document, item.text, item.start + 1, item.stop, day=entry.date)


@once
def _lines_of_lessons(memory: Memory) -> dict[Document, set[int]]:
    by_file = groupby(lessons(memory), key=lambda lesson: lesson.document)
    return {doc: {line for each in own for line in range(each.line, each.stop + 1)} for doc, own in by_file}
