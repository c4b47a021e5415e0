"""Storing one thing."""

from textual.app import ComposeResult
from textual.widget import Widget

from lamina.core.flows.remember import DESTINATIONS, plan_remember
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.storage import Record
from lamina.tui import commands
from lamina.tui.background import in_background
from lamina.tui.commands.writing import REMEMBER
from lamina.tui.screens.base import Dialog
from lamina.tui.widgets import paint
from lamina.tui.widgets.fields import Field, Writing
from lamina.tui.widgets.line import Choice, Line

_TAGS = (Sensitivity.INTERNAL, Sensitivity.PUBLIC, Sensitivity.SENSITIVE, Sensitivity.PRIVATE, Sensitivity.SECRET)
_EFFECTS = {
    Layer.LEARNINGS: "A raw lesson. It comes up for review once its topic recurs.",
    Layer.FACTS: "Permanent, and part of every context.",
    Layer.SKILL: "Permanent knowledge, loaded when the skill applies.",
    Layer.RULES: "Permanent, and read by the whole team's Claude every time.",
    Layer.NOTES: "One note in a file of its own. The category is its title.",
    Layer.PERSONAL: "Goes to CLAUDE.local.md: yours only, and never promoted.",
}


class RememberScreen(Dialog[None]):
    CSS_PATH = "remember.tcss"
    GROUPS = (REMEMBER, commands.LEAVING)

    def __init__(self) -> None:
        super().__init__()
        self._text = Writing(placeholder="What should the next session know?")
        self._layer, self._tag = (
            Choice([str(layer) for layer in DESTINATIONS]),
            Choice([tag.name.lower() for tag in _TAGS]),
        )
        self._category = Field(placeholder="optional")
        self._effect = Line(id="effect")
        self._keeper = self.lamina.keeper("remember")

    def compose(self) -> ComposeResult:
        with Widget(classes="dialog") as box:
            box.border_title = paint.title("Remember")
            yield self._text
            for label, field in (("In", self._layer), ("Tagged", self._tag), ("Category", self._category)):
                yield Widget(Line(paint.text((label, "muted")), id="label"), field, classes="labelled")
            yield self._effect
            yield self.key_bar

    def on_mount(self) -> None:
        self._explain()
        in_background(self, self._keeper.read, self._restore)

    def on_text_area_changed(self) -> None:
        self._keep()

    def on_input_changed(self) -> None:
        self._keep()

    def on_input_submitted(self) -> None:
        self.action_go_on()

    def on_tabs_picked(self) -> None:
        self._explain()
        self._keep()

    def action_go_on(self) -> None:
        text, category = self._text.text, self._category.value.strip() or None
        layer, tag = DESTINATIONS[self._layer.current], _TAGS[self._tag.current]
        if text.strip():
            self.lamina.propose(lambda memory: plan_remember(memory, text, layer, category, tag), self._stored)
        else:
            self.lamina.tell("Write what to remember first.")

    def _stored(self) -> None:
        self._keeper.keep(None)
        self.leave()

    def _keep(self) -> None:
        layer, tag = self._layer.labels[self._layer.current], self._tag.labels[self._tag.current]
        if self._text.text or self._text.history.undo_stack:
            self._keeper.keep({"text": self._text.text, "category": self._category.value, "layer": layer, "tag": tag})

    def _restore(self, saved: Record | None) -> None:
        if saved and saved.get("text"):
            self._text.fill(saved["text"] + self._text.text.removeprefix(saved["text"]))
            self._category.value = saved["category"]
            for choice, label in ((self._layer, saved["layer"]), (self._tag, saved["tag"])):
                choice.set(choice.labels, choice.labels.index(label))
            self._explain()

    def _explain(self) -> None:
        restricted = "Stored outside the project, and never given to Claude. The category is its title."
        effect = restricted if _TAGS[self._tag.current].is_restricted else _EFFECTS[DESTINATIONS[self._layer.current]]
        self._effect.show(paint.text((effect, "muted")))
