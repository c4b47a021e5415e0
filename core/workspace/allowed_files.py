"""Records which git-ignored files may be memory: those that Lamina wrote, and those that the user allowed.

Both records are in the user's data folder, so a clone cannot supply them.
"""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from lamina.core.text.words import fold
from lamina.core.workspace import patterns
from lamina.core.workspace.layer import is_outside
from lamina.core.workspace.storage import NewerFormat, load_any_version, names_in, save_record
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES, Workspace

_WRITTEN = "written.json"


class Allowed:
    """The git-ignored files that may be memory. Ask with `name in allowed`, by the name with its links followed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def __contains__(self, name: str) -> bool:
        return self.by_the_user(name) or _digest(name) in self._written_digests

    def by_the_user(self, name: str) -> bool:
        """True if the user allowed this file, or its folder and it is Markdown or has a name of some layer."""
        if name in self._user_list:
            return True
        is_covered = name.lower().endswith(MARKDOWN_SUFFIXES) or patterns.layer_of(fold(name)) is not None
        return is_covered and name.startswith(tuple(each for each in self._user_list if each.endswith("/")))

    @cached_property
    def _user_list(self) -> set[str]:
        return names_in(load_any_version(self._workspace.allowed_list))

    @cached_property
    def _written_digests(self) -> set[str]:
        return _written_digests(self._workspace)


def note_written(workspace: Workspace, exists: Mapping[Path, bool]) -> None:
    """Record the files that a change set writes, and drop those that it removes."""
    named = {workspace.name_of(workspace.writable(path)): is_there for path, is_there in exists.items()}
    if named := {
        name: is_there for name, is_there in named.items() if not is_outside(name) and not _is_markdown_in_a_layer(name)
    }:
        known = _written_digests(workspace)
        if (now := _apply_changes(known, named.items())) != known:
            _save_written(workspace, now)


def _is_markdown_in_a_layer(name: str) -> bool:
    return name.lower().endswith(MARKDOWN_SUFFIXES) and patterns.layer_of(fold(name)) is not None


def _written_digests(workspace: Workspace) -> set[str]:
    """Return the hashed names of the files that Lamina wrote: from the record, or else from the undo history."""
    if (record := load_any_version(workspace.data / _WRITTEN)) is not None:
        return names_in(record)
    entries = [path for path in (workspace.data / "history").glob("*.json") if path.stem.isdecimal()]
    found: set[str] = set()
    for entry in filter(None, map(load_any_version, sorted(entries, key=lambda path: int(path.stem)))):
        with suppress(LookupError, TypeError, AttributeError):  # a damaged entry
            if entry.get("undone_at") is None:
                found = _apply_changes(found, ((each["path"], each["after"] is not None) for each in entry["changes"]))
    if entries:
        _save_written(workspace, found)
    return found


def _apply_changes(known: set[str], changes: Iterable[tuple[str, bool]]) -> set[str]:
    """Return the name hashes, plus those of the written files and less those of the removed ones."""
    digests = {_digest(name): is_there for name, is_there in changes}
    return {digest for digest in known | digests.keys() if digests.get(digest, True)}


def _save_written(workspace: Workspace, digests: set[str]) -> None:
    with suppress(OSError, NewerFormat):  # looking must work when the data folder is read-only
        save_record(workspace.data / _WRITTEN, {"files": sorted(digests)}, durable=False)


def _digest(name: str) -> str:
    """Hash a file's name. It may be made of the file's words, so it is not kept in the clear."""
    return hashlib.sha256(name.encode("utf-8", "surrogatepass")).hexdigest()[:20]
