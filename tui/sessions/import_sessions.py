"""Attaching sessions from elsewhere: first the files, then which of their conversations."""

from pathlib import Path

from textual.app import ComposeResult

from lamina.core.errors import Notice
from lamina.core.messages import tr, tr_count
from lamina.core.sessions.importing import sessions_in
from lamina.core.sessions.model import Summary
from lamina.core.text.dates.parse import local_time
from lamina.core.text.display import one_line
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.dialogs.file_picker import FilePicker
from lamina.tui.dialogs.tick_list import Ticking
from lamina.tui.keys.sessions import CONVERSATIONS
from lamina.tui.widgets import paint
from lamina.tui.widgets.rows import Row, RowList


class ImportScreen(FilePicker):
    def __init__(self) -> None:
        super().__init__(
            tr("Import sessions"),
            tr("Lamina keeps a masked copy"),
            tr("Transcripts, a claude.ai export or saved chats"),
        )

    def chosen(self, sources: list[Path]) -> None:
        """List the conversations in the picked files, to tick."""

        def leave_if_imported(done: bool | None) -> None:
            if done:
                self.leave()

        self.app.push_screen(ConversationsScreen(sources), leave_if_imported)


class ConversationsScreen(Base[bool], Ticking[str]):
    GROUPS = (CONVERSATIONS, keys.LEAVING)

    def __init__(self, sources: list[Path]) -> None:
        super().__init__()
        self._sources = sources
        self._found: list[Summary] = []
        self._notices: list[Notice] = []
        self.ticked = set()
        self.rows = RowList[str](classes="box")
        self.rows.border_title = paint.title(tr("Reading…"))

    @property
    def tickable(self) -> list[str]:
        return [each.id for each in self._found]

    def compose(self) -> ComposeResult:
        yield from (
            self.heading(tr("Import sessions"), tr("tick those that belong to this project")),
            self.rows,
            self.key_bar,
        )

    def on_mount(self) -> None:
        def read_conversations() -> tuple[list[Summary], list[Notice]]:
            notices: list[Notice] = []
            found = {session.summary.id: session.summary for session in sessions_in(self._sources, notices)}
            return sorted(found.values(), key=lambda summary: summary.ended, reverse=True), notices

        def show_conversations(result: tuple[list[Summary], list[Notice]]) -> None:
            self._found, self._notices = result
            # An export holds every conversation of an account; a transcript was picked on purpose.
            self.ticked = {each.id for each in self._found if each.origin != "claude.ai" or len(self._found) == 1}
            self.draw_rows()

        in_background(self, read_conversations, show_conversations)

    def action_go_on(self) -> None:
        """Import the ticked conversations in the background, and close."""
        services, sources, wanted = self.services, self._sources, set(self.ticked)
        if not wanted:
            one, every = CONVERSATIONS.key("tick"), CONVERSATIONS.key("tick_all")
            services.tell(tr("Nothing is ticked. {one} ticks one, and {every} ticks all.", one=one, every=every))
            return

        def import_ticked() -> None:
            with services.progress(tr("Importing")) as progress:
                sessions = (each for each in sessions_in(sources, []) if each.summary.id in wanted)
                for done, session in enumerate(sessions, 1):
                    services.library.attach(session)
                    progress(done, len(wanted))

        def report_imported(_: None) -> None:
            services.tell(tr_count("{count:,} session imported.", "{count:,} sessions imported.", len(wanted)))
            services.sessions_changed()

        in_background(services.app, import_ticked, report_imported)
        self.leave(True)

    def draw_rows(self) -> None:
        rows: list[Row[str]] = [
            Row(
                paint.text(self.tick_mark(each.id), one_line(each.title)),
                each.id,
                paint.muted(
                    tr_count("{count:,} prompt", "{count:,} prompts", each.prompts) + f" · {local_time(each.started)}"
                ),
            )
            for each in self._found
        ]
        rows += [Row(paint.text((f"⚠ {notice}", "warning"))) for notice in self._notices]
        self.rows.border_title = paint.title(
            tr("{ticked} of {total} ticked", ticked=len(self.ticked), total=len(self._found))
        )
        self.rows.update_rows(rows, str)
