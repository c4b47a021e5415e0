"""Tells whether two files are one note, whatever they are called."""

from pathlib import PurePosixPath

from lamina.core.text.decoding import decode
from lamina.core.text.header_edits import listed
from lamina.core.text.markdown import Markdown


def page_of(content: bytes) -> Markdown:
    """Decode bytes and parse them as Markdown."""
    return Markdown(decode(content).text)


def note_id(name: str, page: Markdown) -> str:
    """Return a note's `id:`, or else its file's stem. A rename writes the file's first name into `id:`."""
    return _stated_id(page) or PurePosixPath(name).stem


def statements(page: Markdown) -> frozenset[str]:
    """Return a note's lines, without the header and the headings."""
    lines = (line.strip() for line in page.lines[page.body_start :])
    return frozenset(line for line in lines if line and not line.startswith("#"))


def are_unrelated(one: Markdown, other: Markdown) -> bool:
    """True if two titled notes share no ID and no line."""
    if not all((page.meta.get("title") or page.meta.get("name")) and statements(page) for page in (one, other)):
        return False
    has_one_id = _stated_id(one) and _stated_id(one) == _stated_id(other)
    return not has_one_id and statements(one).isdisjoint(statements(other))


def _stated_id(page: Markdown) -> str:
    return next(iter(listed(page.meta.get("id", ""))), "")
