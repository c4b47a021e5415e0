"""Choosing a vector store's export, to bring in as notes."""

from pathlib import Path

from lamina.core.changes.changeset import ChangeSet
from lamina.core.checks.resolve import Resolution
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.writer import Filing
from lamina.core.messages import to_translate, tr
from lamina.core.notes.api import plan_import, read_export_file
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.tui import keys
from lamina.tui.dialogs.file_picker import FilePicker
from lamina.tui.keys.dialogs import FILES
from lamina.tui.keys.notes import NOTE_IMPORT

_TAGS = (Sensitivity.INTERNAL, Sensitivity.SENSITIVE, Sensitivity.PRIVATE, Sensitivity.SECRET, Sensitivity.PUBLIC)
_OUTCOMES = {
    None: to_translate("A record that contradicts the memory is left out ({key})."),
    Resolution.SUPERSEDE: to_translate("A record that contradicts the memory replaces it ({key})."),
    Resolution.KEEP_BOTH: to_translate("A record that contradicts the memory is kept beside it ({key})."),
}


class NoteImportScreen(FilePicker):
    GROUPS = (FILES, NOTE_IMPORT, keys.LEAVING)

    def __init__(self) -> None:
        super().__init__(
            tr("Import notes"), tr("one for each memory"), tr("A vector memory store: JSON, JSON Lines or SQLite")
        )
        self._tag = self._outcome = 0

    def on_mount(self) -> None:
        self._show_settings()

    def action_tag(self) -> None:
        """Switch to the next sensitivity for the new notes."""
        self._tag = (self._tag + 1) % len(_TAGS)
        self._show_settings()

    def action_settle(self) -> None:
        """Go to the next way of handling a record that contradicts the memory."""
        self._outcome = (self._outcome + 1) % len(_OUTCOMES)
        self._show_settings()

    def chosen(self, sources: list[Path]) -> None:
        """Preview importing the picked files as notes."""
        level, resolution = _TAGS[self._tag], list(_OUTCOMES)[self._outcome]

        def plan_notes_from_exports(memory: Memory) -> ChangeSet:
            memos = [memo for source in sources for memo in read_export_file(source)]
            return plan_import(memory, memos, Filing(), level, resolution)

        self.services.propose(plan_notes_from_exports, self.leave)

    def _show_settings(self) -> None:
        outcome = tr(list(_OUTCOMES.values())[self._outcome], key=NOTE_IMPORT.key("settle"))
        tagged = tr("Tagged {name} ({key}).", name=_TAGS[self._tag].name, key=NOTE_IMPORT.key("tag"))
        self.remark(f"{tagged} {outcome}")
