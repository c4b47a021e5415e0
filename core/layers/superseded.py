"""Text that is marked as superseded where it stands. It ranks last, clashes with nothing, and is kept from Claude."""

from functools import lru_cache

from lamina.core.text.markdown import BULLET, Kind, Markdown
from lamina.core.text.regex import regex

RECORD_NAME = "superseded"
"""The files of the archive whose name starts so hold nothing else."""

# `[Superseded decisions](old.md)` is a link.
_MARK = r"[\[(](?:superseded|obsoleto|reemplazad[oa])\b[^\])]*[\])](?![(\[])"
_AT_THE_START = regex(rf"(?i)^[\s>#*+~_•-]*+(?:\d+[.)]\s+)?[*~_]*{_MARK}")
_AT_THE_END = regex(rf"(?i)(?<!\s)\s*+{_MARK}\W*$")
_CLUES = ("UPERSEDED", "uperseded", "bsoleto", "BSOLETO", "eemplazad", "EEMPLAZAD")


def has_a_past_status(page: Markdown) -> bool:
    """True if the frontmatter says that the whole file is superseded, revoked or expired."""
    has_a_successor = page.meta.get("superseded_by", "").lower() not in ("", "none", "null", "~", "-", "n/a", "false")
    return has_a_successor or page.meta.get("status", "").lower() in ("superseded", "revoked", "expired")


def is_marked_superseded(line: str) -> bool:
    return bool(_AT_THE_START.match(line) or ("~~" in line and _AT_THE_END.search(line)))


def without_superseded_mark(text: str) -> str:
    if not _AT_THE_START.match(text) and "~~" in text:
        return _AT_THE_END.sub("", text).replace("~~", "").lstrip("#-*+ ")
    return _AT_THE_START.sub("", text).lstrip("*: ")


@lru_cache(maxsize=1)  # it is asked again for each section of a page
def superseded_lines(page: Markdown) -> frozenset[int]:
    return frozenset(index for span in superseded_spans(page) for index in range(*span))


def superseded_spans(page: Markdown) -> list[tuple[int, int]]:
    """Return the lines of each section, item or sentence that has a mark such as `[SUPERSEDED 2026-03-02]`."""
    spans: list[tuple[int, int]] = []
    for index, line in enumerate(page.lines if _may_have_a_mark(page.text) else ()):
        is_covered = bool(spans) and index < spans[-1][1]
        if not is_covered and page.kinds[index] in (Kind.TEXT, Kind.HEADING) and is_marked_superseded(line):
            spans.append((index, _end_of_marked_text(page, index)))
    return spans


def without_superseded(text: str) -> str:
    if not _may_have_a_mark(text):
        return text
    gone = superseded_lines(page := Markdown(text))
    return "\n".join(line for index, line in enumerate(page.lines) if index not in gone).strip("\n")


def _may_have_a_mark(text: str) -> bool:
    return any(clue in text for clue in _CLUES)


def _end_of_marked_text(page: Markdown, start: int) -> int:
    for section in page.sections_in(start, start + 1):
        return page.content_stop(start, section.stop)
    if BULLET.match(page.lines[start]):
        return next(page.items(start)).stop
    stop = start + 1
    while (
        stop < len(page.lines)
        and page.kinds[stop] is Kind.TEXT
        and _continues_sentence(*page.lines[stop - 1 : stop + 1])
    ):
        stop += 1
    return stop


def _continues_sentence(before: str, line: str) -> bool:
    """True if a line continues the one before it, and is not a statement of its own."""
    return bool(line.strip()) and (line[0].isspace() or (line[0].islower() and not before.endswith(".")))
