"""Erasing a note from what the sync keeps on this machine: its copy of the remote, and the names in its state."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace

from lamina.core.changes.removals import hashed
from lamina.core.layers.shareable import GLOBAL_LESSONS, sync_home
from lamina.core.sync.mirror import Mirror
from lamina.core.sync.state import Ledger, load_state, rewrite_state, sync_lock
from lamina.core.workspace.git_process import GitFailed
from lamina.core.workspace.workspace import Workspace

_HASH_PREFIX = "/"
"""Opens the hash that stands for a name. No file's name starts with it."""


def erase_from_sync(workspace: Workspace, names: Collection[str]) -> None:
    """Delete the copy of the remote. From the next sync on, it is kept without the history that has the note."""
    if not sync_home(workspace).is_dir():
        return

    def with_hashed_names(blobs: Mapping[str, str]) -> dict[str, str]:
        return {_HASH_PREFIX + hashed(name) if name in names else name: blob for name, blob in blobs.items()}

    def without_erased_names(ledger: Ledger) -> Ledger:
        behind = {name: blob for name, blob in ledger.behind.items() if name not in names}
        kept = [name for name in ledger.kept if name not in names]
        return replace(ledger, base=with_hashed_names(ledger.base), behind=behind, kept=kept)

    with sync_lock(workspace):
        state = load_state(workspace)
        arriving, sending = (each and without_erased_names(each) for each in (state.arriving, state.sending))
        ledger = without_erased_names(state.ledger)
        rewrite_state(workspace, replace(state, ledger=ledger, arriving=arriving, sending=sending, has_erased=True))
        Mirror(workspace, state.remote).discard()


def erase_lessons_from_sync(workspace: Workspace, has_the_text: Callable[[bytes], bool]) -> None:
    """Delete a project's copy of its remote if any version of the global lessons in it has the erased text."""
    state = load_state(workspace)
    ledgers = (each for each in (state.ledger, state.arriving, state.sending) if each)
    bases = [each.base[GLOBAL_LESSONS] for each in ledgers if GLOBAL_LESSONS in each.base]
    try:
        has_it = any(map(has_the_text, Mirror(workspace, state.remote).versions_of(GLOBAL_LESSONS, bases)))
    except GitFailed:
        has_it = True  # a copy that cannot be read is fetched again anyway
    if has_it:
        erase_from_sync(workspace, ())


def restore_erased_names(ledger: Ledger, on_the_remote: Iterable[str]) -> Ledger:
    """Give back the names of erased files that the remote still has, so that this sync can remove them there."""
    if not any(name.startswith(_HASH_PREFIX) for name in ledger.base):
        return ledger
    names = {_HASH_PREFIX + hashed(name): name for name in on_the_remote}
    named = ((names.get(name, name), blob) for name, blob in ledger.base.items())
    return replace(ledger, base={name: blob for name, blob in named if not name.startswith(_HASH_PREFIX)})


def discard_previewed_sync(workspace: Workspace) -> None:
    """Delete the copy of the remote if a sync that was only previewed has fetched an erased note again."""
    if (state := load_state(workspace)).has_erased and not (mirror := Mirror(workspace, state.remote)).is_trimmed:
        with sync_lock(workspace):
            mirror.discard()
