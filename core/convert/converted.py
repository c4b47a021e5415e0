"""What a converter returns, and the conversion of text and code, which needs no worker."""

import re
from collections.abc import Collection
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

from lamina.core.convert.page_flags import PageFlag, warning_line
from lamina.core.messages import tr
from lamina.core.text.decoding import decode
from lamina.core.text.splice import join_lines, split_lines

PROSE_SUFFIXES = (".md", ".markdown", ".mdx", ".txt", ".text")
FIGURE = "[Figure]"
"""Stands where the original has a picture or a drawing."""
_OTHER_FORMATS = (b"%PDF-", b"PK\x03\x04", b"{\\rtf")
_LANGUAGES = {"py": "python", "js": "javascript", "ts": "typescript", "rb": "ruby", "rs": "rust", "yml": "yaml"}


class Unconvertible(Exception):
    """A file cannot be converted. The message is the reason, written to follow "skipped, because"."""


class Converted(NamedTuple):
    """A file's content as Markdown, page by page."""

    pages: list[str]
    """One item, unless the source has pages."""
    is_paged: bool = False
    flags: list[PageFlag] = []
    """The pages whose text may differ from the original, in order."""

    def text(self, only: Collection[int] | None = None) -> str:
        """Return the Markdown, with a heading for each page if it has pages. `only` picks some of them."""
        if not self.is_paged:
            return self.pages[0]
        warnings = {
            number: warning_line(flag.reason for flag in flags)
            for number, flags in groupby(self.flags, lambda flag: flag.page)
        }
        return "\n".join(
            "\n\n".join(filter(None, (f"## Page {number}", warnings.get(number), page))) + "\n"
            for number, page in enumerate(self.pages, 1)
            if only is None or number in only
        )


def fence_for(code: str) -> str:
    """Return a code fence that is longer than any inside the code."""
    return "`" * max((len(run) + 1 for run in re.findall(r"`{3,}", code)), default=3)


def fenced(code: str, language: str = "") -> str:
    """Wrap code in a Markdown code fence."""
    fence = fence_for(code)
    return f"{fence}{language}\n{code.rstrip()}\n{fence}"


def convert_plain(name: PurePath, content: bytes) -> str:
    """Return prose as it is, and code in a fence. Raises Unconvertible for a binary file."""
    decoded = decode(content)
    if decoded.binary or content.startswith(_OTHER_FORMATS):
        raise Unconvertible(tr("it is not a PDF, Word file, web page, notebook, text or code"))
    if name.suffix.lower() in PROSE_SUFFIXES:
        return decoded.text
    suffix = "".join(filter(str.isalnum, name.suffix.lower()))
    return fenced(join_lines(split_lines(decoded.text)), _LANGUAGES.get(suffix, suffix)) + "\n"
