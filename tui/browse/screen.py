"""Every layer's files, with the journal as a timeline."""

from dataclasses import dataclass
from datetime import date

from rich.text import Text
from textual.app import ComposeResult

from lamina.core.checks.budget import meter_for
from lamina.core.exercises.api import plan_restore
from lamina.core.layers.document import Document
from lamina.core.layers.exercise import exercise_record, shelf_folder
from lamina.core.layers.journal.entries import entries
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr
from lamina.core.text.display import one_line
from lamina.core.text.tokens import compact
from lamina.core.workspace.layer import Layer
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.exercises.cycle import offer_next_exercise
from lamina.tui.keys import Command
from lamina.tui.keys.search import BROWSE
from lamina.tui.reader.screen import ReaderScreen
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import DocumentView, Selection
from lamina.tui.widgets.line import Tabs
from lamina.tui.widgets.rows import Row, RowList, hint, invitation
from lamina.tui.widgets.split import Split

_MONTHS = to_translate("January February March April May June July August September October November December")
_WEEKDAYS = to_translate("Mon Tue Wed Thu Fri Sat Sun")
# What fills each layer, and the home screen's command for it.
_HOW_TO_FILL = {
    Layer.STATUS: (to_translate("{} wraps up, which writes one."), "wrap_up"),
    Layer.EXERCISE: (to_translate("{} loads one."), "load"),
    Layer.JOURNAL: (to_translate("{} writes an entry."), "journal"),
    Layer.SKILL: (to_translate("{} opens the skills, where you can start one."), "skill"),
    Layer.NOTES: (to_translate("{} opens the notes, where you can write one."), "notes"),
    Layer.INSTINCTS: (to_translate("{} shows the instincts in your sessions, which you can keep here."), "instincts"),
    Layer.SESSIONS: (
        to_translate("Saved chats in sessions/ show here. {} lists Claude Code's transcripts."),
        "sessions",
    ),
}


@dataclass(frozen=True)
class Spot:
    """The lines of a document that a row stands for."""

    document: Document
    start: int = 0
    stop: int | None = None


class BrowseScreen(Base[None]):
    GROUPS = (BROWSE, keys.SELECTION, keys.LEAVING)

    def __init__(self) -> None:
        super().__init__()
        self._layers = list(Layer)
        self._tabs = Tabs([tr(layer) for layer in self._layers])
        self._tabs.current = self._layers.index(Layer.JOURNAL)
        self._list = RowList[Spot](classes="box minor")
        self._preview = DocumentView(classes="box major", focusable=False, has_cursor=False)
        self._listed: Layer | None = None

    @property
    def selection(self) -> Selection | None:
        spot = self._list.value
        if spot is None:
            return None
        lines = spot.document.page.lines[spot.start : spot.stop]
        return Selection(spot.document.path, spot.start + 1, "\n".join(lines))

    @property
    def viewer(self) -> DocumentView:
        return self._preview

    def compose(self) -> ComposeResult:
        yield from (self.heading(tr("Browse")), self._tabs, Split(self._list, self._preview), self.key_bar)

    def offers(self, action: str) -> bool:
        return action != "restore" or self._selected_shelf() is not None

    def bar_commands(self) -> list[Command]:
        own, selection = (super().bar_commands(), [each._replace(in_bar=True) for each in keys.SELECTION.commands[:3]])
        if self._list.value is None:
            return own
        return [keys.on_enter("Read"), *own[:-2], *selection, *own[-2:]]

    def on_mount(self) -> None:
        if memory := self.services.memory:
            filled = [index for index, layer in enumerate(self._layers) if memory.files(layer)]
            self._tabs.current = self._tabs.current if self._tabs.current in filled else next(iter(filled), 0)
            self.call_after_refresh(self.memory_changed, memory)  # listing would slow the first frame down

    def memory_changed(self, memory: Memory) -> None:
        labels = [f"{tr(layer)} {len(memory.files(layer)) or ''}".strip() for layer in self._layers]
        self._tabs.set(labels, self._tabs.current)
        self.on_tabs_picked()

    def on_tabs_picked(self) -> None:
        services, layer = self.services, self._layers[self._tabs.current]
        in_background(
            self,
            lambda: _layer_rows(services.current_memory(), layer),
            lambda rows: self._show_rows(layer, rows),
            replacing="list",
        )

    def on_lazy_view_moved(self) -> None:
        spot = self._list.value
        self._preview.name_the_place(spot.document.name if spot else "")
        self._preview.load(spot.document.name, spot.start + 1) if spot else self._preview.clear()
        self.key_bar.refresh()

    def on_lazy_view_chosen(self) -> None:
        if spot := self._list.value:
            self.app.push_screen(ReaderScreen(spot.document.name, spot.start + 1))

    def action_layer(self, by: int) -> None:
        """Go to the next or previous layer's tab."""
        self._tabs.step(by)

    def action_restore(self) -> None:
        """Preview restoring the archived exercise that the selected file belongs to."""
        if shelf := self._selected_shelf():
            self.services.propose(
                lambda memory: plan_restore(memory, shelf), lambda: offer_next_exercise(self.services)
            )
        else:
            self.services.tell(tr("Select a file of an archived exercise first."))

    def _selected_shelf(self) -> str | None:
        """Return the archive folder's name if the selected file belongs to an archived exercise."""
        spot, memory = self._list.value, self.services.memory
        if spot is None or memory is None or spot.document.layer is not Layer.ARCHIVE:
            return None
        shelves = (past.shelf for past in exercise_record(memory).archived)
        return next(
            (shelf for shelf in shelves if spot.document.path.is_relative_to(shelf_folder(memory, shelf))), None
        )

    def _show_rows(self, layer: Layer, rows: list[Row[Spot]]) -> None:
        if layer is self._listed:
            self._list.update_rows(rows, lambda spot: (spot.document.name, spot.start))
        else:
            self._list.set_items(rows)
        self._listed = layer
        self._list.border_title = paint.title(tr("Timeline") if layer is Layer.JOURNAL else tr(layer).capitalize())
        self.on_lazy_view_moved()


