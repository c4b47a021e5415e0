"""Where a question's words stand in a text, as offsets into that text as it is."""

import re
from collections.abc import Iterable
from functools import lru_cache

from lamina.core.search import abbreviations
from lamina.core.search.analysis import SPANISH, ascii_words_only, is_cjk, stems_of, terms
from lamina.core.search.query import Question, Word
from lamina.core.text.regex import regex
from lamina.core.text.words import SPACED_LETTER

# Combining marks belong to their word, so offsets hold for decomposed text too.
_WORD = regex(rf"{SPACED_LETTER}+(?:\+\+|#(?!\w))?")
_FROM_ANOTHER_LETTER = regex(rf"[^\x00-\x7f](?<={SPACED_LETTER}){SPACED_LETTER}*")
_START = 3
_SPACE = ord(" ")

Span = tuple[int, int]


class Highlighter:
    """Finds the spans of a text that match a question's words."""

    def __init__(self, question: Question, letters: str = "") -> None:
        """Prepare to find the question's words, and `letters` if the query was read as an abbreviation."""
        self._stems = {stem for word in question.telling for stem in word.forms}
        self._runs = [word.meant for word in question.telling if is_cjk(word.meant)]
        self._starts = _word_prefixes(self._stems)
        self._has_signs = "++" in question.text or "#" in question.text  # as `C++` and `F#`, which the index spells out
        self.literals, self.exact = question.literals, question.exact
        self._subjects = list({word.typed: word for word in question.words if word.is_a_subject}.values())
        self._letters, self._words = letters, list({word.meant: word for word in question.telling}.values())

    def __call__(self, text: str) -> list[Span]:
        """Return the (start, stop) of each matching word in the text."""
        if self._has_signs:
            spans = [
                match.span()
                for match in _WORD.finditer(text)
                if not self._stems.isdisjoint(_stems_of_word_and_parts(match[0]))
            ]
        elif text.isascii():
            return self._spans_in_ascii(text, ascii_words_only(text))
        else:
            spans = self._spans_in_non_ascii(text)
        for run in filter(text.__contains__, self._runs):
            spans += [match.span(1) for match in re.finditer(f"(?=({re.escape(run)}))", text)]
        return _merge_overlapping(spans)

    def in_name(self, name: str) -> list[Span]:
        """Return the spans to highlight in a title or path: matching words, or else the abbreviation's letters."""
        match = abbreviations.match(self._letters, name) if self._letters else None
        return self(name) or _merge_overlapping(
            [(at, at + 1) for at in (match.positions if match else ()) if at < len(name)]
        )

    def weight_in(self, text: str) -> float:
        """Return the sum of the weights of the question's words that the text has."""
        present = self._stems_in(text)
        return sum(max((word.forms[stem] for stem in present & word.forms.keys()), default=0) for word in self._words)

    def lacking_in(self, text: str) -> list[Word]:
        """Return the question's subjects that the text lacks, if it has some of them."""
        present = self._stems_in(text)
        lacking = [word for word in self._subjects if present.isdisjoint(word.forms)]
        return lacking if len(lacking) < len(self._subjects) else []

    def _stems_in(self, text: str) -> set[str]:
        return {stem for start, stop in self(text) for stem in _stems_of_word_and_parts(text[start:stop])}

    def _spans_in_non_ascii(self, text: str) -> list[Span]:
        """Return the matching spans of non-ASCII text. Only the words with non-ASCII letters are each stemmed."""
        bare, spans = bytearray(ascii_words_only(text)), []
        for match in _FROM_ANOTHER_LETTER.finditer(text):
            first, stop = bare.rfind(b" ", 0, match.start()) + 1, match.end()
            bare[first:stop] = b" " * (stop - first)
            if not self._stems.isdisjoint(_stems_of_word_and_parts(text[first:stop])):
                spans.append((first, stop))
        return spans + self._spans_in_ascii(text, bytes(bare))

    def _spans_in_ascii(self, text: str, bare: bytes) -> list[Span]:
        """Return the matching spans of ASCII text. Finding each stem's prefix is quicker than stemming every word."""
        bare, stems, spans = bare + b" ", self._stems, set()
        for start in self._starts:
            at = bare.find(start)
            while at >= 0:
                # Within a word, it may start a part of `camelCase` or `v2`.
                if bare[at - 1] == _SPACE or not text[at].islower():
                    first, stop = bare.rfind(b" ", 0, at) + 1, bare.find(b" ", at)
                    word = text[first:stop]
                    if word in stems or not stems.isdisjoint(_stems_of_word_and_parts(word)):
                        spans.add((first, stop))
                at = bare.find(start, at + len(start))
        return sorted(spans)


def _word_prefixes(stems: Iterable[str]) -> list[bytes]:
    """Return prefixes that find every word with one of these stems. A stem may end in letters that the word lacks."""
    starts = set()
    for stem in (each.removesuffix(SPANISH) or each for each in stems if each.isascii()):
        if len(stem) == 1:  # too common to look for inside names
            starts |= {f"{stem} ", f"{stem}ing "}
        else:
            starts.add(stem[: max(_START, len(stem) - 2)])
            if ending := {"e": "ing", "i": "y"}.get(stem[2:]):  # `use` for `using`, and `tri` for `try`
                starts.add(stem[:2] + ending)
    return [start.encode() for start in starts if not any(start[:length] in starts for length in range(len(start)))]


@lru_cache(maxsize=65_536)
def _stems_of_word_and_parts(word: str) -> frozenset[str]:
    if word.isascii() and word.isalpha() and word[1:].islower():
        return frozenset(stems_of(word.lower()))
    parts = terms(word, for_index=True) + ([word[1:]] if word[0] == "v" and word[1:].isdigit() else [])
    return frozenset(stem for part in parts for stem in stems_of(part))


def _merge_overlapping(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, stop in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(stop, joined[-1][1]))
        else:
            joined.append((start, stop))
    return joined
