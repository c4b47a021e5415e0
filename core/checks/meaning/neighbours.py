"""Finding the pairs worth comparing, without trying every pair.

Each item is filed under pairs of its rarest words, and meets only the few latest others under each. So the work for an
item is bounded, however many there are.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from itertools import combinations

_RAREST = 7
_PER_KEY = 4
_PER_ITEM = 4


def rarity(items: Sequence[Set[str]]) -> dict[str, float]:
    """1 for a word that a handful of items have, and less the more have it."""
    size, counts = len(items) + 60, Counter(word for words in items for word in words)
    return {word: min(1.0, math.log(size / count) / math.log(size / 4)) for word, count in counts.items()}


def neighbours(
    items: Sequence[Set[str]], share: float, *, mass: float = 0, alone_up_to: int = 0, among: int | None = None
) -> Iterator[tuple[int, int]]:
    """Index pairs, the lower first, that have at least this `mass` and this `share` of their words' weight in common.

    Items of up to `alone_up_to` words also meet over a single word. With `among`, the items from that index on meet
    only those before it.
    """
    counts, weight = Counter(word for words in items for word in words), rarity(items).__getitem__
    masses = [math.fsum(map(weight, words)) for words in items]
    filed: dict[object, list[int]] = {}
    for index, words in enumerate(items):
        rare = sorted((counts[word], word) for word in words if counts[word] > 1)[:_RAREST]
        met: set[int] = set()
        for key in (*combinations([word for _, word in rare], 2), *(rare if len(words) <= alone_up_to else ())):
            others = filed.setdefault(key, [])
            if among is None or index >= among:
                met.update(others[-_PER_KEY:])
            if among is None or index < among:
                others.append(index)
        shared = ((math.fsum(map(weight, words & items[at])), at) for at in met)
        shares = ((common / math.sqrt(masses[index] * masses[at]), at) for common, at in shared if common >= mass)
        closest = sorted((each for each in shares if each[0] >= share), reverse=True)[:_PER_ITEM]
        yield from ((other, index) for _, other in closest)
