"""Finds the texts that share the most words with another. That makes a shortlist, and never a verdict."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from lamina.core.pace import checkpoint, paced
from lamina.core.text.regex import regex
from lamina.core.text.words import keywords

# A text looks only under its rarest words, and at the latest texts under each, so its cost is bounded.
_RAREST, _PER_WORD, _WEIGHED = 12, 60, 12
_STEM = 6
"""So that `compare` meets `comparison`, in any language."""
_SESSIONS_TO_RECUR = 3
_VALUE = regex(r"`[^`]+`|\d+|(?<=\w )[A-Z]\w+")
_SHARED_WORDS, _OF_THE_SHORTEST, _OF_THE_LONGEST = 3, 0.6, 0.4


class Shortlist:
    """An index of texts by their keywords."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.words = [frozenset(word[:_STEM] for word in keywords(text)) for text in paced(texts)]
        self._texts_with: dict[str, list[int]] = defaultdict(list)
        for index, words in enumerate(self.words):
            for word in words:
                self._texts_with[word].append(index)
        self._weight = {word: math.log(1 + len(texts) / len(found)) for word, found in self._texts_with.items()}
        self._sizes = [math.sqrt(math.fsum(self._weight[word] ** 2 for word in words)) for words in self.words]

    def nearest(self, index: int, most: int) -> list[tuple[int, float]]:
        """Return the other texts that are most like this one, each with a likeness from 0 to 1."""
        checkpoint()
        own, met = self.words[index], Counter[int]()
        shared = (word for word in own if len(self._texts_with[word]) > 1)
        for word in sorted(shared, key=lambda word: (-self._weight[word], word))[:_RAREST]:
            met.update(dict.fromkeys(self._texts_with[word][-_PER_WORD:], round(self._weight[word] ** 2) + 1))
        del met[index]
        weighed = [(other, self._likeness(index, other)) for other, _ in met.most_common(max(most, _WEIGHED))]
        return sorted(weighed, key=lambda pair: (-pair[1], pair[0]))[:most]

    def _likeness(self, one: int, other: int) -> float:
        shared = math.fsum(self._weight[word] ** 2 for word in self.words[one] & self.words[other])
        return shared / (self._sizes[one] * self._sizes[other])


def recurring(texts: Sequence[str], sources: Sequence[object]) -> Iterator[list[int]]:
    """Yield each group of texts from three sources or more that all have most of their words in common."""
    shortlist, taken = Shortlist(texts), set[int]()
    for first in (index for index in range(len(texts)) if index not in taken):
        group = [first]
        for other, _ in shortlist.nearest(first, _PER_WORD):
            is_alike = other not in taken and share_most_words([shortlist.words[each] for each in (*group, other)])
            if is_alike and not _name_other_things(texts[first], texts[other]):
                group.append(other)
        if len({sources[each] for each in group}) >= _SESSIONS_TO_RECUR:
            taken.update(group)
            yield sorted(group)


def share_most_words(words: Sequence[frozenset[str]]) -> bool:
    """True if the keywords that all these texts have are most of the shortest, and much of the longest."""
    shared, sizes = len(frozenset.intersection(*words)), list(map(len, words))
    return shared >= max(_SHARED_WORDS, _OF_THE_SHORTEST * min(sizes), _OF_THE_LONGEST * max(sizes))


def _name_other_things(one: str, other: str) -> bool:
    """True if each text has a number, a name or a piece of code that the other lacks."""
    own, its = (set(_VALUE.findall(text)) for text in (one, other))
    return bool(own - its and its - own)
