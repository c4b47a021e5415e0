"""Whether two lines teach the same lesson in different words.

Lines on one topic share a name, in one piece and often at the start. Lines with one lesson share more,
and all through the sentence. The weights were fitted by logistic regression on benchmarks/cases/tuning.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from lamina.core.checks.compare.caching import once_per_sentence
from lamina.core.checks.compare.contradiction import contradiction
from lamina.core.checks.compare.lesson_form import tells_a_story
from lamina.core.checks.compare.lexicon import lexicon
from lamina.core.checks.compare.neighbours import neighbours, rarity
from lamina.core.checks.compare.relation import essence
from lamina.core.checks.compare.terms import WordRole, terms_of
from lamina.core.pace import checkpoint
from lamina.core.text.words import word_set

Similarity = Callable[[Sequence[str], Sequence[str]], float]
"""A model's cosine between two sets of words."""


class Signs(NamedTuple):
    """The features from which the odds that two lines are one lesson are worked out."""

    mass: float
    """How much they share, a rare word counting more."""
    reach: float
    """How far into both sentences that goes."""
    same_opening: float
    same_order: float
    other_code: float
    story: float


class TrioSigns(NamedTuple):
    """The features from which the odds that three lines are one lesson are worked out."""

    weakest: float
    middle: float
    least_held: float
    """What the loosest of the three shares with the other two."""
    least_beyond: float
    """The same, without the words that all three have, which may be only their topic."""
    core: float


WEIGHTS = Signs(mass=1.3, reach=0.9, same_opening=-2.2, same_order=-1.4, other_code=-1.3, story=0.6)
BIAS = -3.2
TRIO_WEIGHTS = TrioSigns(weakest=0.5, middle=1.1, least_held=1.0, least_beyond=1.1, core=1.0)
TRIO_BIAS = -4.9
# All of these are log-odds.
_SURE, _NEVER = 4.0, -6.0
_LINKED, _TRIPLE, _JOINS, _SAME = -2.5, -0.9, 1.5, 3.0
_MODEL_WEIGHT, _BY_CHANCE = 5.0, 0.2
_USUAL_LENGTH = 10
_LEAST_SHARE, _LEAST_MASS = 0.2, 1.5
_HELD = 0.25
_STEM = 5
_COMMON = 0.5
_SPANISH = word_set("el la los las de del que una para con se")
_CLOSEST = 6


class _WeightedWord(NamedTuple):
    key: str
    is_code: bool


