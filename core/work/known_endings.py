"""The ending of each branch's latest session. It is cached, since a start hook has no time to read a transcript."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.sessions.codex_files import rollout_ids
from lamina.core.sessions.sources import SessionFile, list_sources
from lamina.core.work.ending import Ending, ending_of
from lamina.core.workspace import git
from lamina.core.workspace.cache_names import ENDINGS_CACHE
from lamina.core.workspace.file_cache import digest_of, state_of
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.past_tags import tags_of_missing_files
from lamina.core.workspace.storage import NewerFormat, load_any_version, save_record
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

if TYPE_CHECKING:
    from lamina.core.sessions.library import Library
    from lamina.core.sessions.model import Session

_MOST_SESSIONS, _MOST_FILES, _MOST_BRANCHES = 30, 300, 8
_SMALL_GROWTH = 400_000
_TALK = (b'"type":"assistant"', b'"type":"user"', b'"type":"queued_command"', b'"type":"file"', b'"type":"pr-link"')
_OF_THE_CLIENT = (b'"isCompactSummary":true', b'"isMeta":true', b'"content":"<command-name>', b'"content":"<local-')


class Stopped(NamedTuple):
    """A branch's latest session."""

    session: str
    branch: str
    ended: str
    ending: Ending


def branch_named(stated: str, current: str) -> str:
    """Return the branch that a session counts for. One that names none counts for the checked-out one."""
    return stated if current and stated not in ("", "HEAD") else current


def refresh_endings(memory: Memory) -> None:
    """Read what the sessions have added, so that the next start need not."""
    with suppress(OSError, UserError), KnownEndings(memory) as known:
        list(known.latest() if memory.workspace.user_config.stopping_point else ())


