"""Where a question's words stand in a text, as offsets into that text as it is."""

import re

from lamina.core.search.analysis import CJK_RUN, STEMMED_LANGUAGES, stems, terms
from lamina.core.search.query import Question
from lamina.core.text.regex import regex
from lamina.core.text.words import CJK

# Combining marks belong to their word, so offsets hold for decomposed text too.
_WORD = regex(rf"(?:(?![{CJK}])[^\W_]|[\u0300-\u036f])+(?:\+\+|#(?!\w))?")

Span = tuple[int, int]


class Highlighter:
    def __init__(self, question: Question) -> None:
        words = question.telling
        self._stems = {stem for word in words for stem in word.stems}
        self._words = {form for word in words for form in (word.meant, *word.completions)}
        self._runs = [word.meant for word in words if CJK_RUN.match(word.meant)]
        self._verdicts: dict[str, bool] = {}

    def __call__(self, text: str) -> list[Span]:
        spans = [match.span() for match in _WORD.finditer(text) if self._matches(match[0])]
        spans += [match.span(1) for run in self._runs for match in re.finditer(f"(?=({re.escape(run)}))", text)]
        joined: list[Span] = []
        for start, stop in sorted(spans):
            if joined and start <= joined[-1][1]:
                joined[-1] = (joined[-1][0], max(stop, joined[-1][1]))
            else:
                joined.append((start, stop))
        return joined

    def _matches(self, word: str) -> bool:
        if word not in self._verdicts:
            forms = terms(word, for_index=True)
            stemmed = (stem for language in STEMMED_LANGUAGES for stem in stems(forms, language))
            self._verdicts[word] = not self._words.isdisjoint(forms) or not self._stems.isdisjoint(stemmed)
        return self._verdicts[word]
