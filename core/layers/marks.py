"""Marks in Markdown that say what a stretch of text is."""

from functools import lru_cache

from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex

EXPORT_BEGIN = "<!-- lamina:agents:begin. Written by `lamina export agents`; edit the source, not this block. -->"
EXPORT_END = "<!-- lamina:agents:end -->"

_SUPERSEDED = regex(r"(?i)^[\s>*+-]*+(?:\d+[.)]\s+)?\**[\[(](?:superseded|obsoleto|reemplazad[oa])\b[^\])]*[\])]")


_MARK_AT_THE_END = regex(r"(?i)(?<!\s)\s*+[\[(](?:superseded|obsoleto|reemplazad[oa])\b[^\])]*[\])]\W*$")


def is_marked_superseded(line: str) -> bool:
    return bool(_SUPERSEDED.match(line) or ("~~" in line and _MARK_AT_THE_END.search(line)))


def without_superseded_mark(text: str) -> str:
    if not _SUPERSEDED.match(text.lstrip("# ")) and "~~" in text:
        return _MARK_AT_THE_END.sub("", text).replace("~~", "").lstrip("#-*+ ")
    return _SUPERSEDED.sub("", text.lstrip("# ")).lstrip("*: ")


@lru_cache(maxsize=1)  # it is asked again for each section of a page
def superseded_indexes(page: Markdown) -> frozenset[int]:
    return frozenset(index for span in superseded_spans(page) for index in range(*span))


def superseded_spans(page: Markdown) -> list[tuple[int, int]]:
    """The lines of each item or section that opens with a mark such as `[SUPERSEDED 2026-03-02]`."""
    if not any(
        word in page.text for word in ("UPERSEDED", "uperseded", "bsoleto", "BSOLETO", "eemplazad", "EEMPLAZAD")
    ):
        return []
    spans = [(s.start, page.content_stop(s.start, s.stop)) for s in page.sections if is_marked_superseded(s.title)]
    covered = {index for span in spans for index in range(*span)}
    for index, line in enumerate(page.lines):
        is_marked = index not in covered and is_marked_superseded(line)
        if is_marked and (item := next(page.items(index, index + 200), None)) and item.start == index:
            spans.append((index, item.stop))
            covered.update(range(index, item.stop))
    return sorted(spans)


def exported_lines(page: Markdown) -> range:
    """The block that `export agents` wrote, with its marks."""
    return _between(page, "<!-- lamina:agents:begin", EXPORT_END)


def generated_lines(page: Markdown) -> set[int]:
    """That block, and the instructions that `init` wrote."""
    return {*exported_lines(page), *_between(page, "<!-- lamina:begin", "<!-- lamina:end -->")}


def _between(page: Markdown, begin: str, end: str) -> range:
    if begin not in page.text:
        return range(0)
    start = next((index for index, line in enumerate(page.lines) if line.startswith(begin)), len(page.lines))
    stop = next((index + 1 for index in range(start, len(page.lines)) if page.lines[index].startswith(end)), start)
    return range(start, stop)