class KnownEndings:
    """Answers from the cache where it can, and saves what it had to read, even if it is stopped halfway."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._workspace = memory, memory.workspace
        self._path = memory.workspace.cache / ENDINGS_CACHE
        stored = (load_any_version(self._path) or {}).get("known")
        self._known: dict[str, Any] = stored if isinstance(stored, dict) else {}
        self._has_changed = False

    def __enter__(self) -> "KnownEndings":
        return self

    def __exit__(self, *_: object) -> None:
        if "_library" in self.__dict__:
            self._library.save()
        if self._has_changed:
            with suppress(OSError, NewerFormat):
                save_record(self._path, {"known": self._known}, durable=False)

    def latest(
        self, passes_over: Callable[[str, str], bool] = lambda session, ended: False, wanted: str = ""
    ) -> Iterator[Stopped]:
        """Yield each branch's latest session, the `wanted` or else the checked-out branch's first.

        Scripted runs and imports are none.
        """
        current, found = git.current_branch(self._workspace.checkout), dict[str, tuple[SessionFile, dict[str, Any]]]()
        # The later, and one in which Claude never answered only if the branch has no other.
        for source, about in sorted(self._sessions(wanted), key=lambda pair: (pair[1]["answered"], pair[1]["ended"])):
            if not passes_over(source.id, about["ended"]):
                found[branch_named(about["branch"], current)] = source, about
        first = wanted or current
        newest_first = sorted(found, key=lambda name: (name == first, found[name][1]["ended"]), reverse=True)
        self._forget_text_except({_key_of(found[branch][0]) for branch in newest_first[:_MOST_BRANCHES]})
        for branch in newest_first[:_MOST_BRANCHES]:
            source, about = found[branch]
            ending = self._from_its_text(source, "ending", lambda session: ending_of(self._memory, session))
            yield Stopped(source.id, branch, about["ended"], Ending(*ending or ()))

    def recap(self, session_id: str, transcript: str) -> str:
        """Return the decisions and corrections of a session that is being compacted."""

        def quote(session: "Session") -> str:
            from lamina.core.drafting.after_compaction import recap

            return recap(self._memory, session)

        if transcript:
            status = os.stat(transcript)
            source = SessionFile(session_id, transcript, status.st_size, status.st_mtime_ns, False)
        elif (copy := next((each for each in list_sources(self._workspace) if each.id == session_id), None)) is None:
            return ""
        else:
            source = copy
        return str(self._from_its_text(source, "recap", quote) or "")

    def _forget_text_except(self, keys: set[str]) -> None:
        """Drop the quotations that are not about to be checked again, since their tags may have changed."""
        for key, entry in self._known.items():
            if key not in keys and "checked" in entry:
                self._known[key] = {name: entry[name] for name in ("state", "about") if name in entry}
                self._has_changed = True

    @cached_property
    def _library(self) -> "Library":
        from lamina.core.sessions.library import Library

        return Library(self._workspace)

    def _sessions(self, wanted: str) -> Iterator[tuple[SessionFile, dict[str, Any]]]:
        """Yield the recent sessions that a person had with an agent in this project, with their branch and time.

        It goes further back if none of those is on the `wanted` branch.
        """
        sources, seen = list_sources(self._workspace)[: None if wanted else _MOST_FILES], set[str]()
        transcripts = {each.id for each in sources if not each.is_copy}
        listed = {"privacy", *map(_key_of, sources)}
        self._known = {key: value for key, value in self._known.items() if key in listed}
        for source in sources:
            if (wanted or len(seen) < _MOST_SESSIONS) and not (source.is_copy and source.id in transcripts):
                entry = self._entry_for(source)
                if "about" not in entry:
                    entry["about"], self._has_changed = self._about(source), True
                if entry["about"]:
                    seen.add(source.id)
                    wanted = "" if entry["about"]["branch"] == wanted else wanted
                    yield source, entry["about"]

    def _about(self, source: SessionFile) -> dict[str, object] | None:
        listed = self._library.listed(source)
        if listed is None or listed.summary.is_scripted or listed.summary.is_imported_chat:
            return None
        summary = listed.summary
        return {"branch": summary.branch, "ended": summary.ended, "answered": summary.largest_context > 0}

    def _entry_for(self, source: SessionFile) -> dict[str, Any]:
        """Return what is known of a file. It is empty if Claude has said anything there since."""
        entry: dict[str, Any] | None = self._known.get(_key_of(source))
        if (
            not entry
            or "state" not in entry
            or not (entry["state"] == [source.size, source.modified_ns] or _only_grew(source, entry))
        ):
            entry = self._known[_key_of(source)] = {"state": [source.size, source.modified_ns]}
        return entry

    def _from_its_text(self, source: SessionFile, what: str, work_out: Callable[["Session"], object]) -> Any:
        """Return something quoted from a session. It holds while all that the session read keeps its tag."""
        entry = self._entry_for(source)
        if what not in entry or entry.get("checked") != self._state_of_tags(entry.get("read", [])):
            for stale in ("ending", "recap"):
                entry.pop(stale, None)
            if (session := self._library.read(source)) is None:
                return None
            read = {name for each in session.blocks for name in each.read if name.lower().endswith(MARKDOWN_SUFFIXES)}
            checked, quoted = self._state_of_tags(sorted(read)), work_out(session)
            entry |= {"read": sorted(read), "checked": checked, what: quoted}
            self._has_changed = True
        return entry[what]

    def _state_of_tags(self, read: list[str]) -> str:
        paths = (os.path.join(self._workspace.root, name) for name in read)
        return digest_of(self._state_of_privacy, state_of(*paths))

    @cached_property
    def _state_of_privacy(self) -> str:
        """Return a text that changes when any memory file becomes restricted, or one that is restricted changes."""
        before, now = self._known.get("privacy", {}), {}
        for layer in (layer for layer in Layer if layer is not Layer.ARCHIVE):
            files = self._memory.files(layer)
            state = digest_of([(file.name, file.size, file.changed_ns) for file in files])
            if before.get(layer, [""])[0] == state:
                now[str(layer)] = before[layer]
            else:
                restricted = [file for file in files if self._memory.read(file).sensitivity.is_restricted]
                now[str(layer)] = [state, digest_of([(file.name, file.size, file.changed_ns) for file in restricted])]
        self._has_changed |= now != before
        self._known["privacy"] = now
        personal = [file.name for file in self._memory.files(Layer.PERSONAL)]
        gone = sorted(tags_of_missing_files(self._workspace).items())
        return digest_of([restricted for _, restricted in now.values()], personal, gone)


def _key_of(source: SessionFile) -> str:
    return ascii(source.path)


def _only_grew(source: SessionFile, entry: dict[str, Any]) -> bool:
    """True if all that a transcript has gained is Claude Code's own notes, as at its end or in a compaction."""
    size = entry["state"][0]
    if source.is_copy or rollout_ids(source.path) or not 0 < source.size - size < _SMALL_GROWTH:
        return False
    with suppress(OSError), open(source.path, "rb") as stream:
        stream.seek(size - 1)
        added = stream.read(source.size - size + 1)
        return added.startswith(b"\n") and not any(map(_is_talk, added.split(b"\n")))
    return False


def _is_talk(line: bytes) -> bool:
    packed = line.replace(b'": ', b'":')
    return any(kind in packed for kind in _TALK) and not any(mark in packed for mark in _OF_THE_CLIENT)
