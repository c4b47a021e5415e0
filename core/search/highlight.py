"""Where a question's words stand in a text, as offsets into that text as it is."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lamina.core.search import abbreviations
from lamina.core.search.analysis import CJK_RUN, stems_of, terms
from lamina.core.search.query import Question
from lamina.core.text.regex import regex
from lamina.core.text.words import CJK

# Combining marks belong to their word, so offsets hold for decomposed text too.
_WORD = regex(rf"(?:[^\W_{CJK}]|[\u0300-\u036f])+(?:\+\+|#(?!\w))?")
_ASCII_WORD = regex(r"[A-Za-z0-9]+(?:\+\+|#(?!\w))?")
_NON_ASCII_LETTER = regex(r"[^\W\x00-\x7f]|[\u0300-\u036f]")
_START = 3

Span = tuple[int, int]


class Highlighter:
    def __init__(self, question: Question, letters: str = "") -> None:
        """`letters` are the query as an abbreviation, if it was one."""
        self._stems = {stem for word in question.telling for stem in word.forms}
        self._runs = [word.meant for word in question.telling if CJK_RUN.match(word.meant)]
        self._starts = {_start_of(stem) for stem in self._stems if stem.isascii()}
        self._letters, self._words = letters, list({word.meant: word for word in question.telling}.values())

    def __call__(self, text: str) -> list[Span]:
        if text.isascii() or not _NON_ASCII_LETTER.search(text):
            return sorted({match.span() for match in self._likely_words(text) if self._matches(match[0])})
        spans = [match.span() for match in _WORD.finditer(text) if self._matches(match[0])]
        for run in filter(text.__contains__, self._runs):
            spans += [match.span(1) for match in re.finditer(f"(?=({re.escape(run)}))", text)]
        return _joined(spans)

    def in_name(self, name: str) -> list[Span]:
        """For a title or a path, which may have been found by its abbreviation."""
        match = abbreviations.match(self._letters, name) if self._letters else None
        return self(name) or _joined([(at, at + 1) for at in (match.positions if match else ())])

    def weight_in(self, text: str) -> float:
        """The sum of the weights of the question's words that the text has."""
        present = {stem for start, stop in self(text) for stem in _forms(text[start:stop])}
        return sum(max((word.forms[stem] for stem in present & word.forms.keys()), default=0) for word in self._words)

    def _likely_words(self, text: str) -> Iterator[re.Match[str]]:
        """Looking for how each stem starts is many times quicker than stemming every word."""
        lowered = text.lower()
        for start in self._starts:
            at = lowered.find(start)
            while at >= 0:
                first = at
                if text[at].isupper() or text[at].isdigit():  # perhaps a part of `camelCase` or `v2`
                    while first and text[first - 1].isalnum():
                        first -= 1
                if not (first and text[first - 1].isalnum()) and (match := _ASCII_WORD.match(text, first)):
                    yield match
                at = lowered.find(start, at + len(start))

    def _matches(self, word: str) -> bool:
        return not self._stems.isdisjoint(_forms(word))


def _start_of(stem: str) -> str:
    """What every word with this stem starts with. `C++` and `F#` are spelled out in the index."""
    if stem[1:] in ("pp", "sharp"):
        return stem[0]
    return stem[: _START - 1] if len(stem) == _START and stem[-1] in "ie" else stem[:_START]


@lru_cache(maxsize=65_536)
def _forms(word: str) -> frozenset[str]:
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
