"""Text that was superseded where it stands, as other tools do it. It ranks last, and Claude is not given it."""

from functools import lru_cache

from lamina.core.layers.document import Document
from lamina.core.text.markdown import Kind, Markdown
from lamina.core.text.regex import regex
from lamina.core.workspace.layer import Layer

_SUPERSEDED = regex(r"[\s>#*+~_•-]*+(?:\d+[.)]\s+)?[*~_]*\[SUPERSEDED \d{4}-\d\d-\d\d")


def is_superseded(document: Document) -> bool:
    """The whole file: by its frontmatter, or because it is where Lamina moves superseded facts."""
    is_shelf = document.layer is Layer.ARCHIVE and document.path.stem.lower().startswith("superseded")
    return is_shelf or document.page.meta.get("status", "").lower() in ("superseded", "revoked", "expired")


@lru_cache(maxsize=1)
def superseded_lines(page: Markdown) -> set[int]:
    """The lines that are marked `[SUPERSEDED 2026-03-01]`, each with its section or with the rest of its item."""
    found: set[int] = set()
    for index, line in enumerate(page.lines if "[SUPERSEDED" in page.text else ()):
        if page.kinds[index] in (Kind.TEXT, Kind.HEADING) and _SUPERSEDED.match(line):
            stop = next((section.stop for section in page.sections_in(index, index + 1)), index + 1)
            while stop < len(page.lines) and page.kinds[index] is Kind.TEXT and _belongs(page.lines, index, stop):
                stop += 1
            found.update(range(index, stop))
    return found


def without_superseded(text: str) -> str:
    if "[SUPERSEDED" not in text:
        return text
    gone = superseded_lines(page := Markdown(text))
    return "\n".join(line for index, line in enumerate(page.lines) if index not in gone).strip("\n")


def _belongs(lines: list[str], first: int, index: int) -> bool:
    """A line that is nested in the marked one, or that goes on with its sentence."""
    line, indent = lines[index], len(lines[first]) - len(lines[first].lstrip())
    is_nested = len(line) - len(line.lstrip()) > indent
    is_wrapped = line[:1].islower() and not lines[index - 1].endswith(".")
    return bool(line.strip()) and (is_nested or is_wrapped)
