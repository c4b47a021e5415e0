"""A PDF's chapters, and some of its pages as a PDF of their own."""

import io
import re
import threading
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from lamina.core.errors import UserError
from lamina.core.messages import tr

_PDFIUM = threading.Lock()  # it is not thread-safe
_FEWEST_SLIDES = 8
_ROMAN = re.compile(r"[ivxlc]+", re.IGNORECASE)
_FIRST_CHAPTER = re.compile(r"(?:[^\W\d]+\.? )?0?1(?![\d.]*\d)\b")
_MADE_AT = re.compile(rb"/CreationDate ?\(D:[^)]*\)(?=/Creator ?\(PDFium\))")
_FILE_ID = re.compile(rb"/ID ?\[<[0-9A-F]+><[0-9A-F]+>\]")


class Chapter(NamedTuple):
    """A run of pages that a bookmark opens. Pages are counted from 1, and `last` is included."""

    title: str
    first: int
    last: int
    is_front_matter: bool = False

    @property
    def pages(self) -> range:
        return range(self.first, self.last + 1)


def original_pages(path: Path, pages: Collection[int]) -> bytes:
    """Return a PDF of these pages, counted from 1. The same pages always give the same bytes."""
    import pypdfium2

    try:
        with _opened(path) as source, closing(pypdfium2.PdfDocument.new()) as copy:
            copy.import_pages(source, [number - 1 for number in sorted(set(pages))])
            copy.save(saved := io.BytesIO())
    except (OSError, pypdfium2.PdfiumError):
        raise UserError(tr("The pages of {name} cannot be copied.", name=path.name)) from None
    # pdfium adds the time and a random ID. Spaces take the time's place, so that every offset in the file holds.
    body, trailer, ending = saved.getvalue().rpartition(b"trailer")
    body = _MADE_AT.sub(lambda match: b" " * len(match[0]), body)
    name = sha256(body).hexdigest()[:32].upper().encode()
    return body + trailer + _FILE_ID.sub(b"/ID[<%s><%s>]" % (name, name), ending)


def page_count(path: Path) -> int:
    """Return how many pages a PDF has. A broken file has none."""
    import pypdfium2

    try:
        with _opened(path) as document:
            return len(document)
    except (OSError, pypdfium2.PdfiumError):
        return 0


def chapters(path: Path) -> list[Chapter]:
    """Return a PDF's chapters in order, from its bookmarks. Pages before the first bookmark are in none.

    A broken file has none. Nor has one whose bookmarks are fewer than two, are one to a slide, or leave most of it out.
    """
    import pypdfium2

    try:
        with _opened(path) as document:
            starts, total = _chapter_starts(document), len(document)
            labels = [document.get_page_label(first - 1) for first in starts]
    except (OSError, UnicodeError, pypdfium2.PdfiumError):
        return []
    is_one_to_a_slide = total >= _FEWEST_SLIDES and len(starts) > 0.75 * total
    if not starts or is_one_to_a_slide or min(starts) - 1 > total / 2:
        return []
    front = _count_front_matter(list(starts.values()), labels)
    lasts = [first - 1 for first in (*starts, total + 1)][1:]
    return [Chapter(title, first, lasts[index], index < front) for index, (first, title) in enumerate(starts.items())]


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import pypdfium2

    with _PDFIUM, closing(pypdfium2.PdfDocument(path)) as document:
        yield document


def _chapter_starts(document: Any) -> dict[int, str]:
    """Return {first page: title} for the highest level of bookmarks that divides the document."""
    marks = []
    for mark in document.get_toc():
        index = place.get_index() if (place := mark.get_dest()) else None
        if index is not None and index < len(document) and (title := " ".join(mark.get_title().split())):
            marks.append((mark.level, index + 1, title))
    for deepest in sorted({level for level, _, _ in marks}):
        starts: dict[int, str] = {}
        for _, first, title in sorted((mark for mark in marks if mark[0] <= deepest), key=lambda mark: -mark[0]):
            starts.setdefault(first, title)
        if len(starts) > 1:
            return dict(sorted(starts.items()))
    return {}


def _count_front_matter(titles: list[str], labels: list[str]) -> int:
    """Count the opening chapters that are on pages with Roman numbers, or else come before the one numbered 1."""
    is_roman = [bool(_ROMAN.fullmatch(label)) for label in labels]
    if any(is_roman):
        body = (index for index in range(is_roman.index(True), len(labels)) if not is_roman[index])
        if not any(label.isdigit() and label != "1" for label in labels[: is_roman.index(True)]):
            return next(body, 0)
    return next((index for index, title in enumerate(titles) if _FIRST_CHAPTER.match(title)), 0)
