"""Adds list items and sections to Markdown, in the style that it already has."""

from collections.abc import Sequence

from lamina.core.text.markdown import Item, Kind, Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.text.splice import append_block, insert_block, splice, split_lines

_FOOTER = regex(r"(?i)[*_>\s]*(?:last updated|updated|última actualizaci|actualizado)")


def bullets(texts: Sequence[str], like: Item | None = None) -> list[str]:
    """Format texts as list items, with the marker, numbering and checkbox of `like`."""
    lines: list[str] = []
    for offset, text in enumerate(texts, 1):
        marker = like.marker if like and like.marker else "-"
        if marker[0].isdigit():
            marker = f"{int(marker[:-1]) + offset}{marker[-1]}"
        box = "[ ] " if like and like.checked is not None and not text.startswith(("[ ] ", "[x] ")) else ""
        first, *rest = split_lines(text) or [""]
        margin = " " * (len(marker) + 1)
        lines += [f"{marker} {box}{first}", *(margin + line if line.strip() else "" for line in rest)]
    return lines


def append(text: str, block: Sequence[str]) -> str:
    """Add a block at the end, first closing a code fence that would swallow it."""
    if fence := Markdown(text).open_fence:
        end = len(split_lines(text))
        text = splice(text, end, end, [fence])
    return append_block(text, block)


def add_items(page: Markdown, section: Section | None, texts: Sequence[str], *, done: bool = False) -> str:
    """Add items to a section, above its subsections. With no section they go at the end of the text."""
    start, stop = (section.body, section.own_stop) if section else (page.body_start, len(page.lines))
    if stop == len(page.lines) and page.open_fence:
        return append(page.text, bullets(texts))
    stop = max(start, min(stop, footer_start(page)))
    last = next((item for item in reversed(list(page.items(start, stop))) if item.marker), None)
    if last and (section or last.stop == page.content_stop(start, stop)):
        lines = bullets(texts, last)
        if done and last.checked is not None:
            lines = [line.replace("[ ]", "[x]", 1) if line[:1].strip() else line for line in lines]
        return splice(page.text, last.stop, last.stop, lines)
    at = page.content_stop(start, stop)
    if section and at == section.body and at < stop and page.kinds[at] is Kind.TEXT and not page.lines[at].strip():
        at += 1
    return insert_block(page.text, at, bullets(texts))


def add_section(page: Markdown, title: str, lines: Sequence[str]) -> str:
    level = page.main_sections[0].level if page.main_sections else 2
    block = [f"{'#' * level} {title}", "", *lines]
    if (footer := footer_start(page)) < len(page.lines):
        return insert_block(page.text, page.content_stop(0, footer), block)
    return append(page.text, block)


def footer_start(page: Markdown) -> int:
    """Return the line where a closing remark such as `*Last updated: …*` begins, or the end of the text."""
    last = list(page.items(page.sections[-1].body if page.sections else page.body_start))[-1:]
    if not last or last[0].marker or page.open_fence:
        return len(page.lines)
    above = page.lines[page.content_stop(0, last[0].start) : last[0].start]
    is_footer = any(line.strip() for line in above) or _FOOTER.match(last[0].text)
    return last[0].start if is_footer and last[0].stop - last[0].start <= 3 else len(page.lines)
