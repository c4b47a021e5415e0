"""A model's answer to the wrap-up request: a draft, with evidence and verdicts."""

from enum import StrEnum
from typing import NamedTuple

from lamina.core.drafting.line import DraftLine
from lamina.core.errors import UserError
from lamina.core.layers.draft import Draft
from lamina.core.messages import to_translate, tr
from lamina.core.pasting.places import Extra
from lamina.core.pasting.reading import Kind, Pasted, read_pasted
from lamina.core.text.editing import bullets
from lamina.core.text.headings import Topic
from lamina.core.text.regex import regex
from lamina.core.text.splice import join_lines

_VERDICT = regex(r"(?i)^\W*+([0-9a-f]{8})\b(?:\W*\(\w+\))?\W+(?:still |sigue )?(\w+)")
# A journal entry gets these from where it goes.
_NUMBER_OR_DATE = regex(r"(?i)^sess?i[oó]n\b ?\d*(?![\w-])|\d{4}-\d\d-\d\d")


class Outcome(StrEnum):
    OPEN = "open"
    DONE = to_translate("done")
    ANSWERED = to_translate("answered")
    OVERTURNED = to_translate("overturned")


_OUTCOMES = {
    Outcome.OPEN: ("open", "abiert"),
    Outcome.DONE: ("done", "hech"),
    Outcome.ANSWERED: ("answered", "respondid", "resuelt"),
    Outcome.OVERTURNED: ("overturned", "descartad", "anulad", "revocad"),
}


class ItemVerdict(NamedTuple):
    """What a model says of one of the status's open items."""

    id: str
    outcome: Outcome
    quote: str = ""


class Answer(NamedTuple):
    draft: Draft
    """All of it, without the evidence."""
    lines: list[DraftLine]
    verdicts: list[ItemVerdict]
    text: str
    """As it was given."""

    @property
    def is_empty(self) -> bool:
        return not (self.lines or self.verdicts or self.draft.other)

    @property
    def has_evidence(self) -> bool:
        """False for plain Markdown, which is a valid answer too."""
        return any(each.quote for each in self.lines) or any(each.quote for each in self.verdicts)


def read_answer(text: str, source: str) -> Answer:
    """Parse an answer. Raises UserError if it has none of the journal's headings, no verdict and no lesson."""
    pasted = read_pasted(text, source)
    if pasted.kinds == [Kind.SUMMARY]:
        raise UserError(
            tr("{source} is a topic summary, not a wrap-up.", source=source),
            hint=tr("Give it to `lamina exercise finish --from`."),
        )
    if not pasted.kinds:
        raise UserError(
            tr("{source} has none of the journal's headings.", source=source),
            hint=tr("Put the text under ## Shipped, ## Decisions, ## Learned, ## Unclear or ## Next."),
        )
    return answer_in(pasted)._replace(text=text)


def answer_in(pasted: Pasted) -> Answer:
    """Return the wrap-up in pasted text. Its `text` is only that, without the chat around it."""
    draft, lines, verdicts = Draft(title=_NUMBER_OR_DATE.sub("", pasted.title).strip(" -–—:()[]")), [], []
    for topic in Topic:
        for entry in [*pasted.placed.get(topic, ()), *(pasted.lessons if topic is Topic.LEARNED else ())]:
            count = len(draft[topic])
            draft.add(topic, entry.text)
            if len(draft[topic]) > count:
                lines.append(DraftLine(topic, draft[topic][-1], is_a_models=True, quote=entry.quote, supported=None))
    for heading, text in pasted.strays:
        draft.other[heading] = f"{draft.other.get(heading, '')}\n\n{text}".strip("\n")
    for entry in pasted.placed.get(Extra.VERDICTS, ()):
        for match in filter(None, map(_VERDICT.match, entry.text.split("\n"))):
            outcomes = (each for each, words in _OUTCOMES.items() if match[2].lower().startswith(words))
            verdicts += [ItemVerdict(match[1].lower(), outcome, entry.quote) for outcome in outcomes]
    return Answer(draft, lines, verdicts, _as_markdown(draft, lines, verdicts))


def _as_markdown(draft: Draft, lines: list[DraftLine], verdicts: list[ItemVerdict]) -> str:
    sections = {
        topic.capitalize(): [(each.text, each.quote) for each in lines if each.topic is topic] for topic in Topic
    }
    sections["Verdicts"] = [(f"{each.id}: {each.outcome}", each.quote) for each in verdicts]
    written = [f"# {draft.title}"] if draft.title else []
    for heading, text in sorted(draft.other.items(), key=lambda pair: bool(pair[0])):
        written += ["", *([f"## {heading}"] if heading else []), "", text]
    for heading, items in sections.items():
        quoted = [f'{text}\nEvidence: "{quote}"' if quote else text for text, quote in items]
        written += ["", f"## {heading}", "", *bullets(quoted)]
    return join_lines(written)
