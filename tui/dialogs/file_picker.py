"""Choosing files or a folder, by typing a path or walking to it."""

import os
from pathlib import Path
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult

from lamina.core.messages import tr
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


class Entry(NamedTuple):
    label: str
    path: Path
    is_folder: bool
    remark: str = ""


Listing = list[Entry]


class FilePicker(Base[None]):
    CSS_PATH = Path(__file__).with_suffix(".tcss")
    GROUPS: ClassVar[tuple[keys.Group, ...]] = (FILES, keys.LEAVING)

    def __init__(self, title: str, detail: str, wanted: str) -> None:
        super().__init__()
        self._heading = self.heading(title, detail)
        self._path = Field(placeholder=tr("Type a path, or choose below. ~/ and ../ work."), id="path")
        self._path.border_title = paint.title(tr(wanted))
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

        def list_entries() -> tuple[Path, Listing]:
            folder, listing = _list_folder(root, typed)
            return folder, self.with_more(typed, listing)

        in_background(self, list_entries, lambda found: self._show_listing(typed, *found), replacing="list")

    def with_more(self, typed: str, listing: Listing) -> Listing:
        """Return a folder's matching entries with whatever else a subclass finds. It runs in the background."""
        return listing

    @property
    def selected(self) -> Entry | None:
        """The entry that is being chosen, unless some are marked."""
        return self._listing[self._list.cursor] if self._listing and not self._marked else None

    def on_lazy_view_chosen(self) -> None:
        self._act_when_listed("enter")

    def action_step(self, by: int) -> None:
        self._list.action_move(by)

    def action_page(self, by: int) -> None:
        self._list.action_page(by)

    def action_enter(self) -> None:
        """Go into the selected folder, or take the marked or selected files."""
        self._act_when_listed("enter")

    def action_mark(self) -> None:
        self._act_when_listed("mark")

    def action_go_on(self) -> None:
        """Take the marked files, or else the selected one."""
        self._act_when_listed("load")

    def chosen(self, sources: list[Path]) -> None:
        """Handle the paths that the user has chosen. Subclasses implement it."""
        raise NotImplementedError

    def remark(self, text: str) -> None:
        """Show a remark under the list."""
        self._remark = text
        self._draw_entries()

    def _act_when_listed(self, what: str) -> None:
        """Mark, enter or take the selected entry, once the typed path is listed: a paste and Enter arrive together."""
        if self._listed_for != self._path.value:
            self._waiting.append(what)
            return
        label, path, is_folder, _ = self._listing[self._list.cursor] if self._listing else ("", None, False, "")
        if what == "mark" and path:
            others = [each for each in self._marked if each != path]
            self._marked = others if path in self._marked else [*others, path]
            self._draw_entries()
            self._list.action_move(1)
        elif what == "enter" and path and is_folder and label != "./":
            root = self.services.workspace.root
            self._path.value = "" if path == root else os.path.join(self.services.workspace.name_of(path), "")
            self._path.action_end()
        elif sources := [*self._marked] or ([path] if path else []):
            self.chosen(sources)

    def _show_listing(self, typed: str, folder: Path, listing: Listing) -> None:
        self._listing, self._listed_for = listing, typed
        self._list.name_the_place(str(folder))
        self._list.set_items([])
        self._draw_entries()
        waiting, self._waiting = self._waiting, []
        for what in waiting:
            self._act_when_listed(what)

    def _draw_entries(self) -> None:
        rows = []
        for label, path, is_folder, remark in self._listing:
            mark = paint.text(("☑ ", "success") if path in self._marked else "  ")
            name = paint.text(mark, (one_line(label), "primary" if is_folder else ""))
            rows.append(Row(name, path, paint.muted(tr("this whole folder") if label == "./" else remark)))
        self._list.set_items(rows or [Row(paint.muted(tr("Nothing here has that name.")))], None)
        names = shorten(", ".join(path.name for path in reversed(self._marked)), _MARKED_NAMES)
        marked = tr("{number:,} marked: {names}. ", number=len(self._marked), names=names) if self._marked else ""
        self._summary.show(paint.text((marked + self._remark, "accent")))


def _list_folder(root: Path, typed: str) -> tuple[Path, Listing]:
    """Return the typed folder, and its entries that match what follows the last slash."""
    head, tail = os.path.split(os.path.expanduser(typed.strip().strip("'\"")))
    folder = Path(os.path.normpath(root / head))
    try:
        with os.scandir(folder) as entries:
            found = [(entry.name, os.path.isdir(entry.path)) for entry in entries if fold(tail) in fold(entry.name)]
    except (OSError, ValueError):
        return folder, []
    found = [(name, is_folder) for name, is_folder in found if not name.startswith(".") or tail.startswith(".")]
    found.sort(key=lambda each: (each[0] != tail, not fold(each[0]).startswith(fold(tail)), not each[1], fold(each[0])))
    listing = [Entry(name + ("/" if is_folder else ""), folder / name, is_folder) for name, is_folder in found]
    whole, up = [Entry("./", folder, True)] if folder != root else [], [Entry("../", folder.parent, True)]
    return folder, listing if tail else [*whole, *listing, *up]
