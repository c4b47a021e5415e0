"""An exercise's summary by Claude: the request for it, and the summary in the answer."""

from lamina.core.errors import UserError
from lamina.core.exercises.draft_summary import part_for
from lamina.core.layers.exercise import loaded_exercise
from lamina.core.layers.lessons.model import split_tag
from lamina.core.layers.memory import Memory
from lamina.core.layers.requests import request_texts
from lamina.core.layers.summary import SummaryPart, heading
from lamina.core.messages import tr
from lamina.core.pasting.reading import Kind, Pasted
from lamina.core.privacy.credentials import mask


def summary_request(memory: Memory) -> str:
    """Return the request to paste into the chat in which the exercise was done."""
    exercise, language = loaded_exercise(memory), memory.language
    title = "…" if exercise.sensitivity.is_restricted else mask(exercise.title, memory.harmless)
    headings = {str(part): heading(part, language) for part in SummaryPart}
    return request_texts(language)["summary"].format(title=title, **headings)


def summary_of(pasted: Pasted, source: str) -> dict[SummaryPart, list[str]]:
    """Return the summary in pasted text, with its `[LEARN]` lines. Raises UserError if there is none."""
    summary = {part: [_untagged(each.text) for each in pasted.placed.get(part, ())] for part in SummaryPart}
    for text in (_untagged(each.text) for each in pasted.lessons):
        if not any(text in texts for texts in summary.values()):
            summary[part_for(text)].append(text)
    if pasted.kinds == [Kind.WRAP_UP] or not any(summary.values()):
        raise UserError(
            tr("{source} has nothing under a summary's headings.", source=source),
            hint=tr("Use these headings: Key concepts, Errors found, Patterns learned."),
        )
    return summary


def _untagged(text: str) -> str:
    """Take the tag off a lesson. Its category stays, since that is often what the lesson is about."""
    return ": ".join(filter(None, split_tag(text)))
