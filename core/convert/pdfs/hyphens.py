"""Telling a hyphen that belongs to a word from one that only breaks it at a line's end."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from lamina.core.convert.pdfs.page import Page

_BREAK = "\ufffe"
_WORD = re.compile(r"^\w*")
_LONGEST_WORD = 30
_STEM = 4  # letters after the break; a word's ending may differ
_SHORTEST_WORD = 3


def with_real_hyphens(page: Page, around: Sequence[Page]) -> Page:
    """Return a page with a hyphen before each break that is not inside a word, as the pages around it spell them."""
    if _BREAK not in page.spelling:
        return page
    spelling = " ".join(each.spelling for each in around)
    breaks_words = any(left + right[:_STEM] in spelling for left, right in _halves(spelling) if left and right)
    lines = []
    for line, printed in page.lines:
        if _BREAK in (text := printed.text.replace("\x02", _BREAK)):
            first, *rest = text.split(_BREAK)
            for (left, right), more in zip(_halves(text.lower()), rest, strict=True):
                first += "-" * _is_a_compound(left, right, spelling, breaks_words) + _BREAK + more
            lines.append((line, printed._replace(text=first)))
        else:
            lines.append((line, printed))
    return replace(page, lines=lines)


def _halves(text: str) -> Iterator[tuple[str, str]]:
    """Yield what stands on each side of every break."""
    for before, after in pairwise(text.split(_BREAK)):
        yield _WORD.findall(before[:-_LONGEST_WORD:-1])[0][::-1], _WORD.findall(after[:_LONGEST_WORD])[0]


def _is_a_compound(left: str, right: str, spelling: str, breaks_words: bool) -> bool:
    """True if a word is spelt with the hyphen elsewhere, or nothing shows that the hyphen is only a break."""
    if f"{left}-{right[:_STEM]}" in spelling:
        return True
    if left + right[:_STEM] in spelling:
        return False
    return not breaks_words or all(len(half) >= _SHORTEST_WORD and f" {half} " in spelling for half in (left, right))
