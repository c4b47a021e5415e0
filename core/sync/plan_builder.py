"""Gathering what a sync will do to each side. Nothing is added to either without passing the privacy checks."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from lamina.core.changes import disk
from lamina.core.changes.changeset import Change, ChangeSet
from lamina.core.changes.conflict import MergeQuestion
from lamina.core.errors import Check, Notice
from lamina.core.layers.memory import Memory
from lamina.core.layers.shareable import MANIFEST, path_of
from lamina.core.privacy.credentials import Credential, find_credentials
from lamina.core.privacy.policy import Exit, release
from lamina.core.sync.deletions import level_of
from lamina.core.sync.fetch import BASES_TAG, Fetched
from lamina.core.sync.manifest import hashed, manifest_with
from lamina.core.sync.pulled_entries import SYNC_TAG
from lamina.core.sync.state import Ledger
from lamina.core.sync.versions import FileVersions
from lamina.core.text.decoding import decode
from lamina.core.text.words import counted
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
    conflicts: Sequence[MergeQuestion]
    waiting: Sequence[str]
    """The conflicts that have no answer."""
    credentials: Sequence[tuple[str, Credential]]
    missing: int
    """Synced files that are gone here, and are not deleted elsewhere."""
    behind: int
    """Files that stay as git checked them out, though the remote's differ."""
    starts: Sequence[bytes]
    """The versions that the next merge of those files begins from."""
    after_incoming: Ledger
    after_push: Ledger

    @property
    def has_effect(self) -> bool:
        return bool(self.incoming.changes or self.files)


class PlanBuilder:
    def __init__(self, memory: Memory, fetched: Fetched, sides: FileVersions, *, bring_back: bool) -> None:
        self._memory, self._fetched, self._sides = memory, fetched, sides
        self.notices = [*fetched.notices, *sides.notices]
        self.base = sides.as_the_remote_spells(fetched.ledger.base)
        """As it will be once the incoming changes are applied."""
        self.arriving: dict[str, bytes | None] = {}
        self.moved: dict[str, str] = {}
        """Each end of a move, with the other."""
        self.unwritten: dict[str, bytes | None] = {}
        """What would arrive, if that did not keep git from switching back to the branch that has it."""
        self.withdrawing: set[str] = set()
        self.restricted: set[str] = set()
        """Files that get the tag for which another machine withdrew them."""
        self.tags = {**fetched.ledger.tags, **fetched.tags}
        self.kept: list[str] = []
        self.kept_as: set[str] = set()
        """Every name of the files that another machine withdrew."""
        self.conflicts: list[MergeQuestion] = []
        self.waiting: list[str] = []
        self._bring_back, self._behind = bring_back, dict(sides.behind)
        self._starts_once_sent: dict[str, str] = {}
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
        if any(map(self._stays_as_checked_out, wanted)):
            self.unwritten |= arriving
            starts = {name: sides.here.get(name, "") for name in wanted}
            self._behind |= {name: sides.base.get(name, "") for name in wanted}
        elif all(self._may_arrive(name, content) for name, content in arriving.items() if content is not None):
            self.arriving |= arriving
            self.agree_on(wanted)
            starts = {}
        else:
            return
        if all(self._may_leave(name, content) for name, content in sent.items() if content is not None):
            self._sent |= sent
            self._starts_once_sent |= starts
            for name in (name for name, content in sent.items() if content is None):
                if name not in self.moved:
                    self.tell("sensitivity", name, f"is deleted on your other machines too, but {STILL_THERE}")

    def agree_on(self, names: Iterable[str]) -> None:
        """Take the remote's version of these files as their base."""
        for name in names:
            self.base[name] = self._sides.there.get(name, "")
            self._behind.pop(name, None)

    def _stays_as_checked_out(self, name: str) -> bool:
        """A file that is behind is written only when another machine has changed it, and never created."""
        sides = self._sides
        has_news = sides.there.get(name) != sides.shared.get(name)
        return name in sides.behind and not self._bring_back and not (has_news and name in sides.here)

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
        present = {hashed(name) for name in {*sides.there, *sent} if sent.get(name, b"") is not None}
        withdrew = {*fetched.ledger.withdrew, *map(hashed, self.withdrawing | self.restricted)} - present
        withdrawn = {*fetched.withdrawn, *withdrew, *map(hashed, self.kept)} - present
        tags = {key: tag for key, tag in self.tags.items() if key in withdrawn}
        has_news = sent or (fetched.commit and tags != fetched.tags)
        files = sent | {MANIFEST: manifest_with(withdrawn, tags)} if has_news else {}
        after_incoming = self._ledger_after_incoming()
        after_push = replace(self._ledger_after(after_incoming, sent), withdrew=sorted(withdrew), tags=tags)
        if not files:  # then nothing is pushed, and all is settled at once
            after_incoming = after_push
        starts = {*after_incoming.behind.values(), *after_push.behind.values()}
        return SyncPlan(
            fetched=fetched,
            incoming=self._incoming(),
            outgoing=ChangeSet("Sync", root, self._changes(sent, sides.there)),
            files=files,
            conflicts=self.conflicts,
            waiting=self.waiting,
            credentials=self._credentials,
            missing=restored + sum(name not in sides.here for name in self.unwritten),
            behind=len(self.unwritten),
            starts=[content for content in map(sides.content, starts) if content is not None],
            after_incoming=after_incoming,
            after_push=after_push,
        )

    def _incoming(self) -> ChangeSet:
        sides, notices = self._sides, list(self.notices)
        if self.unwritten:
            message = (
                f"Left as git checked them out: {counted(len(self.unwritten), 'file')}. Other machines keep theirs."
            )
            notices.append(Notice("setup", "", 1, message))
        was = {**self._fetched.ledger.base, **sides.behind}
        tags = {SYNC_TAG: [secrets.token_hex(8)], BASES_TAG: [f"{was.get(name, '')} {name}" for name in self.arriving]}
        tags |= {"wipes": ["index-*", "vectors-*", "briefing.json"]} if self.restricted else {}
        return ChangeSet("Sync", self._memory.root, self._changes(self.arriving, sides.here), tuple(notices), tags)

    def _ledger_after_incoming(self) -> Ledger:
        fetched, checkouts = self._fetched, self._sides.checkouts
        return replace(
            fetched.ledger,
            commit=fetched.commit,
            base={name: blob for name, blob in self.base.items() if blob},
            withdrew=sorted({*fetched.ledger.withdrew, *map(hashed, self.restricted)}),
            kept=self.kept,
            folder=self._memory.root.stat().st_ino,
            behind={name: blob for name, blob in self._behind.items() if name not in self.restricted},
            head=checkouts.head,
            moves=len(checkouts.reflog),
            stash=checkouts.stash,
        )

    def _ledger_after(self, before: Ledger, sent: Mapping[str, bytes | None]) -> Ledger:
        merged = {name: content for name, content in sent.items() if name not in self._unmerged}
        base = {name: blob for name, blob in before.base.items() if name not in merged}
        base |= {name: blob_id(content) for name, content in merged.items() if content is not None}
        starts = {**before.behind, **self._starts_once_sent}
        return replace(before, base=base, behind={n: blob for n, blob in starts.items() if blob != base.get(n, "")})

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
