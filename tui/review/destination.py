"""Where a text to remember goes: asking for the place, and saying it in words."""

from collections.abc import Callable
from typing import NamedTuple

from rich.text import Text

from lamina.core.layers.notes.writer import TAGGABLE_LAYERS
from lamina.core.messages import to_translate, tr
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
    _AUTO: (to_translate("Automatic"), to_translate("A lesson, or just for you if it is personal.")),
    _PRIVATE: (to_translate("Private"), to_translate("Never given to Claude.")),
    Layer.LEARNINGS: (to_translate("Lesson"), to_translate("Comes up for review once its topic recurs.")),
    Layer.FACTS: (to_translate("Fact"), to_translate("Permanent, and part of every context.")),
    Layer.RULES: (to_translate("Rule"), to_translate("The whole team's Claude reads it every time.")),
    Layer.SKILL: (to_translate("Skill"), to_translate("Loaded when the skill applies.")),
    Layer.NOTES: (to_translate("Note"), to_translate("Gets a file of its own.")),
    Layer.PERSONAL: (to_translate("Just for me"), to_translate("Your Claude reads it; git ignores it.")),
    USER: (to_translate("All my projects"), to_translate("Claude Code reads it in every project.")),
}
_TAGS = {
    "internal": to_translate("The default: the team and Claude read it."),
    "public": to_translate("A note that may also be published."),
    "sensitive": to_translate("Never given to Claude."),
    "private": to_translate("Never given to Claude."),
    "secret": to_translate("Never given to Claude or synced; only its title is shown."),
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
            tags = [Option(tag.upper(), tag, tr(effect)) for tag, effect in _TAGS.items()]
            services.push_screen(Picker(tr("Tag"), tags, start=list(_TAGS).index(tag_now)), take_tag)
        elif choice == _CATEGORY:
            ask_for_a_line(
                services.app,
                tr("Category"),
                now.category,
                lambda category: chosen(now._replace(category=category)),
                intro=tr("The topic to file it under. For a note, its shelf or its title."),
            )
        elif choice:
            chosen(now._replace(layer=str(choice)))

    tag_now = now.thought("").sensitivity.name.lower()
    options = [
        *(Option(tr(label), str(place), tr(effect)) for place, (label, effect) in _PLACES.items()),
        Option(tr("Tag…"), _TAG, tag_now.upper()),
        Option(tr("Category…"), _CATEGORY, now.category or tr("none")),
    ]
    start = next((index for index, each in enumerate(options) if each.value == now.layer), 0)
    services.push_screen(Picker(tr("Where it goes"), options, start=start), take_choice)


def in_words(thought: Thought, layer: Layer, why: str, file: str, *, is_private_store: bool) -> Text:
    """Return two lines: where the thought goes, and what follows from that. `why` is the reason for the layer."""
    label, effect = map(tr, _PLACES[USER if thought.is_for_all_projects else layer])
    level, where = thought.level, fit_path(file, _LONGEST_PATH)
    if level.is_restricted and layer not in TAGGABLE_LAYERS:
        return paint.text(
            (tr("{label}: Claude reads that, so {name} text cannot go there.", label=label, name=level.name), "warning")
        )
    if level.is_restricted:
        label = tr("{tag} {kind}", tag=level.name.capitalize(), kind=label.lower())
        effect = tr(_TAGS[level.name.lower()])
        where = tr("this private store") if is_private_store else tr("outside the project")
    elif level is Sensitivity.PUBLIC and layer is Layer.NOTES:
        label = tr("Public note")
    elif why:
        effect = tr("It {why}. {effect}", why=why, effect=effect)
    category = tr(" Category: {category}.", category=thought.category) if thought.category else ""
    return paint.text((label, "bold"), f" → {where}" if where else "", (f"\n{effect}{category}", "muted"))
