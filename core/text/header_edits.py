"""Single keys of a header: reading one as a list, and setting one while every other byte stays."""

import re
from collections.abc import Sequence

from lamina.core.text.frontmatter import header_lines
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import splice


def listed(value: str) -> list[str]:
    """Split a header's value into its comma-separated items, without a trailing comment."""
    if not value:
        return []
    items = (item.strip(" \t\"'[]") for item in re.sub(r"(?:^|\s)#.*", "", value).split(","))
    return [item for item in items if item]


def line_of(page: Markdown, key: str) -> int | None:
    """Return the index of a key's line in the opening header.

    A top-level key wins over one under `metadata`. Of a repeated key, the last is the one that is read.
    """
    named = re.compile(rf"""\s*["']?{re.escape(key)}["']?\s*:""", re.IGNORECASE)
    found = [index for index in range(1, page.body_start - 1) if named.match(page.lines[index])]
    return min(reversed(found), key=lambda index: page.lines[index][0].isspace(), default=None)


def key_line(key: str, value: str | Sequence[str]) -> str:
    """Format one `key: value` line of a header."""
    if isinstance(value, str):
        return header_lines({key: value})[1]
    items = (header_lines({"": item.replace(",", " ")})[1].removeprefix(": ") for item in value)
    return f"{key}: [{', '.join(items)}]"


def set_key(text: str, key: str, value: str | Sequence[str]) -> str:
    """Return the text with one key of its header set. A text with no header gets one."""
    page, new = Markdown(text), ["---", key_line(key, value), "---"]
    if not page.body_start:
        return splice(text, 0, 0, [*new, *([""] if page.lines and page.lines[0].strip() else [])])
    if (start := line_of(page, key)) is None:
        return splice(text, page.body_start - 1, page.body_start - 1, new[1:2])
    line, stop = page.lines[start], start + 1
    margin = line[: len(line) - len(line.lstrip())]
    for index in range(stop, page.body_start - 1):  # a value goes on over blank lines
        if page.lines[index].strip():
            if not page.lines[index].startswith((f"{margin} ", f"{margin}\t", f"{margin}- ")):
                break
            stop = index + 1
    label, _, old = line.partition(":")
    comment = re.fullmatch(r"""(?:\s*+(?:"[^"]*"|'[^']*')|(?:\s*+[^"'#\s])*+)(\s+#.*)""", old)
    return splice(text, start, stop, [f"{label}:{new[1].partition(':')[2]}{comment[1] if comment else ''}"])