def _layer_rows(memory: Memory, layer: Layer) -> list[Row[Spot]]:
    rows = _journal_timeline_rows(memory) if layer is Layer.JOURNAL else []
    folder = None
    for document in memory.documents(layer):
        if layer is Layer.JOURNAL and not document.describes_its_folder:
            continue
        parent, _, name = document.name.rpartition("/")
        if name.lower() == "skill.md" and parent:
            parent, _, skill = parent.rpartition("/")
            name = f"{skill}/{name}"
        if parent != folder and (parent or rows):
            heading = tr("Private, outside the project") if document.file.private else f"{parent or '.'}/"
            rows.append(Row(paint.muted(heading)))
        folder = parent
        rows.append(
            Row(paint.text(" ", one_line(name), _tag_marks(document)), Spot(document), _size_label(memory, document))
        )
    return rows or [_empty_layer_hint(layer)]


def _empty_layer_hint(layer: Layer) -> Row[Spot]:
    if layer is Layer.ARCHIVE:
        return hint(tr("Nothing in the archive yet. Retired text and cleared exercises come here."))
    how, action = _HOW_TO_FILL.get(layer, (to_translate("{} remembers something."), "remember"))
    return invitation(tr("Nothing in {layer} yet.", layer=tr(layer)) + f" {tr(how)}", action)


def _journal_timeline_rows(memory: Memory) -> list[Row[Spot]]:
    rows: list[Row[Spot]] = []
    month = None
    for entry in reversed(entries(memory)):
        if (label := _month_of(entry.date) if entry.date else tr("Undated")) != month:
            rows.append(Row(paint.text((month := label, "subheading"))))
        day = f"{tr(_WEEKDAYS).split()[entry.date.weekday()]} {entry.date.day:>2}" if entry.date else ""
        line = paint.text(
            (f"{day:>7} ", "muted"), ("● ", "primary"), one_line(entry.summary), _tag_marks(entry.document)
        )
        rows.append(Row(line, Spot(entry.document, entry.start, entry.stop)))
    return rows


def _month_of(day: date) -> str:
    return tr("{month} {year}", month=tr(_MONTHS).split()[day.month - 1], year=day.year)


def _tag_marks(document: Document) -> Text:
    tag = f" {document.sensitivity.name}" if document.sensitivity.is_restricted else ""
    return paint.text((tag, "secondary"), (" ⚠" if document.notices else "", "warning"))


def _size_label(memory: Memory, document: Document) -> Text:
    meter = meter_for(document.layer, document.path, document.page.text, memory.workspace.config.budgets)
    return paint.gauge(meter, 4) if meter else paint.muted(tr("~{tokens} tokens", tokens=compact(document.tokens)))
