"""Spreading near-duplicates out, by maximal marginal relevance."""

import heapq
from collections.abc import Iterator

from lamina.core.search.found import Found

_RELEVANCE = 0.7
# Any two passages share some words. Less than this says nothing, and must not disturb their order.
_ALIKE_FROM = 0.4
# Comparing every two hits would take minutes for a limit of thousands.
_COMPARED = 100


def spread_duplicates(ranked: list[Found]) -> Iterator[Found]:
    """Yield the passages reordered, each time the best by 0.7 × relevance − 0.3 × likeness to an earlier one.

    Its score becomes that value, on the scale that it had. Values only fall as more are taken, so a passage is
    compared only when it reaches the front of the queue.
    """
    price = ranked[0].score * (1 - _RELEVANCE) / _RELEVANCE if ranked else 0
    queue = [(-each.score, place, 0, 0.0) for place, each in enumerate(ranked)]
    taken: list[frozenset[str]] = []
    seen = set()
    while queue:
        value, place, compared, likeness = heapq.heappop(queue)
        found, before = ranked[place], likeness
        if found.identity in seen:
            continue
        words, size = found.words, len(found.words)
        enough = size * _ALIKE_FROM
        for other in taken[compared:]:
            compared += 1
            if (shared := len(words & other)) > enough and (share := shared / (size + len(other) - shared)) > likeness:
                likeness = share if share >= _ALIKE_FROM else likeness
                if likeness > before:
                    break
        if likeness > before:
            heapq.heappush(queue, (price * likeness - found.score, place, compared, likeness))
        else:
            if len(taken) < _COMPARED:
                taken.append(words)
            seen.add(found.identity)
            found.score = max(0.0, -value)
            yield found
