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
from lamina.core.workspace.storage import NewerFormat, Record, load_any_version, save_record
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES, Workspace

_WRITTEN = "written.json"


class Allowed:
    """Answers by a file's name in the workspace, with its links followed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def __contains__(self, name: str) -> bool:
        return self.by_the_user(name) or _digest(name) in self._written

    def by_the_user(self, name: str) -> bool:
        """An allowed folder covers the Markdown in it, and other files whose name puts them in a layer."""
        if name in self._listed:
            return True
        is_covered = name.lower().endswith(MARKDOWN_SUFFIXES) or patterns.layer_of(fold(name)) is not None
        return is_covered and name.startswith(tuple(each for each in self._listed if each.endswith("/")))

    @cached_property
    def _listed(self) -> set[str]:
        return names_in(load_any_version(allowed_list(self._workspace)))

    @cached_property
    def _written(self) -> set[str]:
        return _written(self._workspace)


def allowed_list(workspace: Workspace) -> Path:
    """Return the user's list. It is among the private notes, where a change set can write it and undo can reach it."""
    return workspace.private_notes / ".allowed.json"


def names_in(record: Record | None) -> set[str]:
    names = (record or {}).get("files")
    return set(map(str, names)) if isinstance(names, list) else set()


def note_written(workspace: Workspace, exists: Mapping[Path, bool]) -> None:
    """Record the files that a change set writes, and drop those that it removes."""
    named = {workspace.name_of(workspace.writable(path)): is_there for path, is_there in exists.items()}
    if named := {name: is_there for name, is_there in named.items() if not is_outside(name) and not _is_usual(name)}:
        known = _written(workspace)
        if (now := _after(known, named.items())) != known:
            _save(workspace, now)


def _is_usual(name: str) -> bool:
    return name.lower().endswith(MARKDOWN_SUFFIXES) and patterns.layer_of(fold(name)) is not None


def _written(workspace: Workspace) -> set[str]:
    """Read the record. Where there is none yet, the undo history says what Lamina wrote."""
    if (record := load_any_version(workspace.data / _WRITTEN)) is not None:
        return names_in(record)
    entries = [path for path in (workspace.data / "history").glob("*.json") if path.stem.isdecimal()]
    found: set[str] = set()
    for entry in filter(None, map(load_any_version, sorted(entries, key=lambda path: int(path.stem)))):
        with suppress(LookupError, TypeError, AttributeError):  # a damaged entry
            if entry.get("undone_at") is None:
                found = _after(found, ((each["path"], each["after"] is not None) for each in entry["changes"]))
    if entries:
        _save(workspace, found)
    return found


def _after(known: set[str], changes: Iterable[tuple[str, bool]]) -> set[str]:
    digests = {_digest(name): is_there for name, is_there in changes}
    return {digest for digest in known | digests.keys() if digests.get(digest, True)}


def _save(workspace: Workspace, digests: set[str]) -> None:
    with suppress(OSError, NewerFormat):  # looking must work when the data folder is read-only
        save_record(workspace.data / _WRITTEN, {"files": sorted(digests)}, durable=False)


def _digest(name: str) -> str:
    """A file's name may be made of its words, so it is not kept in the clear."""
    return hashlib.sha256(name.encode("utf-8", "surrogatepass")).hexdigest()[:20]