class Corpus:
    """Texts to compare. A word that many of them have says little about any two."""

    def __init__(self, texts: Sequence[str], similarity: Similarity | None = None) -> None:
        # Both at once: of many texts, the first have left the cache of parsed ones by the time the last is read.
        read = [(_keys(text), essence(text)) for text in texts]
        self._texts, self._words, self.essences = texts, [each[0] for each in read], [each[1] for each in read]
        self._weight = rarity(self._words)
        for key in self._weight.keys() & {_key(concept) for concept in lexicon().common}:
            self._weight[key] *= _COMMON
        self._similarity = similarity

    def words(self, index: int) -> frozenset[str]:
        """Return the word keys of the text at this index."""
        return self._words[index]

    def say_the_same(self, first: int, second: int) -> bool:
        """True if two texts are surely one lesson. With no third line to confirm it, the bar is high."""
        return self._share(first, second) > 0.55 and self.odds(first, second) >= _SAME

    def share_a_theme(self, first: int, second: int) -> bool:
        return self._mass(self._words[first] & self._words[second]) > 1.7 and self._share(first, second) > 0.28

    def odds(self, first: int, second: int) -> float:
        """Return the log-odds that two texts are one lesson."""
        checkpoint()
        one, other = self._texts[first], self._texts[second]
        if self.essences[first] == self.essences[second]:
            return _SURE
        own, its = self._words[first], self._words[second]
        if len(own & its) > 1 and (contradiction(one, other) or _swap_one_thing(one, other)):
            return _NEVER
        if len(own & its) > 2 and (own <= its or its <= own) and self._share(first, second) > 0.7:
            return _SURE
        odds = BIAS + _dot(WEIGHTS, self.signs(first, second))
        return min(_SURE, odds + _MODEL_WEIGHT * self._kindred(first, second))

    def _kindred(self, first: int, second: int) -> float:
        """Return how alike the model finds the words that two texts do not share. Whole lines only tell the topic."""
        texts, shared = (self._texts[first], self._texts[second]), self._words[first] & self._words[second]
        if self._similarity is None or not shared or not all(map(_may_be_english, texts)):
            return 0
        rest = [
            [t.word for t in terms_of(text) if t.kind is WordRole.CONTENT and _key(t.concept) not in shared]
            for text in texts
        ]
        return self._similarity(*rest) - _BY_CHANCE if all(rest) else 0

    def hang_together(self, group: Sequence[int]) -> bool:
        """True if a fair part of each line is in the others too."""
        words = [self._words[index] for index in group]
        others = (frozenset().union(*words[:at], *words[at + 1 :]) for at in range(len(words)))
        return all(self._mass(own & rest) >= _HELD * self._mass(own) for own, rest in zip(words, others, strict=True))

    def trio_signs(self, trio: Sequence[int], odds: Sequence[float]) -> TrioSigns:
        """Measure the features that say whether three texts are one lesson."""
        words = [self._words[index] for index in trio]
        core = words[0] & words[1] & words[2]
        held = [self._mass(own & (words[at - 1] | words[at - 2])) * _brevity(own, own) for at, own in enumerate(words)]
        beyond = [self._mass(own & (words[at - 1] | words[at - 2]) - core) for at, own in enumerate(words)]
        return TrioSigns(
            weakest=max(min(odds), -4),
            middle=sorted(odds)[1],
            least_held=min(4, *held),
            least_beyond=min(2, *beyond),
            core=min(3, self._mass(core)),
        )

    def _share(self, first: int, second: int) -> float:
        """Return the share of their word weight that two texts have in common."""
        own, its = self._words[first], self._words[second]
        return self._mass(own & its) / math.sqrt(self._mass(own) * self._mass(its)) if own & its else 0

    def _mass(self, keys: frozenset[str]) -> float:
        """Sum the weights of these words."""
        return math.fsum(self._weight[key] for key in keys)

    def signs(self, first: int, second: int) -> Signs:
        """Measure the features that say whether two texts are one lesson."""
        own, its = self._words[first], self._words[second]
        shared = own & its
        if not shared:
            return Signs(0, 0, 0, 0, 0, 0)
        texts = self._texts[first], self._texts[second]
        lines = [_sequence(text) for text in texts]
        orders = [list(dict.fromkeys(word.key for word in line if word.key in shared)) for line in lines]
        opening = next((at for at, (a, b) in enumerate(zip(*lines, strict=False)) if a.key != b.key), 0)
        return Signs(
            mass=min(5, self._mass(shared) * _brevity(own, its)),
            reach=min(max(at for at, word in enumerate(line, 1) if word.key in shared) / len(line) for line in lines),
            same_opening=opening / len(shared),
            same_order=len(shared) > 1 and orders[0] == orders[1],
            other_code=all(any(word.is_code and word.key not in shared for word in line) for line in lines),
            story=any(map(tells_a_story, texts)),
        )


