"""The course: its folders, files and chapters as done, current and next, and what each exercise added to the skill."""

from collections.abc import Callable, Sequence
from pathlib import Path

from textual.app import ComposeResult

from lamina.core.exercises.api import (
    Course,
    Queued,
    Unit,
    Worked,
    course_places,
    dequeue,
    plan_restore,
    read_course,
    remove_from_course,
    shift,
    to_load,
)
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.list_screen import ListScreen
from lamina.tui.exercises import cycle
from lamina.tui.exercises.checklist import offer_checklist
from lamina.tui.exercises.course_rows import course_rows, details_of, identity_of, progress_line
from lamina.tui.exercises.growth_chart import GrowthChart
from lamina.tui.exercises.load import LoadScreen
from lamina.tui.exercises.now_or_later import take_up
from lamina.tui.exercises.units import UnitPicker, option_for
from lamina.tui.keys.exercises import EXERCISES
from lamina.tui.reader.screen import ReaderScreen
from lamina.tui.skills.outgoing import review_exercise
from lamina.tui.widgets.diff_view import DiffLine
from lamina.tui.widgets.rows import hint

_FEW_UNITS = 20
"""A course with no more starts unfolded."""
_ROOM_FOR_BOTH = 30
"""On a screen with fewer lines, the chart gives way to the tree."""


