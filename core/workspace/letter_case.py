"""Disks that take `Notes` and `notes` for one name, as those of macOS and Windows usually do."""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path


def any_spelling(name: str) -> str:
    """Equal for names that differ only in case or in Unicode form."""
    return unicodedata.normalize("NFC", name.lower())


def is_one_file(one: Path, other: Path) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False


def ignores_case(folder: Path) -> bool:
    """Found out without writing, from the nearest name on its path that has a letter to change."""
    lettered = (each for each in (folder, *folder.parents) if each.name != each.name.swapcase())
    return (nearest := next(lettered, None)) is not None and _has_another_spelling(nearest)


def other_spellings(path: Path) -> list[str]:
    """The files beside it that would be this one on a disk that ignores case."""
    with suppress(OSError):
        alike = (name for name in os.listdir(path.parent) if any_spelling(name) == any_spelling(path.name))
        return sorted(name for name in alike if name != path.name and not is_one_file(path, path.with_name(name)))
    return []


def as_on_disk(path: Path) -> Path:
    """With each name as its folder lists it. On macOS, `resolve` leaves a name as it was typed."""
    spelled = Path(path.anchor)
    for name in path.parts[1:]:
        if not name.isascii() or _has_another_spelling(spelled / name):
            name = _listed_name(spelled, name)
        spelled /= name
    return spelled


def _has_another_spelling(path: Path) -> bool:
    return is_one_file(path, path.with_name(path.name.swapcase()))


def _listed_name(folder: Path, name: str) -> str:
    with suppress(OSError):
        if name not in (listed := os.listdir(folder)):
            return next((each for each in listed if any_spelling(each) == any_spelling(name)), name)
    return name
