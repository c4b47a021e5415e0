"""Marks in Markdown that say which stretch of a file Lamina wrote."""

from lamina.core.text.markdown import Markdown

EXPORT_BEGIN = "<!-- lamina:agents:begin. Written by `lamina export agents`; edit the source, not this block. -->"
EXPORT_END = "<!-- lamina:agents:end -->"
FURTHER_RULES = "## Further rules"
SCOPE = "For files that match `{}`:"


def exported_lines(page: Markdown) -> range:
    """Return the lines of the block that `export agents` wrote, with its marks."""
    return _lines_between_marks(page, "<!-- lamina:agents:begin", EXPORT_END)


def generated_lines(page: Markdown) -> set[int]:
    """Return the lines that Lamina wrote: the block of `export agents`, and the instructions of `init`."""
    return {*exported_lines(page), *instruction_lines(page)}


def instruction_lines(page: Markdown) -> range:
    """Return the lines of the instructions that `init` wrote, with their marks."""
    return _lines_between_marks(page, "<!-- lamina:begin", "<!-- lamina:end -->")


def _lines_between_marks(page: Markdown, begin: str, end: str) -> range:
    if begin not in page.text:
        return range(0)
    start = next((index for index, line in enumerate(page.lines) if line.startswith(begin)), len(page.lines))
    stop = next((index + 1 for index in range(start, len(page.lines)) if page.lines[index].startswith(end)), start)
    return range(start, stop)
