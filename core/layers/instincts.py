"""Instincts: observed habits. A file may hold several, each with its own header."""

from typing import NamedTuple

from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory, once_per_memory
from lamina.core.text.words import fold, plain
from lamina.core.workspace.layer import Layer


class Instinct(NamedTuple):
    document: Document
    line: int
    trigger: str
    action: str
    confidence: float | None


@once_per_memory
def instincts(memory: Memory) -> list[Instinct]:
    """The most confident first."""
    found = []
    for document in memory.documents(Layer.INSTINCTS):
        page = document.page
        for header, stop in zip(page.headers, [*(h.start for h in page.headers[1:]), len(page.lines)], strict=False):
            sections = [section for section in page.sections if header.stop <= section.start < stop]
            body = next((section.body for section in sections if fold(section.title) == "action"), header.stop)
            action = header.values.get("action") or next((item.text for item in page.items(body, stop)), document.title)
            confidence = _confidence(header.values.get("confidence", ""))
            found.append(
                Instinct(document, header.start + 1, header.values.get("trigger", ""), plain(action), confidence)
            )
    return sorted(found, key=lambda instinct: -(instinct.confidence or 0))


def _confidence(value: str) -> float | None:
    try:
        number = float(value.partition("#")[0])
    except ValueError:
        return None
    return number if 0 <= number <= 1 else None
