"""Opening the merge screen on questions that no change set has raised: a sync's, or the doctor's."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from lamina.core.changes.conflict import Question
from lamina.core.sync.merging.unfinished import Leftover, leftover_at, plan_merge
from lamina.tui.background import in_background
from lamina.tui.dialogs.merge import Answers, MergeScreen

if TYPE_CHECKING:
    from lamina.tui.app import LaminaApp


class Asking(NamedTuple):
    questions: Sequence[Question]

    def answered(self, answers: Answers) -> Answers:
        return answers


def open_merge(app: "LaminaApp", name: str) -> None:
    """`name` is a conflict copy, or a file with conflict marks."""

    def ask(leftover: Leftover | None) -> None:
        def propose(answers: Answers | None) -> None:
            if answers is not None and leftover:
                choices = answers.get(leftover.merging.question.name, ())
                app.propose(lambda memory: plan_merge(memory, leftover, choices))

        if leftover is None:
            app.tell(f"{name} has nothing left to merge.")
        elif leftover.merging.question.disputes:
            app.push_screen(MergeScreen(Asking([leftover.merging.question])), propose)
        else:
            propose({})

    in_background(app, lambda: leftover_at(app.current_memory(), app.workspace.locate(name)), ask)
