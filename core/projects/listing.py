"""The projects that Lamina knows on this machine, and the data whose project is gone."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lamina.core.errors import UserError
from lamina.core.messages import tr, tr_count
from lamina.core.sessions.sources import COPY_SUFFIX
from lamina.core.workspace import identity
from lamina.core.workspace.homes import claude_slug
from lamina.core.workspace.locations import stored_locations
from lamina.core.workspace.place import place_of
from lamina.core.workspace.recent import other_workspaces
from lamina.core.workspace.storage import Record, load_any_version
from lamina.core.workspace.workspace import Workspace


class Project(NamedTuple):
    """A project that Lamina has data for, and how much."""

    id: str
    root: Path
    """Where it was last seen."""
    missing: bool
    private_notes: int
    sessions: int
    changes: int
    syncs: bool

    @property
    def contents(self) -> str:
        """What is stored, in words. Empty if there is nothing that a user would miss."""
        parts = (
            tr_count("{count:,} private note", "{count:,} private notes", self.private_notes)
            if self.private_notes
            else "",
            tr_count("{count:,} session", "{count:,} sessions", self.sessions) if self.sessions else "",
            tr_count("{count:,} change", "{count:,} changes", self.changes) if self.changes else "",
            tr("a sync remote") if self.syncs else "",
        )
        return ", ".join(filter(None, parts))


def known_projects(workspace: Workspace) -> list[Project]:
    """Return this project, the others that were opened, and then the data whose project is gone."""
    registry, roots = workspace.data.parent, {workspace.id: workspace.root}
    for root, _ in other_workspaces(workspace):
        roots.setdefault(identity.identify(place_of(root), registry), root)
    opened = [_summarise_stored_data(workspace, name, root, missing=False) for name, root in roots.items()]
    return [*opened, *_unlisted_projects_with_data(workspace, roots)]


def attachable(workspace: Workspace) -> list[Project]:
    """Return the data that may be this project's: its original's, then any whose project is gone, likeliest first."""
    known = identity.cards(workspace.data.parent)
    own_id, _ = identity.stored_project_id(workspace.place, known)
    shared = {name for name, card in known.items() if own_id and card.get("id") == own_id}
    found = (
        each
        for each in _unlisted_projects_with_data(workspace, {workspace.id: workspace.root})
        if each.missing or each.id in shared
    )
    root = workspace.root
    return sorted(found, key=lambda each: (each.id not in shared, each.root != root, each.root.name != root.name))


def stored_project(workspace: Workspace, name: str, card: Record) -> Project:
    """Return the project that a stored data folder belongs to, and whether it is gone."""
    root, missing = Path(card["path"]), True
    with suppress(UserError):
        missing = identity.identify(place_of(root), workspace.data.parent) != name
    return _summarise_stored_data(workspace, name, root, missing=missing)


def _unlisted_projects_with_data(workspace: Workspace, listed: dict[str, Path]) -> list[Project]:
    cards, settings = identity.cards(workspace.data.parent), workspace.homes.config_file.resolve().parent
    found = (stored_project(workspace, name, card) for name, card in cards.items() if name not in listed)
    return [each for each in found if each.contents and each.root != settings]


def _summarise_stored_data(workspace: Workspace, name: str, root: Path, *, missing: bool) -> Project:
    folder, transcripts = workspace.data.parent / name, workspace.homes.claude / "projects"
    private = folder / "private"
    notes = [each for each in private.rglob("*") if each.is_file() and not each.is_relative_to(private / "archive")]
    sessions = {each.name.removesuffix(COPY_SUFFIX) for each in folder.glob(f"sessions/*{COPY_SUFFIX}")}
    for location in stored_locations(folder):
        with suppress(OSError):
            files = (transcripts / claude_slug(Path(location.path))).glob("*.jsonl")
            sessions |= {each.stem for each in files if location.covers(each.stat().st_mtime_ns)}
    changes = [each for each in folder.glob("history/*.json") if each.stem.isdecimal()]
    syncs = bool((load_any_version(folder / "sync" / "state.json") or {}).get("remote"))
    return Project(name, root, missing, len(notes), len(sessions), len(changes), syncs)
