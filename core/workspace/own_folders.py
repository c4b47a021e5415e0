"""The user's own memory outside the workspace: Claude Code's folders and those of its add-ons."""

import os
from collections.abc import Iterator
from pathlib import Path

from lamina.core.workspace.homes import real_path
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.user_places import ecc_homunculus, project_instincts, usual_auto_memory
from lamina.core.workspace.workspace import Workspace


def own_folders(workspace: Workspace) -> Iterator[tuple[Layer, Path]]:
    claude = workspace.homes.claude
    yield Layer.PERSONAL, claude / "CLAUDE.md"
    yield Layer.PERSONAL, claude / "rules"
    yield from ((Layer.PERSONAL, path) for path in _auto_memory(workspace))
    yield Layer.PERSONAL, claude / "skills" / "learned"
    yield Layer.SKILL, claude / "skills"
    for homunculus in (claude / "homunculus", ecc_homunculus()):
        yield Layer.INSTINCTS, homunculus / "instincts"
        yield from ((Layer.INSTINCTS, each) for each in project_instincts(homunculus, workspace.root))


def _auto_memory(workspace: Workspace) -> list[Path]:
    """Return the auto memory's folder. Of one in the project, only its plain files: its links are not the user's."""
    moved = workspace.moved_auto_memory()
    if moved is None or not workspace.follows(moved):
        return [usual_auto_memory(workspace.homes, workspace.root)]
    if moved.folder.is_relative_to(workspace.root):
        return [path for path in moved.folder.rglob("*.md") if os.path.isfile(path) and real_path(str(path)) == path]
    return [moved.folder]
