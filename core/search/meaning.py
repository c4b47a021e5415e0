"""Semantic search: the keyword ranking, blended with how near each passage is in meaning."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tantivy import Query

from lamina.core.pace import Progress
from lamina.core.search.embedding import load_embedder, unit_length
from lamina.core.search.found import Found, Source
from lamina.core.search.index import Index
from lamina.core.search.query import Question
from lamina.core.search.retrieval import Retrieval, one_of, standing_weights
from lamina.core.search.shard import Shard
from lamina.core.search.syntax import Filters
from lamina.core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from lamina.core.search.embedding import Vectors
    from lamina.core.search.vectors import VectorStore

_NEAREST = 60
_NEAREST_TO_FILTER = 3_000
# Something is always nearest. Below this cosine it has nothing to do with the query.
_RELATED = 0.2
# The share of the whole passage's cosine in its likeness. The rest is the match token by token.
_WHOLE = 0.2
# A likeness this far under the best one counts for nothing.
_SPAN = 0.25


class SemanticRanker:
    """Builds passages' vectors, and re-ranks keyword results by nearness in meaning."""

    def __init__(self, workspace: Workspace) -> None:
        """Load the model. Raises UserError if the extra or the model is missing."""
        self._embedder, settings = load_embedder(workspace), workspace.user_config.search
        self._share = settings.semantic_weight / (settings.semantic_weight + settings.keyword_weight)

    def build(self, indexes: Sequence[Index], progress: Progress | None = None, seconds: float | None = None) -> int:
        """Make the vectors that are missing, for about `seconds` at most, and say how many passages are left."""
        shards = sorted(
            ((i, s, view) for i in indexes for s, view in i.views() if not i.is_beside(s)),
            key=lambda each: each[1] is each[0].talk,
        )
        work = [
            (store := self._vector_store_for(index, shard), view, store.missing(view)) for index, shard, view in shards
        ]
        done, total = 0, sum(len(missing) for _, _, missing in work)
        deadline = time.monotonic() + seconds if seconds is not None else float("inf")
        for store, view, missing in work:
            for count in store.build(view, missing):
                done += count
                if progress:
                    progress(done, total)
                if time.monotonic() > deadline:
                    return total - done
        return 0

    def blend(
        self,
        sources: Sequence[Source],
        question: Question,
        by_keyword: list[Found],
        units: int,
        required: Sequence[Query],
    ) -> list[Found]:
        """Add the passages nearest in meaning to the keyword results, and score each by both measures.

        A passage that has no vectors keeps its place by keyword. Docs and commits get none.
        """
        whole, tokens, weights = self._vectors_of(question)
        passages: list[tuple[Found, float]] = []
        likeness: dict[Found, float] = {}
        for source in sources:
            view, own = source.view, [found for found in by_keyword if found.source is source]
            if source.is_beside:
                passages += zip(own, standing_weights(view, [found.address for found in own]), strict=True)
                continue
            store = self._vector_store_for(source.index, source.shard)
            digests = view.values("digest", [found.address for found in own])
            is_narrowed = question.filters != Filters() or question.phrases
            cosines = store.cosines(whole, digests, _NEAREST_TO_FILTER if is_narrowed else max(units, _NEAREST))
            related = [digest for digest in cosines.keys() - set(digests) if cosines[digest] >= _RELATED]
            for found, digest in _allowed_passages(source, question, required, related, cosines)[
                : max(units, _NEAREST)
            ]:
                own.append(found)
                digests.append(digest)
            by_token = store.token_likeness(tokens, weights, digests)
            for found, digest in zip(own, digests, strict=True):
                if digest in cosines:
                    likeness[found] = _WHOLE * cosines[digest] + (1 - _WHOLE) * by_token.get(digest, cosines[digest])
            passages += zip(own, standing_weights(view, [found.address for found in own]), strict=True)
        best_score = max((found.score / standing for found, standing in passages), default=0) or 1
        floor = max(likeness.values(), default=0) - _SPAN
        for found, standing in passages:
            keyword = found.score / standing / best_score
            near = max(0.01, (likeness[found] - floor) / _SPAN) if found in likeness else keyword
            found.score = standing * best_score * ((1 - self._share) * keyword + self._share * near)
        return [found for found, _ in passages if found.score > 0]

    def _vectors_of(self, question: Question) -> tuple["Vectors", "Vectors", "Vectors"]:
        """Return the question's vector, the vectors of its weighted tokens, and those tokens' weights."""
        import numpy as np

        embedder = self._embedder
        # A word that the model knows is no typo, even if no note has it.
        words = tuple(
            word._replace(meant=word.typed, guesses=()) if len(embedder.token_ids(word.typed)[1:-1]) == 1 else word
            for word in question.words
        )
        text = (question._replace(words=words).corrected(question.text, ()) or question.text).lower()
        of_token = {token: word.weight for word in words for token in embedder.token_ids(word.meant)[1:-1]}
        weights = np.array([of_token.get(token, 0) for token in embedder.token_ids(text)], np.float32)
        weights = weights if weights.any() else np.ones_like(weights)
        tokens, telling = embedder.token_vectors(text), weights > 0
        return unit_length(tokens.mean(axis=0)), unit_length(tokens[telling]), weights[telling] / weights.sum()

    def _vector_store_for(self, index: Index, shard: Shard) -> "VectorStore":
        from lamina.core.search.vectors import VectorStore

        if (key := (shard, self._embedder.id)) not in index.vectors:
            name = f"vectors-{'talk' if shard is index.talk else 'files'}-{self._embedder.id}.db"
            index.vectors.setdefault(key, VectorStore(index.workspace.cache / name, self._embedder))
        return index.vectors[key]


def _allowed_passages(
    source: Source, question: Question, required: Sequence[Query], digests: list[int], cosines: dict[int, float]
) -> list[tuple[Found, int]]:
    """Return (passage, digest) for those of the digests that pass the query's filters, the nearest first."""
    if not digests:
        return []
    view = source.view
    query = Retrieval(view, question, required).allowed(one_of("digest", digests))
    addresses = [address for _, address in view.searcher.search(query, len(digests) * 3, count=False).hits]
    rows = zip(addresses, view.values("unit", addresses), view.values("digest", addresses), strict=True)
    return sorted(((Found(source, 0, unit, at), digest) for at, unit, digest in rows), key=lambda row: -cosines[row[1]])
