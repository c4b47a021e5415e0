"""Reads lessons, in each of the shapes that projects keep them."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from enum import Enum, auto
from itertools import zip_longest
from typing import NamedTuple

from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.superseded import is_marked_superseded, superseded_lines
from lamina.core.text.dates.parse import find_date
from lamina.core.text.markdown import Kind, Section
from lamina.core.text.regex import regex
from lamina.core.text.words import count_words, fingerprint, fold, plain
from lamina.core.workspace.layer import Layer

LEARN_TAG = regex(r"(?i)\s*(?:[-*]\s+)?\**\[LEARN(?::\s*(?P<inside>[^\]]{1,60}))?\]\**:?\s*(?P<text>.*)", re.DOTALL)
_CATEGORY = regex(
    r"\**+(?P<category>(?:`[^`\n]+`|:(?=\S)|[^:：`\n]){1,100}?)\**+(?::\**+\s++|：\s*+)(?P<text>\S.*)", re.DOTALL
)
_FIELD = regex(r"\s*(?:[-*]\s+)?\**([^\W\d_][\w ]{0,24})\**[:：]\**\s*(.*)")
_NUMBER_OR_DATE = regex(r"^\d+[.)]\s*|\((?=[^()]*?\d{4})[^()]*\)$|^\[?\d{4}-\d\d-\d\d\]?\W*")
_LESSON_FIELDS = ("rule", "learning", "lesson", "regla", "leccion", "aprendizaje")
_CLOSED = ("applied", "promoted", "accepted", "adopted", "resolved", "rejected", "done", "aplicado", "aplicada")
_CORRECTS = regex(r"(?i)correc(?:tion|ci[oó]n)|mistake")
_CORRECTION_LABEL = regex(
    r"(?i)^\W*(?:(?:the )?user correct(?:ed(?: me)?|ion)|correction|corrected|correcci[oó]n"
    r"|el usuario (?:me )?corrigi[oó])\**[:\]][\s*]*(?=\w|`)"
)
_PARTS_OF_A_LESSON = regex(
    r"(?:context|observation|problem|symptom|cause|root cause|solution|fix|evidence|rationale|why|what happened"
    r"|when to use|how to apply|proposed change|rule|lesson|takeaway|prevention|contexto|problema|causa|solucion)s?"
)


class LessonShape(Enum):
    BLOCK = auto()
    """Worclaude: a frontmatter block and a `**Rule:**` line for each."""
    TAGGED = auto()
    HEADING = auto()
    BULLET = auto()
    FILE = auto()


class Lesson(NamedTuple):
    text: str
    document: Document
    line: int
    shape: LessonShape
    category: str
    date: date | None
    correction: str | None = None
    """What the user said to do instead; empty if the lesson is itself the correction."""

    @property
    def is_closed(self) -> bool:
        """True if the lesson's own header says that it has been dealt with."""
        return self.shape is LessonShape.FILE and self.document.page.meta.get("status", "").lower() in _CLOSED

    @property
    def key(self) -> str:
        """A fingerprint of the lesson's text, the same for its repeats."""
        return fingerprint(self.text)


def split_tag(text: str, most_words: int = 4) -> tuple[str | None, str]:
    """Split `[LEARN:tests] …` or `[LEARN] Tests: …` into category and rule. Other text has no category."""
    tagged = LEARN_TAG.match(text)
    if not tagged:
        return None, text
    if tagged["inside"]:
        return tagged["inside"].strip(), tagged["text"]
    named = _CATEGORY.match(tagged["text"])
    return (
        (named["category"].replace("`", "").strip(), named["text"])
        if named and count_words(named["category"]) <= most_words
        else (None, tagged["text"])
    )


@once
def lessons(memory: Memory) -> list[Lesson]:
    """Return every current lesson in file order, repeats included."""
    documents = [doc for doc in memory.documents(Layer.LEARNINGS) if not doc.describes_its_folder]
    documents = [doc for doc in documents if doc.path.parent.name.lower() not in ("rejected", "archive")]
    # Headings that many files share are the form of a lesson, in whatever language.
    titles = Counter(title for doc in documents for title in {fold(s.title) for s in doc.page.sections if s.level > 1})
    form = {title for title, files in titles.items() if files > 2 and not find_date(title)}
    found = (lesson for document in documents if document.is_current for lesson in _lessons_in(document, form))
    return [_unlabelled(lesson) for lesson in found if lesson.text and not _is_superseded(lesson)]


def _is_superseded(lesson: Lesson) -> bool:
    return is_marked_superseded(lesson.text) or lesson.line - 1 in superseded_lines(lesson.document.page)


def without_correction_label(text: str) -> str:
    """Strip a leading label such as `Correction:` or `User corrected me:` from the text."""
    return _CORRECTION_LABEL.sub("", text)


def _unlabelled(lesson: Lesson) -> Lesson:
    """Return the lesson with any `Correction:` label stripped from its text, and marked as a correction if so."""
    text = without_correction_label(lesson.text)
    return lesson if text == lesson.text else lesson._replace(text=text, correction=lesson.correction or "")


