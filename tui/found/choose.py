"""Asks which layer a file is, and what one lesson is in it."""

from collections.abc import Mapping
from pathlib import Path

from lamina.core.layers.choices import plan_choice, plan_lesson_unit
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.workspace.config import NO_LAYER, LessonUnit
from lamina.core.workspace.layer import Layer
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.services import Services

_CHOICES = (
    (to_translate("The status"), Layer.STATUS, to_translate("where the work stands")),
    (to_translate("Learnings"), Layer.LEARNINGS, to_translate("lessons learned")),
    (to_translate("Journal"), Layer.JOURNAL, to_translate("a record of sessions")),
    (to_translate("Facts"), Layer.FACTS, to_translate("what stays true")),
    (to_translate("Rules"), Layer.RULES, to_translate("instructions for an agent")),
    (to_translate("Notes"), Layer.NOTES, to_translate("linked notes")),
    (to_translate("Not memory"), NO_LAYER, to_translate("Lamina leaves it alone")),
)
_UNITS = {
    None: to_translate("As Lamina reads them"),
    LessonUnit.H1: to_translate("Each # heading"),
    LessonUnit.H2: to_translate("Each ## heading"),
    LessonUnit.H3: to_translate("Each ### heading"),
    LessonUnit.H4: to_translate("Each #### heading"),
    LessonUnit.ITEMS: to_translate("Each list item"),
    LessonUnit.PARAGRAPHS: to_translate("Each paragraph"),
    LessonUnit.FILE: to_translate("The whole file"),
}


def ask_for_the_layer(services: Services, path: Path) -> None:
    """Ask for a file's layer, and preview the change to the config."""

    def propose_choice(chosen: str | None) -> None:
        if chosen:
            services.propose(lambda memory: plan_choice(memory, path, None if chosen == NO_LAYER else Layer(chosen)))

    options = [Option(tr(label), str(value), tr(about)) for label, value, about in _CHOICES]
    services.push_screen(Picker(tr("What is {name}?", name=path.name), options), propose_choice)


def ask_for_the_lesson_unit(services: Services, path: Path, counts: Mapping[LessonUnit | None, int]) -> None:
    """Ask what one lesson is in a file, with how many each answer gives, and preview the change to the config."""
    units = list(counts)

    def propose_choice(chosen: int | None) -> None:
        if chosen is not None:
            services.propose(lambda memory: plan_lesson_unit(memory, path, units[chosen]))

    options = [
        Option(tr(_UNITS[unit]), at, tr_count("{count:,} lesson", "{count:,} lessons", counts[unit]))
        for at, unit in enumerate(units)
    ]
    now = services.workspace.config.lessons.get(services.workspace.name_of(path))
    title = tr("What is one lesson in {name}?", name=path.name)
    services.push_screen(
        Picker(title, options, filters=False, start=units.index(now) if now in units else 0), propose_choice
    )
