"""Choosing the files of an exercise."""

from pathlib import Path

from lamina.core.flows.rotate import plan_load
from lamina.tui import commands
from lamina.tui.commands.material import FILES, LOAD
from lamina.tui.screens.checklist import offer_checklist
from lamina.tui.screens.file_picker import FilePicker
from lamina.tui.screens.prompt import Prompt


class LoadScreen(FilePicker):
    GROUPS = (FILES, LOAD, commands.LEAVING)

    def __init__(self) -> None:
        super().__init__(
            "Load an exercise", "the files are copied, never changed", "Markdown, text or code: files or a folder"
        )
        self._title = ""

    def action_name(self) -> None:
        def changed(title: str) -> None:
            self._title = title
            self.remark(f"Title: {title}" if title else "")

        self.app.push_screen(Prompt("The exercise's title", self._title, changed, one_line=True))

    def chosen(self, sources: list[Path]) -> None:
        title = self._title
        self.lamina.propose(lambda memory: plan_load(memory, sources, title), self._loaded)

    def _loaded(self) -> None:
        self.leave()
        offer_checklist(self.lamina)
