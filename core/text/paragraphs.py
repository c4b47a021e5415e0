"""Joins the lines of a page that were only wrapped."""

from collections.abc import Collection

from lamina.core.text.markdown import BULLET, RULE, Kind, Markdown


def paragraphs(page: Markdown, skipped: Collection[int] = ()) -> list[range]:
    """Return the lines of each paragraph and list item, at any depth. Any other line that is not blank is alone."""
    found: list[range] = []
    for index in (index for index, line in enumerate(page.lines) if line.strip() and index not in skipped):
        if found and found[-1].stop == index and _continues(page, index):
            found[-1] = range(found[-1].start, index + 1)
        else:
            found.append(range(index, index + 1))
    return found


def is_prose(page: Markdown, index: int) -> bool:
    """True for a line of text that is no table row and no rule."""
    line = page.lines[index].strip()
    return page.kinds[index] is Kind.TEXT and bool(line) and line[0] != "|" and not RULE.match(line)


def _continues(page: Markdown, index: int) -> bool:
    line = page.lines[index]
    return is_prose(page, index) and is_prose(page, index - 1) and not BULLET.match(line) and line[:2] != "**"
