"""The table of screens. Each is imported when it is first opened, which keeps it out of the start-up time."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.screen import Screen

from lamina.core.layers.memory import Memory
from lamina.tui.services import Services, services_of
from lamina.tui.widgets.document_view import DocumentView
from lamina.tui.widgets.rows import RowList

if TYPE_CHECKING:
    from lamina.core.changes.changeset import ChangeSet


class ScreenTable:
    def __init__(self, reload_settings: Callable[[], None]) -> None:
        self.reload_settings = reload_settings

    def named(self, name: str) -> Screen[Any]:
        """Return a new screen for one of the home screen's `open(...)` commands."""
        screen: Callable[[], Screen[Any]]
        match name:
            case "wrap_up":
                from lamina.tui.wrapup.screen import WrapUpScreen as screen
            case "arrived_draft":
                from lamina.tui.wrapup.screen import ArrivedDraftScreen as screen
            case "journal":
                from lamina.tui.wrapup.screen import JournalScreen as screen
            case "search":
                from lamina.tui.search.screen import SearchScreen as screen
            case "context":
                from lamina.tui.context.screen import ContextScreen as screen
            case "review":
                from lamina.tui.review.screen import ReviewScreen as screen
            case "remember":
                from lamina.tui.review.remember import RememberScreen as screen
            case "browse":
                from lamina.tui.browse.screen import BrowseScreen as screen
            case "history":
                from lamina.tui.undo.history import HistoryScreen as screen
            case "doctor":
                from lamina.tui.doctor.screen import DoctorScreen as screen
            case "found":
                from lamina.tui.found.screen import FoundScreen as screen
            case "sessions":
                from lamina.tui.sessions.screen import SessionsScreen as screen
            case "notes":
                from lamina.tui.notes.screen import NotesScreen as screen
            case "graph":
                from lamina.tui.notes.graph import GraphScreen as screen
            case "instincts":
                from lamina.tui.instincts.screen import InstinctsScreen as screen
            case "recall":
                from lamina.tui.recall.screen import RecallScreen as screen
            case "exercises":
                from lamina.tui.exercises.screen import CourseScreen as screen
            case "connect":
                from lamina.tui.connect.screen import ConnectScreen as screen
            case "sync":
                from lamina.tui.sync.screen import SyncScreen as screen
            case "publish":
                from lamina.tui.sync.publish import PublishScreen as screen
            case _:
                raise LookupError(name)
        return screen()

    def confirm(self, plan: "Callable[[Memory], ChangeSet]") -> Screen[bool]:
        """Return the screen that previews a change and applies it."""
        from lamina.tui.dialogs.confirm import ConfirmScreen

        return ConfirmScreen(plan)

    def shorten_skill(self, name: str) -> Screen[bool]:
        from lamina.tui.skills.distil import DistilScreen

        return DistilScreen(name)

    def offer_links(self, view: DocumentView) -> None:
        from lamina.tui.notes.follow_links import offer_links

        offer_links(services_of(view), view)

    def follow_link(self, view: DocumentView) -> None:
        from lamina.tui.notes.follow_links import follow_the_cursor

        follow_the_cursor(services_of(view), view)

    def ask_for_the_layer(self, services: Services, path: Path) -> None:
        from lamina.tui.found.choose import ask_for_the_layer

        ask_for_the_layer(services, path)

    def find_a_row(self, rows: RowList[Any]) -> None:
        from lamina.tui.dialogs.picker import find_a_row

        find_a_row(rows)
