"""The human firewall: what in the outgoing files is a credential or personal, and what the user decided about each."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.lock import locked
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.errors import Notice, Refusal, listed
from lamina.core.layers.exercise import loaded_exercise
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.privacy.credentials import MASK, find_credentials
from lamina.core.privacy.personal_data import find_personal_data
from lamina.core.text.decoding import decode
from lamina.core.text.splice import split_lines
from lamina.core.workspace.storage import load_record, save_record, store
from lamina.core.workspace.workspace import Workspace

REDACTED = "[redacted]"
UNCHECKED = to_translate("unchecked file")
_FILE = "firewall.json"
_AROUND = 160


class Ruling(StrEnum):
    """The user's decision on a flagged value."""

    REDACT = "redact"
    ALLOW = "allow"


class Flag(NamedTuple):
    """A credential or a piece of personal data found in an outgoing file."""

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
        what = (
            tr("a credential ({kind})", kind=tr(self.kind))
            if self.is_credential
            else tr("personal data ({kind}: {value})", kind=tr(self.kind), value=self.value)
        )
        what = tr("no text that can be checked") if self.kind == UNCHECKED else what
        return Notice(
            "secret" if self.is_credential else "personal-data",
            self.path,
            self.line,
            tr("has {what}, ID {id}", what=what, id=self.id),
        )


class Unresolved(Refusal):
    """A refusal that lists the flags which the user has yet to rule on."""

    def __init__(self, flags: Sequence[Flag]) -> None:
        notices = [flag.notice for flag in flags]
        super().__init__(
            listed(
                tr_count("{count:,} flag must be decided first:", "{count:,} flags must be decided first:", len(flags)),
                notices,
            ),
            notices,
        )


def flags_in(memory: Memory, path: str, text: str, names: tuple[str, ...]) -> list[Flag]:
    """Return the credentials and personal data in a text. `names` are the user's own names to look for."""
    return [flag._replace(path=path) for flag in _find_flags(text, names, memory.harmless)]


def unchecked_file(path: str, name: str, content: bytes) -> Flag:
    """Return the flag for a whole file that has no text to check, for the user to allow."""
    return Flag(hashlib.sha256(content).hexdigest()[:8], UNCHECKED, False, path, 1, 0, 0, name, ("", ""))


def unresolved_flags(flags: Iterable[Flag], ruled: Mapping[str, Ruling]) -> list[Flag]:
    """Return the flags that still need a ruling. Allowing a credential does not count as one."""
    return [f for f in flags if ruled.get(f.id) is None or (f.is_credential and ruled[f.id] is Ruling.ALLOW)]


def apply_redactions(text: str, flags: Sequence[Flag], ruled: Mapping[str, Ruling], header_end: int = 0) -> str:
    """Return the text with each value ruled REDACT replaced. In a header, YAML would read brackets as a list."""
    for flag in reversed([flag for flag in flags if ruled.get(flag.id) is Ruling.REDACT]):
        mark = REDACTED.strip("[]") if flag.start < header_end else "~" if flag.kind == "home path" else REDACTED
        text = text[: flag.start] + mark + text[flag.stop :]
    return text


def saved_rulings(workspace: Workspace) -> dict[str, Ruling]:
    """Load the user's rulings, by flag ID. They are in the data folder, so a cloned workspace can allow nothing."""
    stored = (load_record(workspace.data / _FILE) or {}).get("rulings", {})
    return {name: Ruling(value) for name, value in stored.items() if value in tuple(Ruling)}


def save_rulings(workspace: Workspace, new: Mapping[str, Ruling]) -> None:
    """Add these rulings to the saved ones."""
    with locked(workspace):
        workspace.register()
        save_record(workspace.data / _FILE, {"rulings": {**saved_rulings(workspace), **new}})


def names_file(workspace: Workspace) -> Path:
    """Return the path of the user's list of names to flag as personal."""
    return workspace.homes.config_file.with_name("names.txt")


