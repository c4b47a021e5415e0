"""Gathering what a sync will do to each side. Nothing is added to either without passing the privacy checks."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lamina.core.changes import disk
from lamina.core.changes.changeset import Change, ChangeSet
from lamina.core.changes.conflict import Question
from lamina.core.errors import Check, Notice
from lamina.core.flows.carried import MANIFEST, path_of
from lamina.core.flows.sync.arrivals import SYNC_TAG
from lamina.core.flows.sync.departures import level_of
from lamina.core.flows.sync.fetching import BASES_TAG, Fetched
from lamina.core.flows.sync.manifest import hashed, manifest_with
from lamina.core.flows.sync.sides import Sides
from lamina.core.flows.sync.state import Ledger
from lamina.core.layers.memory import Memory
from lamina.core.privacy.credentials import Credential, find_credentials
from lamina.core.privacy.policy import Exit, release
from lamina.core.text.decoding import decode
from lamina.core.workspace.git_process import blob_id

STILL_THERE = "the remote's history still has it"


@dataclass(frozen=True)
class SyncPlan:
    fetched: Fetched
    incoming: ChangeSet
    """With the warnings of the whole sync."""
    outgoing: ChangeSet
    """For showing: its files are the remote's."""
    files: Mapping[str, bytes | None]
    """What the commit changes."""
    conflicts: Sequence[Question]
    waiting: Sequence[str]
    """The conflicts that have no answer."""
    credentials: Sequence[tuple[str, Credential]]
    restored: int
    after_incoming: Ledger
    after_push: Ledger

    @property
    def has_effect(self) -> bool:
        return bool(self.incoming.changes or self.files)


class Tally:
    def __init__(self, memory: Memory, fetched: Fetched, sides: Sides) -> None:
        self._memory, self._fetched, self._sides = memory, fetched, sides
        self.notices = [*fetched.notices, *sides.notices]
        self.base = sides.as_the_remote_spells(fetched.ledger.base)
        """As it will be once the incoming changes are applied."""
        self.arriving: dict[str, bytes | None] = {}
        self.moved: dict[str, str] = {}
        """Each end of a move, with the other."""
        self.withdrawing: set[str] = set()
        self.kept: list[str] = []
        self.kept_as: set[str] = set()
        """The new names of kept files that were moved here."""
        self.conflicts: list[Question] = []
        self.waiting: list[str] = []
        self._sent: dict[str, bytes | None] = {}
        self._unmerged: set[str] = set()
        self._credentials: list[tuple[str, Credential]] = []

    def settle(self, wanted: dict[str, bytes | None]) -> None:
        """Bring both sides to this. The files go together or not at all, so that a move never becomes a deletion."""
        sides = self._sides
        arriving, sent = (
            {name: content for name, content in wanted.items() if content != sides.content(side.get(name))}
            for side in (sides.here, sides.there)
        )
        if not all(self._may_arrive(name, content) for name, content in arriving.items() if content is not None):
            return
        self.arriving |= arriving
        self.base |= {name: sides.there.get(name, "") for name in wanted}
        if all(self._may_leave(name, content) for name, content in sent.items() if content is not None):
            self._sent |= sent
            for name in (name for name, content in sent.items() if content is None):
                if name not in self.moved:
                    self.tell("sensitivity", name, f"is deleted on your other machines too, but {STILL_THERE}")

    def amend(self, name: str, here: bytes | None, there: bytes | None) -> None:
        """Change each side by itself. The base stays, since they are still to be merged."""
        _, ours, theirs = self._sides.versions(name)
        if here != ours:
            self.arriving[name] = here
        if there is not None and there != theirs and self._may_leave(name, there):
            self._sent[name] = there
            self._unmerged.add(name)

    def removes(self, name: str) -> bool:
        """From the remote."""
        return name in self.withdrawing or self._sent.get(name, b"") is None

    def is_withdrawn(self, name: str) -> bool:
        if name in self.withdrawing or name in self.kept or name in self.kept_as:
            return True
        return (
            name not in self._sides.here and name not in self._sides.there and hashed(name) in self._fetched.withdrawn
        )

    def _may_arrive(self, name: str, content: bytes) -> bool:
        here = self._sides.here
        before = self._sides.content(here.get(name) or here.get(self.moved.get(name, ""))) or b""
        known = {each.fingerprint for each in find_credentials(decode(before).text)}
        return not self._refuses_a_credential(name, content, known, "taken from the remote")

    def _may_leave(self, name: str, content: bytes) -> bool:
        level, text = level_of(name, content), decode(content).text
        if level.is_restricted and self._fetched.is_the_projects:
            self.tell("sensitivity", name, "is not sent: it is restricted, and this remote is the project's own")
            return False
        if release(text, Exit.PRIVATE_SYNC, level, harmless=self._memory.harmless) is None:
            self._refuses_a_credential(name, content, set(), "sent")
            return False
        return True

    def _refuses_a_credential(self, name: str, content: bytes, known: set[str], what: str) -> bool:
        found = find_credentials(decode(content).text, known | self._memory.harmless)
        self._credentials += [(self.shown(name), each) for each in found]
        for each in found[:1]:
            self.tell(
                "secret", name, f"is not {what}: line {each.line} looks like a credential ({each.kind})", each.line
            )
        return bool(found)

    def result(self, restored: int) -> SyncPlan:
        sides, fetched, root = self._sides, self._fetched, self._memory.root
        sent = self._sent | dict.fromkeys(self.withdrawing)
        withdrew = sorted({*fetched.ledger.withdrew, *map(hashed, self.withdrawing)} - set(map(hashed, self._sent)))
        present = {name for name in {*sides.there, *sent} if sent.get(name, b"") is not None}
        withdrawn = {*fetched.withdrawn, *withdrew, *map(hashed, self.kept)} - set(map(hashed, present))
        files = sent | {MANIFEST: manifest_with(withdrawn)} if sent else {}
        bases = [f"{fetched.ledger.base.get(name, '')} {name}" for name in self.arriving]
        tags = {SYNC_TAG: [secrets.token_hex(8)], BASES_TAG: bases}
        incoming = ChangeSet("Sync", root, self._changes(self.arriving, sides.here), tuple(self.notices), tags)
        outgoing = ChangeSet("Sync", root, self._changes(sent, sides.there))
        after = replace(fetched.ledger, commit=fetched.commit, kept=self.kept, folder=root.stat().st_ino)
        base = {name: blob for name, blob in self.base.items() if blob}
        merged = {name: content for name, content in sent.items() if name not in self._unmerged}
        pushed = {name: blob for name, blob in base.items() if name not in merged}
        pushed |= {name: blob_id(content) for name, content in merged.items() if content is not None}
        ledgers = replace(after, base=base), replace(after, base=pushed, withdrew=withdrew)
        return SyncPlan(
            fetched, incoming, outgoing, files, self.conflicts, self.waiting, self._credentials, restored, *ledgers
        )

    def _changes(self, wanted: Mapping[str, bytes | None], side: Mapping[str, str]) -> tuple[Change, ...]:
        changes = []
        for name, content in sorted(wanted.items()):
            path = path_of(self._memory.workspace, name)
            partner = path_of(self._memory.workspace, self.moved[name]) if self.moved.get(name) in wanted else None
            changes.append(Change(path, self._sides.content(side.get(name)), content, disk.mode_of(path), partner))
        return tuple(changes)

    def shown(self, name: str) -> str:
        return self._memory.workspace.name_of(path_of(self._memory.workspace, name))

    def tell(self, check: Check, name: str, message: str, line: int = 1) -> None:
        self.notices.append(Notice(check, name and self.shown(name), line, message))
