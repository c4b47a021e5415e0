"""Giving one project the data that was stored for another. Nothing that the project has is replaced."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from lamina.core.changes.apply import finish_interrupted_write
from lamina.core.changes.lock import locked
from lamina.core.changes.merge_histories import join_histories
from lamina.core.errors import UserError, by_id
from lamina.core.messages import tr
from lamina.core.projects.listing import Project, stored_project
from lamina.core.sessions.copies import read_copy, write_copy
from lamina.core.sessions.sources import COPY_SUFFIX, copies_folder, forgotten
from lamina.core.workspace import identity
from lamina.core.workspace.connection import CARD, FAULTS_FOLDER, FIRED_FOLDER
from lamina.core.workspace.locations import LOCATIONS, inherit_locations
from lamina.core.workspace.storage import Record, load_record, save_record, store
from lamina.core.workspace.workspace import Workspace

# These tell of one folder, or of a write that was under way in it.
_NOT_TAKEN = {CARD, LOCATIONS, "intent.json", "pending.json", "mcp-token.json", "news", FAULTS_FOLDER, FIRED_FOLDER}
_JOINED_APART = {"private", "sessions", "history", "connection.json", "removals.json", "sync"}
_WAYS_OUT = {"publish.json"}


def project_named(workspace: Workspace, name: str) -> Project:
    """Return the stored project with this ID, or the start of it."""
    cards = identity.cards(workspace.data.parent)
    name = by_id(name, ((each, each) for each in cards), tr("workspace"), "workspaces")
    if name == workspace.id:
        raise UserError(tr("{name} is this project's own data.", name=name))
    return stored_project(workspace, name, cards[name])


def attach(workspace: Workspace, name: str, *, from_worktree: bool = False) -> None:
    """Add another project's data to this one's. If that project is gone the data moves; otherwise it is copied.

    The source is removed last, so after an interruption this can simply be run again.
    """
    with locked(workspace):
        if name not in identity.cards(workspace.data.parent):
            return  # another process has just done it
        project, source = project_named(workspace, name), workspace.data.parent / name
        for path in source.rglob("*.json"):
            load_record(path)  # which refuses a newer format
        finish_interrupted_write(workspace)
        workspace.register()
        _copy_sessions(workspace, source)
        renamed = dict(_take_private_files(workspace, source / "private"))
        join_histories(workspace, source, renamed, project.root if from_worktree else None)
        _copy_other_records(workspace, source, _NOT_TAKEN | _JOINED_APART | (set() if project.missing else _WAYS_OUT))
        if project.missing:
            _take_sync_remote(workspace, source)
            inherit_locations(workspace, source, project.root)
            (source / CARD).unlink()
            for folder in (source, workspace.homes.cache / name):
                shutil.rmtree(folder, ignore_errors=True)
        for cached in workspace.cache.glob("sessions-*"):  # it says which transcripts are not this project's
            shutil.rmtree(cached, ignore_errors=True)


def _take_private_files(workspace: Workspace, source: Path) -> Iterator[tuple[str, str]]:
    """Copy each file, under a numbered name if its own is taken. Yield the old and the new name of those."""
    for path in sorted(each for each in source.rglob("*") if each.is_file()):
        wanted, content = workspace.private_notes / path.relative_to(source), path.read_bytes()
        names = (wanted.with_stem(f"{wanted.stem}-{n}") if n > 1 else wanted for n in count(1))
        target = next(each for each in names if not each.exists() or (each.is_file() and each.read_bytes() == content))
        store(target, content)
        shutil.copystat(path, target)
        if target != wanted:
            yield path.relative_to(source).as_posix(), target.relative_to(workspace.private_notes).as_posix()


def _copy_sessions(workspace: Workspace, source: Path) -> None:
    for path in sorted(source.glob("sessions/*")):
        target = copies_folder(workspace) / path.name
        if path.name.removesuffix(COPY_SUFFIX) in forgotten(workspace):
            continue
        if path.name.endswith(COPY_SUFFIX) and target.exists():
            with suppress(UserError):  # a damaged copy adds nothing to a whole one
                write_copy(workspace, read_copy(path))
        else:
            _copy_or_merge_file(path, target)


def _copy_other_records(workspace: Workspace, source: Path, left_out: set[str]) -> None:
    for path in sorted(source.rglob("*")):
        inner = path.relative_to(source)
        if path.is_file() and inner.parts[0] not in left_out and not path.name.endswith(("lock", ".tmp")):
            _copy_or_merge_file(path, workspace.data / inner)


def _copy_or_merge_file(path: Path, target: Path) -> None:
    if not target.exists():
        store(target, path.read_bytes())
        shutil.copystat(path, target)
    elif path.suffix == ".json":
        save_record(target, _joined(load_record(path) or {}, load_record(target) or {}))
    elif path.suffix == ".jsonl" and (log := path.read_bytes()) not in (own := target.read_bytes()):
        store(target, log + own)


def _joined(theirs: Record, ours: Record) -> Record:
    """Return both records' lists and tables in one. Where they differ on a value, ours holds."""
    joined = theirs | ours
    for key in theirs.keys() & ours.keys():
        if isinstance(theirs[key], list) and isinstance(ours[key], list):
            joined[key] = [*ours[key], *(each for each in theirs[key] if each not in ours[key])]
        elif isinstance(theirs[key], dict) and isinstance(ours[key], dict):
            joined[key] = _joined(theirs[key], ours[key])
    return joined


def _take_sync_remote(workspace: Workspace, source: Path) -> None:
    """Copy the sync remote's address and withdrawn files. The next sync is a first one, so it deletes nothing."""
    state, target = load_record(source / "sync" / "state.json"), workspace.data / "sync" / "state.json"
    if state and not (load_record(target) or {}).get("remote"):
        ledger = {key: state.get("ledger", {}).get(key, []) for key in ("withdrew", "kept")}
        save_record(target, {"remote": state.get("remote", ""), "branch": state.get("branch", ""), "ledger": ledger})
