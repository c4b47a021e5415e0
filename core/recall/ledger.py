"""What one session has been told. It holds checksums and keys, and no text, so a later tag has nothing to erase."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from lamina.core import limits
from lamina.core.recall.phrases import phrases
from lamina.core.workspace.connection import read_small, write_small

SESSION_CHARACTERS = 6_000
_FOLDER = "recalled"
_KEPT_SECONDS = 30 * 24 * 3600
_LOOK_BACK = 16 * limits.MB


class Ledger:
    def __init__(self, cache: str, session: str) -> None:
        self.session, self._path = session, os.path.join(cache, _FOLDER, f"{session}.json")
        stored = read_small(self._path)
        self.is_fork: bool = stored.get("is_fork", False)
        self.is_complete: bool = bool(stored) and not self.is_fork
        """False while only the session's transcript says what it has been told."""
        self.known: set[int] = set(stored.get("known", ()))
        """The phrases that are in the session's window now."""
        self.in_window: list[str] = stored.get("in_window", [])
        """The keys of what was recalled since the last compaction."""
        self.spent: int = stored.get("spent", 0)
        self.recalls: list[tuple[float, str]] = stored.get("recalls", [])
        """The time and key of everything that was ever recalled in it."""

    @property
    def room(self) -> int:
        """The characters that recall may still add to the session."""
        return SESSION_CHARACTERS - self.spent

    def start_with(self, text: str) -> None:
        """Note that the window holds this text alone, as at a start or after a compaction."""
        self.known, self.in_window, self.is_fork = phrases(text), [], False

    def note_recall(self, text: str, keys: Sequence[str]) -> None:
        self.known |= phrases(text)
        self.in_window += keys
        self.spent += len(text)
        self.recalls += [(time.time(), key) for key in keys]

    def take_over(self, transcript: str) -> None:
        """Note what hooks added to a transcript since its last compaction. A fork has all that under a new ID."""
        self.is_fork = False
        with suppress(OSError), open(transcript, "rb") as stream:
            stream.seek(max(0, os.path.getsize(transcript) - _LOOK_BACK))
            for line in stream.read(_LOOK_BACK).split(b"\n"):
                with suppress(ValueError, LookupError, TypeError, RecursionError):
                    if b'"compact_boundary"' in line and json.loads(line)["subtype"] == "compact_boundary":
                        self.start_with("")
                    elif b'"hook_additional_context"' in line:
                        self.known |= phrases("\n".join(json.loads(line)["attachment"]["content"]))

    def save(self) -> None:
        window = {"known": list(self.known), "in_window": self.in_window, "is_fork": self.is_fork}
        write_small(self._path, {**window, "spent": self.spent, "recalls": self.recalls})


def ledgers(cache: str) -> Iterator[Ledger]:
    """Yield the ledger of each recent session."""
    return (Ledger(cache, each.name.removesuffix(".json")) for each in _files(cache) if each.name.endswith(".json"))


def note_start(cache: str, session: str, text: str) -> None:
    """Record the text that a session starts with, and drop the ledgers of sessions that are long over."""
    (ledger := Ledger(cache, session)).start_with(text)
    ledger.save()
    for each in _files(cache):
        with suppress(OSError):
            if each.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.unlink(each)


def note_fork(cache: str, session: str) -> None:
    """Record that a session starts with all that another one had."""
    (ledger := Ledger(cache, session)).is_fork = True
    ledger.save()


def note_said(cache: str, session: str, text: str) -> None:
    """Record that a session has this text, such as a lesson that it has just written."""
    if (ledger := Ledger(cache, session)).is_complete:
        ledger.known |= phrases(text)
        ledger.save()


def _files(cache: str) -> list[os.DirEntry[str]]:
    with suppress(OSError):
        return list(os.scandir(os.path.join(cache, _FOLDER)))
    return []
