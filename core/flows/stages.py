"""How far the exercise has come."""

from lamina.core import clock
from lamina.core.flows.candidates import entries_of_the_exercise, find_candidates
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.memory import Memory

STAGES = ("Load", "Work", "Document", "Consolidate", "Clear")


def stage_of(memory: Memory) -> int:
    """The current stage, as an index into STAGES. Writing a journal entry is what documents the work."""
    if active_exercise(memory) is None:
        return STAGES.index("Load")
    written = entries_of_the_exercise(memory)
    if not written or (written[-1].date or clock.today()) < clock.today():
        return STAGES.index("Work")
    waiting = any(candidate.reason == "exercise" for candidate in find_candidates(memory))
    return STAGES.index("Consolidate" if waiting else "Clear")