class CourseScreen(ListScreen[Unit | Worked]):
    GROUPS = (EXERCISES, keys.LEAVING)
    SHARES = ("major", "minor")
    CSS_PATH = "screen.tcss"

    def __init__(self) -> None:
        super().__init__(tr("The course"))
        self._chart = GrowthChart()
        self._course = Course([], None, [])
        self._opened: dict[object, bool] = {}
        """Whether each folder or book shows what is in it, by its row's identity."""
        self._places: list[Path] = []
        self._memory: Memory | None = None

    @property
    def _has_active_exercise(self) -> bool:
        return self._memory is not None and active_exercise(self._memory) is not None

    @property
    def _worked(self) -> Worked | None:
        """The exercise that the selected row stands for, if it has been loaded."""
        value = self.rows.value
        return value if not isinstance(value, Unit) else None if value.children else value.exercise

    @property
    def _movable(self) -> Queued | Path | None:
        """The selected row as an entry of the queue, or as a folder or book that was added to the course."""
        if not isinstance(unit := self.rows.value, Unit) or unit.parent:
            return None
        return unit.queued or (unit.path if unit.path in self._places else None)

    def compose(self) -> ComposeResult:
        *above, key_bar = super().compose()
        yield from (*above, self._chart, key_bar)

    def offers(self, action: str) -> bool:
        worked = self._worked
        is_active = worked is not None and worked.is_active
        return {
            "open": self.rows.value is not None,
            "finish": self._has_active_exercise,
            "review": is_active,
            "remove": is_active or self._movable is not None,
            "restore": worked is not None and not self._has_active_exercise,
            "shift": self._movable is not None,
            "toggle_folder": isinstance(self.rows.value, Unit) and bool(self.rows.value.children),
            "find": bool(self._course.tops),
        }.get(action.partition("(")[0], True)

    def on_mount(self) -> None:
        self.rows.show_waiting(tr("Listing the course…"))
        self._change_then_reload(lambda memory: None)

    def memory_changed(self, memory: Memory) -> None:
        self._change_then_reload(lambda memory: None)

    def on_lazy_view_chosen(self) -> None:
        self.action_open()

    def describe(self, value: Unit | Worked) -> tuple[str, Sequence[DiffLine]]:
        self._chart.draw([each.exercise for each in self._course.history], self._worked and self._worked.exercise)
        return details_of(value)

    def action_open(self) -> None:
        """Load the selected unit, or read the summary of one that is done."""
        services, value, worked = self.services, self.rows.value, self._worked
        is_to_do = isinstance(value, Unit) and value.state in ("next", "to do")
        if worked and not is_to_do and self._memory and self._memory.has(worked.exercise.summary):
            self.app.push_screen(ReaderScreen(worked.exercise.summary, 1))
        elif isinstance(value, Unit) and not (worked and worked.is_active):
            take_up(services, to_load(value).pick, lambda: offer_checklist(services), lambda: None)
        elif value:
            services.tell(tr("It has no summary to read."))

    def action_find(self) -> None:
        """Go to a unit that is found by typing."""

        def jump_to(unit: Unit | None) -> None:
            if unit:
                self._opened |= dict.fromkeys(map(identity_of, unit.lineage[:-1]), True)
                self._draw_rows(unit)

        if units := self._course.units:
            self.services.push_screen(UnitPicker[Unit](tr("Find in the course"), list(map(option_for, units))), jump_to)
        else:
            super().action_find()

    def action_toggle_folder(self) -> None:
        """Fold or unfold the selected folder or book. On a file or a chapter, fold what it is in."""
        unit = self.rows.value
        if isinstance(unit, Unit) and (folder := unit if unit.children else unit.parent):
            self._opened[identity_of(folder)] = not self._is_open(folder)
            self._draw_rows(folder)

    def action_load(self) -> None:
        self.app.push_screen(LoadScreen(may_queue=True))

    def action_finish(self) -> None:
        if self._memory:
            cycle.finish_exercise(self.services, self._memory)

    def action_review(self) -> None:
        """Open the privacy check of the active exercise."""
        if self._has_active_exercise:
            review_exercise(self.services)
        else:
            self.services.tell(tr("No exercise is loaded. {key} loads one.", key=EXERCISES.key("load")))

    def action_remove(self) -> None:
        """Clear the active exercise, or take the selection out of the queue or the course."""
        if self._worked and self._worked.is_active and self._memory:
            cycle.clear_exercise(self.services, self._memory)
        elif isinstance(place := self._movable, Path):
            self._change_then_reload(lambda memory: remove_from_course(memory, place))
            self.services.tell(tr("“{name}” is out of the course. Its files are untouched.", name=place.name))
        elif queued := place:
            self._change_then_reload(lambda memory: dequeue(memory, queued))
            self.services.tell(tr("“{title}” is out of the queue. Its files are untouched.", title=queued.title))

    def action_restore(self) -> None:
        services = self.services
        if self._worked and (shelf := self._worked.exercise.shelf):
            services.propose(lambda memory: plan_restore(memory, shelf), lambda: offer_checklist(services))

    def action_shift(self, by: int) -> None:
        """Move the selection up or down the queue or the course."""
        if moved := self._movable:
            self._change_then_reload(lambda memory: shift(memory, moved, by))

    def _change_then_reload(self, change: Callable[[Memory], object]) -> None:
        services = self.services

        def change_and_reread() -> tuple[Memory, Course, list[Path]]:
            change(memory := services.fresh_memory())
            return memory, read_course(memory), course_places(memory)

        in_background(self, change_and_reread, lambda found: self._show_course(*found))

    def _show_course(self, memory: Memory, course: Course, places: list[Path]) -> None:
        has_moved_on = self._memory is None or len(course.history) != len(self._course.history)
        self._memory, self._course, self._places = memory, course, places
        self._chart.draw([each.exercise for each in course.history], None)
        self._chart.display = not course.tops or self.size.height >= _ROOM_FOR_BOTH
        self.state.show(progress_line(course))
        current = [unit for unit in course.units if unit.state == "current" and not unit.children]
        if has_moved_on:
            is_small = len(course.units) <= _FEW_UNITS
            leading = course.units if is_small else [*current, *filter(None, [course.next])]
            self._opened |= {identity_of(folder): True for unit in leading for folder in unit.lineage[:-1]}
        active = [each for each in course.history if each.is_active]
        self._draw_rows([*current, *active, course.next][0] if has_moved_on else None)

    def _is_open(self, unit: Unit) -> bool:
        return self._opened.get(identity_of(unit), unit.parent is None and unit.kind == "folder")

    def _draw_rows(self, selected: Unit | Worked | None) -> None:
        """Draw the rows with the cursor on this one, or else on what it was on."""
        nothing = tr("No course yet. {key} adds its folder, or loads one exercise.", key="{}")
        rows = course_rows(self._course, self._is_open)
        self.rows.update_rows(rows or [hint(nothing, EXERCISES.key("load"))], identity_of)
        for at, row in enumerate(rows):
            if selected and row.value and identity_of(row.value) == identity_of(selected):
                self.rows.jump_to(at)
        self.on_lazy_view_moved()
