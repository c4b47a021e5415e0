"""Asks which layer a file is."""

from pathlib import Path

from lamina.core.layers.choices import plan_choice
from lamina.core.workspace.config import NO_LAYER
from lamina.core.workspace.layer import Layer
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.services import Services

_CHOICES = (
    ("The status", Layer.STATUS, "where the work stands"),
    ("Learnings", Layer.LEARNINGS, "lessons learned"),
    ("Journal", Layer.JOURNAL, "a record of sessions"),
    ("Facts", Layer.FACTS, "what stays true"),
    ("Rules", Layer.RULES, "instructions for an agent"),
    ("Notes", Layer.NOTES, "linked notes"),
    ("Not memory", NO_LAYER, "Lamina leaves it alone"),
)


def ask_for_the_layer(services: Services, path: Path) -> None:
    """Ask for a file's layer, and preview the change to the config."""

    def propose_choice(chosen: str | None) -> None:
        if chosen:
            services.propose(lambda memory: plan_choice(memory, path, None if chosen == NO_LAYER else Layer(chosen)))

    options = [Option(label, str(value), about) for label, value, about in _CHOICES]
    services.push_screen(Picker(f"What is {path.name}?", options), propose_choice)
