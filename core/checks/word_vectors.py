"""The embedding model's opinion of two sets of words, where semantic search is switched on."""

from collections.abc import Sequence
from functools import lru_cache, partial, reduce
from operator import add
from typing import TYPE_CHECKING

from lamina.core.checks.compare.paraphrase import Similarity
from lamina.core.layers.memory import Memory

if TYPE_CHECKING:
    from lamina.core.search.embedding import Embedder, Vectors

# Any word is somewhat near any other. These show by how much, so that it can be taken off.
_ORDINARY = "table river green open doctor window run seven quickly paper music engine write small friday cloud"


def similarity_for(memory: Memory) -> Similarity | None:
    if not memory.workspace.user_config.search.semantic:
        return None
    from lamina.core.search.embedding import active_embedder

    return partial(_cosine, embedder) if (embedder := active_embedder(memory.workspace)) else None


def _cosine(embedder: "Embedder", first: Sequence[str], second: Sequence[str]) -> float:
    own, its = (
        reduce(add, (_vector(embedder, word) - _centre(embedder) for word in words)) for words in (first, second)
    )
    return float((own @ its) / max(1e-9, ((own @ own) * (its @ its)) ** 0.5))


@lru_cache(maxsize=20_000)
def _vector(embedder: "Embedder", word: str) -> "Vectors":
    vector: Vectors = embedder.embed([word])[0]
    return vector


@lru_cache(maxsize=1)
def _centre(embedder: "Embedder") -> "Vectors":
    centre: Vectors = embedder.embed(_ORDINARY.split()).mean(axis=0)
    return centre
