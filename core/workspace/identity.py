"""Finding a project's folder in the user's data, by the random ID that is stored in the project.

The project keeps the ID where a move takes it along and a clone does not. The data folder has a card with the same ID.
Looking writes no ID, so what it stores is tied to the folder itself, as is data from before there were IDs.
"""

import hashlib
import json
import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.workspace import git
from lamina.core.workspace.connection import CARD, ID_IN_GIT, stamp_of
from lamina.core.workspace.creation_time import creation_time_ns, earliest_known_time_ns
from lamina.core.workspace.letter_case import is_one_file
from lamina.core.workspace.place import Place
from lamina.core.workspace.storage import (
    Record,
    load_any_version,
    load_record,
    make_private_folder,
    save_record,
    store,
)

_LARGEST_ID_FILE = 10_000
_COPIES_KEPT = 100


def cards(registry: Path) -> dict[str, Record]:
    """Return each data folder's card (`workspace.json`), by folder name. A newer format is read as far as it can be."""
    stored = ((path.parent.name, load_any_version(path)) for path in sorted(registry.glob(f"*/{CARD}")))
    return {name: card for name, card in stored if card and isinstance(card.get("path"), str)}


def identify(place: Place, registry: Path) -> str:
    """Return the name of the project's data folder, which need not exist yet."""
    known = cards(registry)
    own_id, id_file = stored_project_id(place, known)
    for name, card in known.items():
        if id_file and card.get("id") == own_id:
            if not _is_a_copy(place, id_file, card):
                return name
            _note_copy(registry / name, card, id_file)
    if name := next((name for name in known if is_tied_to(place.root, registry / name, known[name])), ""):
        return name
    # Derived, not random: two first writers must agree on it, since it names the lock.
    seed = hashlib.sha256(
        ascii([place.root, _inode(place.root), _project_creation_time(place.root)]).encode()
    ).hexdigest()[:16]
    return next(name for name in (f"{seed}-{n}" if n else seed for n in count()) if name not in known)


def stored_project_id(place: Place, known: dict[str, Record]) -> tuple[str, Path | None]:
    """Return the project's ID and the file that holds it. A tracked one came with a clone, and is not believed."""
    for path in place.id_files:
        if own_id := id_in(path):
            is_checked = any(card.get("stamp") == stamp_of(path) for card in known.values())
            if is_checked or not _is_tracked_by_git(path):
                return own_id, path
    return "", None


def id_in(path: Path) -> str:
    """Return the project ID that a file holds, or an empty string."""
    with suppress(OSError):
        if path.is_file() and path.stat().st_size < _LARGEST_ID_FILE:
            own_id = (load_any_version(path) or {}).get("id")
            return own_id if isinstance(own_id, str) else ""
    return ""


def is_tied_to(root: Path, folder: Path, card: Record) -> bool:
    """True if data with no ID was stored for this very folder: same path and inode, and the folder is the older."""
    if "id" in card or card["path"] != str(root) or card.get("inode", [None])[-1:] != [_inode(root)]:
        return False
    if card.get("born") is not None:
        return card["born"] in (
            creation_time_ns(root),
            _project_creation_time(root),
        )  # a plain folder may have become a repository
    try:
        return earliest_known_time_ns(_oldest_part(root)) <= (folder / CARD).stat().st_mtime_ns
    except OSError:
        return False


def register(place: Place, folder: Path) -> None:
    """Give the project an ID if it has none of its own, and record it on the card."""
    place.require_writable()
    if _has_the_cards_id(place, load_record(folder / CARD) or {}):
        note_place(place, folder)
        return
    from filelock import FileLock

    make_private_folder(folder)
    with FileLock(folder / "id.lock"):
        card, known = load_record(folder / CARD) or {}, cards(folder.parent)
        own_id, id_file = stored_project_id(place, known)
        if card.get("id", own_id) != own_id:
            raise UserError(
                tr("{root} is no longer the project that was opened.", root=place.root), hint=tr("Start Lamina again.")
            )
        is_anothers = any(each.get("id") == own_id for name, each in known.items() if name != folder.name)
        # An ID that this machine has never seen stays, since another machine may know the folder by it.
        own_id = card.get("id") or (own_id if id_file and not is_anothers else os.urandom(16).hex())
        if place.id_files and not _is_tracked_by_git(place.id_files[0]):
            with suppress(PermissionError):  # a read-only project can still have private notes
                _write_id(place, own_id)
        note_place(place, folder, own_id)


