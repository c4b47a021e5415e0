"""Choosing files or a folder, by typing a path or walking to it."""

import os
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult

from lamina.core.text.display import one_line
from lamina.core.text.words import fold, shorten
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.keys.dialogs import FILES
from lamina.tui.widgets import paint
from lamina.tui.widgets.fields import Field
from lamina.tui.widgets.line import Line
from lamina.tui.widgets.rows import Row, RowList

_MARKED_NAMES = 80

Listing = list[tuple[str, Path, bool]]
"""Each entry's label, its path, and whether it is a folder."""


class FilePicker(Base[None]):
    CSS_PATH = "file_picker.tcss"
    GROUPS: ClassVar[tuple[keys.Group, ...]] = (FILES, keys.LEAVING)

    def __init__(self, title: str, detail: str, wanted: str) -> None:
        super().__init__()
        self._heading = self.heading(title, detail)
        self._path = Field(placeholder="Type a path, or choose below. ~/ and ../ work.", id="path")
        self._path.border_title = paint.title(wanted)
        self._list = RowList[Path](classes="box", focusable=False)
        self._summary = Line()
        self._listing: Listing = []
        self._listed_for: str | None = None
        self._waiting: list[str] = []
        self._marked: list[Path] = []
        self._remark = ""

    def compose(self) -> ComposeResult:
        yield self._heading
        yield from (self._path, self._list, self._summary, self.key_bar)

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        typed, root = self._path.value, self.services.workspace.root
        in_background(self, lambda: _listing(root, typed), lambda found: self._show(typed, *found), replacing="list")

    def on_lazy_view_chosen(self) -> None:
        self._when_listed("enter")

    def action_step(self, by: int) -> None:
        self._list.action_move(by)

    def action_page(self, by: int) -> None:
        self._list.action_page(by)

    def action_enter(self) -> None:
        self._when_listed("enter")

    def action_mark(self) -> None:
        self._when_listed("mark")

    def action_go_on(self) -> None:
        self._when_listed("load")

    def chosen(self, sources: list[Path]) -> None:
        raise NotImplementedError

    def remark(self, text: str) -> None:
        self._remark = text
        self._draw()

    def _when_listed(self, what: str) -> None:
        """A pasted path and its Enter arrive together; the key must act on that path's listing."""
        if self._listed_for != self._path.value:
            self._waiting.append(what)
            return
        label, path, is_folder = self._listing[self._list.cursor] if self._listing else ("", None, False)
        if what == "mark" and path:
            self._marked = (
                [each for each in self._marked if each != path] if path in self._marked else [*self._marked, path]
            )
            self._draw()
            self._list.action_move(1)
        elif what == "enter" and path and is_folder and label != "./":
            root = self.services.workspace.root
            self._path.value = "" if path == root else os.path.join(self.services.workspace.name_of(path), "")
            self._path.action_end()
        elif sources := [*self._marked] or ([path] if path else []):
            self.chosen(sources)

    def _show(self, typed: str, folder: Path, listing: Listing) -> None:
        self._listing, self._listed_for = listing, typed
        self._list.name_the_place(str(folder))
        self._list.set_items([])
        self._draw()
        waiting, self._waiting = self._waiting, []
        for what in waiting:
            self._when_listed(what)

    def _draw(self) -> None:
        rows = [
            Row(
                paint.text(
                    ("☑ ", "success") if path in self._marked else "  ",
                    (one_line(label), "primary" if is_folder else ""),
                ),
                path,
                paint.text(("this whole folder" if label == "./" else "", "muted")),
            )
            for label, path, is_folder in self._listing
        ]
        self._list.set_items(rows or [Row(paint.text(("Nothing here has that name.", "muted")))], None)
        names = shorten(", ".join(path.name for path in reversed(self._marked)), _MARKED_NAMES)
        marked = f"{len(self._marked):,} marked: {names}. " if self._marked else ""
        self._summary.show(paint.text((marked + self._remark, "accent")))


def _listing(root: Path, typed: str) -> tuple[Path, Listing]:
    """The entries of the typed folder that match what follows its last slash."""
    head, tail = os.path.split(os.path.expanduser(typed.strip().strip("'\"")))
    folder = Path(os.path.normpath(root / head))
    try:
        with os.scandir(folder) as entries:
            found = [(entry.name, os.path.isdir(entry.path)) for entry in entries if fold(tail) in fold(entry.name)]
    except (OSError, ValueError):
        return folder, []
    found = [(name, is_folder) for name, is_folder in found if not name.startswith(".") or tail.startswith(".")]
    found.sort(key=lambda each: (each[0] != tail, not fold(each[0]).startswith(fold(tail)), not each[1], fold(each[0])))
    listing = [(name + ("/" if is_folder else ""), folder / name, is_folder) for name, is_folder in found]
    whole, up = [("./", folder, True)] if folder != root else [], [("../", folder.parent, True)]
    return folder, listing if tail else [*whole, *listing, *up]
