"""Which files may hold this workspace's sessions. Listing them parses nothing, so every search can afford it."""

import json
import os
import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from lamina.core.sessions import codex_files
from lamina.core.text.regex import regex
from lamina.core.workspace.connection import is_a_root
from lamina.core.workspace.creation_time import creation_time_ns
from lamina.core.workspace.homes import SLUG_LIMIT, claude_slug
from lamina.core.workspace.locations import keep_locations, locations
from lamina.core.workspace.storage import load_record
from lamina.core.workspace.workspace import Workspace

COPY_SUFFIX = ".jsonl.gz"
_DAYS_WATCHED = 30
_CWD = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.)*")')
_PLACE = re.compile(rb'"(?:cwd|file_path)": ?("(?:[^"\\]|\\.)*")')
UUID = regex(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


class SessionFile(NamedTuple):
    id: str
    path: str
    size: int
    modified_ns: int
    is_copy: bool

    @property
    def signature(self) -> str:
        return f"{self.size} {self.modified_ns} {self.is_copy}"


def copies_folder(workspace: Workspace) -> Path:
    """Return the folder that holds Lamina's copies of sessions."""
    return workspace.data / "sessions"


def forgotten_file(workspace: Workspace) -> Path:
    """Return the file that lists the forgotten sessions."""
    return copies_folder(workspace) / "forgotten.json"


def forgotten(workspace: Workspace) -> set[str]:
    """Return the IDs of the sessions that the user told Lamina to forget."""
    return set((load_record(forgotten_file(workspace)) or {}).get("ids", []))


def transcript_folders(workspace: Workspace) -> list[Path]:
    """Return Claude Code's folders for each place that the project has been in, its subfolders and its parent."""
    projects, places = workspace.homes.claude / "projects", locations(workspace)
    starts = tuple(f"{claude_slug(Path(place.path))}-"[:SLUG_LIMIT].lower() for place in places)
    above = {claude_slug(Path(place.path).parent).lower() for place in places}
    try:
        names = {n for n in os.listdir(projects) if f"{n}-".lower().startswith(starts) or n.lower() in above}
    except OSError:
        return []
    folders = {projects / name for name in names} | {workspace.homes.claude_project(workspace.root)}
    if found := sorted(filter(os.path.isdir, folders)):
        keep_locations(workspace, places)
    return found


def codex_rollouts(workspace: Workspace) -> dict[str, str]:
    """Return the latest file of each Codex session that began in or under a place of the project, by its ID."""
    if not (by_cwd := codex_files.rollouts_by_cwd(workspace.homes)):
        return {}
    places = locations(workspace)
    starts = tuple(_comparable(place.path) for place in places)
    paths = [path for cwd, paths in by_cwd.items() if _comparable(cwd).startswith(starts) for path in paths]
    if paths:
        keep_locations(workspace, places)
    # While Codex packs a file, both are there, and the plain one is whole.
    named = sorted((ids, not path.endswith(".zst"), path) for path in paths if (ids := codex_files.rollout_ids(path)))
    return {session: path for (session, _), _, path in named}


def folders_to_watch(workspace: Workspace) -> tuple[Path, ...]:
    """Return the folders in which a session may appear or grow, with the parents where a first one would."""
    parents = [workspace.homes.claude / "projects", workspace.homes.claude]
    days = sorted({Path(path).parent for path in codex_rollouts(workspace).values()})[-_DAYS_WATCHED:]
    of_codex = dict.fromkeys([*codex_files.newest_folders(workspace.homes), *days])
    return (*filter(os.path.isdir, [*parents, copies_folder(workspace)]), *transcript_folders(workspace), *of_codex)


def list_sources(workspace: Workspace) -> list[SessionFile]:
    """List the transcripts and Lamina's copies, newest first. Some may belong to a project with a like name."""
    gone = forgotten(workspace)
    found: list[SessionFile] = []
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
                    found.append(SessionFile(name, entry.path, status.st_size, status.st_mtime_ns, is_copy))
    for name, path in codex_rollouts(workspace).items():
        with suppress(OSError):
            status = os.stat(path)
            found += [] if name in gone else [SessionFile(name, path, status.st_size, status.st_mtime_ns, False)]
    return sorted(found, key=lambda source: (-source.modified_ns, source.path))


def state_of_sources(workspace: Workspace) -> str:
    """Return a cheap signature of the session files, which changes whenever `list_sources` would."""
    total = 0
    for folder in (*transcript_folders(workspace), copies_folder(workspace)):
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                try:
                    status = entry.stat()
                except OSError:
                    continue
                total += status.st_ctime_ns + status.st_size + status.st_ino
    for path in codex_rollouts(workspace).values():
        with suppress(OSError):
            status = os.stat(path)
            total += status.st_ctime_ns + status.st_size + status.st_ino
    return str(total or "")


class Roots:
    """Decides whether a transcript is this project's.

    `my_app` and `my-app` share a folder of transcripts, so each one's own `cwd` decides. A path can also pass from one
    project to another, so the session must have begun while this one was there.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._locations = locations(workspace)
        self._all_roots = [Path(each.path) for each in self._locations]
        self._held: dict[SessionFile, bool] = {}

    def hold(self, source: SessionFile) -> bool:
        """True if the session began inside this project, or began just above it and worked in no other."""
        if source not in self._held:
            self._held[source] = self._began_here(source)
        return self._held[source]

    def _began_here(self, source: SessionFile) -> bool:
        roots = self._roots_when_it_began(source)
        if codex_files.rollout_ids(source.path):
            return _is_inside_project(Path(unicodedata.normalize("NFC", codex_files.cwd_of(source.path) or "")), roots)
        cwd = _working_folder_of(source)
        if cwd is None or _is_inside_project(cwd, roots):
            return cwd is not None
        return any(root.parent == cwd for root in roots) and not is_a_root(cwd) and _works_only_in(source, cwd, roots)

    def _roots_when_it_began(self, source: SessionFile) -> list[Path]:
        if not any(each.since or each.until for each in self._locations):
            return self._all_roots
        # Packing a rollout makes a new file, but its ID has the time.
        made = codex_files.made_at_ns(source.id) if codex_files.rollout_ids(source.path) else None
        began = made or min(creation_time_ns(Path(source.path)) or source.modified_ns, source.modified_ns)
        return [Path(each.path) for each in self._locations if each.covers(began)]

    def are_below(self, source: SessionFile) -> bool:
        """True if the transcript is filed under the project's parent, so that its next lines may change whose it is."""
        filed_as = os.path.basename(os.path.dirname(source.path)).lower()
        return any(_is_slug_of(filed_as, Path(each.path).parent) for each in self._locations)


def _works_only_in(source: SessionFile, parent: Path, roots: list[Path]) -> bool:
    """True if a session entered or opened files of this project, and of no other project beside it."""
    seen, entered = set[bytes](), False
    with open(source.path, "rb") as stream:
        while line := stream.readline(1_000_000):
            for quoted in set(_PLACE.findall(line)) - seen:
                seen.add(quoted)
                if (path := _parse_json_path(quoted)) and parent in path.parents:
                    top = parent / path.relative_to(parent).parts[0]
                    if top not in roots and is_a_root(top):
                        return False
                    entered |= top in roots
    return entered


def _working_folder_of(source: SessionFile) -> Path | None:
    """Return the folder that a session is filed under, which is the new one if it changed folder; else its first."""
    filed_as, seen = os.path.basename(os.path.dirname(source.path)).lower(), dict[bytes, Path | None]()
    with open(source.path, "rb") as stream:
        while line := stream.readline(1_000_000):
            if (match := _CWD.search(line)) and match[1] not in seen:
                cwd = seen[match[1]] = _parse_json_path(match[1])
                if cwd and _is_slug_of(filed_as, cwd):
                    return cwd
    return next(iter(seen.values()), None)


def _comparable(folder: str) -> str:
    return os.path.normcase(unicodedata.normalize("NFC", os.path.join(folder, "")))


def _is_slug_of(folder: str, cwd: Path) -> bool:
    slug = claude_slug(cwd).lower()
    return folder.startswith(slug[:SLUG_LIMIT]) if len(slug) > SLUG_LIMIT else folder == slug


@lru_cache(maxsize=256)  # every transcript of a project names the same few folders
def _parse_json_path(quoted: bytes) -> Path | None:
    try:
        return Path(unicodedata.normalize("NFC", json.loads(quoted)))
    except ValueError:
        return None


def _is_inside_project(cwd: Path, roots: list[Path]) -> bool:
    if cwd in roots:
        return True
    known = {Path(unicodedata.normalize("NFC", str(root))) for root in roots}
    for folder in (cwd, *cwd.parents):
        if folder in known:
            return True
        if is_a_root(folder):
            return False  # a project of its own, inside this one
    return False
