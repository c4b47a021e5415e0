"""The box that stores one lesson, fact, rule or note."""

from rich.text import Text
from textual.app import ComposeResult
from textual.widget import Widget

from lamina.core.checks.resolve import Resolution
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.review.api import choose_layer, clashes_of, destination_of, plan_remember
from lamina.core.workspace.storage import Record
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.form import FormDialog
from lamina.tui.dialogs.resolve_clash import ask_to_resolve
from lamina.tui.keys.review import REMEMBER
from lamina.tui.review.destination import Destination, ask_where, in_words
from lamina.tui.widgets import paint
from lamina.tui.widgets.fields import Writing
from lamina.tui.widgets.line import Line


class RememberScreen(FormDialog):
    GROUPS = (REMEMBER, keys.LEAVING)

    def __init__(self) -> None:
        super().__init__()
        self._text = Writing(placeholder=tr("What should the next session know?"))
        self._destination = Destination()
        self._where = Line(id="where")
        self._autosave = self.services.autosave("remember")

    def compose(self) -> ComposeResult:
        with Widget(classes="dialog") as box:
            box.border_title = paint.title(tr("Remember"))
            yield from (self._text, self._where, self.key_bar)

    def on_mount(self) -> None:
        self._show_destination()
        in_background(self, self._autosave.read, self._restore_draft)

    def on_text_area_changed(self) -> None:
        self._show_destination()
        self._save_draft()

    def action_new_line(self) -> None:
        self._text.replace("\n", *self._text.selection, maintain_selection_offset=False)

    def action_place(self) -> None:
        """Ask where the text should go."""

        def send_there(destination: Destination) -> None:
            self._destination = destination
            self._show_destination()
            self._save_draft()

        ask_where(self.services, self._destination, send_there)

    def action_save(self) -> None:
        self.action_go_on()

    def action_go_on(self) -> None:
        """Check the text for clashes with the memory, then preview storing it."""
        services, thought = self.services, self._destination.thought(self._text.text)

        def propose_storing(resolution: Resolution | None) -> None:
            if resolution is Resolution.MERGE:
                services.tell(tr("The stored text stands for both, so nothing was written."))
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
            services.tell(tr("Write what to remember first."))

    def _discard_draft_and_leave(self) -> None:
        self._autosave.keep(None)
        self.leave()

    def _save_draft(self) -> None:
        if self._text.text or self._text.history.undo_stack:
            self._autosave.keep({"text": self._text.text, **self._destination._asdict()})

    def _restore_draft(self, saved: Record | None) -> None:
        if saved and saved.get("text"):
            self._text.fill(saved["text"] + self._text.text.removeprefix(saved["text"]))
            self._destination = Destination(saved["layer"], saved["tag"], saved["category"])
            self._show_destination()

    def _show_destination(self) -> None:
        """Say where the text would go as it is now."""
        services, thought = self.services, self._destination.thought(self._text.text)

        def work_out_destination() -> Text:
            memory = services.current_memory()
            path = destination_of(memory, thought)
            name = memory.workspace.name_of(path) if path else ""
            layer, why = choose_layer(thought, memory.harmless)
            return in_words(thought, layer, why, name, is_private_store=services.is_private_store)

        def show_problem(error: UserError) -> None:
            self._where.show(paint.text((str(error), "warning")))

        in_background(self, work_out_destination, self._where.show, show_problem, replacing="destination")
