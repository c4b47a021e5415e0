"""Decides what bears on a prompt."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from lamina.core.recall.model import Recallable
from lamina.core.search.analysis import stems, terms
from lamina.core.text.words import STOP_WORDS

Postings = Mapping[str, Mapping[int, float]]
"""For each term, its weight in each recallable that has it, by that one's number."""


def terms_of(text: str) -> set[str]:
    return set(stems([each for each in terms(text[:4000], for_index=True) if each not in STOP_WORDS], "en"))


def weigh(found: Sequence[Recallable]) -> Postings:
    postings: dict[str, dict[int, float]] = defaultdict(dict)
    for number, each in enumerate(found):
        title = terms_of(each.title)
        for term in terms_of(each.text):
            postings[term][number] = 1 if term in title else 0.5
    return {
        term: {number: weight / math.sqrt(len(uses)) for number, weight in uses.items()}
        for term, uses in postings.items()
    }


def bearing(asked: set[str], postings: Postings) -> list[int]:
    scores: dict[int, float] = defaultdict(float)
    for uses in postings.values():
        for number, weight in uses.items():
            scores[number] += weight
    return sorted(
        (n for n, score in scores.items() if score > 1.2 * max(1, len(asked) / 10) ** 0.5), key=lambda n: -scores[n]
    )
