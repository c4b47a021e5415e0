"""Starting a course from a claude.ai export: first its files, then which Project."""

from pathlib import Path

from lamina.core.messages import tr, tr_count
from lamina.core.sessions.claude_ai_projects import ExportedProject, exported_projects
from lamina.core.setup.api import plan_seed
from lamina.tui.background import in_background
from lamina.tui.dialogs.file_picker import FilePicker
from lamina.tui.dialogs.picker import Option, Picker


class SeedScreen(FilePicker):
    def __init__(self) -> None:
        super().__init__(
            tr("Start from claude.ai"), tr("a Project becomes a course"), tr("The export's ZIPs or folder")
        )

    def chosen(self, sources: list[Path]) -> None:
        """Read the export, and ask which Project to start from."""
        in_background(self, lambda: exported_projects(sources), self._ask_which)

    def _ask_which(self, projects: list[ExportedProject]) -> None:
        options = [
            Option(each.name, each, tr_count("{count:,} document", "{count:,} documents", len(each.documents)))
            for each in projects
        ]
        intro = tr("Claude's memories stay personal, and out of git. You see every file first.")
        self.services.push_screen(Picker(tr("Which Project?"), options, intro=intro), self._propose)

    def _propose(self, project: ExportedProject | None) -> None:
        if project:
            self.services.propose(lambda memory: plan_seed(memory, project), self.leave)
