"""What any screen may use: the workspace and its memory, messages, the clipboard, the editor and other screens.

This module imports no screen. Those that a screen cannot import itself are opened through `Services.screens`.
"""

import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast, runtime_checkable

from textual.app import App, SuspendNotSupported
from textual.dom import DOMNode
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.worker import get_current_worker

from lamina.core.errors import UserError, cause
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.text.display import printable
from lamina.core.text.words import shorten
from lamina.core.workspace.workspace import Workspace
from lamina.tui import keys
from lamina.tui.autosave import Autosave
from lamina.tui.background import Abandoned, in_background
from lamina.tui.keys.queue import KeyQueue
from lamina.tui.palettes import Palette
from lamina.tui.theme import theme_from
from lamina.tui.watcher import Watcher

if TYPE_CHECKING:
    from lamina.core.changes.changeset import ChangeSet
    from lamina.core.desktop.clipboard import Copied
    from lamina.core.search.index import Index
    from lamina.core.sessions.library import Library

T = TypeVar("T")
_PROGRESS_SECONDS = 0.15
_LONGEST_TITLE = 60
_MARKS = {"information": "", "warning": "⚠ ", "error": "✗ "}


class Screens(Protocol):
    """Opens the screens that a lower layer may not import. `ScreenTable` implements it."""

    def named(self, name: str) -> Screen[Any]: ...
    def confirm(self, plan: "Callable[[Memory], ChangeSet]") -> Screen[bool]: ...
    def shorten_skill(self, name: str) -> Screen[bool]: ...
    def offer_links(self, view: Any) -> None: ...
    def follow_link(self, view: Any) -> None: ...
    def ask_for_the_layer(self, services: "Services", path: Path) -> None: ...
    def find_a_row(self, rows: Any) -> None: ...

    @property
    def reload_settings(self) -> Callable[[], None]: ...


@runtime_checkable
class Listener(Protocol):
    """A screen that is told when what it shows has changed."""

    def memory_changed(self, memory: Memory) -> None: ...
    def sessions_changed(self) -> None: ...
    def workspace_changed(self) -> None: ...


