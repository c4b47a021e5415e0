"""Decides what bears on a prompt: BM25 for each recallable, weighed by how well its whole file matches."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from lamina.core.recall.index import RecallIndex
from lamina.core.recall.model import Recallable
from lamina.core.recall.terms import telling_terms

# A term that only one text has, once, weighs about 1. `python -m benchmarks.recall` measures a change to these.
_ENOUGH = 1.5
_NEAR_THE_BEST = 0.9
_MOST_TERMS = 8
"""Only so many shared terms count, the weightiest, so that a pasted log cannot match by many weak ones."""
_SHORTEST_PROMPT = 4
"""Added to a prompt's length, by which a score is lowered: the longer it is, the more it shares by chance."""
_CANDIDATES = 30


def scored(index: RecallIndex, prompt: str) -> list[tuple[float, Recallable]]:
    """Return the best matches for a prompt with their scores, the best first. One shared term is never a match."""
    asked = telling_terms(prompt)
    known = index.weights(asked)
    texts, files = _summed(each.in_texts for each in known), _summed(each.in_files for each in known)
    shared = Counter(number for each in known for number in each.in_texts)
    numbers = sorted((number for number in texts if shared[number] > 1), key=lambda n: (-texts[n], n))[:_CANDIDATES]
    best_file, chance = max(files.values(), default=0), math.cbrt(_SHORTEST_PROMPT + len(asked))
    matches = []
    for number in numbers:
        found = index.recallable(number)
        evidence = sum(sorted(each.in_texts.get(number, 0) for each in known)[-_MOST_TERMS:])
        matches.append((evidence * math.sqrt(files[found.file_number] / best_file) / chance, found))
    return sorted(matches, key=lambda match: -match[0])


def bearing(index: RecallIndex, prompt: str) -> list[Recallable]:
    """Return the matches that are good enough to bring, and nearly as good as the best."""
    matches = scored(index, prompt)
    return [each for score, each in matches if score >= max(_ENOUGH, _NEAR_THE_BEST * matches[0][0])]


def _summed(weights: Iterable[dict[int, float]]) -> dict[int, float]:
    sums: dict[int, float] = defaultdict(float)
    for each in weights:
        for number, weight in each.items():
            sums[number] += weight
    return sums
