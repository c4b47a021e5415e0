"""Decides what bears on a prompt: it must share several rare words with it, above all those of its title."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from functools import cache

from lamina.core.recall.everyday_words import EVERYDAY_WORDS
from lamina.core.recall.model import RULE, Postings, Recallable
from lamina.core.search.analysis import is_cjk, stems, terms
from lamina.core.text.regex import regex
from lamina.core.text.words import STOP_WORDS

# A word that only one recallable has, once, weighs 1. `python -m benchmarks.recall` measures a change to these.
_ENOUGH = 2.5
_NEAR_THE_BEST = 0.95
_WHOLE_TITLE = 1.0
_OF_A_RULE = 0.8
"""Rules files also describe the project, in the words that any prompt about it has."""
_REPEATS, _MOST_REPEATS = 0.7, 5
_USUAL_TEXT, _TEXT_DAMPING = 15, 0.3
_USUAL_PROMPT, _PROMPT_DAMPING = 8, 0.75
"""Beyond so many terms, words are shared by chance more often, and each counts for less: in a pasted log, little."""
_UNSEEN = 10
"""Rarity is judged as if there were this many more texts, so that in a handful a word of two is still rare."""
_HALF_READ = 2_000
_ADDRESS = regex(r"https?://\S+")
_BOLD_OPENING = regex(r"\*\*(.+?)\*\*")


def terms_of(text: str) -> Counter[str]:
    """Count the stems that can tell what a text is about. Of a long one, the start and the end are read."""
    read = text if len(text) <= 2 * _HALF_READ else f"{text[:_HALF_READ]} {text[-_HALF_READ:]}"
    words = [each for each in terms(_ADDRESS.sub(" ", read), for_index=True) if each not in STOP_WORDS]
    return Counter(stem for stem in stems(words, "en") if len(stem) > 1 and stem not in _everyday_stems())


def weigh(found: Sequence[Recallable]) -> Postings:
    """Work out what each term adds to the score of each recallable."""
    counts = [terms_of(each.text) for each in found]
    texts, uses = len(found) + _UNSEEN, Counter(term for own in counts for term in own)
    postings: dict[str, dict[int, float]] = defaultdict(dict)
    for number, (each, own) in enumerate(zip(found, counts, strict=True)):
        title = terms_of(bold[1] if (bold := _BOLD_OPENING.match(each.text)) else each.title)
        damping = _damping(len(own), _USUAL_TEXT, _TEXT_DAMPING) / (_OF_A_RULE if each.kind == RULE else 1)
        for term, times in own.items():
            rarity = math.log(texts / uses[term], texts) / (2 if is_cjk(term) else 1)  # its pairs of letters overlap
            weight = rarity * (1 + _REPEATS * math.log(min(times, _MOST_REPEATS)))
            postings[term][number] = (weight + _WHOLE_TITLE * (term in title) / max(2, len(title))) / damping
    return postings


def bearing(asked: Set[str], postings: Postings) -> list[int]:
    """Return the numbers of the recallables that bear on a prompt's terms, the best first. One word is never enough."""
    scores: dict[int, float] = defaultdict(float)
    shared = Counter[int]()
    for weights in postings.values():
        shared.update(weights.keys())
        for number, weight in weights.items():
            scores[number] += weight
    enough = _ENOUGH * _damping(len(asked), _USUAL_PROMPT, _PROMPT_DAMPING)
    ranked = sorted((-score, number) for number, score in scores.items() if score >= enough and shared[number] > 1)
    return [number for score, number in ranked if score <= ranked[0][0] * _NEAR_THE_BEST]


def _damping(length: int, usual: int, strength: float) -> float:
    return math.pow(max(1, length / usual), strength)


@cache
def _everyday_stems() -> frozenset[str]:
    return frozenset(stems(EVERYDAY_WORDS, "en"))
