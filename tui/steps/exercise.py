"""The exercise step: keep it, or clear it."""

from rich.text import Text

from lamina.core.layers.exercise import Exercise
from lamina.core.text.display import one_line
from lamina.core.text.tokens import compact
from lamina.core.text.words import counted
from lamina.tui.widgets import paint
from lamina.tui.widgets.rows import Row, RowList

_KEEP, _CLEAR = "keep", "clear"


class ExerciseStep(RowList[str]):
    """The cursor is the choice."""

    def __init__(self) -> None:
        super().__init__(classes="box")

    @property
    def clears(self) -> bool:
        return self.value == _CLEAR

    def show(self, exercise: Exercise | None) -> None:
        self.border_title = paint.title(exercise.title if exercise else "Exercise")
        if exercise is None:
            self.set_items([Row(paint.text(("No exercise is loaded, so there is nothing to decide.", "muted")))])
            return
        files = counted(len(exercise.documents), "file")
        rows: list[Row[str]] = [
            Row(
                paint.text(("Keep it", "bold")),
                _KEEP,
                below=paint.text(("It stays in the next session's context.", "muted")),
            ),
            Row(
                paint.text(("Clear it", "bold")),
                _CLEAR,
                below=paint.text((f"Its {files} move to the archive, and stay searchable.", "muted")),
            ),
            Row(Text()),
            *(
                Row(
                    paint.text((one_line(doc.name), "muted")),
                    right=paint.text((f"~{compact(doc.tokens)} tokens", "muted")),
                )
                for doc in exercise.documents
            ),
        ]
        self.set_items(rows)
