"""Carrying a sync out: this machine's files first, then the push."""

from dataclasses import replace
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes.apply import apply
from lamina.core.changes.conflict import Conflict
from lamina.core.changes.lock import locked
from lamina.core.changes.removals import Removals
from lamina.core.errors import UserError
from lamina.core.layers.shareable import path_of
from lamina.core.messages import tr, tr_count
from lamina.core.sync.address import redact_url
from lamina.core.sync.mirror import Unreachable
from lamina.core.sync.plan_builder import SyncPlan
from lamina.core.sync.pulled_entries import SYNC_TAG
from lamina.core.sync.state import State, load_state, message_if_killed, save_state, sync_lock
from lamina.core.workspace import git
from lamina.core.workspace.git_process import GitFailed
from lamina.core.workspace.workspace import Workspace


class SyncOutcome(NamedTuple):
    """What a sync did, or why it stopped."""

    change_id: str | None = None
    """That of what arrived, in the history."""
    sent: bool = False
    problem: UserError | None = None
    overtaken: bool = False
    """One side changed after the plan was made. Another plan will take that in."""


def apply_sync(workspace: Workspace, plan: SyncPlan) -> SyncOutcome:
    """Apply a sync plan: write the incoming files, then commit and push the outgoing ones."""
    fetched = plan.fetched
    with sync_lock(workspace), message_if_killed(workspace) as if_killed:
        if load_state(workspace) != fetched.stored:
            return SyncOutcome(problem=UserError(tr("Another sync ran here in the meantime.")), overtaken=True)
        if_killed(tr("A sync was interrupted before it sent anything. Nothing is lost: sync again to finish it."))
        state = State(fetched.mirror.address, fetched.branch, fetched.ledger)
        state = replace(
            state, synced=fetched.stored.synced, has_erased=fetched.stored.has_erased, personal=plan.personal
        )
        fetched.mirror.store_blobs(plan.starts)
        change_id, synced = None, (path_of(workspace, name) for name in plan.after_push.base)
        with locked(workspace):
            Removals(workspace).discard(path for path in synced if path.exists())
        if plan.incoming.changes:
            save_state(workspace, replace(state, arriving=plan.after_incoming, token=plan.incoming.tags[SYNC_TAG][0]))
            try:
                change_id = apply(workspace, plan.incoming)
            except Conflict as conflict:
                return SyncOutcome(problem=UserError(conflict.message), overtaken=True)
        state = replace(state, ledger=plan.after_incoming)
        if plan.files:
            commit = fetched.mirror.commit(fetched.commit, plan.files, git.head(workspace.root))
            sending = replace(plan.after_push, commit=commit)
            save_state(workspace, replace(state, sending=sending))
            if_killed(tr("A sync was interrupted while sending, so the remote has all of it or none. Sync again."))
            try:
                fetched.mirror.push(commit, fetched.branch)
            except GitFailed as failure:
                return _outcome_of_failed_push(plan, failure)._replace(change_id=change_id)
            state = replace(state, ledger=sending)
        save_state(workspace, replace(state, synced=clock.now().isoformat(timespec="seconds")))
        if state.has_erased and state.ledger.commit and not plan.waiting and not fetched.mirror.is_trimmed:
            fetched.mirror.trim(state.ledger.commit, [*state.ledger.base.values(), *state.ledger.behind.values()])
    return SyncOutcome(change_id, bool(plan.files))


def set_remote(workspace: Workspace, address: str) -> None:
    """Store a first remote that cannot be reached yet. One that has worked is replaced only by one that works."""
    with sync_lock(workspace):
        if not (state := load_state(workspace)).branch:
            save_state(workspace, replace(state, remote=address, personal=False))


def sync_summary(received: int, sent: int) -> str:
    """Return the line that says how many files a sync received and sent."""
    parts = (
        tr_count("{count:,} file received", "{count:,} files received", received) if received else "",
        tr_count("{count:,} file sent", "{count:,} files sent", sent) if sent else "",
    )
    told = ", ".join(filter(None, parts))
    return tr("Synced: {told}.", told=told) if told else tr("Already in sync.")


def _outcome_of_failed_push(plan: SyncPlan, failure: GitFailed) -> SyncOutcome:
    mirror = plan.fetched.mirror
    try:
        has_moved = mirror.fetch(plan.fetched.branch)[1] != plan.fetched.commit
    except Unreachable as unreachable:
        return SyncOutcome(problem=unreachable)
    if has_moved or "cannot lock ref" in failure.message:
        return SyncOutcome(problem=UserError(tr("Another machine synced in the meantime.")), overtaken=True)
    message = tr(
        "{address} did not take the changes: {message}",
        address=redact_url(mirror.address),
        message=redact_url(failure.message),
    )
    return SyncOutcome(problem=UserError(message, hint=tr("They are safe here, and the next sync sends them.")))
