"""Takes text out of a working layer. What leaves goes to the archive, and the indexes are updated."""

from collections.abc import Sequence
from pathlib import Path

from lamina.core import clock
from lamina.core.changes.staging import Staging
from lamina.core.layers.archive import retire_removed_text
from lamina.core.layers.document import Document
from lamina.core.layers.indexes import drop_from_indexes
from lamina.core.layers.lessons.model import Lesson, LessonShape
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import remove_lines, splice, split_lines


def replace_lines(staging: Staging, document: Document, start: int, stop: int, new: Sequence[str] = ()) -> bool:
    """Edit lines of the file as it was read, wherever earlier steps have moved them. False if they are gone."""
    text, wanted = staging.text(document.path), document.page.lines[start:stop]
    lines = split_lines(text)
    places = [at for at, line in enumerate(lines) if line == wanted[0] and lines[at : at + len(wanted)] == wanted]
    if not places:
        return False
    at = min(places, key=lambda place: abs(place - start))
    edited = splice(text, at, at + len(wanted), new) if new else remove_lines(text, at, at + len(wanted))
    staging.write(document.path, edited)
    return True


def retire_lines(staging: Staging, document: Document, start: int, stop: int, new: Sequence[str] = ()) -> None:
    """Plan to replace or remove lines, and to archive the text that goes."""
    before = staging.text(document.path)
    replace_lines(staging, document, start, stop, new)
    retire_removed_text(staging, document.path, before, staging.text(document.path), clock.now())


def retire_file(staging: Staging, path: Path) -> None:
    """Plan to archive a file's text, delete the file and drop it from the indexes."""
    retire_removed_text(staging, path, staging.text(path), "", clock.now())
    staging.delete(path)
    drop_from_indexes(staging, path)


def retire_lesson(staging: Staging, lesson: Lesson) -> None:
    """Plan to move a lesson to the archive whole, with its details and its header."""
    document = lesson.document
    if lesson.shape is not LessonShape.FILE:
        retire_lines(staging, document, *_line_span_of_lesson(document.page, lesson))
    if staging.exists(document.path) and (lesson.shape is LessonShape.FILE or not staging.text(document.path).strip()):
        retire_file(staging, document.path)


def _line_span_of_lesson(page: Markdown, lesson: Lesson) -> tuple[int, int]:
    """Return a lesson's lines, with its own frontmatter block if it has one to itself."""
    start, stop = lesson.line - 1, lesson.stop
    header = next((each for each in reversed(page.headers) if each.stop <= start), None)
    if header is None or lesson.shape is not LessonShape.BLOCK or any(page.items(header.stop, start)):
        return start, stop
    end = next((each.start for each in page.headers if each.start > start), len(page.lines))
    return (start, stop) if any(page.items(stop, end)) else (header.start, stop)
