"""Finishing and clearing an exercise, and offering what follows."""

from itertools import islice

from lamina.core.changes.history import History
from lamina.core.exercises.api import Course, Unit, plan_clear, read_course, to_load
from lamina.core.layers.exercise import active_exercise, exercise_record
from lamina.core.layers.memory import Memory
from lamina.core.layers.summary import Summary
from lamina.core.messages import tr
from lamina.core.text.words import shorten
from lamina.core.workspace.records import EXERCISE_RECORD
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.exercises.checklist import offer_checklist
from lamina.tui.exercises.loading import load_exercise
from lamina.tui.exercises.units import UnitPicker, option_for
from lamina.tui.keys import HOME
from lamina.tui.services import Services


def finish_exercise(services: Services, memory: Memory, summary: Summary | None = None) -> None:
    """Go from this exercise to the next. Without a summary, the first step is to write one."""
    from lamina.tui.exercises.finish_lessons import LessonsScreen
    from lamina.tui.exercises.finish_summary import SummaryScreen

    if active_exercise(memory):
        screen = LessonsScreen(summary, {}) if summary else SummaryScreen()
        services.push_screen(screen, lambda applied: offer_checklist(services) if applied else None)
    else:
        services.tell(tr("No exercise is loaded. {key} loads one.", key=HOME.key("load")))


def clear_exercise(services: Services, memory: Memory) -> None:
    def finish_or_clear(finishes: bool | None) -> None:
        if finishes:
            finish_exercise(services, memory)
        elif finishes is not None:
            services.propose(plan_clear, lambda: offer_next_exercise(services))

    if (exercise := active_exercise(memory)) is None:
        services.tell(tr("No exercise is loaded. {key} loads one.", key=HOME.key("load")))
    elif exercise_record(memory).summary:
        finish_or_clear(False)
    else:
        options = [
            Option(tr("Finish it first"), True, tr("its summary is drafted for you")),
            Option(tr("Clear it anyway"), False, tr("its files stay searchable")),
        ]
        intro = tr(
            "“{title}” was never documented, so the skill has no summary of it.", title=shorten(exercise.title, 60)
        )
        services.push_screen(Picker(tr("Clear the exercise"), options, intro=intro), finish_or_clear)


def offer_next_exercise(services: Services) -> None:
    """Offer the next exercise, or else the upload checklist, if the last change concerned the exercise."""

    def read_if_concerned() -> tuple[Course | None, bool]:
        memory = services.fresh_memory()
        if not any(EXERCISE_RECORD in entry.paths for entry in islice(History(services.workspace).entries(), 1)):
            return None, False
        return None if active_exercise(memory) else read_course(memory), True

    def load_or_not(unit: Unit | None) -> None:
        if unit:
            load_exercise(services, to_load(unit).pick, lambda: offer_checklist(services))
        else:
            offer_checklist(services)

    def offer_next_or_checklist(course: Course | None, is_concerned: bool) -> None:
        if course and course.next:
            options, start = list(map(option_for, course.units)), course.units.index(course.next)
            services.push_screen(UnitPicker[Unit](tr("Load the next exercise?"), options, start=start), load_or_not)
        elif is_concerned:
            offer_checklist(services)

    in_background(services.app, read_if_concerned, lambda found: offer_next_or_checklist(*found))
