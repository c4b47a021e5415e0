"""Gathering what a sync will do to each side. Nothing is added to either without passing the privacy checks."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from lamina.core.changes import disk
from lamina.core.changes.changeset import Change, ChangeSet
from lamina.core.changes.conflict import MergeQuestion
from lamina.core.changes.removals import hashed
from lamina.core.changes.staging import Staging
from lamina.core.errors import Check, Notice
from lamina.core.layers.memory import Memory
from lamina.core.layers.shareable import MANIFEST, path_of
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.credentials import Credential, find_credentials
from lamina.core.privacy.policy import Exit, release
from lamina.core.sync.deletions import synced_file_sensitivity
from lamina.core.sync.fetch import BASES_TAG, Fetched
from lamina.core.sync.manifest import manifest_bytes
from lamina.core.sync.pulled_entries import SYNC_TAG
from lamina.core.sync.state import Ledger
from lamina.core.sync.versions import FileVersions
from lamina.core.text.decoding import decode
from lamina.core.workspace.cache_names import QUOTING_CACHES
from lamina.core.workspace.git_process import blob_id
from lamina.core.workspace.workspace import Workspace

Contents = dict[str, bytes | None]
"""Files by name. None stands for a file that is deleted."""


@dataclass(frozen=True)
class SyncPlan:
    """All that one sync will change, here and on the remote."""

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
    personal: bool
    """The user's own memory takes part."""

    @property
    def has_effect(self) -> bool:
        """True if the sync would change anything on either side."""
        return bool(self.incoming.changes or self.files)


def staging_for_sync(workspace: Workspace) -> Staging:
    """Return a staging area that reaches every file which a sync can carry."""
    staging = Staging(workspace)
    for place in workspace.carried_places.values():
        staging.reach(place)
    return staging


class _Refusal(NamedTuple):
    """Why the privacy checks stop a file from being sent or received."""

    notices: Sequence[Notice]
    credentials: Sequence[tuple[str, Credential]] = ()