def names_text(workspace: Workspace) -> str:
    """Return the text of the user's list of names to flag, or "" if there is none."""
    return decode(names_file(workspace).read_bytes()).text if names_file(workspace).is_file() else ""


def own_names(workspace: Workspace) -> tuple[str, ...]:
    """Return the names that the user has listed to be flagged as personal."""
    return tuple(
        line.strip()
        for line in split_lines(names_text(workspace))
        if len(line.strip()) > 1 and not line.startswith("#")
    )


def save_own_names(workspace: Workspace, text: str) -> None:
    """Save the user's list of names to flag."""
    store(names_file(workspace), f"{text.strip()}\n".encode("utf-8", "replace"))


def exercise_flags(memory: Memory) -> list[Flag]:
    """Return the credentials and personal data in the loaded exercise's files."""
    names = own_names(memory.workspace)
    return [
        flag for doc in loaded_exercise(memory).documents for flag in flags_in(memory, doc.name, doc.page.text, names)
    ]


def waiting_flags(memory: Memory) -> list[Flag]:
    """Return the personal data in the exercise's files that the user has not allowed."""
    return _personal_data_not_allowed(memory, exercise_flags(memory))


def without_personal_data(memory: Memory, text: str) -> str:
    """Return exercise text for a chat: what the user has not allowed is redacted."""
    flags = _personal_data_not_allowed(memory, _flags_in_text(memory, text))
    return apply_redactions(text, flags, {flag.id: Ruling.REDACT for flag in flags})


def warn_of_personal_data(staging: Staging, memory: Memory, paths: Iterable[Path]) -> None:
    """Flag the files that a change puts in the exercise, since they are then offered for upload."""
    for path in paths:
        text = decode(staging.content(path) or b"")
        if text.binary or not find_personal_data(text.text, own_names(memory.workspace)):
            continue  # most have none, and so need no search for the credentials that it could be part of
        if flags := _personal_data_not_allowed(memory, _flags_in_text(memory, text.text)):
            kinds = ", ".join(dict.fromkeys(tr(flag.kind) for flag in flags))
            message = tr("has personal data ({kinds}); review the exercise before you upload it", kinds=kinds)
            staging.warn("personal-data", path, message, flags[0].line)


def _flags_in_text(memory: Memory, text: str) -> list[Flag]:
    return flags_in(memory, "", text, own_names(memory.workspace))


def _personal_data_not_allowed(memory: Memory, flags: Sequence[Flag]) -> list[Flag]:
    ruled = saved_rulings(memory.workspace) if flags else {}
    return [flag for flag in flags if not flag.is_credential and ruled.get(flag.id) is not Ruling.ALLOW]


def as_reviewed(memory: Memory, text: str) -> str:
    """Return text with the saved redactions applied: what an exercise's file would hold after its review."""
    return apply_redactions(text, _flags_in_text(memory, text), saved_rulings(memory.workspace))


def plan_exercise_redaction(memory: Memory, ruled: Mapping[str, Ruling]) -> ChangeSet:
    """Plan redacting the exercise's files in place, since they are themselves the copies that get uploaded."""
    staging, flags = Staging(memory.workspace), exercise_flags(memory)
    if waiting := unresolved_flags(flags, ruled):
        raise Unresolved(waiting)
    for document in loaded_exercise(memory).documents:
        if document.binary:
            staging.warn(
                "personal-data", document.path, tr("is not text, so it is unchecked; loading would convert it")
            )
        elif own := [flag for flag in flags if flag.path == document.name]:
            staging.write(document.path, apply_redactions(document.page.text, own, ruled))
    return checked_change_set(staging, memory, tr("Redact the exercise's files"))


@lru_cache(maxsize=512)
def _find_flags(text: str, names: tuple[str, ...], harmless: frozenset[str]) -> list[Flag]:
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
