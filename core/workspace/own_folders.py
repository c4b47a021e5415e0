"""The user's own memory outside the workspace: Claude Code's folders and those of its add-ons."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lamina.core.workspace.allowed_files import allowed_list, names_in
from lamina.core.workspace.homes import real_path
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.storage import load_any_version
from lamina.core.workspace.user_places import auto_memory_set_in, ecc_homunculus, setting_in, usual_auto_memory
from lamina.core.workspace.workspace import Workspace

_PROJECT_SETTINGS = (".claude/settings.local.json", ".claude/settings.json")


class MovedAutoMemory(NamedTuple):
    """Where a project's Claude Code settings put the auto memory. They are untrusted, so the user must allow it."""

    settings: str
    folder: Path

    @property
    def entry(self) -> str:
        """Its line in the list of what the user allowed, which no git-ignored file can have."""
        return f"//auto memory/{self.folder.as_posix()}"


def own_folders(workspace: Workspace) -> Iterator[tuple[Layer, Path]]:
    claude = workspace.homes.claude
    yield Layer.PERSONAL, claude / "CLAUDE.md"
    yield Layer.PERSONAL, claude / "rules"
    yield from ((Layer.PERSONAL, path) for path in _auto_memory(workspace))
    yield Layer.PERSONAL, claude / "skills" / "learned"
    yield Layer.SKILL, claude / "skills"
    for homunculus in (claude / "homunculus", ecc_homunculus()):
        yield Layer.INSTINCTS, homunculus / "instincts"
        for project in homunculus.glob("projects/*/project.json"):
            if setting_in(project, "root") == str(workspace.root):
                yield Layer.INSTINCTS, project.parent / "instincts"


def moved_auto_memory(workspace: Workspace) -> MovedAutoMemory | None:
    """Return where the project's settings move the auto memory, if that is not where the user has it anyway."""
    for name in _PROJECT_SETTINGS:
        path = workspace.root / name
        if os.path.isfile(path) and workspace.holds(path) and (named := auto_memory_set_in(path)):
            folder = real_path(str(named))
            usual = real_path(str(usual_auto_memory(workspace.homes, workspace.root)))
            return None if folder == usual else MovedAutoMemory(name, folder)
    return None


def is_followed(workspace: Workspace, moved: MovedAutoMemory) -> bool:
    """True if the user has allowed this very folder for this project."""
    return moved.entry in names_in(load_any_version(allowed_list(workspace)))


def _auto_memory(workspace: Workspace) -> list[Path]:
    """Return the auto memory's folder. Of one in the project, only its plain files: its links are not the user's."""
    moved = moved_auto_memory(workspace)
    if moved is None or not is_followed(workspace, moved):
        return [usual_auto_memory(workspace.homes, workspace.root)]
    if moved.folder.is_relative_to(workspace.root):
        return [path for path in moved.folder.rglob("*.md") if os.path.isfile(path) and real_path(str(path)) == path]
    return [moved.folder]
