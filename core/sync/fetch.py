"""Fetching the remote, and working out what it last had in common with this machine."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from lamina.core import limits
from lamina.core.changes.history import History
from lamina.core.changes.removals import hashed
from lamina.core.errors import Notice, UserError
from lamina.core.layers.shareable import MANIFEST, MAX_SIZE
from lamina.core.messages import tr
from lamina.core.publish.destination import remembered_destination
from lamina.core.sync.address import is_remote_of, redact_url
from lamina.core.sync.manifest import read_manifest
from lamina.core.sync.mirror import Blob, Mirror, version_key
from lamina.core.sync.pulled_entries import SYNC_TAG
from lamina.core.sync.purge import restore_erased_names
from lamina.core.sync.state import Ledger, State, load_state, sync_lock
from lamina.core.workspace.workspace import Workspace

BASES_TAG = "sync-bases"


class NoRemote(UserError):
    def __init__(self) -> None:
        super().__init__(
            tr("No remote is set for this workspace."), hint=tr("Name one once: `lamina sync --remote URL`.")
        )


@dataclass(frozen=True)
class Fetched:
    """The remote as it was just fetched, with this machine's ledger for it."""

    mirror: Mirror
    stored: State
    """As it was on disk. If that changes, another sync has run."""
    branch: str
    commit: str | None
    files: dict[str, Blob]
    withdrawn: set[str]
    tags: dict[str, str]
    """The tag that each withdrawn file has to have, if that is why it was withdrawn."""
    ledger: Ledger
    is_the_projects: bool
    """The remote is where the project's code goes, so other people may read it."""
    notices: tuple[Notice, ...]

    def ever_had(self, name: str, blob: str) -> bool:
        """True if the remote's history has had this version of the file."""
        return version_key(name, blob) in self._past

    @cached_property
    def _past(self) -> set[str]:
        """Every version of every file in the remote's history."""
        return self.mirror.past_versions(self.commit)


def fetch(
    workspace: Workspace, address: str = "", *, may_ask: bool = False, waiting: Callable[[], object] = lambda: None
) -> Fetched:
    """Fetch from this address, or from the stored remote. This changes nothing of the user's, and sets nothing."""
    if not address and not load_state(workspace).remote:
        raise NoRemote
    with sync_lock(workspace):
        stored = load_state(workspace)
        if not address and not stored.remote:  # the record went while this waited its turn
            raise NoRemote
        mirror = Mirror(workspace, address or stored.remote, may_ask, waiting)
        _refuse_wrong_places(workspace, mirror.address)
        is_the_projects, is_known = is_remote_of(workspace.root, mirror.address), mirror.address == stored.remote
        mirror.prepare()
        branch, commit = mirror.fetch(stored.branch if is_known else "", is_shared=is_the_projects)
    files = mirror.tree(commit)
    if sum(min(blob.size, MAX_SIZE) for blob in files.values()) > limits.REMOTE_BYTES:
        raise UserError(
            tr(
                "{address} holds over {remote_bytes} GB, which is not a memory.",
                address=redact_url(mirror.address),
                remote_bytes=limits.REMOTE_BYTES // 10**9,
            )
        )
    manifest = [blob.id for blob in [files.pop(MANIFEST, None)] if blob and blob.is_file and blob.size <= MAX_SIZE]
    withdrawn, tags = read_manifest(next(iter(mirror.git.objects(manifest).values()), None))
    ledger, notices = restore_erased_names(_ledger_after_interruption(workspace, stored, mirror, commit), files), []
    if ledger.commit and (common := mirror.merge_base(ledger.commit, commit)) != ledger.commit:
        # What such a remote lacks, it has not deleted.
        earlier = {name: blob.id for name, blob in mirror.tree(common).items() if name in ledger.base}
        ledger = replace(ledger, commit=common, base=earlier, behind={})
        if is_known:
            notices.append(
                Notice("setup", "", 1, tr("The remote's history was replaced. What it lacks is sent again."))
            )
    return Fetched(mirror, stored, branch, commit, files, withdrawn, tags, ledger, is_the_projects, tuple(notices))


def _refuse_wrong_places(workspace: Workspace, address: str) -> None:
    """Raise if the address is this workspace itself, or the public repository."""
    if Path(address.removeprefix("file://")) in (workspace.root, workspace.root / ".git"):
        raise UserError(
            tr("{address} is this workspace.", address=address),
            hint=tr("Sync needs another repository, such as an empty bare one."),
        )
    if (public := remembered_destination(workspace)) and public.is_dir() and is_remote_of(public, address):
        raise UserError(
            tr(
                "{address} is the public repository, and a sync carries more than PUBLIC files.",
                address=redact_url(address),
            )
        )


def _ledger_after_interruption(workspace: Workspace, state: State, mirror: Mirror, commit: str | None) -> Ledger:
    """Return the ledger, with the step that an interrupted sync was taking if that step happened."""
    if state.sending and mirror.merge_base(state.sending.commit, commit) == state.sending.commit:
        return state.sending
    if state.arriving and any(state.token in each.tags[SYNC_TAG] for each in History(workspace).tagged(SYNC_TAG)):
        return state.arriving
    return state.ledger


def before_undone_syncs(workspace: Workspace, ledger: Ledger) -> Ledger:
    """Return the ledger as it was before the syncs that were undone, so that what they brought is offered again."""
    base, offered, withdrew = dict(ledger.base), [], set(ledger.withdrew)
    for entry in (each for each in History(workspace).tagged(SYNC_TAG) if each.undone):
        offered.append(token := entry.tags[SYNC_TAG][0])
        for line in entry.tags.get(BASES_TAG, ()) if token not in ledger.offered_again else ():
            blob, _, name = line.partition(" ")
            base[name] = blob
            withdrew.discard(hashed(name))
    base = {name: blob for name, blob in base.items() if blob}
    return replace(ledger, base=base, offered_again=offered, withdrew=sorted(withdrew))
