"""Disks that take `Notes` and `notes` for one name, as those of macOS and Windows usually do."""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path


def caseless_name(name: str) -> str:
    """Normalise a name, so that those which differ only in case or in Unicode form are equal."""
    return unicodedata.normalize("NFC", name.lower())


def is_one_file(one: Path, other: Path) -> bool:
    """True if both paths lead to the same file."""
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False


def ignores_case(folder: Path) -> bool:
    """True if the folder's disk ignores letter case. Nothing is written to find out."""
    lettered = (each for each in (folder, *folder.parents) if each.name != each.name.swapcase())
    return (nearest := next(lettered, None)) is not None and _opens_in_swapped_case(nearest)


def other_spellings(path: Path) -> list[str]:
    """Return the files beside this one that would be the same file on a disk that ignores case."""
    with suppress(OSError):
        alike = (name for name in os.listdir(path.parent) if caseless_name(name) == caseless_name(path.name))
        return sorted(name for name in alike if name != path.name and not is_one_file(path, path.with_name(name)))
    return []


def as_on_disk(path: Path) -> Path:
    """Return the path with each name spelled as on disk. On macOS, `resolve` leaves a name as it was typed."""
    spelled = Path(path.anchor)
    for name in path.parts[1:]:
        if not name.isascii() or _opens_in_swapped_case(spelled / name):
            name = _spelling_in_folder(spelled, name)
        spelled /= name
    return spelled


def _opens_in_swapped_case(path: Path) -> bool:
    return is_one_file(path, path.with_name(path.name.swapcase()))


def _spelling_in_folder(folder: Path, name: str) -> str:
    with suppress(OSError):
        if name not in (listed := os.listdir(folder)):
            return next((each for each in listed if caseless_name(each) == caseless_name(name)), name)
    return name
