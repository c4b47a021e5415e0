"""How much a passage counts for on equal evidence."""

from collections.abc import Collection
from enum import Enum

from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.superseded import RECORD_NAME
from lamina.core.search.passages import Passage
from lamina.core.workspace.layer import Layer


class Standing(Enum):
    """The factor by which a passage's score is multiplied, for the kind of text that it is."""

    FAVOURED = 1.2
    ORDINARY = 1.0
    JOURNAL = 0.92
    DOC = 0.62
    TALK = 0.6
    COMMIT = 0.55
    ARCHIVED = 0.42
    SUPERSEDED = 0.4


_OF_LAYERS = {
    Layer.EXERCISE: Standing.FAVOURED,
    Layer.FACTS: Standing.FAVOURED,
    Layer.JOURNAL: Standing.JOURNAL,
    Layer.SESSIONS: Standing.TALK,
    Layer.ARCHIVE: Standing.ARCHIVED,
}


def standing_of_file(document: Document, *, is_a_doc: bool = False) -> Standing:
    """Return a file's score factor, from its layer and whether it is superseded."""
    is_the_record = document.layer is Layer.ARCHIVE and document.path.stem.lower().startswith(RECORD_NAME)
    if is_the_record or not document.is_current:
        return Standing.SUPERSEDED
    if is_a_doc:
        return Standing.DOC
    if document.layer in (Layer.NOTES, Layer.PERSONAL) and document.page.meta.get("type", "").lower() == "feedback":
        return Standing.FAVOURED  # how Claude's own notes record a correction
    return _OF_LAYERS.get(document.layer, Standing.ORDINARY)


def standing_of(passage: Passage, of_file: Standing, corrections: Collection[int]) -> Standing:
    """Return a passage's score factor: its file's, unless it is superseded or part of a correction."""
    if passage.is_superseded:
        return Standing.SUPERSEDED
    if corrections and of_file is Standing.ORDINARY:
        lines = range(passage.line, passage.line + passage.text.count("\n") + 1)
        return Standing.FAVOURED if any(line in corrections for line in lines) else of_file
    return of_file


@once
def correction_lines(memory: Memory) -> dict[str, set[int]]:
    """Map each file of learnings to the line numbers of its corrections. A lesson lasts until the next one."""
    from lamina.core.layers.lessons.reading import raw_lessons

    found: dict[str, set[int]] = {}
    every = raw_lessons(memory)
    for lesson, following in zip(every, [*every[1:], None], strict=False):
        if lesson.correction is not None:
            has_more = following is not None and following.document is lesson.document
            stop = following.line if following and has_more else lesson.document.line_count + 1
            found.setdefault(lesson.document.name, set()).update(range(lesson.line, max(stop, lesson.line + 1)))
    return found
