"""Choosing the files of an exercise, for now or for later."""

from pathlib import Path

from lamina.core.exercises.api import as_queued, enqueue
from lamina.core.layers.exercise import active_exercise
from lamina.core.text.words import counted, shorten
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.convert_files import WANTED
from lamina.tui.dialogs.file_picker import FilePicker
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.dialogs.prompt import Prompt
from lamina.tui.exercises.cycle import load_exercise
from lamina.tui.keys.dialogs import FILES
from lamina.tui.keys.exercises import LOAD


class LoadScreen(FilePicker):
    GROUPS = (FILES, LOAD, keys.LEAVING)

    def __init__(self, *, may_queue: bool = False) -> None:
        super().__init__("Load an exercise", "the originals are never changed", WANTED)
        self._title, self._may_queue = "", may_queue

    def action_name(self) -> None:
        """Ask for the exercise's title."""

        def set_title(title: str) -> None:
            self._title = title
            self.remark(f"Title: {title}" if title else "")

        self.app.push_screen(Prompt("The exercise's title", self._title, set_title, one_line=True))

    def chosen(self, sources: list[Path]) -> None:
        """Load the chosen files, first asking whether to queue or add them where that is possible."""
        exercise = active_exercise(self.services.memory) if self.services.memory else None

        def load_or_queue(answer: str | None) -> None:
            if answer in ("queue", "each"):
                self._queue_sources(sources, each=answer == "each")
            elif answer:
                load_exercise(self.services, sources, self._title, add=answer == "add", then=self.leave)

        if exercise is None and not self._may_queue:
            load_or_queue("load")
            return
        title = shorten(exercise.title, 60) if exercise else ""
        options = [
            *([Option("Load it now", "load")] if exercise is None else []),
            Option("Queue it", "queue", "as one later exercise"),
            Option("Queue each", "each", "one exercise for each file or folder in it"),
            *([Option("Add it", "add", f"to “{title}”")] if exercise else []),
        ]
        intro = f"“{title}” is still loaded, and one exercise is active at a time." if exercise else ""
        self.app.push_screen(Picker("Now or later?", options, intro=intro), load_or_queue)

    def _queue_sources(self, sources: list[Path], *, each: bool) -> None:
        services, title = self.services, self._title

        def add_to_queue() -> int:
            enqueue(services.current_memory(), new := as_queued(sources, title, each=each))
            return len(new)

        def report_queued(count: int) -> None:
            services.tell(f"Queued {counted(count, 'exercise')}. Clearing one offers the next.")
            services.reload(even_if_unchanged=True)
            self.leave()

        in_background(self, add_to_queue, report_queued)
