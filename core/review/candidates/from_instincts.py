"""Confident instincts: related ones together as a skill, a command or an agent, and the others each as a fact."""

from lamina.core.checks.related_lessons import already_permanent
from lamina.core.instincts.evolved_files import evolved_path
from lamina.core.instincts.mining import habits
from lamina.core.layers.caching import once
from lamina.core.layers.memory import Memory
from lamina.core.review.candidates.instinct_clusters import as_candidate, clusters, is_ready
from lamina.core.review.candidates.model import Candidate
from lamina.core.review.candidates.targets import is_personal, target_for
from lamina.core.text.words import fingerprint
from lamina.core.workspace.layer import Layer


@once
def from_instincts(memory: Memory, max_age: float) -> list[Candidate]:
    """Only this project's: the user evolves those of their other projects by choosing them."""
    ready = [habit for habit in habits(memory, max_age=max_age) if not habit.is_foreign and is_ready(memory, habit)]
    stated = already_permanent(memory, [habit.rule for habit in ready]) if ready else set()
    ready = [habit for habit in ready if fingerprint(habit.rule) not in stated]
    groups = clusters([habit for habit in ready if not is_personal(memory, habit.rule)])
    together = {habit.id for group in groups for habit in group.habits}
    alone = [habit for habit in ready if habit.id not in together and habit.kind != "file"]
    return [
        *(as_candidate(group.habits, evolved_path(group.form, group.title), group.title) for group in groups),
        *(as_candidate([h], target_for(memory, Layer.FACTS, [h.rule], h.domain), h.domain) for h in alone),
    ]
