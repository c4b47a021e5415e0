"""The human firewall: what in the outgoing files is a credential or personal, and what the user decided about each."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.lock import locked
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked
from lamina.core.errors import Notice, Refusal, listed
from lamina.core.layers.exercise import loaded_exercise
from lamina.core.layers.memory import Memory
from lamina.core.privacy.credentials import MASK, find_credentials
from lamina.core.privacy.personal_data import find_personal_data
from lamina.core.text.decoding import decode
from lamina.core.text.splice import split_lines
from lamina.core.text.words import counted
from lamina.core.workspace.storage import load_record, save_record, store
from lamina.core.workspace.workspace import Workspace

REDACTED = "[redacted]"
UNCHECKED = "unchecked file"
_FILE = "firewall.json"
_AROUND = 160


class Ruling(StrEnum):
    REDACT = "redact"
    ALLOW = "allow"


class Flag(NamedTuple):
    id: str
    """One value has one ID wherever it stands, so one ruling covers them all."""
    kind: str
    is_credential: bool
    path: str
    line: int
    start: int
    stop: int
    value: str
    """A credential's is masked."""
    around: tuple[str, str]
    """The rest of its line, before and after."""

    @property
    def notice(self) -> Notice:
        what = f"a credential ({self.kind})" if self.is_credential else f"personal data ({self.kind}: {self.value})"
        what = "no text that can be checked" if self.kind == UNCHECKED else what
        return Notice(
            "secret" if self.is_credential else "personal-data", self.path, self.line, f"has {what}, ID {self.id}"
        )


class Unresolved(Refusal):
    def __init__(self, flags: Sequence[Flag]) -> None:
        notices = [flag.notice for flag in flags]
        super().__init__(listed(f"{counted(len(flags), 'flag')} must be settled first:", notices), notices)


def flags_in(memory: Memory, path: str, text: str, names: tuple[str, ...]) -> list[Flag]:
    return [flag._replace(path=path) for flag in _flags(text, names, memory.harmless)]


def unresolved(flags: Iterable[Flag], ruled: Mapping[str, Ruling]) -> list[Flag]:
    """A credential cannot be allowed."""
    return [f for f in flags if ruled.get(f.id) is None or (f.is_credential and ruled[f.id] is Ruling.ALLOW)]


def redacted(text: str, flags: Sequence[Flag], ruled: Mapping[str, Ruling], header_end: int = 0) -> str:
    """In a header, YAML would read the brackets as a list."""
    for flag in reversed([flag for flag in flags if ruled.get(flag.id) is Ruling.REDACT]):
        mark = REDACTED.strip("[]") if flag.start < header_end else "~" if flag.kind == "home path" else REDACTED
        text = text[: flag.start] + mark + text[flag.stop :]
    return text


def rulings(workspace: Workspace) -> dict[str, Ruling]:
    """Kept in the user's data folder, as hashes, so that a cloned workspace can allow nothing."""
    stored = (load_record(workspace.data / _FILE) or {}).get("rulings", {})
    return {name: Ruling(value) for name, value in stored.items() if value in tuple(Ruling)}


def keep_rulings(workspace: Workspace, new: Mapping[str, Ruling]) -> None:
    with locked(workspace):
        workspace.register()
        save_record(workspace.data / _FILE, {"rulings": {**rulings(workspace), **new}})


def names_file(workspace: Workspace) -> Path:
    return workspace.homes.config_file.with_name("names.txt")


def names_text(workspace: Workspace) -> str:
    return decode(names_file(workspace).read_bytes()).text if names_file(workspace).is_file() else ""


def own_names(workspace: Workspace) -> tuple[str, ...]:
    return tuple(
        line.strip()
        for line in split_lines(names_text(workspace))
        if len(line.strip()) > 1 and not line.startswith("#")
    )


def keep_names(workspace: Workspace, text: str) -> None:
    store(names_file(workspace), f"{text.strip()}\n".encode("utf-8", "replace"))


def exercise_flags(memory: Memory) -> list[Flag]:
    names = own_names(memory.workspace)
    return [
        flag for doc in loaded_exercise(memory).documents for flag in flags_in(memory, doc.name, doc.page.text, names)
    ]


def waiting_flags(memory: Memory) -> list[Flag]:
    """Return what is in the exercise's files and has not been allowed."""
    return _not_allowed(memory, exercise_flags(memory))


def without_personal_data(memory: Memory, text: str) -> str:
    """Return exercise text for a chat: what the user has not allowed is redacted."""
    flags = _not_allowed(memory, flags_in(memory, "", text, own_names(memory.workspace)))
    return redacted(text, flags, {flag.id: Ruling.REDACT for flag in flags})


def warn_of_personal_data(staging: Staging, memory: Memory, paths: Iterable[Path]) -> None:
    """Flag the files that a change puts in the exercise, since they are then offered for upload."""
    for path in paths:
        text = decode(staging.content(path) or b"")
        flags = _not_allowed(
            memory, [] if text.binary else flags_in(memory, "", text.text, own_names(memory.workspace))
        )
        if flags:
            kinds = ", ".join(dict.fromkeys(flag.kind for flag in flags))
            message = f"has personal data ({kinds}); review the exercise before you upload it"
            staging.warn("personal-data", path, message, flags[0].line)


def _not_allowed(memory: Memory, flags: Sequence[Flag]) -> list[Flag]:
    ruled = rulings(memory.workspace) if flags else {}
    return [flag for flag in flags if not flag.is_credential and ruled.get(flag.id) is not Ruling.ALLOW]


def as_reviewed(memory: Memory, text: str) -> str:
    """What a file of the exercise holds if it came in with this text, and was then reviewed."""
    return redacted(text, flags_in(memory, "", text, own_names(memory.workspace)), rulings(memory.workspace))


def plan_exercise_redaction(memory: Memory, ruled: Mapping[str, Ruling]) -> ChangeSet:
    """An exercise's files are themselves the copies that get uploaded."""
    staging, flags = Staging(memory.workspace), exercise_flags(memory)
    if waiting := unresolved(flags, ruled):
        raise Unresolved(waiting)
    for document in loaded_exercise(memory).documents:
        if document.binary or document.page.text.startswith("%PDF-"):
            staging.warn("personal-data", document.path, "is not text, so it is unchecked; loading would convert it")
        elif own := [flag for flag in flags if flag.path == document.name]:
            staging.write(document.path, redacted(document.page.text, own, ruled))
    return checked(staging, memory, "Redact the exercise's files")


@lru_cache(maxsize=512)
def _flags(text: str, names: tuple[str, ...], harmless: frozenset[str]) -> list[Flag]:
    spans = [(each.start, each.stop, each.fingerprint, each.kind, True) for each in find_credentials(text, harmless)]
    secret = [range(start, stop) for start, stop, *_ in spans]
    for each in find_personal_data(text, names):
        if not any(each.start < span.stop and span.start < each.stop for span in secret):
            spans.append((each.start, each.stop, each.fingerprint, each.kind, False))
    hidden = text
    for span in secret:
        hidden = hidden[: span.start] + "•" * len(span) + hidden[span.stop :]
    flags, line, counted_to = [], 1, 0
    for start, stop, name, kind, is_credential in sorted(spans):
        line, counted_to = line + text.count("\n", counted_to, start), start
        around = (
            hidden[max(0, start - _AROUND) : start].rpartition("\n")[2],
            hidden[stop : stop + _AROUND].partition("\n")[0],
        )
        flags.append(
            Flag(name, kind, is_credential, "", line, start, stop, MASK if is_credential else text[start:stop], around)
        )
    return flags
