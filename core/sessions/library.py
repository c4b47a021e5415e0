"""A workspace's sessions. What has been read is cached, so a transcript is read only as far as it has grown."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from lamina.core import clock
from lamina.core.errors import Notice, UserError, by_id, cause
from lamina.core.messages import tr
from lamina.core.pace import Progress, usable_cores
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.sessions import sources
from lamina.core.sessions.copies import copy_path, read_copy, write_copy
from lamina.core.sessions.file_tags import tag_of_file
from lamina.core.sessions.model import Session, Summary
from lamina.core.sessions.reader import TranscriptReader
from lamina.core.sessions.readers import reader_for, session_id_of
from lamina.core.sessions.sources import SessionFile
from lamina.core.workspace.cache_names import ENDINGS_CACHE, JUDGED_CACHE
from lamina.core.workspace.homes import claude_slug
from lamina.core.workspace.storage import save_record, store
from lamina.core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from lamina.core.sessions.read_ahead import ReadAhead

# Raise this when reading or masking changes.
_LAYOUT = 5
# A small transcript that has stopped growing costs more to cache than to read again.
_SMALL = 1_000_000
_FINISHED_SECONDS = 86_400
# Fewer bytes than this are read in the time that other processes need to start.
_WORTH_SHARING = 30_000_000


class Listed(Struct, gc=False):
    """A session's entry in the listing: its summary, and the file that it is read from."""

    summary: Summary
    path: str
    signature: str
    is_copy: bool
    """Its agent no longer has it, or never did."""
    ours: bool = True
    rewrites: int = 0
    """Between two rewrites a session only grows at its end."""

    @property
    def size(self) -> int:
        return int(self.signature.split()[0])

    @property
    def modified_ns(self) -> int:
        return int(self.signature.split()[1])


_decode_catalogue = msgspec.msgpack.Decoder(dict[str, Listed]).decode