def note_place(place: Place, folder: Path, own_id: str = "") -> None:
    """Record on the card where the project is now. This writes nothing in the project."""
    card = load_record(folder / CARD) or {}
    if (current := _updated_card(place, card, own_id or card.get("id", ""))) != card:
        save_record(folder / CARD, current)


def note_opening(place: Place, folder: Path) -> None:
    """Follow a move, and give an ID to a repository whose data is from before there were IDs."""
    if (card := load_record(folder / CARD)) is None or place.needs_a_pick:
        return
    if "witnesses" in card and place.id_files and place.id_files[0].name == ID_IN_GIT:
        register(place, folder)
    elif "id" in card:
        note_place(place, folder)


def _updated_card(place: Place, card: Record, own_id: str) -> Record:
    """Return the card updated with the project's present path, former paths and ID file."""
    root = str(place.root)
    former = [path for path in dict.fromkeys([*card.get("former", []), card.get("path")]) if path not in (None, root)]
    current = {key: value for key, value in card.items() if key != "witnesses"} | {"path": root, "former": former}
    id_file = next((path for path in place.id_files if own_id and id_in(path) == own_id), None)
    if id_file:
        return current | {"id": own_id, "id_file": str(id_file), "stamp": stamp_of(id_file)}
    return current | {"inode": [_inode(place.root)], "born": _project_creation_time(place.root)}


def _has_the_cards_id(place: Place, card: Record) -> bool:
    """True if the project's first ID file holds the card's ID."""
    return bool(place.id_files) and id_in(place.id_files[0]) == card.get("id")


def _write_id(place: Place, own_id: str) -> None:
    path, repository = place.id_files[0], place.repository
    record = (load_record(path) or {} if id_in(path) or path.name == ID_IN_GIT else {}) | {"id": own_id}
    if path.name != ID_IN_GIT:
        path.parent.mkdir(parents=True, exist_ok=True)
        store(path.with_name(".gitignore"), b"*\n")
    elif repository and repository.main is None:
        record |= {"worktree": repository.name_of(place.root)}
    if id_in(path) != own_id:
        store(path, json.dumps({"version": 1, **record}).encode())


def _is_a_copy(place: Place, id_file: Path, card: Record) -> bool:
    """True if the project is a copy, not a move: the original still has the ID, or had it when this was first seen."""
    if stamp_of(id_file) == card.get("stamp"):
        return False
    original = Path(str(card.get("id_file")))
    if any(is_one_file(original.parent, path.parent) for path in place.id_files):
        return stamp_of(id_file) in card.get("copies", [])
    return id_in(original) == card["id"] or stamp_of(id_file) in card.get("copies", [])


def _note_copy(folder: Path, card: Record, id_file: Path) -> None:
    """Remember a copy, so that it is not taken for a move once the original has gone."""
    if (stamp := stamp_of(id_file)) not in (copies := card.get("copies", [])) and card.get("version") == 1:
        with suppress(OSError):
            save_record(folder / CARD, card | {"copies": [*copies, stamp][-_COPIES_KEPT:]})


def _is_tracked_by_git(path: Path) -> bool:
    return path.name != ID_IN_GIT and path.parent.is_dir() and bool(git.tracked_files(path.parent))


def _oldest_part(root: Path) -> Path:
    """Return what dates a project: a repository is as old as its `.git`, whatever folder it was put in."""
    return root / ".git" if os.path.exists(root / ".git") else root


def _project_creation_time(root: Path) -> int | None:
    return creation_time_ns(_oldest_part(root))


def _inode(folder: Path) -> int | None:
    try:
        return folder.stat().st_ino
    except OSError:
        return None
