"""Reads the stored instincts. A file may hold several, each with its own header."""

from datetime import date
from typing import NamedTuple

from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.text.dates.parse import find_date
from lamina.core.text.frontmatter import Header
from lamina.core.text.regex import regex
from lamina.core.text.words import fold, plain
from lamina.core.workspace.layer import Layer

SOURCE = "lamina"
_LEADING_DATE = regex(r"^\W*\d{4}-\d\d-\d\d\S*[:\s]+")


class StoredInstinct(NamedTuple):
    document: Document
    line: int
    trigger: str
    action: str
    confidence: float | None
    id: str
    domain: str
    evidence: tuple[tuple[int, date | None, str], ...]
    """Each item's line, date and text."""
    validated: date | None
    is_laminas: bool


@once
def stored_instincts(memory: Memory) -> list[StoredInstinct]:
    """Return every instinct in the memory, the most confident first."""
    found = []
    for document in memory.documents(Layer.INSTINCTS):
        page = document.page
        for header, stop in zip(page.headers, [*(h.start for h in page.headers[1:]), len(page.lines)], strict=False):
            found.append(_parse_instinct(document, header, stop))
    return sorted(found, key=lambda instinct: -(instinct.confidence or 0))


def _parse_instinct(document: Document, header: Header, stop: int) -> StoredInstinct:
    page, values = document.page, header.values
    sections = {fold(section.title): section for section in page.sections if header.stop <= section.start < stop}
    body = sections["action"].body if "action" in sections else header.stop
    action = values.get("action") or next((item.text for item in page.items(body, stop)), document.title)
    listed = sections.get("evidence")
    items = page.items(listed.body, min(stop, listed.own_stop)) if listed else ()
    return StoredInstinct(
        document,
        header.start + 1,
        " ".join(values.get("trigger", "").split()),
        " ".join(action.replace("**", "").split()) or plain(document.title),
        _parse_confidence(values.get("confidence", "")),
        values.get("id", ""),
        fold(values.get("domain", "")),
        tuple((item.start + 1, find_date(item.text), _LEADING_DATE.sub("", item.text)) for item in items),
        find_date(values.get("last_validated") or values.get("created", "")),
        values.get("source") == SOURCE,
    )


def _parse_confidence(value: str) -> float | None:
    try:
        number = float(value.partition("#")[0])
    except ValueError:
        return None
    return number if 0 <= number <= 1 else None
