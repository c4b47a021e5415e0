"""One commit's message, filling the screen."""

from textual.app import ComposeResult

from lamina.core.search.hits import Hit
from lamina.core.text.markdown import Markdown
from lamina.tui import keys
from lamina.tui.base_screen import Base
from lamina.tui.keys.search import COMMIT
from lamina.tui.widgets.document_view import DocumentView, Highlight, Reading


class CommitScreen(Base[None]):
    GROUPS = (COMMIT, keys.LEAVING)

    def __init__(self, hit: Hit, highlight: Highlight) -> None:
        super().__init__()
        self._hit, self._highlight, self._view = hit, highlight, DocumentView(classes="box")

    def compose(self) -> ComposeResult:
        yield from (self._view, self.key_bar)

    def on_mount(self) -> None:
        self._view.name_the_place(self._hit.source)
        self._view.show_now(Reading(Markdown(self._hit.text)), self._hit.line, self._highlight)

    def action_copy_message(self) -> None:
        self.services.copy(self._hit.text)

    def action_copy_command(self) -> None:
        """Copy the command that shows what the commit changed."""
        command, services = f"git show {self._hit.commit}", self.services
        services.copy(command, lambda copied: services.tell(f"{command}\n{copied.message}"))
