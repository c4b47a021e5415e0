"""How far the exercise has come, and every exercise so far with its size beside the skill's."""

from typing import NamedTuple

from lamina.core import clock
from lamina.core.layers.exercise import Shelved, active_exercise, entries_of_the_exercise, exercise_record
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import skill_path
from lamina.core.messages import to_translate

STAGES = (
    to_translate("Load"),
    to_translate("Work"),
    to_translate("Document"),
    to_translate("Consolidate"),
    to_translate("Clear"),
)


class Worked(NamedTuple):
    """One exercise in the history, and how much the skill grew with it."""

    exercise: Shelved
    """The active one has no shelf, and was not cleared."""
    growth: int | None
    """The skill's lines against those after the exercise before."""
    number: int
    """Its place in the history."""

    @property
    def is_active(self) -> bool:
        return not self.exercise.shelf


def worked(memory: Memory) -> list[Worked]:
    """Return every exercise so far, the active one included, oldest first."""
    record, exercise = exercise_record(memory), active_exercise(memory)
    every = list(record.archived)
    if exercise:
        skill = memory.at(skill_path(memory))
        sizes = exercise.tokens, *((skill.tokens, skill.line_count) if skill else (0, 0))
        loaded, origin = exercise.loaded.isoformat(timespec="seconds"), ("", record.sources, record.originals)
        every.append(Shelved(exercise.title, "", loaded, "", record.summary, record.added, *sizes, *origin))
    before = [None, *(each.skill_lines or None for each in every)]
    return [
        Worked(each, None if lines is None else each.skill_lines - lines, number)
        for number, (each, lines) in enumerate(zip(every, before, strict=False))
    ]


def stage_of(memory: Memory) -> int:
    """Return the stage that the exercise is at, as an index into STAGES."""
    if active_exercise(memory) is None:
        return STAGES.index("Load")
    if not exercise_record(memory).summary:
        written = entries_of_the_exercise(memory)
        return STAGES.index("Document" if written and (written[-1].date or clock.today()) >= clock.today() else "Work")
    from lamina.core.review.find import find_candidates  # too heavy for every start-up

    waiting = any(candidate.reason == "exercise" for candidate in find_candidates(memory))
    return STAGES.index("Consolidate" if waiting else "Clear")
