"""The form that stores one lesson, fact, rule or note."""

from textual.app import ComposeResult
from textual.widget import Widget

from lamina.core.checks.resolve import Resolution
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.review.api import DESTINATIONS, USER, Thought, choose_layer, clashes_of, plan_remember
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.storage import Record
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.form import FormDialog, labelled
from lamina.tui.dialogs.resolve_clash import ask_to_resolve
from lamina.tui.keys.review import REMEMBER
from lamina.tui.widgets import paint
from lamina.tui.widgets.fields import Field, Writing
from lamina.tui.widgets.line import Choice, Line

_TAGS = (Sensitivity.INTERNAL, Sensitivity.PUBLIC, Sensitivity.SENSITIVE, Sensitivity.PRIVATE, Sensitivity.SECRET)
_LAYERS = (None, *DESTINATIONS)
_EFFECTS = {
    Layer.LEARNINGS: "A raw lesson. It comes up for review once its topic recurs.",
    Layer.FACTS: "Permanent, and part of every context.",
    Layer.SKILL: "Permanent knowledge, loaded when the skill applies.",
    Layer.RULES: "Permanent, and read by the whole team's Claude every time.",
    Layer.NOTES: "One note in a file of its own. The category is its shelf or its title.",
    Layer.PERSONAL: "Goes to CLAUDE.local.md, which is yours only.",
}


class RememberScreen(FormDialog):
    GROUPS = (REMEMBER, keys.LEAVING)

    def __init__(self) -> None:
        super().__init__()
        self._text = Writing(placeholder="What should the next session know?")
        self._layer = Choice([*(str(layer or "auto") for layer in _LAYERS), USER])
        self._tag = Choice([tag.name.lower() for tag in _TAGS])
        self._category = Field(placeholder="optional")
        self._effect = Line(id="effect")
        self._autosave = self.services.autosave("remember")

    def compose(self) -> ComposeResult:
        with Widget(classes="dialog") as box:
            box.border_title = paint.title("Remember")
            yield self._text
            yield from labelled({"In": self._layer, "Tagged": self._tag, "Category": self._category})
            yield self._effect
            yield self.key_bar

    def on_mount(self) -> None:
        self._explain_destination()
        in_background(self, self._autosave.read, self._restore_draft)

    def on_text_area_changed(self) -> None:
        self._explain_destination()
        self._save_draft()

    def on_input_changed(self) -> None:
        self._save_draft()

    def on_input_submitted(self) -> None:
        self.action_go_on()

    def on_tabs_picked(self) -> None:
        self._explain_destination()
        self._save_draft()

    def action_go_on(self) -> None:
        """Check the text for clashes with the memory, then preview storing it."""
        services, thought = self.services, self._typed_thought

        def propose_storing(resolution: Resolution | None) -> None:
            if resolution is Resolution.MERGE:
                services.tell("The stored text stands for both, so nothing was written.")
                self._discard_draft_and_leave()
            else:
                services.propose(
                    lambda memory: plan_remember(memory, thought, resolution), self._discard_draft_and_leave
                )

        if thought.text.strip():
            in_background(
                self,
                lambda: clashes_of(services.fresh_memory(), thought),
                lambda clashes: ask_to_resolve(services, clashes, propose_storing),
                replacing="clashes",
            )
        else:
            services.tell("Write what to remember first.")

    @property
    def _typed_thought(self) -> Thought:
        return Thought(
            self._text.text,
            (*_LAYERS, None)[self._layer.current],
            self._category.value.strip() or None,
            _TAGS[self._tag.current],
            is_for_all_projects=self._layer.current == len(_LAYERS),
        )

    def _discard_draft_and_leave(self) -> None:
        self._autosave.keep(None)
        self.leave()

    def _save_draft(self) -> None:
        layer, tag = self._layer.value, self._tag.value
        if self._text.text or self._text.history.undo_stack:
            self._autosave.keep({"text": self._text.text, "category": self._category.value, "layer": layer, "tag": tag})

    def _restore_draft(self, saved: Record | None) -> None:
        if saved and saved.get("text"):
            self._text.fill(saved["text"] + self._text.text.removeprefix(saved["text"]))
            self._category.value = saved["category"]
            self._layer.select(saved["layer"])
            self._tag.select(saved["tag"])
            self._explain_destination()

    def _explain_destination(self) -> None:
        where = "in this private store" if self.services.is_private_store else "outside the project"
        restricted = f"Stored {where}, and never given to Claude. The category is its title."
        layer, why = choose_layer(self._typed_thought)
        effect = (
            restricted if self._typed_thought.level.is_restricted else (f"It {why}. " if why else "") + _EFFECTS[layer]
        )
        if self._typed_thought.is_for_all_projects:
            effect = "Goes to your own CLAUDE.md, which Claude Code reads in all your projects."
        self._effect.show(paint.muted(effect))
