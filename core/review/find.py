"""Finding what is ready to become permanent. Nothing is taken from the personal layer or a restricted file."""

from collections.abc import Sequence

from lamina.core.checks.stated import already_permanent
from lamina.core.errors import by_id
from lamina.core.layers.caching import once
from lamina.core.layers.lessons.reading import raw_lessons
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.review.candidates.from_inbox import candidates_from_inbox
from lamina.core.review.candidates.from_journals import from_journals, from_the_exercise, recent_corrections
from lamina.core.review.candidates.from_learnings import from_learnings
from lamina.core.review.candidates.instinct_clusters import from_instincts
from lamina.core.review.candidates.model import Candidate, Evidence, candidate_id
from lamina.core.review.candidates.targets import target_for
from lamina.core.review.candidates.verdicts import reviewed
from lamina.core.review.judging.candidates import from_a_model
from lamina.core.text.words import fingerprint
from lamina.core.workspace.layer import Layer

_RANKS = ("correction", "journals", "exercise", "recurrence", "drift")


INSTINCTS_SECONDS = 3_600
"""How old the mined instincts may be where candidates are only counted or glanced at."""


def find_candidates(memory: Memory, unwritten: Sequence[Evidence] = (), *, max_age: float = 0) -> list[Candidate]:
    """Return what is ready for review: proposals, what a model found, lessons (corrections first), and instincts.

    `unwritten` are the lessons of a journal entry about to be written. Instincts may be `max_age` seconds old.
    """
    habitual = from_instincts(memory, max_age)
    judged, taken = from_a_model(memory)
    learned = _find(memory, unwritten) if unwritten else _written(memory)
    learned = [each for each in learned if not all(covered.key in taken for covered in each.covers)]
    return [*candidates_from_inbox(memory), *judged, *learned, *habitual]


def candidate_named(candidates: list[Candidate], name: str) -> Candidate:
    """Return the candidate whose ID starts with `name`."""
    return by_id(name, ((each.id, each) for each in candidates), tr("candidate"), "review")


@once
def _written(memory: Memory) -> list[Candidate]:
    """Return the candidates from what is already on disk, cached."""
    return _find(memory, ())


def _find(memory: Memory, unwritten: Sequence[Evidence]) -> list[Candidate]:
    """Return the candidates from journals, the exercise and the learnings that are not yet reviewed or permanent."""
    repeated = list(from_journals(memory, unwritten))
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