class Services:
    def __init__(
        self,
        app: App[Any],
        screens: Screens,
        key_queue: KeyQueue,
        workspace: Workspace,
        palette: Palette,
        with_notices: Callable[[Workspace], Workspace],
    ) -> None:
        """Set up the services. `with_notices` adds the faults in the user's settings to a workspace's warnings."""
        self.app, self.screens, self.keys, self.palette = app, screens, key_queue, palette
        self.workspace, self._with_notices = with_notices(workspace), with_notices
        self.memory: Memory | None = None
        self.just_applied: str | None = None
        """The change that the user has just seen and applied, which one key may take back."""
        self.last_query = ""
        self.finder: Any = None
        """The search screen keeps its indexing here, so that this outlives the screen."""
        self.work_in_progress: tuple[str, float] | None = None
        self.is_toast_seen = False
        self._autosaves: dict[str, Autosave] = {}
        self._watcher = Watcher(lambda: app.call_later(self.reload))
        self._session_watcher = Watcher(lambda: app.call_later(self.sessions_changed), (".jsonl", ".gz"))

    @cached_property
    def index(self) -> "Index":
        from lamina.core.search.index import Index

        return Index(self.workspace)

    @cached_property
    def library(self) -> "Library":
        from lamina.core.sessions.library import Library

        return Library(self.workspace)

    @property
    def screen(self) -> Screen[Any]:
        return self.app.screen

    @property
    def is_private_store(self) -> bool:
        """True if restricted notes stay in this repository, as of the memory that was last read."""
        return (self.memory.workspace if self.memory else self.workspace).is_private_store

    def push_screen(self, screen: Screen[T], closed: Callable[[T | None], object] | None = None) -> None:
        self.app.push_screen(screen, (lambda result: cast(None, closed(result))) if closed else None)

    def _listening_screens(self) -> list[Listener]:
        return [screen for screen in self.app.screen_stack if isinstance(screen, Listener)]

    def close(self) -> None:
        """Save any typing, and stop watching files."""
        for autosave in self._autosaves.values():
            autosave.flush()
        self._watcher.close()
        self._session_watcher.close()

    def switch_workspace(self, root: Path, then: Callable[[], object] = lambda: None, message: str = "") -> None:
        """Go to the home screen of another workspace, and say so unless another message is given."""
        from lamina.core.changes.apply import recover
        from lamina.core.projects.api import open_project

        def open_and_read() -> tuple[Memory, str | None]:
            workspace = self._with_notices(open_project(root, self.workspace.homes))
            recovered = recover(workspace)
            return Memory(workspace), recovered

        in_background(
            self.app, open_and_read, lambda found: self._enter_workspace(*found, then, message), replacing="workspace"
        )

    def _enter_workspace(self, memory: Memory, recovered: str | None, then: Callable[[], object], message: str) -> None:
        for autosave in self._autosaves.values():
            autosave.flush()
        while len(self.app.screen_stack) > 1:
            self.app.pop_screen()
        self.app.workers.cancel_group(self.app, "indexing")
        for name in ("index", "library"):
            self.__dict__.pop(name, None)
        self.workspace, self.memory, self.just_applied, self._autosaves = memory.workspace, None, None, {}
        for screen in self._listening_screens():
            screen.workspace_changed()
        home = self.screen
        self.set_memory(memory)
        self.sessions_changed()
        in_background(self.app, self.remember_as_opened)
        way_back = tr("{key} switches back.", key=keys.HOME.key("switch_workspace"))
        then()
        remark = recovered or (way_back if self.screen is home else "")
        self.tell(message or tr("Now in {name}. {remark}", name=memory.root.name, remark=remark).strip())

    def remember_as_opened(self) -> None:
        from lamina.core.workspace.recent import note_opened

        note_opened(self.workspace)

    def run_from_home(self, action: str) -> None:
        """Run a command of the home screen over whichever screen is open, so that Esc comes back to that."""
        home = self.app.screen_stack[0]
        home.call_later(home.run_action, keys.HOME.command(action).action)

    def autosave(self, name: str) -> Autosave:
        """Return the `Autosave` for the draft of this name."""
        return self._autosaves.setdefault(name, Autosave(self.app, self.workspace, self.current_memory, name))

    def fresh_memory(self) -> Memory:
        """Read the memory files as they are now. Call it in background work."""
        return Memory(self.workspace, self.memory)

    def current_memory(self) -> Memory:
        """Return the memory as last read, or read it now if there is none yet. Call it in background work."""
        return self.memory or self.fresh_memory()

    def reload(self, *, even_if_unchanged: bool = False) -> None:
        """Read the memory again in the background, and tell the screens if it has changed."""

        def read_if_changed() -> Memory | None:
            memory = self.fresh_memory()
            unchanged = self.memory is not None and memory.signature == self.memory.signature
            return None if unchanged and not even_if_unchanged else memory

        in_background(
            self.app, read_if_changed, self.set_memory, replacing="forced reload" if even_if_unchanged else "reload"
        )

    def set_memory(self, memory: Memory | None) -> None:
        """Make this the current memory and tell the screens, unless it is outdated."""
        if memory is None or memory.root != self.workspace.root:  # it may be from before a switch
            return
        if self.memory and memory.read_at < self.memory.read_at:
            return
        self.memory = memory
        for screen in self._listening_screens():
            screen.memory_changed(memory)
        self.app.call_after_refresh(self._watcher.follow, memory.discovery.folders, memory.discovery.exercise_folder)

    def sessions_changed(self) -> None:
        """Tell the screens that the sessions have changed, and update which folders are watched."""
        from lamina.core.sessions.sources import folders_to_watch

        follow = self._session_watcher.follow
        in_background(self.app, lambda: folders_to_watch(self.workspace), follow, replacing="session folders")
        for screen in self._listening_screens():
            screen.sessions_changed()

    def archive_sessions(self, done: Callable[[int], object] | None = None) -> None:
        def archive_with_progress() -> int:
            with self.progress(tr("Copying sessions")) as progress:
                return len(self.library.archive(progress))

        in_background(self.app, archive_with_progress, done)

    @contextmanager
    def progress(self, first_label: str) -> Iterator[Callable[..., None]]:
        """Yield a function that shows background work's progress in the key bar, and stops it if cancelled."""
        worker, due = get_current_worker(), time.monotonic() + _PROGRESS_SECONDS

        def report_progress(done: int, total: int, label: str = first_label) -> None:
            nonlocal due
            if worker.is_cancelled:
                raise Abandoned
            if time.monotonic() >= due:
                due = time.monotonic() + _PROGRESS_SECONDS
                self.app.call_later(self._show_progress, (label, done / max(1, total)))

        try:
            yield report_progress
        finally:
            self.app.call_later(self._show_progress, None)

    def _show_progress(self, work: tuple[str, float] | None) -> None:
        if work != self.work_in_progress and self.app.screen_stack:
            self.work_in_progress = work
            self.screen.query("KeyBar").refresh()

    def propose(self, plan: Callable[[Memory], "ChangeSet"], applied: Callable[[], object] | None = None) -> None:
        """Show what a plan would change, and apply it if the user approves."""

        def call_if_applied(done: bool | None) -> None:
            if done and applied:
                applied()

        self.push_screen(self.screens.confirm(plan), call_if_applied)

    def applied(self, change_set: "ChangeSet", change_id: str | None) -> None:
        """Announce a change that was just applied, remember it for undo, and reload the memory."""
        self.just_applied = None if change_set.undoing else change_id
        done = tr("{title}: done. {key} redoes it.") if change_set.undoing else tr("{title}: done. {key} undoes it.")
        key = keys.HOME.key("redo" if change_set.undoing else "undo")
        self.tell(done.format(title=shorten(change_set.title, _LONGEST_TITLE), key=key))
        self.reload(even_if_unchanged=True)

    def set_theme(self, palette: Palette) -> None:
        self.app.register_theme(theme := theme_from(palette))
        self.palette, self.app.ansi_color, self.app.theme = palette, palette.is_the_terminals, theme.name

    def tell(self, message: str, severity: SeverityLevel = "information") -> None:
        """Show a message in place of any that is showing."""
        self.app.clear_notifications()
        self.toast(message, severity)

    def toast(self, message: str, severity: SeverityLevel) -> None:
        """Show a message for long enough to read it."""
        self.is_toast_seen = False
        seconds = min(15.0, 2.5 + len(message) / 20)
        self.app.notify(_MARKS[severity] + printable(message), severity=severity, timeout=seconds, markup=False)

    def drop_a_seen_toast(self, _: object) -> None:
        """Clear the message when the screen changes, unless it came after the last key."""
        if self.is_toast_seen:
            self.app.clear_notifications()

    def show_error(self, error: UserError) -> None:
        self.tell(str(error), "error")

    def copy(self, text: str, done: "Callable[[Copied], object] | None" = None) -> None:
        """Copy text to the clipboard in the background, and say how that went."""
        from lamina.core.desktop.clipboard import copy

        def via_terminal(content: str) -> None:
            self.app.call_later(self.app.copy_to_clipboard, content)

        in_background(
            self.app, lambda: copy(printable(text), via_terminal), done or (lambda copied: self.tell(copied.message))
        )

    def edit(self, path: Path, line: int) -> None:
        """Open a file at a line in the user's editor, then reload the memory."""
        from lamina.core.desktop.editor import editor_command

        try:
            command = editor_command(path, line)
        except UserError as error:
            self.show_error(error)
            return
        try:
            with self.app.suspend():
                problem = run_in_the_terminal(command, tr("The editor {command}", command=command[0]))
        except SuspendNotSupported:  # there is no terminal to hand over
            problem = run_in_the_terminal(command, tr("The editor {command}", command=command[0]))
        if problem:
            self.tell(problem, "warning")
        self.reload()


def services_of(node: DOMNode) -> Services:
    return cast(Services, cast(Any, node.app).services)


def run_in_the_terminal(command: list[str], name: str, folder: Path | None = None) -> str | None:
    """Run a program that takes the terminal over, and return what went wrong, if anything."""
    # Ctrl+C is meant for that program. A handler, unlike SIG_IGN, is not inherited.
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        code = subprocess.run(command, cwd=folder, check=False).returncode
    except OSError as error:
        return tr("{name} did not start: {cause}.", name=name, cause=cause(error))
    finally:
        signal.signal(signal.SIGINT, before)
    if code < 0:
        return tr("{name} was stopped.", name=name)
    return tr("{name} ended with code {code}.", name=name, code=code) if code else None