def recurring(
    texts: Sequence[str], sessions: Sequence[str], at_least: int, similarity: Similarity | None = None
) -> Iterator[list[int]]:
    """Yield groups of indexes that are one lesson, each from at least so many sessions. No line is in two."""
    copies: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for index, text in enumerate(texts):
        copies[essence(text)].append(index)
    lines = list(copies.values())
    corpus = Corpus([texts[indexes[0]] for indexes in lines], similarity)
    odds = lru_cache(maxsize=None)(lambda a, b: corpus.odds(a, b))
    links: dict[int, dict[int, float]] = defaultdict(dict)
    for first, second in neighbours([corpus.words(at) for at in range(len(lines))], _LEAST_SHARE, mass=_LEAST_MASS):
        if (strength := odds(first, second)) >= _LINKED:
            links[first][second] = links[second][first] = strength

    def spread(members: Sequence[int]) -> int:
        """Count the sessions that these lines come from."""
        return len({sessions[index] for member in members for index in lines[member]})

    seeds: list[tuple[float, tuple[int, ...]]] = [(3 * _SURE, (at,)) for at in range(len(lines)) if len(lines[at]) > 2]
    for centre, linked in links.items():
        closest = sorted(linked, key=linked.__getitem__, reverse=True)[:_CLOSEST]
        seeds += [(2 * linked[other], (centre, other)) for other in closest if linked[other] >= _JOINS]
        for a, b in combinations(sorted(closest), 2):
            if odds(a, b) > _NEVER and corpus.hang_together((centre, a, b)):
                signs = corpus.trio_signs((centre, a, b), (linked[a], linked[b], odds(a, b)))
                seeds.append((TRIO_BIAS + _dot(TRIO_WEIGHTS, signs), (centre, a, b)))
    taken: set[int] = set()
    for strength, seed in sorted(seeds, key=lambda each: (-each[0], each[1])):
        if strength >= _TRIPLE and taken.isdisjoint(seed) and spread(seed) >= at_least:
            members = _grown(seed, links, taken, corpus)
            taken |= members
            yield sorted(index for member in members for index in lines[member])


def _brevity(own: frozenset[str], its: frozenset[str]) -> float:
    """Return a factor, up to 1, that discounts long lines: they share more words by chance."""
    return min(1, _USUAL_LENGTH / math.sqrt(len(own) * len(its)))


def _dot(weights: Sequence[float], signs: Sequence[float]) -> float:
    return sum(weight * sign for weight, sign in zip(weights, signs, strict=True))


def _grown(seed: Sequence[int], links: dict[int, dict[int, float]], taken: set[int], corpus: Corpus) -> set[int]:
    """Return the seed group plus each further line that is close to one member, or fairly close to two."""
    members, frontier = set(seed), list(seed)
    while frontier:
        for other in links[frontier.pop()].keys() - members - taken:
            ties = sorted((strength for member, strength in links[other].items() if member in members), reverse=True)
            is_close = ties[0] >= _SAME or (len(ties) > 1 and ties[0] + ties[1] >= _JOINS)
            if is_close and corpus.hang_together((*seed, other)):
                members.add(other)
                frontier.append(other)
    return members


def _swap_one_thing(first: str, second: str) -> bool:
    """True for one sentence about two things, as "`-r` prints raw strings" and "`-c` prints compact strings"."""
    own, its = ([term for term in terms_of(text) if term.kind is not WordRole.STOP] for text in (first, second))
    frame = sum(a.concept == b.concept and a.kind is b.kind for a, b in zip(own, its, strict=False))
    swapped = [(a, b) for a, b in zip(own, its, strict=False) if a.concept != b.concept]
    named = any(a.kind is b.kind is WordRole.NUMBER or (a.is_name and b.is_name) for a, b in swapped)
    return named and abs(len(own) - len(its)) < 2 and frame >= 0.6 * len(own)


@once_per_sentence
def _sequence(text: str) -> tuple[_WeightedWord, ...]:
    """Return the keys of a text's content words and numbers, in order."""
    return tuple(
        _word(concept, term.is_code)
        for term in terms_of(text)
        if term.kind in (WordRole.CONTENT, WordRole.NUMBER)
        for concept in term.parts or (term.concept,)
    )


@lru_cache(maxsize=200_000)  # so that all the sentences with a word share one copy
def _word(concept: str, is_code: bool) -> _WeightedWord:
    """Return the shared record for one concept."""
    return _WeightedWord(_key(concept), is_code)


def _may_be_english(text: str) -> bool:
    """True if the text looks English. The default model knows no other language, and finds all others alike."""
    return text.isascii() and not any(term.word in _SPANISH for term in terms_of(text))


def _key(concept: str) -> str:
    """Shorten a concept to the first letters by which words are compared."""
    return concept[:_STEM] if concept.isalpha() else concept


def _keys(text: str) -> frozenset[str]:
    """Return the set of a text's word keys."""
    return frozenset(word.key for word in _sequence(text))
