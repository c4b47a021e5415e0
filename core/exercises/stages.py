"""How far the exercise has come."""

from lamina.core import clock
from lamina.core.layers.exercise import active_exercise, entries_of_the_exercise, exercise_record
from lamina.core.layers.memory import Memory

STAGES = ("Load", "Work", "Document", "Consolidate", "Clear")


def stage_of(memory: Memory) -> int:
    """The current stage, as an index into STAGES."""
    if active_exercise(memory) is None:
        return STAGES.index("Load")
    if not exercise_record(memory).summary:
        written = entries_of_the_exercise(memory)
        return STAGES.index("Document" if written and (written[-1].date or clock.today()) >= clock.today() else "Work")
    from lamina.core.review.candidates.find import find_candidates  # too heavy for every start-up

    waiting = any(candidate.reason == "exercise" for candidate in find_candidates(memory))
    return STAGES.index("Consolidate" if waiting else "Clear")
