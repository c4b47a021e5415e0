"""Every exercise: those in the queue, the active one, and the past ones with what each added to the skill."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult

from lamina.core.exercises.api import Chapter, Queued, chapters, dequeue, plan_restore, queue, shift
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.memory import Memory
from lamina.core.text.display import one_line
from lamina.core.text.tokens import compact
from lamina.core.text.words import counted, plain
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.list_screen import ListScreen, text_line
from lamina.tui.exercises import cycle
from lamina.tui.exercises.growth_chart import GrowthChart
from lamina.tui.exercises.load import LoadScreen
from lamina.tui.keys.exercises import EXERCISES
from lamina.tui.reader.screen import ReaderScreen
from lamina.tui.skills.outgoing import review_exercise
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine
from lamina.tui.widgets.rows import Row, hint


class ExercisesScreen(ListScreen[Chapter | Queued]):
    GROUPS = (EXERCISES, keys.LEAVING)

    def __init__(self) -> None:
        super().__init__("Exercises")
        self._chart = GrowthChart()
        self._chapters: list[Chapter] = []
        self._memory: Memory | None = None

    @property
    def _has_active_exercise(self) -> bool:
        return self._memory is not None and active_exercise(self._memory) is not None

    def compose(self) -> ComposeResult:
        *above, key_bar = super().compose()
        yield from (*above, self._chart, key_bar)

    def offers(self, action: str) -> bool:
        value = self.rows.value
        is_queued, is_past = isinstance(value, Queued), isinstance(value, Chapter) and bool(value.exercise.shelf)
        is_active = isinstance(value, Chapter) and not is_past
        return {
            "open": (is_queued and not self._has_active_exercise)
            or (isinstance(value, Chapter) and bool(value.exercise.summary)),
            "finish": is_active,
            "review": is_active,
            "remove": value is not None and not is_past,
            "restore": is_past and not self._has_active_exercise,
            "shift": is_queued,
        }.get(action.partition("(")[0], True)

    def on_mount(self) -> None:
        self._change_then_reload(lambda memory: None)

    def memory_changed(self, memory: Memory) -> None:
        self.on_mount()

    def on_lazy_view_chosen(self) -> None:
        self.action_open()

    def describe(self, value: Chapter | Queued) -> tuple[str, Sequence[DiffLine]]:
        self._chart.draw(
            [each.exercise for each in self._chapters], value.exercise if isinstance(value, Chapter) else None
        )
        if isinstance(value, Queued):
            paths = [text_line(path, bullet=True) for path in value.paths]
            return value.title, [text_line("Waits in the queue", "subheading"), *paths]
        exercise, growth = value
        skill = counted(exercise.skill_lines, "line") + ("" if growth is None else f" ({growth:+})")
        period = f"{exercise.loaded[:10]} to {exercise.cleared[:10] or 'now'}"
        lines = [text_line(f"{period}. RAG ~{compact(exercise.tokens)} tokens, skill {skill}.", "muted")]
        if not exercise.summary:
            not_yet = f"It has no summary yet. {EXERCISES.key('finish')} writes one."
            lines.append(text_line("It has no summary." if exercise.shelf else not_yet, "warning"))
        if not exercise.added:
            return exercise.title, [*lines, text_line("Nothing from it is in the skill.", "muted")]
        lessons = [text_line(plain(lesson), bullet=True) for lesson in exercise.added]
        return exercise.title, [*lines, text_line("Added to the skill", "subheading"), *lessons]

    def action_open(self) -> None:
        """Load the selected queued exercise, or read the selected one's summary."""
        value = self.rows.value
        if isinstance(value, Queued) and self._has_active_exercise:
            self.services.tell("One exercise is active at a time. Finish or clear that one first.")
        elif isinstance(value, Queued):
            cycle.load_queued(self.services, value)
        elif value and self._memory and self._memory.has(value.exercise.summary):
            self.app.push_screen(ReaderScreen(value.exercise.summary, 1))
        elif value:
            self.services.tell("It has no summary to read.")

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
            self.services.tell(f"No exercise is loaded. {EXERCISES.key('load')} loads one.")

    def action_remove(self) -> None:
        """Take the selected exercise out of the queue, or clear it if it is the active one."""
        if isinstance(value := self.rows.value, Queued):
            self._change_then_reload(lambda memory: dequeue(memory, value))
            self.services.tell(f"“{value.title}” is out of the queue. Its files are untouched.")
        elif value and not value.exercise.shelf and self._memory:
            cycle.clear_exercise(self.services, self._memory)

    def action_restore(self) -> None:
        services, value = self.services, self.rows.value
        if isinstance(value, Chapter) and (shelf := value.exercise.shelf):
            services.propose(lambda memory: plan_restore(memory, shelf), lambda: cycle.offer_next_exercise(services))

    def action_shift(self, by: int) -> None:
        """Move the selected exercise up or down the queue."""
        if isinstance(value := self.rows.value, Queued):
            self._change_then_reload(lambda memory: shift(memory, value, by))

    def _change_then_reload(self, change: Callable[[Memory], object]) -> None:
        services = self.services

        def change_and_reread() -> tuple[Memory, list[Chapter], list[Queued]]:
            change(memory := services.fresh_memory())
            return memory, chapters(memory), queue(memory)

        in_background(self, change_and_reread, lambda found: self._show_exercises(*found))

    def _show_exercises(self, memory: Memory, every: list[Chapter], waiting: list[Queued]) -> None:
        self._memory, self._chapters = memory, every
        active, past = ([each for each in reversed(every) if bool(each.exercise.shelf) == was] for was in (False, True))
        rows: list[Row[Chapter | Queued]] = []
        groups: list[tuple[str, Sequence[Chapter | Queued]]] = [("Active", active), ("Queue", waiting), ("Past", past)]
        for title, members in (group for group in groups if group[1]):
            rows += [Row(paint.text((title, "subheading"))), *map(_exercise_row, members)]
        nothing = hint("No exercise yet. {} loads or queues one.", EXERCISES.key("load"))
        self._chart.draw([each.exercise for each in every], None)
        self.rows.update_rows(
            rows or [nothing], lambda each: each.id if isinstance(each, Queued) else each.exercise.shelf
        )
        self.on_lazy_view_moved()


def _exercise_row(value: Chapter | Queued) -> Row[Chapter | Queued]:
    if isinstance(value, Queued):
        return Row(paint.text(f"  {one_line(value.title)}"), value)
    exercise = value.exercise
    gained = f"+{counted(len(exercise.added), 'lesson')}  " if exercise.added else ""
    remark = paint.text((gained, "success"), (one_line(exercise.loaded[:10]), "muted"))
    return Row(paint.text(f"  {one_line(exercise.title)}"), value, remark)
