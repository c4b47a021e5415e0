"""Walks a project's folders: build folders are skipped, memory folders never, and no link leads out."""

import os
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lamina.core.errors import Notice, cause
from lamina.core.limits import MEMORY_FOLDER_DEPTH, PROJECT_FOLDER_DEPTH
from lamina.core.messages import tr
from lamina.core.text.words import fold, word_set
from lamina.core.workspace.ignoring import Ignores
from lamina.core.workspace.workspace import Workspace

_NEVER_MEMORY = {".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv", "site-packages"}
# Copies of other projects' files, or of this one's.
_NOT_THIS_PROJECT = {"vendor", "third_party", "venv", "fixtures", "templates", "origin", "origen", "skill_desktop"}
# Editors and build tools keep these, and they can be large.
_HIDDEN_AND_NO_MEMORY = word_set(
    ".idea .vscode .next .nuxt .cache .tox .nox .gradle .yarn .terraform .turbo .dart_tool .mypy_cache .pytest_cache "
    ".ruff_cache .obsidian .worktrees .history .trash .changeset .local .config .ssh .npm .cargo .rustup"
)
_HIDDEN_DEPTH = 3
# `connect` writes this skill. It is wiring: no lesson may be promoted into it.
WRAP_UP_SKILL = ".claude/skills/lamina-wrap-up"


class Folder(NamedTuple):
    path: Path
    name: str
    """Folded and relative to where the walk began, with a final `/`; empty at the top."""
    files: list[os.DirEntry[str]]
    subfolders: list[str]
    is_memory: bool


class TooManyFiles(Exception):
    """Raised when a walk meets more files and folders than it was allowed."""


