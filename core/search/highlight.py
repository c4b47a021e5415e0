"""Where a question's words stand in a text, as offsets into that text as it is."""

import re
from functools import lru_cache

from lamina.core.search import abbreviations
from lamina.core.search.analysis import SPANISH, is_cjk, stems_of, terms
from lamina.core.search.query import Question
from lamina.core.text.regex import regex
from lamina.core.text.words import CJK

# Combining marks belong to their word, so offsets hold for decomposed text too.
_WORD = regex(rf"(?:[^\W_{CJK}]|[\u0300-\u036f])+(?:\+\+|#(?!\w))?")
_ASCII_WORD = regex(r"[A-Za-z0-9]+(?:\+\+|#(?!\w))?")
_NON_ASCII_LETTER = regex(r"[^\W\x00-\x7f]|[\u0300-\u036f]")
_HAS_PARTS = regex(r"[A-Zv](?:(?<=[a-z][A-Z])|(?<=[A-Z][A-Z])(?=[a-z])|(?<=v)(?=\d))")
_LOWER_OR_SPACE = bytes(ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else 32 for code in range(256))
_START = 3

Span = tuple[int, int]


class Highlighter:
    def __init__(self, question: Question, letters: str = "") -> None:
        """`letters` are the query as an abbreviation, if it was one."""
        self._stems = {stem for word in question.telling for stem in word.forms}
        self._runs = [word.meant for word in question.telling if is_cjk(word.meant)]
        self._starts = {_start_of(stem.removesuffix(SPANISH)) for stem in self._stems if stem.isascii()}
        self.literals = question.literals
        self._letters, self._words = letters, list({word.meant: word for word in question.telling}.values())

    def __call__(self, text: str) -> list[Span]:
        if text.isascii() or not _NON_ASCII_LETTER.search(text):
            return sorted([match.span() for match in self._likely_words(text) if self._matches(match[0])])
        spans = [match.span() for match in _WORD.finditer(text) if self._matches(match[0])]
        for run in filter(text.__contains__, self._runs):
            spans += [match.span(1) for match in re.finditer(f"(?=({re.escape(run)}))", text)]
        return _joined(spans)

    def in_name(self, name: str) -> list[Span]:
        """For a title or a path, which may have been found by its abbreviation."""
        match = abbreviations.match(self._letters, name) if self._letters else None
        return self(name) or _joined([(at, at + 1) for at in (match.positions if match else ()) if at < len(name)])

    def weight_in(self, text: str) -> float:
        """The sum of the weights of the question's words that the text has."""
        present = {stem for start, stop in self(text) for stem in _forms(text[start:stop])}
        return sum(max((word.forms[stem] for stem in present & word.forms.keys()), default=0) for word in self._words)

    def _likely_words(self, text: str) -> list[re.Match[str]]:
        """Looking for how each stem starts is many times quicker than stemming every word."""
        spaced, places = b" " + text.encode("ascii", "replace").translate(_LOWER_OR_SPACE), []
        for start in self._starts:
            at = spaced.find(start)
            while at >= 0:
                places.append(at)
                at = spaced.find(start, at + 1)
        places += [spaced.rfind(b" ", 0, each.end()) for each in _HAS_PARTS.finditer(text)]
        return [match for at in set(places) if (match := _ASCII_WORD.match(text, at))]

    def _matches(self, word: str) -> bool:
        return not self._stems.isdisjoint(_forms(word))


def _start_of(stem: str) -> bytes:
    """What every word with this stem starts with, behind a space. `C++` and `F#` are spelled out in the index."""
    if stem[1:] in ("pp", "sharp"):
        return f" {stem[0]}".encode()
    if len(stem) < _START:
        return f" {stem}".encode() + b" " * (len(stem) == 1)
    return f" {stem[: max(_START - (stem[2:] in ('i', 'e')), len(stem) - 2)]}".encode()


@lru_cache(maxsize=65_536)
def _forms(word: str) -> frozenset[str]:
    if word.isascii() and word.isalpha() and word[1:].islower():
        return frozenset(stems_of(word.lower()))
    parts = terms(word, for_index=True) + ([word[1:]] if word[0] == "v" and word[1:].isdigit() else [])
    return frozenset(stem for part in parts for stem in stems_of(part))


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, stop in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(stop, joined[-1][1]))
        else:
            joined.append((start, stop))
    return joined
