"""Choosing files for a skill's references."""

from pathlib import Path

from lamina.core.layers.skill import skill_named
from lamina.core.skills.create import plan_add_references
from lamina.tui.dialogs.convert_files import WANTED, MaterialScreen
from lamina.tui.dialogs.file_picker import FilePicker


class ReferencesScreen(FilePicker):
    def __init__(self, name: str, title: str) -> None:
        super().__init__(f"Add to {title}", "the originals are never changed", WANTED)
        self._skill, self._skill_title = name, title

    def chosen(self, sources: list[Path]) -> None:
        screen = MaterialScreen(
            f"Add to {self._skill_title}",
            sources,
            lambda memory, material: plan_add_references(memory, skill_named(memory, self._skill), material),
            is_an_exercise=False,
        )
        self.app.push_screen(screen, lambda applied: self.leave() if applied else None)
