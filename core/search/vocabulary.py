"""The words that the searched shards have, counted together so that their scores can be compared."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from lamina.core.search.shard import View


def rarity(count: int, rows: int) -> float:
    """Return BM25's inverse document frequency, as tantivy works it out."""
    return math.log(1 + (rows - min(count, rows) + 0.5) / (count + 0.5))


class Vocabulary:
    """Term counts summed over several shards."""

    def __init__(self, views: Sequence[View]) -> None:
        self.views = views
        self.rows = sum(view.slots for view in views)

    def count(self, field: str, term: str) -> int:
        """Count the rows that have this term, in all the shards."""
        return sum([view.count(field, term) for view in self.views])

    def rarity(self, count: int) -> float:
        """Return the inverse document frequency of a term that is in `count` rows."""
        return rarity(count, self.rows)

    def starting(self, prefix: str, limit: int | None = None, field: str = "words") -> Mapping[str, int]:
        """Return the terms that start with a prefix, with their counts, the commonest first."""
        if len(self.views) == 1:
            return self.views[0].starting(field, prefix, limit)
        counts: Counter[str] = Counter()
        for view in self.views:
            counts.update(view.starting(field, prefix, limit))
        return dict(counts.most_common(limit))
