"""Sessions as a layer of the memory: how private each exchange is, and whether the journal covers a session."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from lamina.core.layers.caching import once
from lamina.core.layers.journal.entries import entries, short_id
from lamina.core.layers.memory import Memory
from lamina.core.layers.repeated_lines import level_repeated_in
from lamina.core.privacy.policy import Exit, may_leave
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.sessions.file_tags import tag_of_file
from lamina.core.text.dates.parse import parse_moment
from lamina.core.workspace.config import Budgets
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.past_tags import has_hashed_name, note_tags, tags_of_missing_files, with_hashed_name

if TYPE_CHECKING:
    from lamina.core.sessions.model import Exchange, Summary

# People say goodbye, or ask for a commit, after the entry is written.
_AFTERTHOUGHTS = timedelta(minutes=15)
# A draft can be approved while Claude is still saying that it has sent it.
_LAST_REPLY = timedelta(minutes=1)
_LARGE_WINDOW = 1_000_000


@once
def restricted_files(memory: Memory) -> dict[str, Sensitivity]:
    """Return each restricted file's tag, by name. Files that have left the project have hashed names."""
    documents = [memory.read(file) for file in memory.discovery.files if file.layer is not Layer.ARCHIVE]
    note_tags(memory.workspace, {document.path: document.sensitivity for document in documents})
    found = {document: document.sensitivity for document in documents if document.sensitivity.is_restricted}
    # A session may have read a note before it was moved out of the project, where it had the same path.
    before = {memory.workspace.name_in_the_project(doc.path): level for doc, level in found.items() if doc.file.private}
    moved = {name: level for name, level in before.items() if not memory.has(name)}
    return tags_of_missing_files(memory.workspace) | moved | {document.name: level for document, level in found.items()}


def exchange_sensitivity(exchange: "Exchange", restricted: dict[str, Sensitivity]) -> Sensitivity:
    """Return the strictest tag of what the exchange read: as it was then, and as it is now."""
    levels = [exchange.sensitivity]
    paths = (*exchange.read, *exchange.files)
    hashed_paths = [with_hashed_name(path) for path in paths] if restricted else []
    for name, level in restricted.items():
        touched = any(_may_be_same_file(path, name) for path in (hashed_paths if has_hashed_name(name) else paths))
        if touched or any(name in command for command in exchange.commands):
            levels.append(level)
    return max(levels)


def _may_be_same_file(path: str, name: str) -> bool:
    """True if either path ends with the other. The session may have started in a subfolder or a worktree."""
    return _path_or_glob_matches(path, name) or f"/{name}".endswith(f"/{path}")


def _path_or_glob_matches(path: str, name: str) -> bool:
    if "*" not in path:
        return f"/{path}".endswith(f"/{name}")
    if "**" in path:
        return fnmatchcase(name, path.replace("**/", "*"))
    return PurePosixPath(name).match(path) and ("/" in path or "/" not in name)


def levels_of(memory: Memory, exchanges: Sequence["Exchange"]) -> list[Sensitivity]:
    """Return how restricted each of a session's exchanges is now.

    Claude can repeat what it has read at any later point, in any words, so a tag holds to the end of the session.
    """
    return list(accumulate((_level_read_in(memory, exchange) for exchange in exchanges), max))


def _level_read_in(memory: Memory, exchange: "Exchange") -> Sensitivity:
    """Return the strictest tag of what this exchange read, wherever in the project that is, or repeats."""
    by_name = (
        exchange_sensitivity(exchange, restricted_files(memory)),
        *(_read_and_record_tag(memory, name) for name in exchange.read),
    )
    return max(*by_name, level_repeated_in(memory, exchange.text))


@once
def _read_and_record_tag(memory: Memory, name: str) -> Sensitivity:
    if (level := tag_of_file(memory.workspace, name)).is_restricted:
        note_tags(memory.workspace, {memory.workspace.locate(name): level})
    return level


@once
def _is_personal_file(memory: Memory, path: str) -> bool:
    names = (name for file in memory.files(Layer.PERSONAL) for name in (file.name, file.path.as_posix()))
    return any(_path_or_glob_matches(path, name) for name in names)


def quotable(memory: Memory, exchanges: Sequence["Exchange"], way: Exit = Exit.CLAUDE) -> list[bool]:
    """Return, for each of a session's exchanges, whether an agent or the team may read it, or another way out."""
    return [
        may_leave(way, level, personal=_touches_personal(memory, exchange))
        for exchange, level in zip(exchanges, levels_of(memory, exchanges), strict=True)
    ]


def _touches_personal(memory: Memory, exchange: "Exchange") -> bool:
    """True if it read or edited a personal file. Claude loads those in every session, so this holds no later one."""
    by_name = any(Path(path).name.lower() == "claude.local.md" for path in (*exchange.read, *exchange.files))
    return by_name or any(_is_personal_file(memory, path) for path in exchange.read)


def has_entry(memory: Memory, summary: "Summary") -> bool:
    """True if a journal entry covers the session, up to about its last prompt."""
    last_word = parse_moment(summary.last_prompt)
    if last_word is None:
        return False
    for entry in reversed(entries(memory)):
        is_of_its_day = entry.date == last_word.date() and entry.closes(summary.branch, summary.id)
        about_it = is_of_its_day or (entry.stamp and short_id(summary.id) in entry.stamp.sessions)
        if about_it and not entry.is_aside and (entry.written is None or entry.written >= last_word - _AFTERTHOUGHTS):
            return True
    return False


def is_wrapped_up(memory: Memory, session: str, ended: datetime, branch: str = "") -> bool:
    """True if an entry surely tells of a session to its end: it names the session, or was written by hand then.

    A rebuilt entry is no wrap-up, so it counts only once a wrap-up of the session's `branch` has followed it.
    """
    journal = entries(memory)
    wrap_ups = (at for at, each in enumerate(journal) if not (each.is_rebuilt or each.is_aside) and each.closes(branch))
    last_wrap_up = max(wrap_ups, default=-1)
    return any(
        short_id(session) in entry.stamp.sessions and entry.stamp.time >= ended - _LAST_REPLY
        if entry.stamp
        else entry.written is not None and abs(entry.written - ended) <= _AFTERTHOUGHTS
        for at, entry in enumerate(journal)
        if at < last_wrap_up or not entry.is_rebuilt
    )


def window_fill(summary: "Summary", window: int, reported: int | None = None) -> float | None:
    """Return the share of its context window that a session uses, or None if the window's size is not known.

    It is known if Codex's transcript states it, if the status line has `reported` it, if the user has set it, or once
    the session has outgrown the small one.
    """
    if known := summary.window or reported:
        return summary.context_tokens / known
    if summary.largest_context > window:
        return summary.context_tokens / max(_LARGE_WINDOW, summary.largest_context)
    return None if window == Budgets().window_tokens else summary.context_tokens / window
