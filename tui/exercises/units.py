"""How a course's units are worded, and choosing one by typing."""

from collections.abc import Sequence
from typing import TypeVar

from lamina.core.exercises.api import Finder, Unit
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.text.page_ranges import as_ranges
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.dialogs.picker_rows import OptionRow

T = TypeVar("T")
MARKS = {"done": ("✓", "success"), "current": ("●", "key"), "next": ("→", "warning"), "to do": ("○", "muted")}
_STATES = {"done": to_translate("done"), "current": to_translate("current"), "next": to_translate("next")}


def name_of(unit: Unit) -> str:
    return unit.name + "/" * (unit.kind == "folder")


def folder_of(unit: Unit) -> str:
    """Return the nearest two of the folders and the book that a unit is in, or ""."""
    return "/".join(each.name for each in unit.lineage[-3:-1])


def state_of(unit: Unit) -> str:
    """Return a unit's state in a word, or "" for one that is still to do."""
    return tr(_STATES[unit.state]) if unit.state in _STATES else ""


def pages_of(unit: Unit) -> str:
    """Return the pages that loading a unit takes, or "" if it is whole files."""
    if not unit.pick.pages:
        return ""
    pages = as_ranges(unit.pick.pages)
    if unit.pick.is_the_rest:
        return tr_count("page {pages} is left", "pages {pages} are left", len(unit.pick.pages), pages=pages)
    return tr_count("page {pages}", "pages {pages}", len(unit.pick.pages), pages=pages)


def option_for(unit: Unit) -> Option[Unit]:
    remark = " · ".join(filter(None, (pages_of(unit), folder_of(unit))))
    return Option(name_of(unit), unit, remark, key=MARKS[unit.state][0])


class UnitPicker(Picker[Unit | T]):
    """A picker whose typing searches the units among its options, by their names and their folders'."""

    def __init__(self, title: str, options: Sequence[Option[Unit] | Option[T]], *, start: int = 0) -> None:
        every = [Option[Unit | T](each.label, each.value, each.remark, each.key) for each in options]
        super().__init__(title, every, filters=True, start=start)
        self._finder = Finder(list(dict.fromkeys(each.value for each in every if isinstance(each.value, Unit))))

    def matching(self, typed: str) -> list[OptionRow[Unit | T]]:
        rows = {row.value: row for row in self.option_rows if isinstance(row.value, Unit)}
        return [rows[unit] for unit in self._finder.find(typed)]
