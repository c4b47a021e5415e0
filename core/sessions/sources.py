"""Which files may hold this workspace's sessions. Listing them parses nothing, so every search can afford it."""

import json
import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lamina.core.text.regex import regex
from lamina.core.workspace import git, identity
from lamina.core.workspace.connection import is_a_root
from lamina.core.workspace.homes import SLUG_LIMIT, claude_slug
from lamina.core.workspace.storage import load_record
from lamina.core.workspace.workspace import Workspace

COPY_SUFFIX = ".jsonl.gz"
_CWD = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.)*")')
UUID = regex(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


class Source(NamedTuple):
    id: str
    path: str
    size: int
    modified_ns: int
    is_copy: bool

    @property
    def signature(self) -> str:
        return f"{self.size} {self.modified_ns} {self.is_copy}"


def copies_folder(workspace: Workspace) -> Path:
    return workspace.data / "sessions"


def forgotten_file(workspace: Workspace) -> Path:
    return copies_folder(workspace) / "forgotten.json"


def forgotten(workspace: Workspace) -> set[str]:
    return set((load_record(forgotten_file(workspace)) or {}).get("ids", []))


def project_roots(workspace: Workspace) -> list[Path]:
    """The workspace, its linked worktrees, and the places that it was moved from."""
    return [workspace.root, *git.linked_worktrees(workspace.root), *identity.former_paths(workspace.data)]


def transcript_folders(workspace: Workspace) -> list[Path]:
    """Claude Code names a folder after where it was started, so a subfolder's name starts with the root's."""
    projects, roots = workspace.homes.claude / "projects", project_roots(workspace)
    starts = tuple(f"{claude_slug(root)}-"[:SLUG_LIMIT].lower() for root in roots)
    try:
        names = {name for name in os.listdir(projects) if f"{name}-".lower().startswith(starts)}
    except OSError:
        return []
    folders = {projects / name for name in names} | {workspace.homes.claude_project(workspace.root)}
    return sorted(filter(os.path.isdir, folders))


def folders_to_watch(workspace: Workspace) -> tuple[Path, ...]:
    """With the nearest existing parent of Claude Code's folders, where a first session would appear."""
    parents = [workspace.homes.claude / "projects", workspace.homes.claude]
    return (*filter(os.path.isdir, [*parents, copies_folder(workspace)]), *transcript_folders(workspace))


def list_sources(workspace: Workspace) -> list[Source]:
    """Transcripts and Lamina's copies, newest first. Some transcripts may belong to a project with a like name."""
    gone = forgotten(workspace)
    found: list[Source] = []
    for folder, suffix in (
        *((f, ".jsonl") for f in transcript_folders(workspace)),
        (copies_folder(workspace), COPY_SUFFIX),
    ):
        try:
            entries = list(os.scandir(folder))
        except OSError:
            continue
        for entry in entries:
            name, is_copy = entry.name.removesuffix(suffix), suffix == COPY_SUFFIX
            if name != entry.name and name not in gone and (is_copy or UUID.fullmatch(name)):
                try:
                    status = entry.stat()
                except OSError:
                    continue  # swept away since it was listed
                if status.st_size:
                    found.append(Source(name, entry.path, status.st_size, status.st_mtime_ns, is_copy))
    return sorted(found, key=lambda source: (-source.modified_ns, source.path))


def state_of_sources(workspace: Workspace) -> str:
    """Differs whenever `list_sources` would. Every search asks, so it does no more than look at each file."""
    total = 0
    for folder in (*transcript_folders(workspace), copies_folder(workspace)):
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                try:
                    status = entry.stat()
                except OSError:
                    continue
                total += status.st_ctime_ns + status.st_size + status.st_ino
    return str(total or "")


class Roots:
    """`my_app` and `my-app` share a folder of transcripts, so each one's own `cwd` decides whose it is."""

    def __init__(self, workspace: Workspace) -> None:
        self._roots = project_roots(workspace)
        self._verdicts: dict[tuple[str, bytes], tuple[bool, bool]] = {}

    def hold(self, source: Source) -> bool:
        folder, first = os.path.basename(os.path.dirname(source.path)).lower(), None
        with open(source.path, "rb") as stream:
            while line := stream.readline(1_000_000):
                if match := _CWD.search(line):
                    names_the_folder, is_inside = self._verdict(folder, match[1])
                    if names_the_folder:  # a session that changed folder is filed under the new one
                        return is_inside
                    first = is_inside if first is None else first
        return bool(first)

    def _verdict(self, folder: str, quoted: bytes) -> tuple[bool, bool]:
        if (folder, quoted) not in self._verdicts:
            cwd = _as_path(quoted)
            self._verdicts[folder, quoted] = (
                (_names(folder, cwd), _is_inside(cwd, self._roots)) if cwd else (False, False)
            )
        return self._verdicts[folder, quoted]


def _names(folder: str, cwd: Path) -> bool:
    slug = claude_slug(cwd).lower()
    return folder.startswith(slug[:SLUG_LIMIT]) if len(slug) > SLUG_LIMIT else folder == slug


def _as_path(quoted: bytes) -> Path | None:
    try:
        return Path(unicodedata.normalize("NFC", json.loads(quoted)))
    except ValueError:
        return None


def _is_inside(cwd: Path, roots: list[Path]) -> bool:
    known = {Path(unicodedata.normalize("NFC", str(root))) for root in roots}
    for folder in (cwd, *cwd.parents):
        if folder in known:
            return True
        if is_a_root(folder):
            return False  # a project of its own, inside this one
    return False
