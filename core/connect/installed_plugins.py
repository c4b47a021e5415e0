"""The plugins that Claude Code has installed for a project, and their skills. Their files are only read."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes import disk
from lamina.core.errors import UserError
from lamina.core.workspace.workspace import Workspace


class Plugin(NamedTuple):
    id: str
    """`name@marketplace`, as the settings have it."""
    skills: list[Path]
    """Each skill's SKILL.md."""


def installed_plugins(workspace: Workspace) -> Iterator[Plugin]:
    """Yield the plugins that are installed for the user or for this project, whether or not they are switched on."""
    listed = _field_of(workspace.homes.claude / "plugins" / "installed_plugins.json", "plugins")
    here = (None, str(workspace.root), str(workspace.checkout))
    for name, installs in listed.items() if isinstance(listed, dict) else ():
        records = (each for each in (installs if isinstance(installs, list) else [installs]) if isinstance(each, dict))
        folder = next((each.get("installPath") for each in records if each.get("projectPath") in here), None)
        if isinstance(folder, str) and os.path.isdir(folder):
            yield Plugin(name, _skill_files(Path(folder)))


def _skill_files(plugin: Path) -> list[Path]:
    """Return the skills in the plugin's `skills` folder, and in any others that its manifest names."""
    named = _field_of(plugin / ".claude-plugin" / "plugin.json", "skills")
    names = [each for each in ("skills", *(named if isinstance(named, list) else [named])) if isinstance(each, str)]
    folders = [Path(os.path.normpath(plugin / name)) for name in names]
    own = (folder for folder in folders if folder.is_relative_to(plugin) and os.path.isdir(folder))
    files = {file for folder in own for file in (folder / "SKILL.md", *folder.glob("*/SKILL.md"))}
    return sorted(filter(os.path.isfile, files))


def _field_of(path: Path, name: str) -> object:
    """Return a field of a JSON file, or None if the file is missing or damaged."""
    try:
        record = json.loads(disk.read(path, path.name) or b"{}")
    except (UserError, ValueError, RecursionError):
        return None
    return record.get(name) if isinstance(record, dict) else None
