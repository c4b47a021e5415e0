"""The exercise step: keep it, finish it, or clear it."""

from rich.text import Text

from lamina.core.layers.exercise import Exercise
from lamina.core.messages import tr
from lamina.core.text.display import one_line
from lamina.core.text.tokens import compact
from lamina.tui.widgets import paint
from lamina.tui.widgets.rows import Row, RowList

_KEEP, _FINISH, _CLEAR = "keep", "finish", "clear"


class ExerciseStep(RowList[str]):
    """The list of what to do with the exercise. The row under the cursor is the choice."""

    def __init__(self) -> None:
        super().__init__(classes="box")

    @property
    def clears(self) -> bool:
        """True if the user chose to clear the exercise."""
        return self.value == _CLEAR

    @property
    def finishes(self) -> bool:
        """True if the user chose to finish the exercise."""
        return self.value == _FINISH

    def show(self, exercise: Exercise | None, *, is_documented: bool) -> None:
        self.border_title = paint.title(exercise.title if exercise else tr("Exercise"))
        if exercise is None:
            self.set_items([Row(paint.muted(tr("No exercise is loaded, so there is nothing to decide.")))])
            return
        clearing = (
            tr("Its files move to the archive, and stay searchable.")
            if is_documented
            else tr("Its files move to the archive, with no summary.")
        )
        choices = [
            (_KEEP, tr("Keep it"), tr("You go on with it in the next session.")),
            *(
                []
                if is_documented
                else [(_FINISH, tr("Finish it"), tr("After the wrap-up, its summary goes into the skill."))]
            ),
            (_CLEAR, tr("Clear it"), clearing),
        ]
        rows = [
            Row(paint.text((label, "bold")), key, below=paint.muted(f"  {effect}")) for key, label, effect in choices
        ]
        rows.append(Row(Text()))
        for doc in exercise.documents:
            rows.append(Row(paint.muted(one_line(doc.name)), right=paint.muted(f"~{compact(doc.tokens)} tokens")))
        self.set_items(rows)
