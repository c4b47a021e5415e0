"""The tags that restricted files were last seen with. A session that read one outlasts it, and must stay hidden."""

import hashlib
import os
import posixpath
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.workspace.storage import NewerFormat, load_any_version, save_record
from lamina.core.workspace.workspace import Workspace

_RECORD = "past-tags.json"
_VEIL = ".veiled"


def veiled(name: str) -> str:
    """A note's name may be made of its words, so only its folder is kept in the clear. A pattern stays a pattern."""
    folder, file_name = posixpath.split(name)
    if "*" in file_name:
        return posixpath.join(folder, "**" if "**" in file_name else "*")
    return posixpath.join(folder, hashlib.sha256(file_name.encode("utf-8", "replace")).hexdigest()[:20] + _VEIL)


def is_veiled(name: str) -> bool:
    return name.endswith(_VEIL)


def note_tags(workspace: Workspace, seen: Mapping[Path, Sensitivity]) -> None:
    """Record the files that are restricted now, and drop those that no longer are."""
    known = _recorded(workspace)
    levels: dict[str, Sensitivity] = {}
    for path, level in seen.items():
        if known or level.is_restricted:
            key = veiled(workspace.name_in_the_project(path))
            levels[key] = max(level, levels.get(key, level))
    if (tags := {key: level for key, level in (known | levels).items() if level.is_restricted}) != known:
        with suppress(OSError, NewerFormat):  # looking must work on a full disk, and the next look tries again
            workspace.register(looking=True)
            save_record(workspace.data / _RECORD, {"tags": {key: level.name for key, level in tags.items()}})


def departed_tags(workspace: Workspace) -> dict[str, Sensitivity]:
    """By veiled name, the restricted files that are not in the project now."""

    @cache
    def present(folder: str) -> set[str]:
        try:
            return {veiled(posixpath.join(folder, name)) for name in os.listdir(workspace.locate(folder))}
        except (OSError, ValueError):
            return set()

    return {key: level for key, level in _recorded(workspace).items() if key not in present(posixpath.dirname(key))}


def last_tag(workspace: Workspace, path: Path) -> Sensitivity:
    return _recorded(workspace).get(veiled(workspace.name_in_the_project(path)), Sensitivity.INTERNAL)


def _recorded(workspace: Workspace) -> dict[str, Sensitivity]:
    tags = (load_any_version(workspace.data / _RECORD) or {}).get("tags")
    named = tags.items() if isinstance(tags, dict) else ()
    return {key: Sensitivity.__members__.get(str(level), Sensitivity.UNREADABLE) for key, level in named}
