"""Writes new notes, one tagged fact per file. A restricted one is stored outside the project."""

import getpass
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes.staging import Staging
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import title_from
from lamina.core.layers.notes.link_targets import link_targets_of, steps_of
from lamina.core.layers.notes.places import (
    SHELVES,
    free_name,
    layer_value,
    path_for_link,
    shelf_folder,
    shelf_of,
    stem_for,
)
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text.display import one_line
from lamina.core.text.header_edits import key_line
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import join_lines
from lamina.core.text.tokens import estimate
from lamina.core.text.wikilinks import name_key
from lamina.core.text.words import shorten
from lamina.core.workspace.layer import Layer

TAGGABLE_LAYERS = (Layer.FACTS, Layer.LEARNINGS, Layer.NOTES)
TYPES = ("reference", "project", "user", "feedback")
_SHELF_FOR = {"user": "user", "feedback": "agent", "project": "project"}
_TYPE_FOR = {"user": "user", "project": "project", "session": "project"}
_DOC_SIZES = (("xS", 150), ("S", 500), ("M", 2_000), ("L", 8_000))


class Filing(NamedTuple):
    """The choices for filing a new note. Whatever is left out is derived from the rest."""

    title: str | None = None
    shelf: str | None = None
    type: str | None = None
    owner: str | None = None
    name: str | None = None
    """For the file, where a link is waiting for it. Otherwise the title gives the name."""
    tags: tuple[str, ...] = ()

    @classmethod
    def of_category(cls, category: str | None) -> "Filing":
        """Read a category as a shelf or a type if it names one, and otherwise as a title."""
        word = (category or "").lower().removesuffix("-memory")
        return cls(shelf=word) if word in SHELVES else cls(type=word) if word in TYPES else cls(title=category)


def usual_type(shelf: str) -> str:
    """Return the default `type` of a note on this shelf."""
    return _TYPE_FOR.get(shelf, "reference")


def secret_title(day: date) -> str:
    """Return a neutral title for a SECRET note. It is listed by its title, so that cannot come from its text."""
    return f"Secret note of {day}"


class NoteWriter:
    """Writes any number of notes. The indexes are left to the caller."""

    def __init__(self, staging: Staging, memory: Memory) -> None:
        self._staging, self._memory = staging, memory
        self._taken = set(link_targets_of(memory).taken)
        self._folders: dict[str, Path] = {}

    def add(self, text: str, filing: Filing, sensitivity: Sensitivity, day: date, layer: Layer = Layer.NOTES) -> Path:
        """Plan a new note with its header, and return its path."""
        if (own := sensitivity_of(Markdown(text))).is_restricted:  # the text may bring a tag with it
            sensitivity = max(sensitivity, Sensitivity.PRIVATE if own is Sensitivity.UNREADABLE else own)
        title = shorten(one_line(filing.title or ""), 120)
        title = title or (secret_title(day) if sensitivity is Sensitivity.SECRET else title_from(text))
        shelf = filing.shelf or _SHELF_FOR.get(filing.type or "", "knowledge")
        kind = one_line(filing.type or "") or usual_type(shelf)
        folder = self._folder_for_shelf(shelf) if layer is Layer.NOTES else self._memory.root / layer
        if filing.name and (linked := path_for_link(self._staging, self._memory, filing.name, sensitivity)):
            path, shelf = linked, shelf_of(self._memory.workspace, linked) or shelf
        else:
            stem = stem_for(self._memory, folder, filing.name or title, "" if filing.name else kind)
            path = free_name(self._staging, folder, stem, sensitivity, self._taken)
        self._taken.add(name_key(path.stem))
        header = {
            "title": title,
            "layer": layer_value(path, shelf),
            "sensitivity": sensitivity.name,
            "created": str(day),
            "owner": one_line(filing.owner or "") or _login_name(),
            "type": kind,
        }
        if header["layer"].endswith("-memory"):  # mnemo requires it
            header["doc_size"] = next((size for size, most in _DOC_SIZES if estimate(text) <= most), "XL")
        wanted = steps_of(filing.name or title)
        is_found = not filing.name or wanted in (steps_of(title), steps_of(path.as_posix())[-len(wanted) :])
        lists = {"tags": filing.tags, "aliases": () if is_found else (filing.name or "",)}
        lines = [key_line(key, value) for key, value in {**header, **lists}.items() if value]
        self._staging.write(path, join_lines(["---", *lines, "---", "", text]))
        return path

    def _folder_for_shelf(self, shelf: str) -> Path:
        if shelf not in self._folders:
            self._folders[shelf] = shelf_folder(self._memory, shelf)
        return self._folders[shelf]


def _login_name() -> str:
    with suppress(KeyError, ImportError, OSError):  # which one depends on the system and on Python's version
        return one_line(getpass.getuser())
    return "user"
