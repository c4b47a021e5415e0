"""Reading the three versions of each file: here, on the remote, and the base that both descend from."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from lamina.core.changes import disk
from lamina.core.errors import Check, Notice, UserError
from lamina.core.layers import shareable
from lamina.core.layers.memory import Memory
from lamina.core.layers.shareable import MAX_SIZE, PERSONAL, PRIVATE, path_of
from lamina.core.messages import tr
from lamina.core.sync.checkouts import Checkouts
from lamina.core.sync.fetch import Fetched
from lamina.core.text.decoding import decode
from lamina.core.text.toml import parse_toml
from lamina.core.workspace.config import CONFIG_FILE
from lamina.core.workspace.git_process import blob_id, checkout_at
from lamina.core.workspace.letter_case import caseless_name, ignores_case, is_one_file
from lamina.core.workspace.records import EXERCISE_RECORD

_STEERING = ("skill.md", "memory.md", ".json", ".jsonl")
_MCP_SETTINGS = ".mcp.json"


class FileVersions:
    """The three versions of every file: `here`, `there` (the remote) and `base` each map a name to its blob ID."""

    def __init__(self, memory: Memory, fetched: Fetched, *, delete_missing: bool, personal: bool) -> None:
        self._memory, self._fetched, self._contents = memory, fetched, dict[str, bytes]()
        self.here: dict[str, str] = {}
        self.there = {name: blob.id for name, blob in fetched.files.items()}
        self.no_longer_memory: set[str] = set()
        self.skipped: set[str] = set()
        """Left as they are on both sides."""
        self.notices: list[Notice] = []
        own = shareable.personal_files(memory.workspace) if personal else {}
        # Homunculus makes a project's folder itself, so this machine may not have that place yet.
        carried = {None, *(memory.workspace.carried_places if personal else ())}
        shared = (*self.there, *fetched.ledger.base)
        self.skipped |= {name for name in shared if shareable.personal_place_of(name) not in carried}
        for name, path in (shareable.shareable_files(memory) | own).items():
            self._read_local_file(name, path)
        self._respelled = dict(self._other_spellings())
        self.here, self.base = self.as_the_remote_spells(self.here), self.as_the_remote_spells(fetched.ledger.base)
        for name, blob in fetched.files.items():
            if not blob.is_file or blob.size > MAX_SIZE:
                self._skip(name, "link", tr("is not taken from the remote: it is a link, or too large"))
        changed = (name for name in self.names if self.here.get(name, "") != self.there.get(name))
        wanted = {side[name] for name in changed for side in (self.there, self.base) if name in side}
        self._contents |= fetched.mirror.git.objects(wanted - self._contents.keys())
        self._check_remote_only_files()
        self.shared = dict(self.base)
        """The base as the ledger has it. For a file that is behind, `base` has its start instead."""
        self.checkouts = Checkouts(memory, replace(fetched.ledger, head=self._last_head()), fetched.ever_had)
        self.behind = self._starts(delete_missing)
        self.base = {name: blob for name, blob in (self.base | self.behind).items() if blob}
        self._guess_bases()

    @cached_property
    def differing(self) -> set[str]:
        """The names of the files that are not the same here and on the remote."""
        return {name for name in self.names if self.here.get(name) != self.there.get(name)}

    def _last_head(self) -> str:
        """Return the project's HEAD at the last sync. Release 0.1 noted it only in the commits that it sent."""
        ledger = self._fetched.ledger
        noted = None if ledger.head else self._fetched.mirror.project_commit(ledger.commit)
        git = checkout_at(self._memory.root) if noted else None
        return (git and git.answer("rev-parse", "--verify", "--quiet", f"{noted}^{{commit}}")) or ledger.head

    def _starts(self, delete_missing: bool) -> dict[str, str]:
        """Return the blob that each file which is behind starts from, or "" if it starts from no file."""
        names = {*self.here, *self.base} - self.skipped - self.no_longer_memory
        names = {name for name in names if name in self.here or not delete_missing}
        names = {name for name in names if self.here.get(name) != self.base.get(name)}
        stored = self._fetched.mirror.git.objects(filter(None, self._fetched.ledger.behind.values()))
        files = {name: (self.content(self.base.get(name)), self.content(self.here.get(name))) for name in names}
        starts = self.checkouts.starts(files, stored)
        self._contents |= {blob_id(content): content for content in starts.values() if content is not None}
        return {name: "" if content is None else blob_id(content) for name, content in starts.items()}

    @property
    def names(self) -> list[str]:
        """The name of every file that takes part in the sync, sorted."""
        return sorted({*self.here, *self.there, *self.base} - self.skipped)

    def content(self, blob: str | None) -> bytes | None:
        """Return the bytes of a blob, or None if there is none."""
        return self._contents.get(blob) if blob else None

    def contents_of(self, name: str) -> list[bytes | None]:
        """Return the file's content in the base, on this machine and on the remote."""
        return [self.content(side.get(name)) for side in (self.base, self.here, self.there)]

    def as_the_remote_spells(self, blobs: Mapping[str, str]) -> dict[str, str]:
        """Return the blobs under the remote's spelling of each name, where this disk takes both for one file."""
        return {self._respelled.get(name, name): blob for name, blob in blobs.items()}

    def _other_spellings(self) -> Iterator[tuple[str, str]]:
        """Yield (name here, shared name) for each file whose two names differ only in case or Unicode form."""
        workspace = self._memory.workspace
        shared = {caseless_name(name): name for name in (*self._fetched.ledger.base, *self.there)}
        for name in {*self.here, *self._fetched.ledger.base} - self.there.keys():
            theirs = shared.get(caseless_name(name), name)
            if theirs != name and is_one_file(path_of(workspace, name), path_of(workspace, theirs)):
                yield name, theirs

    def _read_local_file(self, name: str, path: Path) -> None:
        workspace = self._memory.workspace
        try:
            if os.path.getsize(path) > MAX_SIZE:
                raise UserError(tr("it is over {max_size} MB", max_size=MAX_SIZE // 10**6))
            if (content := disk.read(workspace.writable(path), tr("it"))) is not None:
                self.here[name] = blob_id(content)
                self._contents[self.here[name]] = content
        except (UserError, OSError) as error:
            why = error.message if isinstance(error, UserError) else tr("it cannot be read")
            self._skip(name, "unreadable", tr("is not synced: {why}", why=why.rstrip(".")))

    def _skip(self, name: str, check: Check, message: str) -> None:
        """Leave a file out of the sync, with a warning."""
        self.skipped.add(name)
        self.notices.append(Notice(check, name, 1, message))

    def _check_remote_only_files(self) -> None:
        """Check each remote file that discovery did not find here, and skip those that may not be written here."""
        workspace, setting = self._memory.workspace, self._discovery_settings()
        unknown = [name for name in self.there if name not in self.here and name not in self.skipped]
        would_be = shareable.would_be_memory(workspace, unknown, setting)
        taken = {os.path.realpath(path_of(workspace, name)) for name in self.here} if unknown else set()
        spellings, is_blind = {caseless_name(name): name for name in self.here}, ignores_case(workspace.root)
        for name in unknown:
            path, was_synced = path_of(workspace, name), name in self.base
            if not shareable.is_safe(name) or (name not in would_be and not was_synced):
                self._skip(name, "setup", tr("is not taken from the remote: it is not a memory file"))
            elif is_blind and (twin := spellings.setdefault(caseless_name(name), name)) != name:
                self._skip(
                    name, "conflict", tr("is not taken from the remote: this disk takes it for {twin}", twin=twin)
                )
            elif not _is_absent(path):
                if not was_synced:
                    self._skip(name, "setup", tr("is not taken from the remote: what has its name here is not memory"))
                elif name in would_be and (shareable.is_plain(path) or not os.path.exists(path)):
                    self._read_local_file(
                        name, path
                    )  # in a folder that only this machine's git ignores, or that is unreadable
                else:
                    self.no_longer_memory.add(name)
            elif name not in would_be and self.there[name] != self.base[name]:
                self._skip(name, "setup", tr("is not taken from the remote: it is not a memory file"))
            elif not self._may_create(name, path) or os.path.realpath(path) in taken:
                self._skip(name, "link", tr("is not taken from the remote: its folder is a link to somewhere else"))
            else:
                taken.add(os.path.realpath(path))

    def _may_create(self, name: str, path: Path) -> bool:
        """True if writing this file would not follow a link out of the memory's folders."""
        with suppress(UserError):
            real = self._memory.workspace.writable(path)
            known = (Path(os.path.realpath(folder)) for folder in self._memory.discovery.folders)
            return (
                name.startswith((PRIVATE, PERSONAL)) or real == path or (name.endswith(".md") and real.parent in known)
            )
        return False

    def _discovery_settings(self) -> dict[str, bytes]:
        """Return the files that steer discovery, as they will be after this sync. Skip any that takes over a folder."""
        setting, servers = {}, self._memory.root / _MCP_SETTINGS
        with suppress(UserError):  # it may name the graph's file; only this machine's own counts
            setting[_MCP_SETTINGS] = disk.read(self._memory.workspace.writable(servers), _MCP_SETTINGS) or b""
        for name in self.names:
            if name == CONFIG_FILE or name.lower().endswith(_STEERING):
                here, there = self.content(self.here.get(name)), self.content(self.there.get(name))
                arrives = there is not None and self.there[name] not in (self.base.get(name), self.here.get(name))
                if arrives and (folder := takes_over_a_folder(self._memory, name, there or b"")):
                    why = tr("it makes {folder}/ the exercise's folder, and that has other files here", folder=folder)
                    self._skip(name, "setup", tr("is not taken from the remote: {why}", why=why))
                elif shareable.is_safe(name) and (content := there if arrives else here) is not None:
                    setting[name] = content
                if name in self.skipped and here is not None:
                    setting[name] = here
        return setting

    def _guess_bases(self) -> None:
        """Find a base for files that this machine has never synced, but may have got from the project's own git."""
        fetched, is_first = self._fetched, self._fetched.ledger.commit is None
        unknown = [
            name
            for name, blob in self.here.items()
            if name not in self.base
            and name not in self.behind
            and self.there.get(name, None if is_first else blob) != blob
        ]
        self.base |= {name: self.here[name] for name in unknown if fetched.ever_had(name, self.here[name])}
        differing = [name for name in unknown if name not in self.base and name in self.there]
        began_at = fetched.mirror.project_commit(fetched.commit, first=True) if differing else None
        git = checkout_at(self._memory.root) if began_at else None
        if git and began_at and (common := git.answer("merge-base", began_at, "HEAD")):
            for spelled, content in git.objects(f"{common}:./{name}" for name in differing).items():
                self.base[spelled.partition(":./")[2]] = blob_id(content)
                self._contents[blob_id(content)] = content


def _is_absent(path: Path) -> bool:
    try:
        path.lstat()
    except FileNotFoundError:
        return True
    except OSError:
        pass
    return False


def takes_over_a_folder(memory: Memory, name: str, content: bytes) -> str | None:
    """Return the folder that this record would make the exercise's, if it already holds other files."""
    try:
        if name == EXERCISE_RECORD:
            named = json.loads(decode(content).text)["folder"]
        else:
            named = parse_toml(decode(content).text)["paths"]["exercise"] if name == CONFIG_FILE else None
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    if not isinstance(named, str) or not named or "\0" in named:
        return None
    folder = memory.workspace.locate(named.replace("\\", "/") if name == CONFIG_FILE else named)
    if folder == memory.discovery.exercise_folder or not memory.workspace.can_hold_exercise(folder):
        return None
    holds_files = any(not file.startswith(".") for _, _, files in os.walk(folder) for file in files)
    return memory.workspace.name_of(folder) if holds_files or folder.is_file() else None
