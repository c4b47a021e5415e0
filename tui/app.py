"""The app: it holds the memory, keeps it current, and does what any screen may ask for."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import App, SuspendNotSupported
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.worker import get_current_worker

from lamina.core.errors import UserError, cause
from lamina.core.layers.memory import Memory
from lamina.core.text.display import printable
from lamina.core.text.words import shorten
from lamina.core.workspace.workspace import Workspace
from lamina.tui import keys
from lamina.tui.background import Abandoned, in_background
from lamina.tui.base_screen import Base
from lamina.tui.home.screen import HomeScreen
from lamina.tui.keys.queue import KeyQueue
from lamina.tui.palettes import Palette
from lamina.tui.settings.preferences import Preferences
from lamina.tui.theme import theme_from
from lamina.tui.watcher import Watcher
from lamina.tui.widgets.key_bar import KeyBar

if TYPE_CHECKING:
    from lamina.core.changes.changeset import ChangeSet
    from lamina.core.desktop.clipboard import Copied
    from lamina.core.search.index import Index
    from lamina.core.sessions.library import Library
    from lamina.tui.autosave import Keeper
    from lamina.tui.search.finder import Finder

NARROW_BELOW = 100
_PROGRESS_SECONDS = 0.15
_LONGEST_TITLE = 60
_MARKS = {"information": "", "warning": "⚠ ", "error": "✗ "}


class LaminaApp(App[None], inherit_bindings=False):
    CSS_PATH = ["app.tcss", "home/screen.tcss"]  # Textual does not load the first screen's own
    BINDINGS = keys.bindings(keys.EVERYWHERE)
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (NARROW_BELOW, "-wide")]
    ALLOW_SELECT = False

    def __init__(self, workspace: Workspace, painted: Callable[[], object] = lambda: None) -> None:
        if not os.environ.get("NO_COLOR"):
            os.environ.pop("NO_COLOR", None)  # an empty one is to be ignored, which Textual does not do
        self._preferences = Preferences.of(workspace, no_colour="NO_COLOR" in os.environ)
        self.palette = self._preferences.palette
        super().__init__(ansi_color=self.palette.is_the_terminals)
        self._painted = painted
        self.workspace = self._preferences.noted_in(workspace)
        self.memory: Memory | None = None
        self.just_applied: str | None = None
        """The change that the user has just seen and applied, which one key may take back."""
        self.last_query = ""
        self._is_toast_seen = False
        self._keepers: dict[str, Keeper] = {}
        self.keys = KeyQueue(self, super().on_event)
        self._watcher = Watcher(lambda: self.call_later(self.reload))
        self._session_watcher = Watcher(lambda: self.call_later(self.sessions_changed), (".jsonl", ".gz"))
        self.work_in_progress: tuple[str, float] | None = None
        self._bind_the_users_keys()
        self.register_theme(theme := theme_from(self.palette))
        # Assigning would parse the stylesheets once more before the first paint.
        self.set_reactive(App.theme, theme.name)
        self.stylesheet.set_variables(self.get_css_variables())

    def get_default_screen(self) -> Screen[Any]:
        return HomeScreen(self.workspace)

    @cached_property
    def index(self) -> "Index":
        from lamina.core.search.index import Index

        return Index(self.workspace)

    @cached_property
    def library(self) -> "Library":
        from lamina.core.sessions.library import Library

        return Library(self.workspace)

    @cached_property
    def finder(self) -> "Finder":
        from lamina.tui.search.finder import Finder

        return Finder(self)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self._is_toast_seen = True
            self.keys.add(event)
        else:
            await super().on_event(event)

    def on_ready(self) -> None:
        self._painted()
        self.screen_change_signal.subscribe(self, self._drop_a_seen_toast, immediate=True)
        if complaint := self._preferences.complaint:
            self._toast(complaint, "warning")
        in_background(self, self._note_opened)

    def on_unmount(self) -> None:
        for keeper in self._keepers.values():
            keeper.flush()
        self._watcher.close()
        self._session_watcher.close()

    def switch_workspace(self, root: Path, then: Callable[[], object] = lambda: None, message: str = "") -> None:
        """Go to the home screen of another workspace, and say so unless another message is given."""
        from lamina.core.changes.apply import recover
        from lamina.core.projects.open import open_project

        def read() -> tuple[Memory, str | None]:
            workspace = self._preferences.noted_in(open_project(root, self.workspace.homes))
            recovered = recover(workspace)
            return Memory(workspace), recovered

        in_background(self, read, lambda found: self._enter(*found, then, message), replacing="workspace")

    def _enter(self, memory: Memory, recovered: str | None, then: Callable[[], object], message: str) -> None:
        for keeper in self._keepers.values():
            keeper.flush()
        while len(self.screen_stack) > 1:
            self.pop_screen()
        self.workers.cancel_group(self, "indexing")
        before = self.__dict__.pop("finder", None)
        for name in ("index", "library"):
            self.__dict__.pop(name, None)
        self.workspace, self.memory, self.just_applied, self._keepers = memory.workspace, None, None, {}
        if before:
            self.finder.everywhere, self.finder.wants_meaning = before.everywhere, before.wants_meaning
        if isinstance(home := self.screen, HomeScreen):
            home.skill_choice = home.shown = None
        self.adopt(memory)
        self.sessions_changed()
        in_background(self, self._note_opened)
        way_back = f"{keys.HOME.key('switch_workspace')} switches back."
        then()
        remark = recovered or (way_back if self.screen is home else "")
        self.tell(message or f"Now in {memory.root.name}. {remark}".strip())

    def _note_opened(self) -> None:
        from lamina.core.workspace.recent import note_opened

        note_opened(self.workspace)

    def run_from_home(self, action: str) -> None:
        """Run a command of the home screen over whichever screen is open, so that Esc comes back to that."""
        home = self.screen_stack[0]
        home.call_later(home.run_action, keys.HOME.command(action).action)

    def keeper(self, name: str) -> "Keeper":
        from lamina.tui.autosave import Keeper

        return self._keepers.setdefault(name, Keeper(self, name))

    def fresh_memory(self) -> Memory:
        """The files as they are now. This reads the disk, so it belongs in background work."""
        return Memory(self.workspace, self.memory)

    def current_memory(self) -> Memory:
        """For background work that may start before the first reading has arrived."""
        return self.memory or self.fresh_memory()

    def reload(self, *, even_if_unchanged: bool = False) -> None:
        def read() -> Memory | None:
            memory = self.fresh_memory()
            unchanged = self.memory is not None and memory.signature == self.memory.signature
            return None if unchanged and not even_if_unchanged else memory

        in_background(self, read, self.adopt, replacing="forced reload" if even_if_unchanged else "reload")

    def adopt(self, memory: Memory | None) -> None:
        if memory is None or memory.root != self.workspace.root:  # it may be from before a switch
            return
        if self.memory and memory.read_at < self.memory.read_at:
            return
        self.memory = memory
        for screen in self.screen_stack:
            if isinstance(screen, Base):
                screen.memory_changed(memory)
        self.call_after_refresh(self._watcher.follow, memory.discovery.folders, memory.discovery.exercise_folder)

    def sessions_changed(self) -> None:
        from lamina.core.sessions.sources import folders_to_watch

        in_background(
            self, lambda: folders_to_watch(self.workspace), self._session_watcher.follow, replacing="session folders"
        )
        for screen in self.screen_stack:
            if isinstance(screen, Base):
                screen.sessions_changed()

    def archive_sessions(self, done: Callable[[int], object] | None = None) -> None:
        def archive() -> int:
            with self.progress("Copying sessions") as progress:
                return len(self.library.archive(progress))

        in_background(self, archive, done)

    @contextmanager
    def progress(self, first_label: str) -> Iterator[Callable[..., None]]:
        """For background work: shows how far it is in the key bar, and stops it there if it has been cancelled."""
        worker, due = get_current_worker(), time.monotonic() + _PROGRESS_SECONDS

        def report(done: int, total: int, label: str = first_label) -> None:
            nonlocal due
            if worker.is_cancelled:
                raise Abandoned
            if time.monotonic() >= due:
                due = time.monotonic() + _PROGRESS_SECONDS
                self.call_later(self._show_progress, (label, done / max(1, total)))

        try:
            yield report
        finally:
            self.call_later(self._show_progress, None)

    def _show_progress(self, work: tuple[str, float] | None) -> None:
        if work != self.work_in_progress and self.screen_stack and isinstance(self.screen, Base):
            self.work_in_progress = work
            self.screen.key_bar.refresh()

    def propose(self, plan: Callable[[Memory], "ChangeSet"], applied: Callable[[], object] | None = None) -> None:
        """Show what a plan would change, and apply it if the user approves."""
        from lamina.tui.dialogs.confirm import ConfirmScreen

        def closed(done: bool | None) -> None:
            if done and applied:
                applied()

        self.push_screen(ConfirmScreen(plan), closed)

    def applied(self, change_set: "ChangeSet", change_id: str | None) -> None:
        self.just_applied = None if change_set.undoing else change_id
        action = "redo" if change_set.undoing else "undo"
        self.tell(f"{shorten(change_set.title, _LONGEST_TITLE)}: done. {keys.HOME.key(action)} {action}es it.")
        self.reload(even_if_unchanged=True)

    def action_undo(self) -> None:
        from lamina.tui.undo.undo_redo import undo

        undo(self)

    def action_redo(self) -> None:
        from lamina.tui.undo.undo_redo import redo

        redo(self)

    def action_help(self) -> None:
        from lamina.tui.settings.help_and_palette import show_help

        show_help(self)

    def action_palette(self) -> None:
        from lamina.tui.settings.help_and_palette import show_palette

        show_palette(self)

    def action_choose_theme(self) -> None:
        from lamina.tui.settings.theme_picker import choose_theme

        choose_theme(self)

    def read_preferences_again(self) -> None:
        try:
            workspace = Workspace.at(self.workspace.checkout, self.workspace.homes)
        except UserError as error:
            self.complain(error)
            return
        self._preferences = Preferences.of(workspace, no_colour=self.no_color)
        self.workspace = self._preferences.noted_in(workspace)
        self._bind_the_users_keys()
        self.wear(self._preferences.palette)
        self.reload(even_if_unchanged=True)  # which words the hints anew
        for bar in self.screen.query(KeyBar):
            bar.refresh()
        if complaint := self._preferences.complaint:
            self.tell(complaint, "warning")

    def _bind_the_users_keys(self) -> None:
        keys.remap(self._preferences.keys)
        self.set_keymap(self._preferences.keys)

    def wear(self, palette: Palette) -> None:
        self.register_theme(theme := theme_from(palette))
        self.palette, self.ansi_color, self.theme = palette, palette.is_the_terminals, theme.name

    def tell(self, message: str, severity: SeverityLevel = "information") -> None:
        self.clear_notifications()
        self._toast(message, severity)

    def _toast(self, message: str, severity: SeverityLevel) -> None:
        self._is_toast_seen = False
        seconds = min(15.0, 2.5 + len(message) / 20)
        self.notify(_MARKS[severity] + printable(message), severity=severity, timeout=seconds, markup=False)

    def _drop_a_seen_toast(self, _: object) -> None:
        """One that came after the last key is about this very change of screen, and stays."""
        if self._is_toast_seen:
            self.clear_notifications()

    def complain(self, error: UserError) -> None:
        self.tell(str(error), "error")

    def copy(self, text: str, done: "Callable[[Copied], object] | None" = None) -> None:
        from lamina.core.desktop.clipboard import copy

        def to_terminal(content: str) -> None:
            self.call_later(self.copy_to_clipboard, content)

        in_background(
            self, lambda: copy(printable(text), to_terminal), done or (lambda copied: self.tell(copied.message))
        )

    def edit(self, path: Path, line: int) -> None:
        from lamina.core.desktop.editor import editor_command

        try:
            command = editor_command(path, line)
        except UserError as error:
            self.complain(error)
            return
        try:
            with self.suspend():
                problem = _run(command)
        except SuspendNotSupported:  # there is no terminal to hand over
            problem = _run(command)
        if problem:
            self.tell(problem, "warning")
        self.reload()


def _run(command: list[str]) -> str | None:
    # Ctrl+C is meant for the editor. A handler, unlike SIG_IGN, is not inherited.
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        code = subprocess.run(command, check=False).returncode
    except OSError as error:
        return f"The editor {command[0]} did not start: {cause(error)}."
    finally:
        signal.signal(signal.SIGINT, before)
    how = "was stopped" if code < 0 else f"ended with code {code}"
    return f"The editor {command[0]} {how}." if code else None
