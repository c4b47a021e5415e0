"""Repetition that shows no instinct: a loop that polls, and a sentence that a script sends with every prompt."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from lamina.core.instincts.model import SAID, SessionStep, SessionTrail
from lamina.core.instincts.moves import EDITS
from lamina.core.instincts.shell import commands_in
from lamina.core.text.words import count_words

_ROUNDS_OF_A_LOOP, _ROUNDS_KEPT = 5, 2
_TOO_LONG_TO_RETYPE = 8


def without_loops(trail: SessionTrail) -> SessionTrail:
    """Return a session's steps without polling loops and repeated boilerplate prompts."""
    stretches = (list(steps) for _, steps in groupby(trail.steps, key=lambda step: step.tool in EDITS))
    steps = (step for stretch in stretches for step in _first_rounds(stretch))
    return trail._replace(steps=list(_without_boilerplate(steps)))


def _first_rounds(stretch: Sequence[SessionStep]) -> Iterator[SessionStep]:
    """Yield the steps, keeping only the first rounds of a call that is repeated with no edit in between."""
    keys = [(_call_identity(step), step.error is None) for step in stretch]
    rounds, seen, failing = Counter(keys), Counter[tuple[tuple[str, ...], bool]](), set[tuple[str, ...]]()
    for step, (call, worked) in zip(stretch, keys, strict=True):
        seen[call, worked] += 1
        is_a_lap = call and rounds[call, worked] >= _ROUNDS_OF_A_LOOP and seen[call, worked] > _ROUNDS_KEPT
        if not is_a_lap or (worked and call in failing):  # a failure that is kept needs its ending
            failing = failing - {call} if worked else failing | {call}
            yield step


def _call_identity(step: SessionStep) -> tuple[str, ...]:
    """Return a key that is equal for repeats of one tool call. It is empty for an edit or a correction."""
    if step.tool == "Bash":
        return tuple(command.name for command in commands_in(step.subject))
    return () if step.tool == SAID or step.tool in EDITS else (step.tool, step.subject)


def _without_boilerplate(steps: Iterator[SessionStep]) -> Iterator[SessionStep]:
    """Yield the steps without exact repeats of a long correction, which a person would have rephrased."""
    said = set[str]()
    for step in steps:
        if step.tool == SAID and count_words(step.subject) >= _TOO_LONG_TO_RETYPE:
            if step.subject in said:
                continue
            said.add(step.subject)
        yield step
