"""Asking what to do with chosen material, where loading it at once is not the only answer."""

from collections.abc import Callable

from lamina.core.exercises.api import Pick, add_to_course, enqueue, queued_from
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.text.words import shorten
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.exercises.loading import load_exercise
from lamina.tui.keys import HOME
from lamina.tui.services import Services


def take_up(
    services: Services,
    pick: Pick,
    loaded: Callable[[], object],
    stored: Callable[[], object],
    *,
    asks: bool = False,
    is_many: bool = False,
) -> None:
    """Load a pick, or ask first if an exercise is active. `stored` follows if it is kept for later."""
    exercise = active_exercise(services.memory) if services.memory else None

    def store(change: Callable[[Memory], object], then: Callable[[], object]) -> None:
        def report(_: object) -> None:
            services.reload(even_if_unchanged=True)
            stored()
            then()

        in_background(services.app, lambda: change(services.current_memory()), report)

    def act_on(answer: str | None) -> None:
        if answer == "course":
            told = tr("It is in the course. {key} shows what is done and what is next.", key=HOME.key("exercises"))
            store(lambda memory: add_to_course(memory, pick.paths), lambda: services.tell(told))
        elif answer == "queue":
            told = tr("Queued. Finishing or clearing an exercise offers the next.")
            store(lambda memory: enqueue(memory, [queued_from(pick)]), lambda: services.tell(told))
        elif answer == "finish":
            store(
                lambda memory: enqueue(memory, [queued_from(pick)], first=True),
                lambda: services.run_from_home("finish"),
            )
        elif answer:
            load_exercise(services, pick, loaded, add=answer == "add")

    if exercise is None and not asks:
        act_on("load")
        return
    title = shorten(exercise.title, 60) if exercise else ""
    options = [
        Option(tr("Go on to it"), "finish", tr("first finish this one"))
        if exercise
        else Option(tr("Load it now"), "load"),
        Option(tr("Queue it"), "queue", tr("as one later exercise")),
        *([Option(tr("Add it"), "add", tr("to “{title}”", title=title))] if exercise else []),
    ]
    if not pick.pages and not pick.queued:
        as_a_course = Option(tr("Add to the course"), "course", tr("each file or chapter in it is an exercise"))
        options.insert(0 if is_many else 2, as_a_course)
    intro = tr("“{title}” is still loaded, and one exercise is active at a time.", title=title) if exercise else ""
    services.push_screen(Picker(tr("Now or later?"), options, intro=intro), act_on)
