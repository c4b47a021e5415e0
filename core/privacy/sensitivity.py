"""Reading a file's sensitivity tag. A doubtful tag never makes a file more public."""

import re
from enum import IntEnum

from lamina.core.text.markdown import Kind, Markdown
from lamina.core.text.regex import regex


class Sensitivity(IntEnum):
    PUBLIC = 0
    INTERNAL = 1
    SENSITIVE = 2
    PRIVATE = 3
    UNREADABLE = 4
    SECRET = 5

    @property
    def is_restricted(self) -> bool:
        return self > Sensitivity.INTERNAL


TAGS = tuple(level.name for level in Sensitivity if level is not Sensitivity.UNREADABLE)

_MENTION = regex("sensitivity", re.IGNORECASE)
_TAG = regex(r"""(?:^[\s>*-]*|<!--\s*|[{,]\s*)["']?sensitivity["'*]*\s*[:=：](.*)""", re.IGNORECASE)
_RESTRICTED = regex(r"^\W*(sensitive|private|secret)\b", re.IGNORECASE)
_OPENING_LINES = 10
_BROKEN_HEADER_LINES = 400


def sensitivity_of(page: Markdown) -> Sensitivity:
    """The strictest tag in any of the file's headers.

    Lines are read directly, not through YAML, so that a broken header or a repeated key still counts.
    """
    if not _MENTION.search(page.text):
        return Sensitivity.INTERNAL
    damaged = _damaged_header(page)
    opening = _first_text(page, page.body_start) + _OPENING_LINES  # so that a longer header pushes no tag out
    levels = []
    for index, line in enumerate(page.lines):
        if not (tag := _TAG.search(line)):
            continue
        level = _level(tag[1].strip() or " ".join(page.lines[index + 1 : index + 2]))
        if page.kinds[index] is Kind.HEADER:
            levels.append(level)
        elif index in damaged:
            levels.append(max(level, Sensitivity.INTERNAL))
        elif index < opening and not page.is_fenced(index) and (named := _RESTRICTED.search(tag[1])):
            levels.append(Sensitivity[named[1].upper()])  # a tag typed under the title, outside any header
    return max(levels, default=Sensitivity.INTERNAL)


def _level(value: str) -> Sensitivity:
    bare = re.sub(r"\s#.*", "", value).strip(" \t\"'*,}").upper()
    if bare in TAGS:
        return Sensitivity[bare]
    return Sensitivity.SECRET if re.search(r"\bSECRET\b", bare) else Sensitivity.UNREADABLE


def _first_text(page: Markdown, start: int) -> int:
    return next((index for index in range(start, len(page.lines)) if page.lines[index].strip()), start)


def _damaged_header(page: Markdown) -> range:
    """The lines of something that opens like a header at the top of the file, but does not parse as one."""
    first = _first_text(page, 0)
    if page.kinds[first] is Kind.HEADER or not page.lines[first].strip().startswith(("---", "+++", "{")):
        return range(0)
    limit = min(len(page.lines), first + _BROKEN_HEADER_LINES)
    closing = (i for i in range(first + 1, limit) if page.lines[i].strip() in ("---", "+++", "}"))
    return range(first, next(closing, limit))
