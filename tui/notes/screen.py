"""The notes, the links that wait for one, and the registry of IDs."""

from collections.abc import Callable

from rich.text import Text
from textual.app import ComposeResult

from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import body_of, first_line
from lamina.core.layers.notes.places import is_a_page, is_an_index, shape_of
from lamina.core.layers.registry_sources import Registered
from lamina.core.messages import tr
from lamina.core.notes.api import ToDo, plan_index, plan_private_store
from lamina.core.text.markdown import Markdown
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.keys import Command
from lamina.tui.keys.notes import NOTES
from lamina.tui.notes import actions
from lamina.tui.notes.form import write_note, write_wanted_note
from lamina.tui.notes.graph import GraphScreen
from lamina.tui.notes.rows import Item, Lists, identity, notes_screen_lists
from lamina.tui.reader.backlinks import preview_reading, unwritten_note_page
from lamina.tui.reader.list_and_preview import Previewing
from lamina.tui.reader.screen import ReaderScreen
from lamina.tui.services import Services
from lamina.tui.widgets import paint
from lamina.tui.widgets.document_view import Reading, Selection
from lamina.tui.widgets.line import Line, Tabs

_ON_A_NOTE = ("change", "retag", "rename", "forget")


class NotesScreen(Previewing[Item]):
    GROUPS = (NOTES, keys.SELECTION, keys.LEAVING)

    def __init__(self) -> None:
        super().__init__()
        self._tabs = Tabs([tr("Notes"), tr("To do"), tr("Registry")])
        self._lists: Lists | None = None
        self._listed: int | None = None
        self._heading = Line(self._draw_heading, id="heading")

    @property
    def note(self) -> Document | None:
        """Return the selected note, if the selection is one."""
        item, memory = self.rows.value, self.services.memory
        document = memory.find(item.path) if isinstance(item, Registered) and memory else item
        return document if isinstance(document, Document) and is_a_page(document.file) else None

    @property
    def selection(self) -> Selection | None:
        item, locate = self.rows.value, self.services.workspace.locate
        if isinstance(item, ToDo):
            return Selection(locate(item.places[0][0]), item.places[0][1], f"[[{item.name}]]")
        if isinstance(item, Registered):
            return Selection(locate(item.path), item.line, item.id)
        return Selection(item.path, first_line(item.page), body_of(item.page)) if item else None

    def compose(self) -> ComposeResult:
        yield from (self._heading, self._tabs, self.split, self.key_bar)

    def offers(self, action: str) -> bool:
        if action in _ON_A_NOTE:
            return self.note is not None
        return self.rows.value is not None or action not in ("graph", "find")

    def bar_commands(self) -> list[Command]:
        shown = super().bar_commands()
        if isinstance(self.rows.value, ToDo):
            return keys.retitled(shown, {"new": tr("Write it")})
        return [*([keys.on_enter("Read")] if self.rows.value is not None else []), *shown]

    def on_mount(self) -> None:
        self.rows.show_waiting(tr("Reading the notes…"))
        self.memory_changed(self.services.memory)

    def memory_changed(self, memory: Memory | None) -> None:
        services = self.services
        in_background(
            self, lambda: notes_screen_lists(services.current_memory()), self._show_current_tab, replacing="lists"
        )

    def on_tabs_picked(self) -> None:
        if self._lists:
            self._show_current_tab(self._lists)

    def on_lazy_view_moved(self) -> None:
        services, item, note = self.services, self.rows.value, self.note

        def read_preview() -> Reading | None:
            memory = services.current_memory()
            if isinstance(item, ToDo):
                return unwritten_note_page(memory, item.name, item.places, NOTES.key("new"))
            document = item and memory.find(item.path if isinstance(item, Registered) else item.name)
            if isinstance(item, Registered) and not document:
                key = keys.SELECTION.key("edit")
                return Reading(
                    Markdown(
                        tr("`{id}` is defined in `{path}`. **{key}** opens it.", id=item.id, path=item.path, key=key)
                    )
                )
            return preview_reading(memory, document) if document else None

        where = shape_of(services.workspace, note.file) if note else item.path if isinstance(item, Registered) else ""
        self.preview.name_the_place(where + (tr(" · outside the project") if note and note.file.private else ""))
        self.preview.load_reading(read_preview, lambda _: item.line if isinstance(item, Registered) else None)
        self.key_bar.refresh()

    def on_lazy_view_chosen(self) -> None:
        item, memory = self.rows.value, self.services.memory
        if isinstance(item, ToDo):
            self.action_new()
        elif item and memory and (place := self.selection) and place.path:
            name = self.services.workspace.name_of(place.path)
            self.app.push_screen(ReaderScreen(name, place.line)) if memory.has(name) else self.action_edit()

    def action_tab(self, by: int) -> None:
        self._tabs.step(by)

    def action_new(self) -> None:
        item = self.rows.value
        write_wanted_note(self.services, item.name) if isinstance(item, ToDo) else write_note(self.services)

    def action_change(self) -> None:
        self._run_on_selected_note(write_note)

    def action_retag(self) -> None:
        self._run_on_selected_note(actions.retag)

    def action_rename(self) -> None:
        self._run_on_selected_note(actions.rename)

    def action_forget(self) -> None:
        self._run_on_selected_note(actions.forget)

    def action_promote(self) -> None:
        self._run_on_selected_note(actions.promote)

    def action_relate(self) -> None:
        self._run_on_selected_note(actions.relate)

    def action_erase(self) -> None:
        actions.erase(self.services)

    def action_index(self) -> None:
        """Preview updating the index of notes."""
        self.services.propose(plan_index)

    def action_private_store(self) -> None:
        """Preview making this repository a private store, or an ordinary one again."""
        self.services.propose(lambda memory: plan_private_store(memory, not memory.workspace.is_private_store))

    def action_import(self) -> None:
        from lamina.tui.notes.import_store import NoteImportScreen

        self.app.push_screen(NoteImportScreen())

    def action_graph(self) -> None:
        """Show the selected item in the graph."""
        item = self.rows.value
        self.app.push_screen(GraphScreen(item.path if isinstance(item, Registered) else item.name if item else None))

    def _run_on_selected_note(self, act: Callable[[Services, Document], object]) -> None:
        act(self.services, self.note) if self.note else self.services.tell(tr("Select a note first."))

    def _show_current_tab(self, lists: Lists) -> None:
        rows, before, self._lists = lists.rows[self._tabs.current], self._lists, lists
        self._tabs.set(lists.labels, self._tabs.current)
        if self._listed == self._tabs.current:
            self.rows.update_rows(rows, identity)
            known = {identity(row.value) for row in before.rows[self._listed] if row.value} if before else set()
            new = [index for index, row in enumerate(rows) if row.value and identity(row.value) not in known]
            if new and self.services.just_applied and not self._listed:  # the note that was just written or moved
                self.rows.jump_to(new[-1], 6)
        else:
            first = (i for i, row in enumerate(rows) if isinstance(row.value, Document) and not is_an_index(row.value))
            self.rows.set_items(rows, next(first, 0))
        self._listed = self._tabs.current
        self._heading.refresh()
        self.on_lazy_view_moved()

    def _draw_heading(self, width: int) -> Text:
        title = paint.text(
            (tr("Notes"), "heading"), (tr("  private store") if self.services.is_private_store else "", "muted")
        )
        return paint.spread(title, self._lists.meter if self._lists else Text(), width)