class PlanBuilder:
    """Collects the files that a sync receives, sends and withdraws, and turns them into a SyncPlan."""

    def __init__(self, memory: Memory, fetched: Fetched, versions: FileVersions, *, bring_back: bool) -> None:
        self._memory, self._fetched, self._versions = memory, fetched, versions
        self.notices = [*fetched.notices, *versions.notices]
        self.base = versions.as_the_remote_spells(fetched.ledger.base)
        """As it will be once the incoming changes are applied."""
        self.arriving: Contents = {}
        self.moved: dict[str, str] = {}
        """Each end of a move, with the other."""
        self.unwritten: Contents = {}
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
        self._bring_back, self._behind = bring_back, dict(versions.behind)
        self._starts_once_sent: dict[str, str] = {}
        self._sent: Contents = {}
        self._unmerged: set[str] = set()
        self._credentials: list[tuple[str, Credential]] = []

    def bring_both_sides_to(self, wanted: Contents) -> None:
        """Plan to give both sides these files. They go together or not at all, so a move never becomes a deletion."""
        versions = self._versions
        to_receive, to_send = (
            {name: content for name, content in wanted.items() if content != versions.content(side.get(name))}
            for side in (versions.here, versions.there)
        )
        if any(map(self._stays_as_checked_out, wanted)):
            self.unwritten |= to_receive
            self._behind |= {name: versions.base.get(name, "") for name in wanted}
            self._send(to_send, starts={name: versions.here.get(name, "") for name in wanted})
        elif refusal := self._refusal_to_receive(to_receive):
            self._report(refusal)
        else:
            self.arriving |= to_receive
            self.agree_on(wanted)
            self._send(to_send, starts={})

    def _send(self, files: Contents, starts: Mapping[str, str]) -> None:
        """Plan to write or delete these files on the remote, unless one is refused. `starts` holds once sent."""
        if refusal := self._refusal_to_send(files):
            self._report(refusal)
            return
        self._sent |= files
        self._starts_once_sent |= starts
        for name, content in files.items():
            if content is None and name not in self.moved:
                self.add_notice(
                    "sensitivity",
                    name,
                    tr("is deleted on your other machines too, but the remote's history still has it"),
                )

    def _report(self, refusal: _Refusal) -> None:
        """Add a refusal's warnings to the plan."""
        self.notices += refusal.notices
        self._credentials += refusal.credentials

    def agree_on(self, names: Iterable[str]) -> None:
        """Take the remote's version of these files as their base."""
        for name in names:
            self.base[name] = self._versions.there.get(name, "")
            self._behind.pop(name, None)

    def _stays_as_checked_out(self, name: str) -> bool:
        """True if this file is behind and is left so. Only another machine's edit overwrites it; nothing creates it."""
        versions = self._versions
        has_news = versions.there.get(name) != versions.shared.get(name)
        return name in versions.behind and not self._bring_back and not (has_news and name in versions.here)

    def edit_each_side(self, name: str, here: bytes | None, there: bytes | None) -> None:
        """Plan a separate edit of the file on each side. The base stays, since they are still to be merged."""
        _, ours, theirs = self._versions.contents_of(name)
        if here != ours:
            self.arriving[name] = here
        if there is None or there == theirs:
            return
        if refusal := self._refusal_to_send({name: there}):
            self._report(refusal)
        else:
            self._sent[name] = there
            self._unmerged.add(name)

    def deletes_from_remote(self, name: str) -> bool:
        """True if this sync deletes the file from the remote."""
        return name in self.withdrawing or self._sent.get(name, b"") is None

    def is_withdrawn(self, name: str) -> bool:
        """True if some machine takes, or took, this file off the remote without deleting it."""
        if name in self.withdrawing or name in self.kept or name in self.kept_as:
            return True
        exists = name in self._versions.here or name in self._versions.there
        return not exists and hashed(name) in self._fetched.withdrawn

    def _refusal_to_receive(self, files: Contents) -> _Refusal | None:
        """Return a refusal for the first file that would bring a new credential to this machine, or None."""
        here = self._versions.here
        for name, content in files.items():
            if content is not None:
                before = self._versions.content(here.get(name) or here.get(self.moved.get(name, ""))) or b""
                known = {each.fingerprint for each in find_credentials(decode(before).text)}
                if found := find_credentials(decode(content).text, known | self._memory.harmless):
                    return self._refusal_for_credentials(
                        name, found, tr("is not taken from the remote: line {line} looks like a credential ({kind})")
                    )
        return None

    def _refusal_to_send(self, files: Contents) -> _Refusal | None:
        """Return a refusal for the first file that its tag or a credential keeps off this remote, or None."""
        harmless = self._memory.harmless
        for name, content in files.items():
            if content is not None:
                level, text = synced_file_sensitivity(name, content), decode(content).text
                if level.is_restricted and self._fetched.is_the_projects:
                    message = tr("is not sent: it is restricted, and this remote is the project's own")
                    return _Refusal([Notice("sensitivity", self.display_name(name), 1, message)])
                if release(text, Exit.PRIVATE_SYNC, level, harmless=harmless) is None:
                    return self._refusal_for_credentials(
                        name,
                        find_credentials(text, harmless),
                        tr("is not sent: line {line} looks like a credential ({kind})"),
                    )
        return None

    def _refusal_for_credentials(self, name: str, found: Sequence[Credential], warning: str) -> _Refusal:
        """Return a refusal that lists a file's credentials, and fills in `warning` for the first."""
        shown = self.display_name(name)
        notices = [
            Notice("secret", shown, each.line, warning.format(line=each.line, kind=tr(each.kind))) for each in found[:1]
        ]
        return _Refusal(notices, [(shown, each) for each in found])

    def _withdrawn_after_push(self, sent: Contents) -> tuple[set[str], set[str]]:
        """Return the hashed names that will count as withdrawn: by this machine, and by any machine."""
        present = {hashed(name) for name in {*self._versions.there, *sent} if sent.get(name, b"") is not None}
        by_this = {*self._fetched.ledger.withdrew, *map(hashed, self.withdrawing | self.restricted)} - present
        return by_this, {*self._fetched.withdrawn, *by_this, *map(hashed, self.kept)} - present

    def build(self, restored: int, *, personal: bool) -> SyncPlan:
        """Return the finished plan. `restored` counts the vanished files that are brought back."""
        versions, fetched, root = self._versions, self._fetched, self._memory.root
        sent = self._sent | dict.fromkeys(self.withdrawing)
        withdrew, withdrawn = self._withdrawn_after_push(sent)
        tags = {key: tag for key, tag in self.tags.items() if key in withdrawn}
        needs_push = sent or (fetched.commit and tags != fetched.tags)
        files = sent | {MANIFEST: manifest_bytes(withdrawn, tags)} if needs_push else {}
        after_incoming = self._ledger_after_incoming()
        after_push = replace(self._ledger_after_sending(after_incoming, sent), withdrew=sorted(withdrew), tags=tags)
        if not needs_push:  # then the sync is finished once the incoming changes are applied
            after_incoming = after_push
        starts = {*after_incoming.behind.values(), *after_push.behind.values()}
        return SyncPlan(
            fetched=fetched,
            incoming=self._incoming_change_set(),
            outgoing=ChangeSet(tr("Sync"), root, self._changes(sent, versions.there)),
            files=files,
            conflicts=self.conflicts,
            waiting=self.waiting,
            credentials=self._credentials,
            missing=restored + sum(name not in versions.here for name in self.unwritten),
            behind=len(self.unwritten),
            starts=[content for content in map(versions.content, starts) if content is not None],
            after_incoming=after_incoming,
            after_push=after_push,
            personal=personal,
        )

    def _incoming_change_set(self) -> ChangeSet:
        versions, notices = self._versions, list(self.notices)
        if self.unwritten:
            message = tr_count(
                "Left as git checked them out: {count:,} file. Other machines keep theirs.",
                "Left as git checked them out: {count:,} files. Other machines keep theirs.",
                len(self.unwritten),
            )
            notices.append(Notice("setup", "", 1, message))
        was = {**self._fetched.ledger.base, **versions.behind}
        tags = {SYNC_TAG: [secrets.token_hex(8)], BASES_TAG: [f"{was.get(name, '')} {name}" for name in self.arriving]}
        caches = ["index-*", "vectors-*", *QUOTING_CACHES]
        tags |= {"wipes": caches} if self.restricted else {}
        return ChangeSet(
            tr("Sync"), self._memory.root, self._changes(self.arriving, versions.here), tuple(notices), tags
        )

    def _ledger_after_incoming(self) -> Ledger:
        fetched, checkouts = self._fetched, self._versions.checkouts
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

    def _ledger_after_sending(self, before: Ledger, sent: Mapping[str, bytes | None]) -> Ledger:
        merged = {name: content for name, content in sent.items() if name not in self._unmerged}
        base = {name: blob for name, blob in before.base.items() if name not in merged}
        base |= {name: blob_id(content) for name, content in merged.items() if content is not None}
        starts = {**before.behind, **self._starts_once_sent}
        return replace(before, base=base, behind={n: blob for n, blob in starts.items() if blob != base.get(n, "")})

    def _changes(self, wanted: Mapping[str, bytes | None], side: Mapping[str, str]) -> tuple[Change, ...]:
        """Return the changes that turn one side's files into the wanted ones."""
        changes = []
        for name, content in sorted(wanted.items()):
            path = path_of(self._memory.workspace, name)
            partner = path_of(self._memory.workspace, self.moved[name]) if self.moved.get(name) in wanted else None
            changes.append(Change(path, self._versions.content(side.get(name)), content, disk.mode_of(path), partner))
        return tuple(changes)

    def display_name(self, name: str) -> str:
        return self._memory.workspace.name_of(path_of(self._memory.workspace, name))

    def add_notice(self, check: Check, name: str, message: str) -> None:
        self.notices.append(Notice(check, name and self.display_name(name), 1, message))
