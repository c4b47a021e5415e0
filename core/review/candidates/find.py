"""Finding what is ready to become permanent. Nothing is taken from the personal layer or a restricted file."""

from collections.abc import Sequence
from functools import lru_cache, partial, reduce
from operator import add
from typing import TYPE_CHECKING

from lamina.core.checks.compare.paraphrase import Similarity
from lamina.core.checks.related_lessons import already_permanent
from lamina.core.errors import by_id
from lamina.core.layers.caching import once
from lamina.core.layers.lessons.reading import raw_lessons
from lamina.core.layers.memory import Memory
from lamina.core.review.candidates.from_inbox import candidates_from_inbox
from lamina.core.review.candidates.from_journals import from_journals, from_the_exercise, recent_corrections
from lamina.core.review.candidates.from_learnings import from_learnings
from lamina.core.review.candidates.instinct_clusters import from_instincts
from lamina.core.review.candidates.model import Candidate, Evidence, candidate_id
from lamina.core.review.candidates.targets import target_for
from lamina.core.review.candidates.verdicts import reviewed
from lamina.core.text.words import fingerprint
from lamina.core.workspace.layer import Layer

if TYPE_CHECKING:
    from lamina.core.search.embedding import Embedder, Vectors

_RANKS = ("correction", "journals", "exercise", "recurrence", "recency", "drift")
# Any word is somewhat near any other. These show by how much, so that it can be taken off.
_ORDINARY = "table river green open doctor window run seven quickly paper music engine write small friday cloud"


def find_candidates(memory: Memory, unwritten: Sequence[Evidence] = (), *, max_age: float = 0) -> list[Candidate]:
    """Return what is ready for review: proposals first, then lessons (corrections leading), then instincts.

    `unwritten` are the lessons of a journal entry about to be written. Instincts may be `max_age` seconds old.
    """
    habitual = from_instincts(memory, max_age)
    learned = _find(memory, unwritten) if unwritten else _written(memory)
    return [*candidates_from_inbox(memory), *learned, *habitual]


def candidate_named(candidates: list[Candidate], name: str) -> Candidate:
    """Return the candidate whose ID starts with `name`."""
    return by_id(name, ((each.id, each) for each in candidates), "candidate", "review")


@once
def _written(memory: Memory) -> list[Candidate]:
    """Return the candidates from what is already on disk, cached."""
    return _find(memory, ())


def _find(memory: Memory, unwritten: Sequence[Evidence]) -> list[Candidate]:
    """Return the candidates from journals, the exercise and the learnings that are not yet reviewed or permanent."""
    repeated = list(from_journals(memory, unwritten, similarity_for(memory)))
    single = [*from_the_exercise(memory, unwritten), *_corrections(memory, unwritten)]
    texts = [each.text for candidate in (*repeated, *single) for each in candidate.covers]
    stated = already_permanent(memory, [*texts, *(lesson.rule for lesson in raw_lessons(memory))])
    found = [candidate for candidate in repeated if not any(each.key in stated for each in candidate.covers)]
    taken = {*stated, *reviewed(memory).accepted, *reviewed(memory).rejected}
    taken |= {each.key for candidate in repeated for each in candidate.covers}
    for candidate in single:
        if candidate.covers[0].key not in taken:
            taken.add(candidate.covers[0].key)
            found.append(candidate)
    found += from_learnings(memory, lambda text: fingerprint(text) not in taken)
    return sorted(found, key=lambda candidate: (not candidate.corrects, _RANKS.index(candidate.reason)))


def _corrections(memory: Memory, unwritten: Sequence[Evidence]) -> list[Candidate]:
    """Return a candidate for each recent correction in the journal."""
    return [
        Candidate(
            candidate_id("correction", each.key),
            "correction",
            (each.text,),
            target_for(memory, Layer.FACTS, [each.text], ""),
            (each,),
            covers=(each,),
        )
        for each in (*unwritten, *recent_corrections(memory))
        if each.corrects
    ]


def similarity_for(memory: Memory) -> Similarity | None:
    """Return the model's measure of likeness between words, or None if semantic search is off."""
    if not memory.workspace.user_config.search.semantic:
        return None
    from lamina.core.search.embedding import active_embedder

    return partial(_cosine, embedder) if (embedder := active_embedder(memory.workspace)) else None


def _cosine(embedder: "Embedder", first: Sequence[str], second: Sequence[str]) -> float:
    """Return the cosine between the summed vectors of two lists of words."""
    own, its = (
        reduce(add, (_vector(embedder, word) - _centre(embedder) for word in words)) for words in (first, second)
    )
    return float((own @ its) / max(1e-9, ((own @ own) * (its @ its)) ** 0.5))


@lru_cache(maxsize=20_000)
def _vector(embedder: "Embedder", word: str) -> "Vectors":
    """Embed one word."""
    vector: Vectors = embedder.embed([word])[0]
    return vector


@lru_cache(maxsize=1)
def _centre(embedder: "Embedder") -> "Vectors":
    """Return the mean vector of some ordinary words, which is subtracted before words are compared."""
    centre: Vectors = embedder.embed(_ORDINARY.split()).mean(axis=0)
    return centre
