"""The Status pane, whose keys tick, reword or add a step."""

from typing import TYPE_CHECKING

from lamina.core.messages import tr
from lamina.tui import keys
from lamina.tui.home.content import DocumentPaneContent
from lamina.tui.home.panes import DocumentPane
from lamina.tui.home.status_reading import StatusReading
from lamina.tui.keys.home import STEPS
from lamina.tui.services import services_of
from lamina.tui.widgets.blocks import Block
from lamina.tui.widgets.document_view import DocumentView

if TYPE_CHECKING:
    from lamina.core.wrapup.open_items import OpenItem


class StatusView(DocumentView):
    """Leads with the open items. The source and the outline keep the file's own order."""

    @property
    def is_led(self) -> bool:
        return isinstance(self.reading, StatusReading) and self.items is self.reading.led

    @property
    def open_item(self) -> "OpenItem | None":
        """Return the step or question under the cursor."""
        block = self.current
        return self.reading.items.get(block.start) if block and isinstance(self.reading, StatusReading) else None

    def go_to_line(self, line: int) -> None:
        if not self.is_led:
            super().go_to_line(line)
            return
        above = [(each.start, -at) for at, each in enumerate(self.items) if each.selectable and each.start < line]
        if above:
            self.jump_to(-max(above)[1])

    def _blocks_to_show(self) -> list[Block]:
        is_whole = not self.shows_source and self._unfolded is None
        led = self.reading.led if is_whole and isinstance(self.reading, StatusReading) else None
        return led or super()._blocks_to_show()


class StatusPane(DocumentPane):
    WEIGHT = 3
    GROUPS = (STEPS,)
    BINDINGS = keys.bindings(STEPS)
    view: StatusView

    def __init__(self, number: int, name: str) -> None:
        super().__init__(number, name, StatusView())
        self._opens_at: int | None = None

    def fill(self, content: DocumentPaneContent) -> None:
        """Show the status. When its steps move to the top, so does the cursor, unless the user has moved it."""
        view, was_led, line = self.view, self.view.is_led, self.selection and self.selection.line
        has_moved = view.cursor != self._opens_at
        super().fill(content._replace(line=None) if getattr(content.reading, "led", None) else content)
        if view.is_led != was_led:
            view.go_to_line(line) if line and has_moved else view.action_top()
        if line is None or not has_moved:
            self._opens_at = view.cursor

    def action_tick(self) -> None:
        from lamina.core.wrapup.one_item import plan_tick

        if item := self._selected_item():
            services_of(self).propose(lambda memory: plan_tick(memory, item))

    def action_rephrase(self) -> None:
        from lamina.core.wrapup.one_item import plan_reword, wording_of
        from lamina.tui.dialogs.prompt import ask_for_a_line

        if (item := self._selected_item()) is None:
            return

        def propose_new_words(words: str) -> None:
            if words:
                services_of(self).propose(lambda memory: plan_reword(memory, item, words))

        ask_for_a_line(self.app, tr("Rephrase"), wording_of(item), propose_new_words)

    def action_add(self) -> None:
        from lamina.core.wrapup.one_item import plan_add_item
        from lamina.tui.dialogs.prompt import ask_for_a_line

        def propose_item(words: str) -> None:
            if words:
                services_of(self).propose(lambda memory: plan_add_item(memory, words))

        ask_for_a_line(
            self.app, tr("Add a next step"), "", propose_item, intro=tr("End with ? to add an open question.")
        )

    def _selected_item(self) -> "OpenItem | None":
        if self.view.open_item is None:
            services_of(self).tell(tr("This line is no open step or question. {key} adds one.", key=STEPS.key("add")))
        return self.view.open_item
