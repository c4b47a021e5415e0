"""One session, filling the screen."""

from textual.app import ComposeResult

from lamina.core.messages import tr
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.sessions.library import Listed
from lamina.core.work.api import resume_command
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.keys.sessions import SESSION
from lamina.tui.sessions.transcript import Transcript
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import DocumentView, Highlight


class SessionScreen(Base[None]):
    GROUPS = (SESSION, keys.LEAVING)

    def __init__(self, session_id: str, block: int = 1, highlight: Highlight | None = None) -> None:
        super().__init__()
        self._session_id, self._start_at, self._highlight = session_id, block, highlight
        self._view = DocumentView(classes="box")
        self._transcript: Transcript | None = None

    @property
    def viewer(self) -> DocumentView:
        return self._view

    @property
    def block_number(self) -> int:
        """Return the number of the exchange under the cursor, counted from 1."""
        selection = self._view.selection
        return self._transcript.number_at(selection.line) if self._transcript and selection else 1

    def compose(self) -> ComposeResult:
        yield from (self._view, self.key_bar)

    def offers(self, action: str) -> bool:
        return self._highlight is not None or not action.startswith("match")

    def on_mount(self) -> None:
        self.sessions_changed()

    def sessions_changed(self) -> None:
        services, name = self.services, self._session_id

        def read_if_changed() -> Transcript | None:
            listed, shown = services.library.find(name), self._transcript
            is_unchanged = shown and shown.listed == listed
            return None if is_unchanged else Transcript(services.current_memory(), services.library, listed)

        in_background(self, read_if_changed, self._show_transcript, replacing="session")

    def action_block(self, by: int) -> None:
        """Go to the next or previous exchange."""
        if self._transcript:
            self._view.go_to_line(self._transcript.line_of(self.block_number + by))

    def action_match(self, step: int) -> None:
        """Go to the next or previous match of the search."""
        self._view.next_match(step)

    def action_copy_block(self) -> None:
        """Copy the exchange under the cursor, unless it read a SECRET file."""
        if not self._transcript:
            return
        exchange, services = self._transcript.blocks[self.block_number - 1], self.services
        if exchange.tag == Sensitivity.SECRET.name:
            services.tell(tr("This exchange read a file tagged SECRET, so it cannot be copied."), "warning")
        else:
            caution = tr(" It read a file tagged {tag}: keep it from Claude.", tag=exchange.tag) if exchange.tag else ""
            services.copy(exchange.text, lambda copied: services.tell(copied.message + caution))

    def action_resume(self) -> None:
        if self._transcript:
            copy_resume_command(self, self._transcript.listed)

    def _show_transcript(self, transcript: Transcript | None) -> None:
        if transcript is None:
            return
        first, follows = self._transcript is None, self._view.cursor >= len(self._view.items) - 2
        self._transcript = transcript
        self._view.border_title = paint.title(transcript.listed.summary.title)
        self._view.show(transcript, transcript.line_of(self._start_at) if first else None, self._highlight)
        if follows and not first:
            self._view.action_bottom()


def copy_resume_command(screen: Base[None], listed: Listed) -> None:
    if command := resume_command(listed):
        screen.services.copy(command, lambda copied: screen.services.tell(f"{command}\n{copied.message}"))
    else:
        client = listed.summary.agent.client
        screen.services.tell(
            tr("{client} has no transcript of this session, so it cannot be resumed.", client=client), "warning"
        )