class Library:
    """Lists, reads, copies and forgets a workspace's sessions."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.notices: dict[str, Notice] = {}
        self._folder = workspace.cache / f"sessions-{_LAYOUT}"
        self._lock = threading.RLock()
        self._catalogue: dict[str, Listed] | None = None
        self._is_saved = True

    def listing(self, progress: Progress | None = None, *, since_ns: int = 0, limit: int | None = None) -> list[Listed]:
        """List the sessions, latest first. `since_ns` and `limit` spare reading files that are too old to matter."""
        found = []
        for listed, _ in self.each(progress, since_ns=since_ns, to_the_end=limit is None):
            found.append(listed)
            if len(found) == limit:
                break
        self.save()
        return sorted(found, key=lambda listed: listed.summary.ended, reverse=True)

    def each(
        self, progress: Progress | None = None, *, since_ns: int = 0, to_the_end: bool = False
    ) -> Iterator[tuple[Listed, Session | None]]:
        """Yield each session's listing, with the whole session if it had to be read anyway. Call `save` after.

        With `to_the_end`, all are expected to be wanted, so a long history is read ahead on other cores.
        """
        roots, seen = sources.Roots(self.workspace), set()
        listed_sources = [each for each in sources.list_sources(self.workspace) if each.modified_ns >= since_ns]
        transcripts = {source.id for source in listed_sources if not source.is_copy}
        # A copy stands in for its transcript only if that one turns out to be empty or another project's.
        listed_sources.sort(key=lambda source: source.is_copy and source.id in transcripts)
        done, total = 0, sum(source.size for source in listed_sources if self._is_stale(source))
        ahead = self._read_ahead(listed_sources, roots) if to_the_end else None
        with closing(ahead) if ahead else nullcontext():
            for source in listed_sources:
                if source.id in seen:
                    continue
                was_stale = self._is_stale(source)
                listed, session = self._refresh_listing(source, roots, ahead)
                if was_stale and progress:
                    progress(done := done + source.size, max(total, done))
                if listed and listed.ours and listed.summary.blocks:
                    seen.add(source.id)
                    yield listed, session

    def listed(self, source: SessionFile) -> Listed | None:
        """Return one file's listing, or None if it holds no session of this project. Call `save` after."""
        listed = self._refresh_listing(source, sources.Roots(self.workspace))[0]
        return listed if listed and listed.ours and listed.summary.blocks else None

    def read(self, source: SessionFile) -> Session | None:
        """Return the session in a file, or None if it cannot be read."""
        with suppress(OSError, UserError):
            return self.session(Listed(Summary(source.id), source.path, source.signature, source.is_copy))
        return None

    def find(self, name: str) -> Listed:
        """Find a session by its ID, or the start of it."""
        return by_id(name, ((each.summary.id, each) for each in self.listing()), tr("session"), "sessions")

    def session(self, listed: Listed) -> Session:
        """Read a listed session whole, from its transcript or else from Lamina's copy."""
        if listed.is_copy:
            return read_copy(Path(listed.path))
        with self._lock:
            try:
                return self._read_transcript(listed.summary.id, Path(listed.path))[0]
            except FileNotFoundError:
                return read_copy(copy_path(self.workspace, listed.summary.id))

    def transcript(self, path: Path) -> Session:
        """Return the session in this transcript, whether or not it is listed."""
        with self._lock:
            return self._read_transcript(session_id_of(path), path)[0]

    def archive(self, progress: Progress | None = None) -> list[Listed]:
        """Copy each session whose transcript is newer than its copy, and return those."""
        copied: list[Listed] = []
        for listed, session in self.each(progress, to_the_end=True):
            path, modified_ns = copy_path(self.workspace, listed.summary.id), listed.modified_ns
            if not listed.is_copy and not (path.exists() and path.stat().st_mtime_ns == modified_ns):
                if not copied:
                    self.workspace.register()
                write_copy(self.workspace, session or self.session(listed), modified_ns)
                copied.append(listed)
        self.save()
        return copied

    def attach(self, session: Session) -> Path:
        """Store an imported session as one of this workspace's. That lifts an earlier `forget`."""
        self.workspace.register()
        if session.summary.id in (gone := sources.forgotten(self.workspace)):
            save_record(sources.forgotten_file(self.workspace), {"ids": sorted(gone - {session.summary.id})})
        return write_copy(self.workspace, session)

    def forget(self, session_id: str) -> None:
        """Delete Lamina's copy of a session and never read it again. The transcript is its agent's, and stays."""
        with self._lock:
            self.workspace.register()
            save_record(
                sources.forgotten_file(self.workspace),
                {"ids": sorted({*sources.forgotten(self.workspace), session_id})},
            )
            path = copy_path(self.workspace, session_id)
            for leftover in (path, path.with_suffix(".damaged")):
                leftover.unlink(missing_ok=True)
            shutil.rmtree(self._folder, ignore_errors=True)
            for name in (ENDINGS_CACHE, JUDGED_CACHE):
                (self.workspace.cache / name).unlink(missing_ok=True)
            self._catalogue = {}

    def save(self) -> None:
        """Write the cached listing to disk, if it has changed."""
        # Without a cache, reading only takes longer. msgspec takes no path that is not UTF-8.
        with self._lock, suppress(OSError, UnicodeEncodeError):
            if not self._is_saved:
                store(self._folder / "catalogue", msgspec.msgpack.encode(self._loaded_catalogue), durable=False)
                self._is_saved = True
                for layout in range(1, _LAYOUT):
                    shutil.rmtree(self.workspace.cache / f"sessions-{layout}", ignore_errors=True)

    @property
    def _loaded_catalogue(self) -> dict[str, Listed]:
        with self._lock:
            if self._catalogue is None:
                try:
                    self._catalogue = _decode_catalogue((self._folder / "catalogue").read_bytes())
                except (OSError, msgspec.MsgspecError, ValueError):
                    self._catalogue = {}
            return self._catalogue

    def _is_stale(self, source: SessionFile) -> bool:
        known = self._loaded_catalogue.get(_catalogue_key(source))
        return known is None or known.signature != source.signature

    def _read_ahead(self, files: list[SessionFile], roots: sources.Roots) -> "ReadAhead | None":
        """Start other processes on the transcripts that were never read, if that would save time."""
        new = [file for file in files if not file.is_copy and _catalogue_key(file) not in self._loaded_catalogue]
        beside_the_largest = sum(sorted(file.size for file in new)[:-1])
        if beside_the_largest < _WORTH_SHARING or usable_cores() < 2:
            return None
        from lamina.core.sessions.read_ahead import ReadAhead

        def start(file: SessionFile) -> TranscriptReader | None:
            with suppress(OSError, UserError):
                return self._new_reader(file.id, Path(file.path)) if roots.hold(file) else None
            return None

        return ReadAhead(new, start)

    def _refresh_listing(
        self, source: SessionFile, roots: sources.Roots, ahead: "ReadAhead | None" = None
    ) -> tuple[Listed | None, Session | None]:
        """Return a file's listing, read again if the file has changed, and the session if it was read."""
        with self._lock:
            known = self._loaded_catalogue.get(_catalogue_key(source))
            if known and known.signature == source.signature:
                return known, None
            try:
                stays_ours = bool(known and known.ours) and not roots.are_below(source)
                ours = source.is_copy or stays_ours or roots.hold(source)
                if source.is_copy:
                    session, resumed = read_copy(Path(source.path)), False
                elif ours:
                    session, resumed = self._read_transcript(source.id, Path(source.path), ahead)
                else:
                    session, resumed = Session(Summary(source.id)), False
            except (OSError, UserError) as error:
                why = tr("cannot be read: {cause}", cause=cause(error)) if isinstance(error, OSError) else error.message
                self.notices[source.path] = Notice("unreadable", source.path, 1, why.removeprefix(f"{source.path} "))
                return None, None
            rewrites = known.rewrites if known and resumed else source.modified_ns
            listed = Listed(session.summary, source.path, source.signature, source.is_copy, ours, rewrites)
            self._loaded_catalogue[_catalogue_key(source)], self._is_saved = listed, False
            return listed, session

    def _read_transcript(self, session_id: str, path: Path, ahead: "ReadAhead | None" = None) -> tuple[Session, bool]:
        """Read a transcript from where the cache left off. Return the session, and whether the cache was used."""
        cached, reader = self._folder / session_id, reader_for(path)
        try:
            reading: TranscriptReader | None = msgspec.msgpack.decode(cached.read_bytes(), type=reader)
        except (OSError, msgspec.MsgspecError, ValueError):
            reading = None
        resumed = reading is not None and reading.can_resume(path)
        before = reading.offset if reading and resumed else 0
        if reading and resumed:
            reading.read_on(path)
        elif not (reading := ahead.take(str(path)) if ahead else None):
            reading = self._new_reader(session_id, path)
            reading.read_on(path)
        if not resumed and (copy := copy_path(self.workspace, session_id)).exists():
            with suppress(UserError):  # the client sometimes cuts a transcript short, and the copy has the rest
                reading.session.absorb(read_copy(copy))
        is_quick_to_redo = (
            reading.offset < _SMALL and clock.now().timestamp() - path.stat().st_mtime > _FINISHED_SECONDS
        )
        is_worth_storing = reading.offset != before and not is_quick_to_redo
        if resumed or is_worth_storing:
            with suppress(OSError):
                if self._has_a_secret(reading.session):
                    cached.unlink(missing_ok=True)
                elif is_worth_storing:
                    store(cached, msgspec.msgpack.encode(reading), durable=False)
        return reading.session, resumed

    def _new_reader(self, session_id: str, path: Path) -> TranscriptReader:
        # Paths are kept relative to this folder, which is otherwise the one that the session began in.
        top = self.workspace.checkout
        began_above = path.parent.name.lower() == claude_slug(top.parent).lower()
        return reader_for(path)(Session(Summary(session_id, cwd=str(top) * began_above)))

    def _has_a_secret(self, session: Session) -> bool:
        names = {name for exchange in session.blocks for name in exchange.read}
        return any(exchange.sensitivity is Sensitivity.SECRET for exchange in session.blocks) or any(
            tag_of_file(self.workspace, name) is Sensitivity.SECRET for name in names
        )


def _catalogue_key(source: SessionFile) -> str:
    return source.path if source.path.isascii() else ascii(source.path)
