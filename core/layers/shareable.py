"""Which files may travel, by sync, commit or publication, and what each is called on a sync's remote."""

import os
import tempfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lamina.core import limits
from lamina.core.layers.indexes import JSON_INDEX
from lamina.core.layers.memory import Memory
from lamina.core.text.conflict_marks import original_of
from lamina.core.text.regex import regex
from lamina.core.text.words import fold
from lamina.core.workspace import patterns
from lamina.core.workspace.discovery import discover
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.place import Place
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES, Workspace

PRIVATE = ".lamina/private/"
"""Stands for the folder of restricted notes, which is somewhere else on each machine."""
PERSONAL = ".lamina/personal/"
"""Stands for the user's own memory outside the project, which travels only if they say so."""
GLOBAL_LESSONS = f"{PERSONAL}lessons.md"
MANIFEST = ".lamina/sync.json"
MAX_SIZE = limits.SYNCED_FILE_BYTES

_PERSONAL_SUFFIXES = (*MARKDOWN_SUFFIXES, ".yaml", ".yml")
_OWN_RECORD = regex(r"\.lamina/(?:\w[\w-]*\.(?:json|toml|md)|\.gitignore)")
# These keep archived text out of git, on every machine that has the text.
_ARCHIVE_RULES = regex(r"\.lamina/archive/(?:ignored|exercises/\w[\w-]*)/\.gitignore")
_UNSAFE = regex(
    r"(?i)[\x00-\x1f\x7f\\]|(?:^|/)(?:\.{0,2}|\.git[. ]*|git~1|\.hg|\.svn|node_modules|site-packages|\.venv)(?:/|$)"
    r"|(?:^|/)\.[^/]*$"
    r"|^[a-z]:"  # on Windows, another drive
    # No configured path makes these memory: other programs act on what is in them.
    r"|^(?:\.claude/(?:agents|commands|hooks|output-styles)|\.github|\.husky|\.vscode|\.cursor)/"
)


def sync_home(workspace: Workspace) -> Path:
    """Return the folder that holds the sync's state and its copy of the remote."""
    return workspace.data / "sync"


def is_record(name: str) -> bool:
    """True for a bookkeeping file that travels with the memory, though it is in no layer."""
    folder, _, file_name = name.rpartition("/")
    if file_name == JSON_INDEX:
        return patterns.layer_of(fold(f"{folder}/x.md")) is Layer.LEARNINGS
    return name != MANIFEST and bool(_OWN_RECORD.fullmatch(name) or _ARCHIVE_RULES.fullmatch(name))


def records(memory: Memory) -> dict[str, Path]:
    """Return the bookkeeping files that travel with the memory, by name."""
    inside = (folder for folder in memory.discovery.folders if folder.is_relative_to(memory.root))
    paths = [*(folder / JSON_INDEX for folder in inside), *(memory.root / ".lamina").glob("*")]
    paths += (path for top in ("ignored", "exercises/*") for path in memory.workspace.archive.glob(f"{top}/.gitignore"))
    named = ((memory.workspace.name_of(path), path) for path in paths)
    return {name: path for name, path in named if is_record(name) and os.path.isfile(path) and is_plain(path)}


def shareable_files(memory: Memory) -> dict[str, Path]:
    """Return every file that may travel, whatever its text says, by its name on the remote."""
    workspace, found = memory.workspace, records(memory)
    for file in memory.discovery.files:
        if file.layer is not Layer.PERSONAL and file.private:
            found[PRIVATE + file.path.relative_to(workspace.private_notes).as_posix()] = file.path
        elif file.layer is not Layer.PERSONAL and not file.outside and file.name not in memory.discovery.unconfirmed:
            found[file.name] = file.path
    checkable = {name: path for name, path in found.items() if not name.endswith(patterns.ORIGINALS_SUFFIX)}
    return {name: path for name, path in checkable.items() if is_safe(name) and not name.startswith(PERSONAL)}


def personal_files(workspace: Workspace) -> dict[str, Path]:
    """Return Claude's auto memory, and the user's own instincts and global lessons, by their names on the remote."""
    found = {
        PERSONAL + (name / path.relative_to(place)).as_posix(): path
        for name, place in workspace.carried_places.items()
        for path in (place, *place.rglob("*"))
        if os.path.isfile(path)
    }
    return {name: path for name, path in found.items() if is_personal_memory(workspace, name)}


def personal_place_of(name: str) -> str | None:
    """Return which of the user's own places a name on the remote is in, or None if it is the project's."""
    return name.removeprefix(PERSONAL).partition("/")[0] if name.startswith(PERSONAL) else None


def is_personal_memory(workspace: Workspace, name: str) -> bool:
    """True if this name stands for a memory file in one of the user's own places, and for no link to elsewhere."""
    first, _, rest = name.removeprefix(PERSONAL).partition("/")
    place = workspace.carried_places.get(first)
    if not name.startswith(PERSONAL) or place is None or not is_safe(name) or bool(rest) == first.endswith(".md"):
        return False
    is_linked = os.path.realpath(place / rest) != str(Path(os.path.realpath(place), rest))
    return name.lower().endswith(_PERSONAL_SUFFIXES) and not is_linked


def is_safe(name: str) -> bool:
    """True if a file of this name may travel: it is not hidden, a conflict copy, or in a tool's folder."""
    is_rules = name == ".lamina/.gitignore" or bool(_ARCHIVE_RULES.fullmatch(name))
    return is_rules or not (_UNSAFE.search(name) or original_of(name.rpartition("/")[2]))


def is_plain(path: Path) -> bool:
    """True if no symbolic or hard link makes this path stand for another file."""
    return os.path.realpath(path) == str(path) and not (os.path.isfile(path) and path.stat().st_nlink > 1)


def path_of(workspace: Workspace, name: str) -> Path:
    """Return the local path for a file's name on the remote."""
    if name.startswith(PRIVATE):
        return workspace.private_notes / name.removeprefix(PRIVATE)
    first, _, rest = name.removeprefix(PERSONAL).partition("/")
    place = workspace.carried_places.get(first) if name.startswith(PERSONAL) else None
    return place / rest if place else workspace.root / name


def would_be_memory(workspace: Workspace, names: Collection[str], setting: Mapping[str, bytes]) -> set[str]:
    """Return the names that discovery would take for memory. `setting` has the files that steer it."""
    safe = {name for name in names if is_safe(name) and not name.startswith(PERSONAL)}
    private = {name for name in safe if name.startswith(PRIVATE)}
    found = {name for name in safe if is_record(name)} | {n for n in names if is_personal_memory(workspace, n)}
    found |= {n for n in private if n.lower().endswith(MARKDOWN_SUFFIXES) and "/claude.local.md" not in n.lower()}
    if not (unknown := safe - private - found):
        return found
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        for name in unknown | setting.keys():
            with suppress(OSError):  # too long a name, or a file where a folder must be
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(setting.get(name, b""))
        files = discover(replace(workspace, place=Place(root, root)), cached=False).files
    return found | {file.name for file in files if file.layer is not Layer.PERSONAL} & unknown
