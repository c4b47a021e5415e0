"""What a converter returns."""

import re
from collections.abc import Collection
from typing import NamedTuple


class Unconvertible(Exception):
    """Its text is the reason, worded to follow "skipped, because"."""


class Converted(NamedTuple):
    pages: list[str]
    """One item, unless the source has pages."""
    is_paged: bool = False
    pictures: list[int] = []
    """The pages that are only a picture, counted from 1."""

    def text(self, only: Collection[int] | None = None) -> str:
        if not self.is_paged:
            return self.pages[0]
        chosen = ((number, page) for number, page in enumerate(self.pages, 1) if only is None or number in only)
        return "\n".join(f"## Page {number}\n" + (f"\n{page}\n" if page else "") for number, page in chosen)


def fence_for(code: str) -> str:
    """Longer than any fence inside the code."""
    return "`" * max((len(run) + 1 for run in re.findall(r"`{3,}", code)), default=3)


def fenced(code: str, language: str = "") -> str:
    fence = fence_for(code)
    return f"{fence}{language}\n{code.rstrip()}\n{fence}"
