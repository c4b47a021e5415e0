"""Choosing an exercise's material: by its name anywhere in the course, or by its path."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from lamina.core.exercises.api import (
    MOST_IN_ONE_EXERCISE,
    Course,
    Finder,
    Finishing,
    Pick,
    Unit,
    book_at,
    documents_under,
    first_to_do,
    read_course,
)
from lamina.core.messages import tr
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.convert_files import WANTED
from lamina.tui.dialogs.file_picker import Entry, FilePicker, Listing
from lamina.tui.dialogs.picker import Option
from lamina.tui.dialogs.prompt import Prompt
from lamina.tui.exercises.checklist import offer_checklist
from lamina.tui.exercises.loading import load_exercise
from lamina.tui.exercises.now_or_later import take_up
from lamina.tui.exercises.units import UnitPicker, folder_of, name_of, option_for, pages_of, state_of
from lamina.tui.keys.dialogs import FILES
from lamina.tui.keys.exercises import LOAD

_MOST_FOUND = 200


class LoadScreen(FilePicker):
    GROUPS = (FILES, LOAD, keys.LEAVING)

    def __init__(
        self, *, may_queue: bool = False, finishing: Finishing | None = None, then: Callable[[], object] | None = None
    ) -> None:
        """Set up the screen. After a load it closes, and `then` follows in place of the checklist."""
        super().__init__(tr("Load an exercise"), tr("the originals are never changed"), WANTED)
        self._title, self._may_queue, self._finishing, self._then = "", may_queue, finishing, then
        self._units: dict[Entry, Unit] = {}

    @cached_property
    def _course(self) -> tuple[Course, Finder]:
        course = read_course(self.services.current_memory())
        return course, Finder(course.units)

    def with_more(self, typed: str, listing: Listing) -> Listing:
        """Mark the course's own files. Put its next first, or add what matches a name anywhere in it."""
        course, finder = self._course
        files = {unit.path: unit for unit in course.units if unit.kind == "file"}
        listing = [self._entry_for(files[each.path]) if each.path in files else each for each in listing]
        if os.path.dirname(typed) and listing:
            return listing
        listed = {entry.path for entry in listing}
        if not typed.strip():
            return list(dict.fromkeys([*map(self._entry_for, filter(None, [course.next])), *listing]))
        found = (unit for unit in finder.find(typed)[:_MOST_FOUND] if unit.pick.pages or unit.path not in listed)
        return [*listing, *map(self._entry_for, found)]

    def _entry_for(self, unit: Unit) -> Entry:
        remark = " · ".join(filter(None, (state_of(unit), pages_of(unit), folder_of(unit))))
        self._units[entry := Entry(name_of(unit), unit.path, unit.kind == "folder", remark)] = unit
        return entry

    def action_name(self) -> None:
        """Ask for the exercise's title."""

        def set_title(title: str) -> None:
            self._title = title
            self.remark(tr("Title: {title}", title=title) if title else "")

        self.app.push_screen(Prompt(tr("The exercise's title"), self._title, set_title, one_line=True))

    def chosen(self, sources: list[Path]) -> None:
        """Take the chosen files. Of a book, ask which chapter."""
        services, unit = self.services, self._units.get(self.selected) if self.selected else None
        if unit and not unit.children:
            self._take(unit.pick)
            return

        def look_inside() -> tuple[Unit | None, int]:
            memory = services.current_memory()
            book = book_at(memory, sources[0]) if len(sources) == 1 and sources[0].is_file() else None
            return book, sum(len(documents_under(memory, each)) for each in sources if each.is_dir())

        def ask_or_take(book: Unit | None, documents: int) -> None:
            if book:
                self._ask_for_a_chapter(book)
            else:
                self._take(Pick(tuple(sources)), is_many=documents > MOST_IN_ONE_EXERCISE)

        in_background(self, look_inside, lambda found: ask_or_take(*found), replacing="look inside")

    def _ask_for_a_chapter(self, book: Unit) -> None:
        chapters = (replace(option_for(each), remark=pages_of(each)) for each in book.children)
        options = [*chapters, Option(tr("The whole file"), book, tr("or pages that you pick"))]
        picker = UnitPicker[Unit](tr("Which chapter?"), options, start=book.children.index(first_to_do(book)))
        self.services.push_screen(picker, lambda unit: self._take(unit.pick) if unit else None)

    def _take(self, pick: Pick, *, is_many: bool = False) -> None:
        services, pick = self.services, pick._replace(title=self._title or pick.title)

        def leave_and_go_on() -> None:
            self.leave()
            self._then() if self._then else offer_checklist(services)

        if self._finishing:
            load_exercise(services, pick, leave_and_go_on, finishing=self._finishing)
        else:
            take_up(services, pick, leave_and_go_on, self.leave, asks=self._may_queue or is_many, is_many=is_many)