def newest_distinct(found: list[Lesson]) -> list[Lesson]:
    """Return the lessons newest first, without repeats."""
    ordered = sorted(
        found, key=lambda lesson: (lesson.date or lesson.document.modified.date(), lesson.line), reverse=True
    )
    first_seen: dict[str, Lesson] = {}
    for lesson in ordered:
        first_seen.setdefault(lesson.key, lesson)
    return list(first_seen.values())


def _lessons_in(document: Document, form: set[str]) -> list[Lesson]:
    """Parse one file's lessons, in whichever shape it keeps them. `form` has the headings that many files share."""
    page = document.page
    marked = list(_marked(document))
    main = set(page.main_sections)
    sections = [section for section in page.sections if section.level > 1 or section in main]
    parts = {s for s in sections if fold(s.title) in form or _PARTS_OF_A_LESSON.fullmatch(fold(s.title).rstrip(":"))}
    if any(lesson.shape is LessonShape.TAGGED for lesson in marked) or (
        marked and (not sections or "category" in page.meta)
    ):
        return marked
    is_one = "id" in page.meta or (len(parts) > 1 and min(s.level for s in parts) == min(s.level for s in sections))
    # Where most files are one lesson each, so is any other whose title is a sentence.
    is_one |= len(form) > 1 and count_words(document.title) > 3 and not _is_collection(document)
    if not is_one and (listed := list(_listed(document, [section for section in sections if section not in parts]))):
        return listed
    says_something = any(page.items(page.body_start)) or bool(page.headers and page.sections)
    if marked or not says_something or (_is_collection(document) and not is_one and not page.headers):
        return marked
    text = re.sub(r"^[A-Z]*-?\d+\s*[—–:-]\s*", "", document.title)
    correction = "" if _CORRECTS.search(f"{page.meta.get('source', '')} {document.name}") else None
    line = page.sections[0].start + 1 if page.sections else 1
    return [Lesson(text, document, line, LessonShape.FILE, document.path.stem, document.stated_date, correction)]


def _is_collection(document: Document) -> bool:
    """True if the file's name says that it holds many lessons, as `lessons.md` does."""
    return bool(
        re.search(r"lessons|learnings|corrections|lecciones|aprendizajes|memory|_log", document.path.stem.lower())
    )


def _marked(document: Document) -> Iterator[Lesson]:
    """Yield the lessons that a `[LEARN]` tag or a `**Rule:**` line marks."""
    page = document.page
    headers = {header.start: header for header in page.headers}
    values: dict[str, str] = {}
    for index, line in enumerate(page.lines):
        if index in headers:
            values = dict(headers[index].values)
        if page.kinds[index] is not Kind.TEXT:
            continue
        if LEARN_TAG.match(line):
            (category, text), shape, day = split_tag(line), LessonShape.TAGGED, None
        elif (field := _FIELD.match(line)) and "**" in line and fold(field[1]) in ("rule", "regla"):
            category, text, shape, day = (
                values.get("category"),
                field[2],
                LessonShape.BLOCK,
                find_date(values.get("created", "")),
            )
        else:
            continue
        category = category or document.path.stem
        correction = _correction(document, index + 1, f"{category} {values.get('source', '')}")
        yield Lesson(text.strip(), document, index + 1, shape, category, day, correction)


def _correction(document: Document, after: int, category: str) -> str | None:
    """Return the `Correction:` text under a lesson; "" if the lesson is itself one, None if there is none."""
    fields = {}
    for line in document.page.lines[after : after + 2]:
        if not (field := _FIELD.match(line)) or not _CORRECTS.fullmatch(field[1]):
            break
        fields[fold(field[1])[:4]] = field[2].strip()
    if fields or _CORRECTS.search(f"{category} {document.name}"):
        return fields.get("corr", "")
    return None


def _listed(document: Document, sections: list[Section]) -> Iterator[Lesson]:
    """Yield the lessons that are list items or sections of their own."""
    page, stem = document.page, document.path.stem
    corrects = "" if _CORRECTS.search(document.name) else None
    for item in page.items(page.body_start, sections[0].start) if sections else page.items(page.body_start):
        if item.marker and len(page.sections) <= len(sections) + 1:
            yield Lesson(item.text, document, item.start + 1, LessonShape.BULLET, stem, find_date(item.text), corrects)
    for section, following in zip_longest(sections, sections[1:]):
        items = list(page.items(section.body, section.own_stop))
        own_lines = page.visible_lines(section.body, section.own_stop)
        fields = {fold(field[1]): field[2] for line in own_lines if (field := _FIELD.match(line))}
        title = plain(_NUMBER_OR_DATE.sub("", section.title))
        corrects = "" if _CORRECTS.search(f"{document.name} {section.title}") else None
        is_group = count_words(title) < 4 and len(fields) < 2 and any(item.marker for item in items)
        if is_group:
            for item in filter(lambda item: item.marker, items):
                day = find_date(section.title) or find_date(item.text)
                yield Lesson(item.text, document, item.start + 1, LessonShape.BULLET, stem, day, corrects)
        elif items or (section.own_stop < section.stop and not (following and following.start < section.stop)):
            text = next((fields[name] for name in _LESSON_FIELDS if fields.get(name)), title)
            yield Lesson(
                text, document, section.start + 1, LessonShape.HEADING, stem, find_date(section.title), corrects
            )
