"""A workspace's stable ID, which its undo history, drafts and private notes are filed under.

The ID is kept outside the workspace, so that looking writes nothing and a clone cannot claim another
project's private data. A moved workspace is recognised by its inode and by a few of its files.
"""

import hashlib
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from lamina.core.workspace.storage import Record, load_any_version, load_record, save_record

_CARD = "workspace.json"
_WITNESSES = 16
_WITNESS_SIZE = 1_000_000


def identify(root: Path, registry: Path) -> str:
    """A newer Lamina's card is read as far as it is understood, so that only its own workspace is refused."""
    stored = ((path.parent.name, load_any_version(path)) for path in registry.glob(f"*/{_CARD}"))
    cards = {name: card for name, card in stored if card and _is_understood(card)}
    likeness = {name: _likeness(root, card) for name, card in cards.items()}
    if likeness and likeness[best := max(likeness, key=likeness.__getitem__)] > 0:
        return best
    # Derived, not random: two first writers must agree on it, since it names the lock.
    seed = hashlib.sha256(f"{root}\0{_inode(root)}".encode("utf-8", "replace")).hexdigest()[:16]
    return next(name for name in (f"{seed}-{n}" if n else seed for n in count()) if name not in cards)


def register(root: Path, folder: Path, witnesses: Iterable[Path] = ()) -> None:
    """Record where the workspace is now, and files to know it by if it moves."""
    card = load_record(folder / _CARD) or {}
    known = card.get("witnesses", {})
    former = [
        path for path in dict.fromkeys([*card.get("former", []), card.get("path")]) if path not in (None, str(root))
    ]
    names = [path.relative_to(root).as_posix() for path in witnesses if path.is_relative_to(root)]
    digests = ((name, _digest(root / name)) for name in dict.fromkeys([*names[:8], *known]))
    fresh = dict([(name, digest) for name, digest in digests if digest][:_WITNESSES])
    save_record(folder / _CARD, {"path": str(root), "inode": _inode(root), "witnesses": fresh, "former": former})


def former_paths(folder: Path) -> list[Path]:
    """Where the workspace used to be, unless something else is there now."""
    paths = map(Path, (load_record(folder / _CARD) or {}).get("former", []))
    return [path for path in paths if not path.exists()]


def is_registered_elsewhere(root: Path, folder: Path) -> bool:
    card = load_record(folder / _CARD)
    return card is not None and (card.get("path"), card.get("inode")) != (str(root), _inode(root))


def _is_understood(card: Record) -> bool:
    return isinstance(card.get("path"), str) and isinstance(card.get("witnesses", {}), dict)


def _likeness(root: Path, card: Record) -> float:
    recorded, witnesses = Path(card["path"]), card.get("witnesses", {})
    same_folder = card.get("inode") == _inode(root)
    if recorded == root and same_folder:
        return 4
    if recorded != root and _inode(recorded) == card.get("inode"):
        return 0  # still where it was, so this is a copy or a stranger
    unchanged = sum(_digest(root / name) == digest for name, digest in witnesses.items())
    if same_folder:  # inodes are reused, so one file must agree as well
        return 3 if not witnesses or any((root / name).exists() for name in witnesses) else 0
    if recorded == root:
        return 2 if unchanged or not witnesses else 0
    if recorded.exists() or unchanged * 2 <= len(witnesses):
        return 0
    # Its public repository may have gone from its place too, and all of that one's few files agree.
    return (unchanged + _WITNESSES * (recorded.name == root.name)) / (2 * _WITNESSES)


def _inode(folder: Path) -> list[int] | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    return [status.st_dev, status.st_ino]


def _digest(path: Path) -> str | None:
    try:
        if path.resolve() != path or not path.is_file() or path.stat().st_size > _WITNESS_SIZE:
            return None
        return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
    except (OSError, RuntimeError):
        return None
