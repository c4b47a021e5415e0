"""Where a text to remember goes: asking for the place, and saying it in words."""

from collections.abc import Callable
from typing import NamedTuple

from rich.text import Text

from lamina.core.layers.notes.writer import TAGGABLE_LAYERS
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.review.api import DESTINATIONS, USER, Thought
from lamina.core.workspace.layer import Layer
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.dialogs.prompt import ask_for_a_line
from lamina.tui.services import Services
from lamina.tui.widgets import paint
from lamina.tui.widgets.paths import fit_path

_AUTO, _PRIVATE, _TAG, _CATEGORY = "auto", "private", "tag", "category"
_LONGEST_PATH = 56
_PLACES = {
    _AUTO: ("Automatic", "A lesson, or just for you if it is personal."),
    _PRIVATE: ("Private", "Never given to Claude."),
    Layer.LEARNINGS: ("Lesson", "Comes up for review once its topic recurs."),
    Layer.FACTS: ("Fact", "Permanent, and part of every context."),
    Layer.RULES: ("Rule", "The whole team's Claude reads it every time."),
    Layer.SKILL: ("Skill", "Loaded when the skill applies."),
    Layer.NOTES: ("Note", "Gets a file of its own."),
    Layer.PERSONAL: ("Just for me", "Your Claude reads it; git ignores it."),
    USER: ("All my projects", "Claude Code reads it in every project."),
}
_TAGS = {
    "internal": "The default: the team and Claude read it.",
    "public": "A note that may also be published.",
    "sensitive": "Never given to Claude.",
    "private": "Never given to Claude.",
    "secret": "Never given to Claude or synced; only its title is shown.",
}


class Destination(NamedTuple):
    """What the user has chosen, as it is saved with the draft."""

    layer: str = _AUTO
    """One of `_PLACES`."""
    tag: str = "internal"
    category: str = ""

    def thought(self, text: str) -> Thought:
        tag = Sensitivity[self.tag.upper()]
        return Thought(
            text,
            next((layer for layer in DESTINATIONS if layer == self.layer), None),
            self.category.strip() or None,
            Sensitivity.PRIVATE if self.layer == _PRIVATE and not tag.is_restricted else tag,
            is_for_all_projects=self.layer == USER,
        )


def ask_where(services: Services, now: Destination, chosen: Callable[[Destination], object]) -> None:
    """Ask for another place, tag or category. A tag and a category stay when the place changes."""

    def take_tag(tag: str | None) -> None:
        if tag:
            chosen(now._replace(tag=tag, layer=_AUTO if now.layer == _PRIVATE else now.layer))

    def take_choice(choice: str | None) -> None:
        if choice == _TAG:
            tags = [Option(tag.upper(), tag, effect) for tag, effect in _TAGS.items()]
            services.push_screen(Picker("Tag", tags, start=list(_TAGS).index(tag_now)), take_tag)
        elif choice == _CATEGORY:
            ask_for_a_line(
                services.app,
                "Category",
                now.category,
                lambda category: chosen(now._replace(category=category)),
                intro="The topic to file it under. For a note, its shelf or its title.",
            )
        elif choice:
            chosen(now._replace(layer=str(choice)))

    tag_now = now.thought("").sensitivity.name.lower()
    options = [
        *(Option(label, str(place), effect) for place, (label, effect) in _PLACES.items()),
        Option("Tag…", _TAG, tag_now.upper()),
        Option("Category…", _CATEGORY, now.category or "none"),
    ]
    start = next((index for index, each in enumerate(options) if each.value == now.layer), 0)
    services.push_screen(Picker("Where it goes", options, start=start), take_choice)


def in_words(thought: Thought, layer: Layer, why: str, file: str, *, is_private_store: bool) -> Text:
    """Return two lines: where the thought goes, and what follows from that. `why` is the reason for the layer."""
    label, effect = _PLACES[USER if thought.is_for_all_projects else layer]
    level, where = thought.level, fit_path(file, _LONGEST_PATH)
    if level.is_restricted and layer not in TAGGABLE_LAYERS:
        return paint.text((f"{label}: Claude reads that, so {level.name} text cannot go there.", "warning"))
    if level.is_restricted:
        label, effect = f"{level.name.capitalize()} {label.lower()}", _TAGS[level.name.lower()]
        where = "this private store" if is_private_store else "outside the project"
    elif level is Sensitivity.PUBLIC and layer is Layer.NOTES:
        label = "Public note"
    elif why:
        effect = f"It {why}. {effect}"
    category = f" Category: {thought.category}." if thought.category else ""
    return paint.text((label, "bold"), f" → {where}" if where else "", (f"\n{effect}{category}", "muted"))
