"""Remembers the last tag of each restricted file, so that sessions that read it stay hidden once it is gone."""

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
_HASHED_SUFFIX = ".veiled"


def with_hashed_name(name: str) -> str:
    """Hash a file's name, which may be made of its words, and keep its folder in the clear. A glob stays a glob."""
    folder, file_name = posixpath.split(name)
    if "*" in file_name:
        return posixpath.join(folder, "**" if "**" in file_name else "*")
    return posixpath.join(
        folder, hashlib.sha256(file_name.encode("utf-8", "replace")).hexdigest()[:20] + _HASHED_SUFFIX
    )


def has_hashed_name(name: str) -> bool:
    """True if this is a hashed file name."""
    return name.endswith(_HASHED_SUFFIX)


def note_tags(workspace: Workspace, seen: Mapping[Path, Sensitivity]) -> None:
    """Record the files that are restricted now, and drop those that no longer are."""
    known = _load_tags(workspace)
    levels: dict[str, Sensitivity] = {}
    for path, level in seen.items():
        if known or level.is_restricted:
            key = with_hashed_name(workspace.name_in_the_project(path))
            levels[key] = max(level, levels.get(key, level))
    if (tags := {key: level for key, level in (known | levels).items() if level.is_restricted}) != known:
        with suppress(OSError, NewerFormat):  # looking must work on a full disk, and the next look tries again
            workspace.register(looking=True)
            save_record(workspace.data / _RECORD, {"tags": {key: level.name for key, level in tags.items()}})


def tags_of_missing_files(workspace: Workspace) -> dict[str, Sensitivity]:
    """Return the tags of the restricted files that are no longer in the project, by hashed name."""

    @cache
    def hashed_names_in(folder: str) -> set[str]:
        try:
            return {with_hashed_name(posixpath.join(folder, name)) for name in os.listdir(workspace.locate(folder))}
        except (OSError, ValueError):
            return set()

    return {
        key: level for key, level in _load_tags(workspace).items() if key not in hashed_names_in(posixpath.dirname(key))
    }


def last_tag(workspace: Workspace, path: Path) -> Sensitivity:
    """Return the restricted tag that a file was last seen with, or else INTERNAL."""
    return _load_tags(workspace).get(with_hashed_name(workspace.name_in_the_project(path)), Sensitivity.INTERNAL)


def _load_tags(workspace: Workspace) -> dict[str, Sensitivity]:
    tags = (load_any_version(workspace.data / _RECORD) or {}).get("tags")
    named = tags.items() if isinstance(tags, dict) else ()
    return {key: Sensitivity.__members__.get(str(level), Sensitivity.UNREADABLE) for key, level in named}
