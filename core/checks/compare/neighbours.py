"""Finding the pairs worth comparing, without trying every pair.

Each item is filed under pairs of its rarest words, and meets only the few latest others under each. So the work for an
item is bounded, however many there are.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from itertools import chain, combinations

from lamina.core.pace import paced

_RAREST = 7
_PER_KEY = 4
_PER_ITEM = 4


def rarity(items: Sequence[Set[str]]) -> dict[str, float]:
    """Map each word to a weight: 1 if a handful of items have it, and less the more have it."""
    return _rarity(_counts(items), len(items))


def neighbours(
    items: Sequence[Set[str]], share: float, *, mass: float = 0, alone_up_to: int = 0, among: int | None = None
) -> Iterator[tuple[int, int]]:
    """Yield index pairs, the lower first, that have at least this `mass` and `share` of word weight in common.

    Items of up to `alone_up_to` words also meet over a single word. With `among`, the items from that index on meet
    only those before it.
    """
    counts = _counts(items)
    weight = _rarity(counts, len(items)).__getitem__
    masses = [math.fsum(map(weight, words)) for words in paced(items)]

    def keys(words: Set[str]) -> list[object]:
        """Return the pairs of rare words that an item is filed under."""
        rare = [word for _, word in sorted((counts[word], word) for word in words if counts[word] > 1)[:_RAREST]]
        return [*combinations(rare, 2), *(rare if len(words) <= alone_up_to else ())]

    # A few new lines against a whole memory would otherwise file millions of keys that nothing looks up.
    asked = None if among is None else {key for words in paced(items[among:]) for key in keys(words)}
    filed: dict[object, list[int]] = {}
    for index, words in enumerate(paced(items)):
        met: set[int] = set()
        for key in keys(words) if asked is None else asked.intersection(keys(words)):
            others = filed.setdefault(key, [])
            if among is None or index >= among:
                met.update(others[-_PER_KEY:])
            if among is None or index < among:
                others.append(index)
        close = [
            (own_share, at)
            for at in met
            if (common := math.fsum(map(weight, words & items[at]))) >= mass
            and (own_share := common / math.sqrt(masses[index] * masses[at])) >= share
        ]
        for _, other in sorted(close, reverse=True)[:_PER_ITEM]:
            yield other, index


def _rarity(counts: Counter[str], items: int) -> dict[str, float]:
    """Turn word counts into weights from 0 to 1, the rarest highest."""
    size = items + 60
    return {word: min(1.0, math.log(size / count) / math.log(size / 4)) for word, count in counts.items()}


def _counts(items: Sequence[Set[str]]) -> Counter[str]:
    """Count the items that have each word."""
    return Counter(chain.from_iterable(paced(items)))
