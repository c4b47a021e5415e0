"""The workspace's sessions with Claude."""

from textual.app import ComposeResult

from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import has_entry
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.search.forget_session import forget_session
from lamina.core.sessions.agents import CLAUDE
from lamina.core.sessions.library import Listed
from lamina.core.text.dates.parse import local_time
from lamina.core.text.display import one_line
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.keys import Command
from lamina.tui.keys.sessions import SESSIONS
from lamina.tui.sessions.import_sessions import ImportScreen
from lamina.tui.sessions.one_session import SessionScreen, copy_resume_command
from lamina.tui.sessions.transcript import Transcript
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import DocumentView
from lamina.tui.widgets.rows import Row, RowList, hint
from lamina.tui.widgets.split import Split

_NONE = to_translate(
    "No agent has a session from this folder. {} imports transcripts from elsewhere, a claude.ai "
    "export, or saved chats."
)


class SessionsScreen(Base[None]):
    GROUPS = (SESSIONS, keys.LEAVING)

    def __init__(self) -> None:
        super().__init__()
        self._list = RowList[Listed](classes="box minor")
        self._list.border_title = paint.title(tr("Reading…"))
        self._preview = DocumentView(classes="box major", focusable=False, has_cursor=False)
        self._is_reading = self._read_again = False

    def compose(self) -> ComposeResult:
        yield from (self.heading(tr("Sessions")), Split(self._list, self._preview), self.key_bar)

    def offers(self, action: str) -> bool:
        return self._list.value is not None or action in ("import", "back")

    def bar_commands(self) -> list[Command]:
        return [*([keys.on_enter("Read")] if self._list.value is not None else []), *super().bar_commands()]

    def on_mount(self) -> None:
        self.call_after_refresh(self.sessions_changed)

    def memory_changed(self, memory: Memory) -> None:
        self.sessions_changed()

    def sessions_changed(self) -> None:
        # A live session changes every second, and must not keep restarting a long first reading.
        self._read_again = self._is_reading
        if self._is_reading:
            return
        services, self._is_reading = self.services, True

        def read_session_rows() -> list[Row[Listed]]:
            with services.progress(tr("Reading sessions")) as progress:
                return [
                    _session_row(services.current_memory(), listed) for listed in services.library.listing(progress)
                ]

        in_background(self, read_session_rows, self._show_sessions, self._reading_failed)

    def on_lazy_view_moved(self) -> None:
        services, listed = self.services, self._list.value
        self._preview.border_title = paint.title(listed.summary.id if listed else "")
        if listed:
            self._preview.load_reading(
                lambda: Transcript(services.current_memory(), services.library, listed), self._line_to_preview
            )
        else:
            self._preview.clear()

    def on_lazy_view_chosen(self) -> None:
        if listed := self._list.value:
            self.app.push_screen(SessionScreen(listed.summary.id))

    def action_resume(self) -> None:
        """Copy the command that resumes the selected session."""
        if listed := self._list.value:
            copy_resume_command(self, listed)

    def action_import(self) -> None:
        self.app.push_screen(ImportScreen())

    def action_rebuild(self) -> None:
        self.services.run_from_home("rebuild")

    def action_archive(self) -> None:
        tell, none = self.services.tell, tr("Every session already has a current copy.")
        self.services.archive_sessions(
            lambda count: tell(
                tr_count("{count:,} session copied.", "{count:,} sessions copied.", count) if count else none
            )
        )

    def action_forget(self) -> None:
        services, listed = self.services, self._list.value
        if listed is None:
            return

        def forget_if_sure(sure: bool | None) -> None:
            if sure:
                in_background(
                    services.app,
                    lambda: forget_session(services.library, services.index, listed.summary.id),
                    lambda _: services.sessions_changed(),
                )

        stays = (
            ""
            if listed.is_copy
            else tr(" {client}'s own transcript stays where it is.", client=listed.summary.agent.client)
        )
        options = [Option(tr("Keep it"), False), Option(tr("Forget it for good"), True)]
        intro = tr("It leaves Lamina's copies and the search. There is no undo.{stays}", stays=stays)
        services.push_screen(
            Picker(tr("Forget “{title}”?", title=listed.summary.title[:50]), options, intro=intro), forget_if_sure
        )

    def _line_to_preview(self, transcript: Transcript) -> int | None:
        """Return a session's last line, where the work stopped. While it has not grown, the preview keeps its place."""
        shown = self._preview.reading
        return (
            None if isinstance(shown, Transcript) and shown.listed == transcript.listed else len(transcript.page.lines)
        )

    def _reading_failed(self, error: UserError) -> None:
        self._is_reading = False
        self.services.show_error(error)

    def _show_sessions(self, rows: list[Row[Listed]]) -> None:
        self._is_reading = False
        missing = sum(bool(row.right) for row in rows)
        self._list.border_title = paint.title(
            tr_count("{count:,} session", "{count:,} sessions", len(rows))
            + (tr(", {missing} with no journal entry", missing=missing) if missing else "")
        )
        notices = list(self.services.library.notices.values())  # background work may be adding to them
        problems: list[Row[Listed]] = [Row(paint.text((f"⚠ {notice}", "warning"))) for notice in notices]
        self._list.update_rows(
            [*(rows or [hint(tr(_NONE), SESSIONS.key("import"))]), *problems], lambda listed: listed.summary.id
        )
        self.on_lazy_view_moved()
        self.key_bar.refresh()
        if self._read_again:
            self.sessions_changed()


def _session_row(memory: Memory, listed: Listed) -> Row[Listed]:
    summary = listed.summary
    facts = [
        local_time(summary.started),
        summary.agent.name if summary.agent is not CLAUDE else "",
        one_line(summary.branch) if summary.branch != "HEAD" else "",
        tr_count("{count:,} prompt", "{count:,} prompts", summary.prompts),
        tr_count("{count:,} file", "{count:,} files", len(summary.files)) if summary.files else "",
        summary.origin if summary.is_imported_chat else "",
        tr("copy") if listed.is_copy and not summary.is_imported_chat else "",
        tr("{skipped} skipped", skipped=summary.skipped) if summary.skipped else "",
    ]
    mark = paint.text(("" if has_entry(memory, summary) else tr("no entry"), "warning"))
    return Row(paint.text(one_line(summary.title)), listed, mark, paint.muted(f"  {' · '.join(filter(None, facts))}"))
