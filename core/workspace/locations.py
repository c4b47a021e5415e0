"""Where a project has been, and when. Claude Code files sessions by path, and a path can pass to another project."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lamina.core.errors import UserError
from lamina.core.workspace import identity
from lamina.core.workspace.connection import CARD
from lamina.core.workspace.creation_time import earliest_known_time_ns
from lamina.core.workspace.storage import load_any_version, save_record
from lamina.core.workspace.workspace import Workspace

LOCATIONS = "locations.json"


class Location(NamedTuple):
    path: str
    since: int = 0
    """In nanoseconds. It is 0 where no other project is known to have been there before."""
    until: int | None = None

    def covers(self, moment: int) -> bool:
        """True if the project was at this path at that time."""
        return self.since <= moment and (self.until is None or moment < self.until)


def locations(workspace: Workspace) -> list[Location]:
    """Return the project's checkouts, its removed worktrees and the places that it was moved from."""
    known, present = stored_locations(workspace.data), [str(path) for path in workspace.place.checkouts()]
    new = [path for path in present if not any(each.path == path and each.until is None for each in known)]
    has_left = any(each.until is None and each.path not in present for each in known)
    if not new and not has_left:
        return known
    others = _other_projects_locations(workspace)
    arrivals = [Location(path, _arrival_time(path, others, has_moved=has_left)) for path in new]
    return [*_with_end_times(workspace.data, known, present, others), *arrivals]


def keep_locations(workspace: Workspace, found: list[Location]) -> None:
    """Save the project's locations, so that a worktree's sessions are still found once it is removed."""
    path = workspace.data / LOCATIONS
    with suppress(OSError, UserError):  # looking must work when the data folder is read-only
        if [list(each) for each in found] == (load_any_version(path) or {}).get("locations"):
            os.utime(path)  # it is known to have been there until now
        else:
            workspace.register(looking=True)
            save_record(path, {"locations": found}, durable=False)


def inherit_locations(workspace: Workspace, source: Path, root: Path) -> None:
    """Add the locations of another data folder, whose project was last at `root`."""
    theirs, present = stored_locations(source) or [Location(str(root))], list(map(str, workspace.place.checkouts()))
    keep_locations(
        workspace,
        [*locations(workspace), *_with_end_times(source, theirs, present, _other_projects_locations(workspace))],
    )


def stored_locations(folder: Path) -> list[Location]:
    with suppress(TypeError, KeyError):
        return [Location(*each) for each in (load_any_version(folder / LOCATIONS) or {})["locations"]]
    card = load_any_version(folder / CARD) or {}
    return [Location(path) for path in card.get("former", [])]


def _other_projects_locations(workspace: Workspace) -> list[tuple[Location, int]]:
    """Return every location of every other project, with the time at which that project was last seen."""
    registry = workspace.data.parent
    return [
        (location, max(_mtime_or_zero(registry / name / each) for each in (LOCATIONS, CARD)))
        for name, card in identity.cards(registry).items()
        if name != workspace.id
        for location in stored_locations(registry / name) or [Location(card["path"])]
    ]


def _with_end_times(
    folder: Path, known: list[Location], present: list[str], others: list[tuple[Location, int]]
) -> list[Location]:
    """Return the locations with an end time for each that the project has left, no later than the next one came."""

    def end_time(left: Location) -> int:
        later = [other.since for other, _ in others if other.path == left.path and other.since > left.since]
        successor = (
            [max(_mtime_or_zero(folder / LOCATIONS), _project_creation_time(left.path))]
            if os.path.isdir(left.path)
            else []
        )
        return min([time.time_ns(), *later, *successor])

    return [each._replace(until=each.until or end_time(each)) if each.path not in present else each for each in known]


def _arrival_time(path: str, others: list[tuple[Location, int]], *, has_moved: bool) -> int:
    """Return when this project came to a path. Where that is in doubt, the latest time that it can have been."""
    if not (earlier := [seen for other, seen in others if other.path == path]) or not os.path.isdir(path):
        return 0
    made = _project_creation_time(path)
    return made if not has_moved and made >= max(earlier) else os.stat(path).st_ctime_ns


def _project_creation_time(path: str) -> int:
    return earliest_known_time_ns(link if os.path.exists(link := Path(path, ".git")) else Path(path))


def _mtime_or_zero(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0
