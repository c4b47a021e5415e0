"""Walking a project: build folders are skipped, memory folders never, and no link leads out."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lamina.core.errors import Notice, cause
from lamina.core.limits import CONFIG_BYTES, MEMORY_FOLDER_DEPTH, PROJECT_FOLDER_DEPTH, in_megabytes
from lamina.core.text.decoding import decode
from lamina.core.text.regex import regex
from lamina.core.text.splice import split_lines
from lamina.core.text.words import fold
from lamina.core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_NEVER_MEMORY = {".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv", "site-packages"}
# Copies of other projects' files, or of this one's.
_NOT_THIS_PROJECT = {"vendor", "third_party", "venv", "fixtures", "templates", "origin", "origen", "skill_desktop"}
# `connect` writes this skill. It is wiring: no lesson may be promoted into it.
WRAP_UP_SKILL = ".claude/skills/lamina-wrap-up"
# As in `[[:digit:]]`. pathspec hands these to `re`, which reads them otherwise and prints a warning.
_ODD_SET = regex(r"\[(?:[^\[\]]*?(?:--|&&|~~|\|\|)|\[)")


class Folder(NamedTuple):
    path: Path
    name: str
    """Folded and relative to where the walk began, with a final `/`; empty at the top."""
    files: list[os.DirEntry[str]]
    subfolders: list[str]
    is_memory: bool


_Ignores = tuple[tuple[str, "GitIgnoreSpec"], ...]


class TooManyFiles(Exception):
    """A walk met more files and folders than it was allowed."""


class Walk:
    def __init__(self, workspace: Workspace, at_most: int | None = None) -> None:
        self._workspace = workspace
        self._allowance = at_most
        self._followed: set[str] = set()
        self.notices: list[Notice] = []

    def project(self, is_memory: Callable[[str], bool]) -> Iterator[Folder]:
        return self._visit(self._workspace.root, "", (), is_memory, trusted=False)

    def everything(self, top: Path, *, trusted: bool) -> Iterator[Folder]:
        """Every folder under `top`. Links in the user's own folders are `trusted`."""
        if os.path.isdir(top) and (trusted or self._workspace.holds(top)):
            yield from self._visit(top, "", (), lambda _: True, trusted)

    def material(self, top: Path) -> Iterator[Path]:
        """The files of a folder that the user named, without hidden, ignored and linked ones."""
        for folder in self._visit(top, "", (), lambda _: False, trusted=False, depth=MEMORY_FOLDER_DEPTH):
            yield from (Path(e.path) for e in folder.files if not e.name.startswith(".") and not e.is_symlink())

    def _visit(
        self,
        path: Path,
        name: str,
        ignores: _Ignores,
        is_memory: Callable[[str], bool],
        trusted: bool,
        depth: int = PROJECT_FOLDER_DEPTH,
    ) -> Iterator[Folder]:
        in_memory = is_memory(name.rstrip("/"))
        try:
            entries = self._listing(path)
        except OSError as error:
            if in_memory and not isinstance(error, FileNotFoundError):
                self._notice(path, f"cannot be listed: {cause(error)}")
            return
        names = {entry.name for entry in entries}
        if ".git" in names and name and (not in_memory or name.startswith(".claude/worktrees/")):
            return  # another workspace
        folders = [entry for entry in entries if _is_folder(entry)]
        files = [entry for entry in entries if not _is_folder(entry)]
        yield Folder(path, name, files, [fold(entry.name) for entry in folders], in_memory)
        ignored: _Ignores | None = None
        for entry in folders:
            child = name + fold(entry.name)
            if entry.name in _NEVER_MEMORY or child == WRAP_UP_SKILL:
                continue
            if child.count("/") >= MEMORY_FOLDER_DEPTH:
                self._notice(Path(entry.path), f"is nested over {MEMORY_FOLDER_DEPTH} folders deep, so it is not read")
                continue
            if is_memory(child):
                if entry.is_symlink() and not self._may_follow(entry, trusted):
                    continue
            elif (
                entry.is_symlink()
                or entry.name.startswith(".")
                or child.count("/") >= depth
                or (depth == PROJECT_FOLDER_DEPTH and entry.name.lower() in _NOT_THIS_PROJECT)
            ):
                continue
            else:
                ignored = ignored or (*ignores, *self._ignore_rules(path, names))
                if _is_ignored(entry.path, ignored):
                    continue
            yield from self._visit(Path(entry.path), f"{child}/", ignored or ignores, is_memory, trusted, depth)

    def _listing(self, folder: Path) -> list[os.DirEntry[str]]:
        with os.scandir(folder) as listing:
            entries = list(islice(listing, self._allowance))
        if self._allowance is not None:
            self._allowance -= len(entries)
            if not self._allowance:
                raise TooManyFiles
        return sorted(entries, key=lambda entry: entry.name)

    def _may_follow(self, entry: os.DirEntry[str], trusted: bool) -> bool:
        if not trusted and not self._workspace.holds(Path(entry.path)):
            self.notices.append(leads_outside(self._workspace, Path(entry.path)))
            return False
        real = os.path.realpath(entry.path)
        if real in self._followed or Path(os.path.realpath(Path(entry.path).parent)).is_relative_to(real):
            return False
        self._followed.add(real)
        return True

    def _ignore_rules(self, folder: Path, names: set[str]) -> _Ignores:
        path = folder / ".gitignore"
        if ".gitignore" not in names or path.is_symlink() or not path.is_file():
            return ()
        try:
            if path.stat().st_size > CONFIG_BYTES:
                raise ValueError(f"it is over {in_megabytes(CONFIG_BYTES)}")
            return ((f"{folder}{os.sep}", _as_rules(split_lines(decode(path.read_bytes()).text))),)
        except (OSError, ValueError) as error:
            self._notice(path, f"is not used, because it cannot be read ({error})")
            return ()

    def _notice(self, path: Path, message: str) -> None:
        self.notices.append(Notice("unreadable", self._workspace.name_of(path), 1, message))


def leads_outside(workspace: Workspace, path: Path) -> Notice:
    return Notice("link", workspace.name_of(path), 1, "is a link that leads outside the workspace, so it is not read")


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def _as_rules(lines: list[str]) -> "GitIgnoreSpec":
    """As git does, this passes over a line that is no pattern, such as `[a-Z]`, and keeps the others."""
    from pathspec import GitIgnoreSpec
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    rules = []
    for line in lines:
        with suppress(ValueError, re.error):
            if "[" not in line or not _ODD_SET.search(line):
                rules.append(GitIgnoreSpecPattern(line))
    return GitIgnoreSpec(rules)


def _is_ignored(folder: str, ignores: _Ignores) -> bool:
    for base, rules in reversed(ignores):  # the nearest .gitignore has the last word
        verdict = rules.check_file(folder.removeprefix(base) + "/").include
        if verdict is not None:
            return verdict
    return False
