"""How far the exercise has come."""

from lamina.core import clock
from lamina.core.layers.exercise import active_exercise, entries_of_the_exercise
from lamina.core.layers.memory import Memory

STAGES = ("Load", "Work", "Document", "Consolidate", "Clear")


def stage_of(memory: Memory) -> int:
    """The current stage, as an index into STAGES. Writing a journal entry is what documents the work."""
    if active_exercise(memory) is None:
        return STAGES.index("Load")
    written = entries_of_the_exercise(memory)
    if not written or (written[-1].date or clock.today()) < clock.today():
        return STAGES.index("Work")
    from lamina.core.flows.candidates import find_candidates  # too heavy for every start-up

    waiting = any(candidate.reason == "exercise" for candidate in find_candidates(memory))
    return STAGES.index("Consolidate" if waiting else "Clear")
