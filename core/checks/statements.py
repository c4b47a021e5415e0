"""The memory as single sentences, each with its place."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.facts import states_its_fact_in_the_title
from lamina.core.layers.lessons.model import Lesson
from lamina.core.layers.lessons.reading import raw_lessons
from lamina.core.layers.marks import generated_lines
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import current_status, log_sections
from lamina.core.layers.superseded import superseded_lines
from lamina.core.pace import paced
from lamina.core.text.headings import Topic, topic_of
from lamina.core.text.markdown import BULLET, Markdown
from lamina.core.text.paragraphs import is_prose, paragraphs
from lamina.core.text.regex import regex
from lamina.core.text.sentences import sentences
from lamina.core.text.words import fold, plain
from lamina.core.workspace.layer import Layer, MemoryFile

STATING = (Layer.RULES, Layer.FACTS, Layer.SKILL, Layer.NOTES, Layer.PERSONAL, Layer.LEARNINGS)
"""The layers that say how things are, where a journal says how they were."""

_FORBIDS = regex(
    r"^\W*(?:don'?ts?|do not|never|avoid|anti-?patterns?|forbidden|nunca|evitar|prohibido)(?: do)?(?: this"
    r"| these)?\W*$|\bnot to do\W*$"
)
_NEGATED = regex(r"(?i)\b(?:never|not?|avoid|nunca|evita\w*)\b|n['’]t\b")
_INDEX_ENTRY = regex(r"\[.*?\]\([^()]+\.md\)|…and [\d,]+ more")
_EXAMPLES = regex(r"\b(?:examples?|bad|wrong|before|after|options?|alternatives?|history|changelog|ejemplos?)\b")


class Statement(NamedTuple):
    """One sentence of the memory, with its file, lines and heading."""

    document: Document
    text: str
    start: int
    stop: int
    """The lines of the list item or paragraph that it is in."""
    is_whole: bool = True
    """That item says nothing else."""
    under: str = ""
    """Its heading, and the item that it is nested in."""
    lesson: Lesson | None = None

    @property
    def line(self) -> int:
        return self.start + 1

    @property
    def place(self) -> str:
        """The statement's `file:line`."""
        return f"{self.document.name}:{self.line}"

    @property
    def date(self) -> date | None:
        return self.lesson.date if self.lesson else None

    @property
    def meaning(self) -> str:
        """The sentence, with the "never" that a heading such as "Don't" adds."""
        is_forbidden = _FORBIDS.search(fold(self.under.rpartition(" / ")[2])) and not _NEGATED.search(self.text)
        return f"never {self.text}" if is_forbidden else self.text

    @property
    def is_an_example(self) -> bool:
        """True if it is a quote, or is under a heading such as "Examples" or "History", and so asserts nothing."""
        return bool(_EXAMPLES.search(fold(self.under))) or self.text.startswith(("❌", "✗", '"', "“"))


@once
def statements(memory: Memory, layers: tuple[Layer, ...]) -> list[Statement]:
    """Return every sentence of these layers, except skills' references and user skills."""
    files = (file for file in memory.discovery.files if file.layer in layers and file.layer is not Layer.LEARNINGS)
    found = [each for file in paced(list(files)) for each in statements_of(memory, file)]
    for lesson in raw_lessons(memory) if Layer.LEARNINGS in layers else ():
        parts = sentences(lesson.rule)
        found += [
            Statement(lesson.document, part, lesson.line - 1, lesson.line, len(parts) == 1, "", lesson)
            for part in parts
        ]
    return found


def statements_of(memory: Memory, file: MemoryFile) -> tuple[Statement, ...]:
    """Return a file's sentences, or none if it is past, an index, or not Lamina's to check."""
    if file.layer is Layer.SKILL and (file.path.name.lower() != "skill.md" or file.outside):
        return ()
    document = memory.read(file)
    is_in_use = document.is_current and not document.is_put_away
    is_checked = is_in_use and not document.describes_its_folder and not memory.is_only_read(document)
    return statements_in(document) if is_checked else ()


def stated_in_the_status(memory: Memory) -> list[Statement]:
    """Return the sentences of the status's state and decisions, or none if it is a log or is restricted."""
    status = current_status(memory)
    if status is None or status.sensitivity.is_restricted or log_sections(status.page):
        return []
    return [each for each in statements_in(status) if topic_of(each.under) in (Topic.DECISIONS, Topic.STATE)]


@once
def statements_in(document: Document) -> tuple[Statement, ...]:
    """Split a document into statements."""
    page, found = document.page, []
    if states_its_fact_in_the_title(document) and page.sections:
        found.append(Statement(document, document.title, page.sections[0].start, page.sections[0].body))
    is_an_index = document.path.name.lower() == "memory.md"
    for start, stop, text, under in _prose_items(page):
        if is_an_index and _INDEX_ENTRY.match(text):
            continue  # it only repeats its note
        if not text.rstrip("*").endswith(":"):
            parts = sentences(text)
            found += [Statement(document, part, start, stop, len(parts) == 1, under) for part in parts]
    return tuple(found)


def _prose_items(page: Markdown) -> Iterator[tuple[int, int, str, str]]:
    """Yield (start, stop, text, heading) for each paragraph, and each list item at any depth."""
    titles = {section.start: section for section in page.sections}
    path: list[tuple[int, str]] = []
    for lines in paragraphs(page, generated_lines(page) | superseded_lines(page)):
        if section := titles.get(lines.start):
            title = section.title if section.level > 1 else ""
            path = [*((depth, above) for depth, above in path if depth < section.level), (section.level, title)]
        if not is_prose(page, lines.start):
            continue
        first, *rest = page.lines[lines.start : lines.stop]
        bullet = BULLET.match(first)
        text = " ".join([first[bullet.end() if bullet else 0 :], *rest]).strip().lstrip("> ")
        depth = 11 + len(bullet[1]) if bullet else 10
        path = [each for each in path if each[0] < depth]
        if text and not text.startswith("@") and not (bullet and bullet[3]):
            yield lines.start, lines.stop, text, " / ".join(above for _, above in path[-2:] if above)
        if bullet or text.rstrip("*").endswith(":"):
            path.append((depth, plain(text[:80])))
