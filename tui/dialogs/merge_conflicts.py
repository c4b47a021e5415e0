"""Opening the merge screen on questions that no change set has raised: a sync's, or the doctor's."""

from collections.abc import Sequence
from typing import NamedTuple

from lamina.core.changes.conflict import Question
from lamina.core.sync.merging.unfinished import Leftover, leftover_at, plan_merge
from lamina.tui.background import in_background
from lamina.tui.dialogs.merge import Answers, MergeScreen
from lamina.tui.services import Services


class Asking(NamedTuple):
    questions: Sequence[Question]

    def answered(self, answers: Answers) -> Answers:
        return answers


def open_merge(services: Services, name: str) -> None:
    """`name` is a conflict copy, or a file with conflict marks."""

    def ask(leftover: Leftover | None) -> None:
        def propose(answers: Answers | None) -> None:
            if answers is not None and leftover:
                choices = answers.get(leftover.merging.question.name, ())
                services.propose(lambda memory: plan_merge(memory, leftover, choices))

        if leftover is None:
            services.tell(f"{name} has nothing left to merge.")
        elif leftover.merging.question.disputes:
            services.push_screen(MergeScreen(Asking([leftover.merging.question])), propose)
        else:
            propose({})

    in_background(services.app, lambda: leftover_at(services.current_memory(), services.workspace.locate(name)), ask)
