"""From one exercise to the next: each step offers the one that follows it."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

from lamina.core.changes.history import History
from lamina.core.exercises.api import Queued, plan_clear, plan_load, queue
from lamina.core.layers.exercise import Errand, active_exercise, exercise_record
from lamina.core.layers.memory import Memory
from lamina.core.layers.summary import Summary
from lamina.core.text.words import shorten
from lamina.core.workspace.records import EXERCISE_RECORD
from lamina.tui.background import in_background
from lamina.tui.dialogs.convert_files import MaterialScreen
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.exercises.checklist import ChecklistScreen
from lamina.tui.keys import HOME
from lamina.tui.services import Services


def load_exercise(
    services: Services,
    sources: Sequence[Path],
    title: str = "",
    *,
    add: bool = False,
    queued: str = "",
    then: Callable[[], object] = lambda: None,
) -> None:
    def continue_if_loaded(applied: bool | None) -> None:
        if applied:
            then()
            offer_next_exercise(services)

    screen = MaterialScreen(
        "Load an exercise",
        sources,
        lambda memory, material: plan_load(memory, material.titled(title), add=add, queued=queued),
        is_an_exercise=True,
    )
    services.push_screen(screen, continue_if_loaded)


def load_queued(services: Services, queued: Queued) -> None:
    load_exercise(services, queued.sources, queued.title if queued.is_named else "", queued=queued.id)


def finish_exercise(services: Services, memory: Memory, summary: Summary | None = None) -> None:
    """Go from this exercise to the next. Without a summary, the first step is to write one."""
    from lamina.tui.exercises.finish_lessons import LessonsScreen
    from lamina.tui.exercises.finish_summary import SummaryScreen

    if active_exercise(memory):
        screen = LessonsScreen(summary, {}) if summary else SummaryScreen()
        services.push_screen(screen, lambda applied: _offer_to_distil_and_clear(services) if applied else None)
    else:
        services.tell(f"No exercise is loaded. {HOME.key('load')} loads one.")


def clear_exercise(services: Services, memory: Memory) -> None:
    def finish_or_clear(finishes: bool | None) -> None:
        if finishes:
            finish_exercise(services, memory)
        elif finishes is not None:
            services.propose(plan_clear, lambda: offer_next_exercise(services))

    if (exercise := active_exercise(memory)) is None:
        services.tell(f"No exercise is loaded. {HOME.key('load')} loads one.")
    elif exercise_record(memory).summary:
        finish_or_clear(False)
    else:
        options = [
            Option("Finish it first", True, "its summary is drafted for you"),
            Option("Clear it anyway", False, "its files stay searchable"),
        ]
        intro = f"“{shorten(exercise.title, 60)}” was never documented, so the skill has no summary of it."
        services.push_screen(Picker("Clear the exercise", options, intro=intro), finish_or_clear)


def offer_next_exercise(services: Services) -> None:
    """Offer the next exercise, or else the upload checklist, if the last change concerned the exercise."""

    def read_queue_and_checklist() -> tuple[list[Queued], list[Errand]]:
        memory = services.fresh_memory()
        if not any(EXERCISE_RECORD in entry.paths for entry in islice(History(services.workspace).entries(), 1)):
            return [], []
        return [] if active_exercise(memory) else queue(memory), exercise_record(memory).checklist

    def offer_next_or_checklist(waiting: list[Queued], errands: list[Errand]) -> None:
        if waiting:
            options = [Option(each.title, each) for each in waiting]
            picker = Picker("Load the next exercise?", options, filters=False)
            services.push_screen(
                picker, lambda chosen: load_queued(services, chosen) if chosen else offer_next_or_checklist([], errands)
            )
        elif errands:
            services.push_screen(ChecklistScreen(errands))

    in_background(services.app, read_queue_and_checklist, lambda found: offer_next_or_checklist(*found))


def _offer_to_distil_and_clear(services: Services) -> None:
    from lamina.core.exercises.api import is_near_its_budget
    from lamina.tui.skills.distil import DistilScreen

    def clear_if_wanted(clears: bool | None) -> None:
        if clears:
            services.propose(plan_clear, lambda: offer_next_exercise(services))

    def ask_to_clear(_: object = None) -> None:
        options = [
            Option("Clear it", True, "its files move to the archive"),
            Option("Keep it", False, f"{HOME.key('clear')} clears it later"),
        ]
        services.push_screen(Picker("The exercise is documented", options), clear_if_wanted)

    def distil_if_full_then_ask(is_full: bool) -> None:
        services.push_screen(DistilScreen(None), ask_to_clear) if is_full else ask_to_clear()

    in_background(services.app, lambda: is_near_its_budget(services.fresh_memory()), distil_if_full_then_ask)