class Walk:
    def __init__(self, workspace: Workspace, at_most: int | None = None) -> None:
        self._workspace = workspace
        self._allowance = at_most
        self._followed: set[str] = set()
        self.notices: list[Notice] = []

    def project(self, is_memory: Callable[[str], bool], ignores: Ignores) -> Iterator[Folder]:
        """Yield the project's folders, skipping vendored and git-ignored ones that are not memory."""
        return self._visit(self._workspace.root, ignores, is_memory, trusted=False)

    def everything(self, top: Path, *, trusted: bool) -> Iterator[Folder]:
        """Yield every folder under `top`. Links in the user's own folders are `trusted`."""
        if os.path.isdir(top) and (trusted or self._workspace.holds(top)):
            yield from self._visit(top, None, lambda _: True, trusted)

    def material(self, top: Path) -> Iterator[Path]:
        """List the files of a folder that the user named, without hidden and linked ones, or ignored folders."""
        folders = self._visit(top, Ignores(top), lambda _: False, trusted=False, depth=MEMORY_FOLDER_DEPTH)
        for folder in sorted(folders, key=lambda folder: folder.path.parts):
            yield from (Path(e.path) for e in folder.files if not e.name.startswith(".") and not e.is_symlink())

    def _visit(
        self,
        top: Path,
        ignores: Ignores | None,
        is_memory: Callable[[str], bool],
        trusted: bool,
        depth: int = PROJECT_FOLDER_DEPTH,
    ) -> Iterator[Folder]:
        """Yield the folders under `top` a level at a time, so that git is asked once for each level."""
        level = [(top, "", is_memory(""))]
        while level:
            below: list[tuple[Path, str, bool]] = []
            for path, name, in_memory in level:
                if (entries := self._entries_or_none(path, name, in_memory)) is not None:
                    folders = [entry for entry in entries if _is_folder(entry)]
                    files = [entry for entry in entries if not _is_folder(entry)]
                    yield Folder(path, name, files, [fold(entry.name) for entry in folders], in_memory)
                    below += self._subfolders_to_enter(folders, name, is_memory, trusted, depth)
            # A tool's folder is often ignored and yet tracked, so its own files are judged one by one.
            asked = (
                path
                for path, name, in_memory in below
                if not in_memory and not (name[0] == "." and name.count("/") == 1)
            )
            ignored = ignores.matched(asked) if ignores else ()
            level = [each for each in below if each[0] not in ignored]

    def _entries_or_none(self, path: Path, name: str, in_memory: bool) -> list[os.DirEntry[str]] | None:
        """List a folder. None if it cannot be listed, or is another workspace."""
        try:
            entries = self._list_within_allowance(path)
        except OSError as error:
            if in_memory and not isinstance(error, FileNotFoundError):
                self._add_unreadable_notice(path, tr("cannot be listed: {cause}", cause=cause(error)))
            return None
        may_be_another = name and (not in_memory or name.startswith(".claude/worktrees/"))
        return None if may_be_another and any(entry.name == ".git" for entry in entries) else entries

    def _subfolders_to_enter(
        self, folders: list[os.DirEntry[str]], name: str, is_memory: Callable[[str], bool], trusted: bool, depth: int
    ) -> Iterator[tuple[Path, str, bool]]:
        """Yield (path, name, is memory) for each subfolder that the walk should enter."""
        for entry in folders:
            child = name + fold(entry.name)
            if entry.name in _NEVER_MEMORY or child == WRAP_UP_SKILL or (trusted and _is_the_clients(entry)):
                continue
            if child.count("/") >= MEMORY_FOLDER_DEPTH:
                self._add_unreadable_notice(
                    Path(entry.path),
                    tr(
                        "is nested over {memory_folder_depth} folders deep, so it is not read",
                        memory_folder_depth=MEMORY_FOLDER_DEPTH,
                    ),
                )
            elif is_memory(child):
                if not entry.is_symlink() or self._follow_link_once(entry, trusted):
                    yield Path(entry.path), f"{child}/", True
            elif not (
                entry.is_symlink()
                or ("/." in f"/{child}" and not (depth == PROJECT_FOLDER_DEPTH and _may_be_a_tools_folder(child)))
                or child.count("/") >= depth
                or (depth == PROJECT_FOLDER_DEPTH and entry.name.lower() in _NOT_THIS_PROJECT)
            ):
                yield Path(entry.path), f"{child}/", False

    def _list_within_allowance(self, folder: Path) -> list[os.DirEntry[str]]:
        """Return a folder's sorted entries. Raises TooManyFiles once the walk's allowance is used up."""
        with os.scandir(folder) as listing:
            entries = list(islice(listing, self._allowance))
        if self._allowance is not None:
            self._allowance -= len(entries)
            if not self._allowance:
                raise TooManyFiles
        return sorted(entries, key=lambda entry: entry.name)

    def _follow_link_once(self, entry: os.DirEntry[str], trusted: bool) -> bool:
        """True if a linked folder may be entered: it stays inside, is no loop and is new. It then counts as seen."""
        if not trusted and not self._workspace.holds(Path(entry.path)):
            self.notices.append(outside_link_notice(self._workspace, Path(entry.path)))
            return False
        real = os.path.realpath(entry.path)
        if real in self._followed or Path(os.path.realpath(Path(entry.path).parent)).is_relative_to(real):
            return False
        self._followed.add(real)
        return True

    def _add_unreadable_notice(self, path: Path, message: str) -> None:
        self.notices.append(Notice("unreadable", self._workspace.name_of(path), 1, message))


def outside_link_notice(workspace: Workspace, path: Path) -> Notice:
    """Return the notice for a link that leads outside the workspace."""
    return Notice(
        "link", workspace.name_of(path), 1, tr("is a link that leads outside the workspace, so it is not read")
    )


def _may_be_a_tools_folder(name: str) -> bool:
    """True for a hidden folder at the top, or one near its top, in which an agent's tool may keep memory."""
    top, *below = name.split("/")
    return (
        top[0] == "."
        and top not in _HIDDEN_AND_NO_MEMORY
        and len(below) < _HIDDEN_DEPTH
        and "/." not in name.replace("/.learnings", "")
    )


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def _is_the_clients(entry: os.DirEntry[str]) -> bool:
    """True for the folders among the user's skills that are not theirs: Claude Code's own, and Lamina's plugin."""
    if entry.name not in ("synced", "lamina") or os.path.basename(os.path.dirname(entry.path)) != "skills":
        return False
    return entry.name == "synced" or os.path.isdir(os.path.join(entry.path, ".claude-plugin"))
