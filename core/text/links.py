"""Markdown links to files."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from lamina.core.text.markdown import Kind, Markdown
from lamina.core.text.regex import regex

_LINK = regex(r"""`+[^`]*`+(?!\]\()|\]\((?:<(?P<wrapped>[^<>]+)>|(?P<bare>[^\s()]+))(?:\s+["'][^"']*["'])?\)""")
_DEFINITION = regex(r"""( {0,3}\[[^\]^]+\]: +)([^\s#<>]+\.\w{1,8})(?=(?:#\S*)?(?: +["'].*)?\s*$)""")
_ELSEWHERE = regex(r"^(?:[a-zA-Z][\w+.-]*:|//|~|www\.)")


class Link(NamedTuple):
    line: int
    written: str
    """Its target as it stands in the text, without the anchor."""

    @property
    def name(self) -> str:
        """The target, with its percent escapes decoded."""
        return unquote(self.written)


def links_in(page: Markdown) -> Iterator[Link]:
    """Yield a page's Markdown links to local files."""
    for index, line in enumerate(page.lines):
        if "]:" in line and page.kinds[index] is Kind.TEXT and (defined := _DEFINITION.match(line)):
            if not _ELSEWHERE.match(defined[2]):
                yield Link(index + 1, defined[2])
        elif "](" in line and page.kinds[index] in (Kind.TEXT, Kind.HEADING):
            for match in _LINK.finditer(line):
                target = (match["wrapped"] or match["bare"] or "").partition("#")[0].partition("?")[0]
                if target and not _ELSEWHERE.match(target):
                    yield Link(index + 1, target)


def relinked(line: str, link: Link, name: str) -> str:
    """Return the line with this link pointing to `name`."""
    escaped = quote(name, errors="surrogateescape")
    if (defined := _DEFINITION.match(line)) and defined[2] == link.written:
        return defined[1] + escaped + line[defined.end() :]
    return line.replace(f"]({link.written}", f"]({escaped}").replace(f"](<{link.written}", f"](<{name}")


def moved(lines: list[str], source_folder: str, target_folder: str) -> list[str]:
    """Return the lines with their relative links rewritten to work from another folder."""
    lines = list(lines)
    for link in dict.fromkeys(links_in(Markdown("\n".join(lines)))):
        if not link.name.startswith("/"):
            name = posixpath.relpath(posixpath.join(source_folder, link.name), target_folder)
            lines[link.line - 1] = relinked(lines[link.line - 1], link, name)
    return lines
