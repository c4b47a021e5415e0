"""The user's own memory outside the workspace: Claude Code's folders and those of its add-ons."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from lamina.core.workspace.checkout import checkout_top
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.workspace import Workspace


def own_folders(workspace: Workspace) -> Iterator[tuple[Layer, Path]]:
    claude = workspace.homes.claude
    yield Layer.PERSONAL, claude / "CLAUDE.md"
    yield Layer.PERSONAL, claude / "rules"
    yield Layer.PERSONAL, _auto_memory(workspace)
    yield Layer.PERSONAL, claude / "skills" / "learned"
    yield Layer.SKILL, claude / "skills"
    for homunculus in (claude / "homunculus", _ecc_homunculus()):
        yield Layer.INSTINCTS, homunculus / "instincts"
        for project in homunculus.glob("projects/*/project.json"):
            if _setting(project, "root") == str(workspace.root):
                yield Layer.INSTINCTS, project.parent / "instincts"


def _auto_memory(workspace: Workspace) -> Path:
    # Only the user's own settings may move it: the project's settings are untrusted.
    moved = os.path.expanduser(_setting(workspace.homes.claude / "settings.json", "autoMemoryDirectory") or "")
    if os.path.isabs(moved):  # Claude Code takes no other
        return Path(moved)
    repository = checkout_top(workspace.root) or workspace.root  # all its folders share one
    return workspace.homes.claude_project(repository) / "memory"


def _ecc_homunculus() -> Path:
    data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"
    return Path(os.environ.get("CLV2_HOMUNCULUS_DIR") or Path(data) / "ecc-homunculus")


def _setting(path: Path, key: str) -> str | None:
    try:
        value = json.loads(path.read_bytes()).get(key)
    except (OSError, ValueError, AttributeError, RecursionError):
        return None
    return value if isinstance(value, str) else None
