"""The status's open steps and questions, and what a wrap-up has to say of each."""

from collections.abc import Sequence
from typing import NamedTuple

from lamina.core.context.status import Need, ordered_chunks
from lamina.core.drafting.answer import Outcome
from lamina.core.layers.caching import once
from lamina.core.layers.draft import Draft
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import status_in_use
from lamina.core.privacy.credentials import mask
from lamina.core.text.headings import Topic
from lamina.core.text.regex import regex
from lamina.core.text.words import coverage, fingerprint, keywords

_TOPICS: dict[int, Topic] = {Need.NEXT: Topic.NEXT, Need.PROBLEMS: Topic.UNCLEAR, Need.STATE: Topic.STATE}
_MARKER = regex(r"^\s*(?:(?:[-*+]|\d+[.)])\s+)?(?:\[[ ~/>]\]\s+)?")
# The verb of a step changes when it is reported as done: "Write the parser", "Wrote the parser".
_DOING = keywords(
    "write wrote written add finish complete implement make made build built create fix done start try get got "
    "escribir escrito escribi terminar completar implementar hacer hecho crear anadir agregar arreglar"
)
_HEDGED = regex(
    r"(?i)\?|\b(?:start(?:ed)?|began|begun|partly|partial(?:ly)?|half|wip|tried|still|yet|missing|except|pending|but"
    r"|whether|unsure|unknown|unclear|maybe|no idea|could ?n.t|did ?n.t|(?:could|did) not|failed|revert\w*|plan\w*"
    r"|empe[zc]\w+|parcial\w*|falta\w*|aún|todavía|pero|quizás?|no sé)\b"
)


class OpenItem(NamedTuple):
    """A step, a question or a statement of the state, as the next session would be told it."""

    id: str
    text: str
    topic: Topic
    source: str
    """Its lines in the file."""
    line: int
    verdict: Outcome = Outcome.OPEN
    closes: bool = False
    """Whether the verdict is sure enough to be taken by default."""
    why: str = ""

    @property
    def is_listed(self) -> bool:
        """False for a statement of the state that nothing has overturned."""
        return self.topic is not Topic.STATE or self.verdict is not Outcome.OPEN


@once
def open_items(memory: Memory) -> list[OpenItem]:
    """Return the open items of the status in use, the steps first."""
    if (status := status_in_use(memory)) is None:
        return []
    found: dict[str, OpenItem] = {}
    for chunk in ordered_chunks(status.document, status.start, status.stop):
        if chunk.need in _TOPICS and not chunk.text.startswith(("#", "```", "<!--")):
            text = "\n".join(line.removeprefix("  ") for line in _MARKER.sub("", chunk.text).split("\n"))
            name = fingerprint(text)[:8]
            found.setdefault(
                name, OpenItem(name, mask(text, memory.harmless), _TOPICS[chunk.need], chunk.text, chunk.line)
            )
    return list(found.values())


def with_suggestions(items: Sequence[OpenItem], draft: Draft, commits: Sequence[str] = ()) -> list[OpenItem]:
    """Give a verdict to each item that has none yet, where the draft or a commit reports it in much the same words."""
    return [item if item.why else _suggested(item, draft, commits) for item in items]


def _suggested(item: OpenItem, draft: Draft, commits: Sequence[str]) -> OpenItem:
    if item.topic is Topic.STATE or fingerprint(item.text) in map(fingerprint, draft[item.topic]):
        return item
    if report := closing_line(item.text, item.topic, draft):
        outcome = Outcome.DONE if report in draft.shipped else Outcome.ANSWERED
        return item._replace(verdict=outcome, closes=True, why=report)
    wanted = keywords(item.text) - _DOING
    likely = (text for text in (*draft.shipped, *commits) if len(wanted) > 1 and wanted <= keywords(text))
    report = next((text for text in likely if not _HEDGED.search(text)), "")
    return item._replace(verdict=Outcome.DONE, why=report) if report else item


def closing_line(text: str, topic: Topic, draft: Draft) -> str:
    """Return the line of the draft that finishes this step or answers this question in its own words, or "".

    That is strict, since a finished step left in place costs little, and an open one taken out is forgotten.
    """
    if topic is not Topic.UNCLEAR:
        return next((shipped for shipped in draft.shipped if _finishes(shipped, text)), "")
    answers = (each for each in (*draft.decisions, *draft.learned) if not _HEDGED.search(each))
    return next((each for each in answers if len(keywords(text)) > 1 and coverage(text, each) == 1), "")


def _finishes(shipped: str, step: str) -> bool:
    if fingerprint(shipped) == fingerprint(step):
        return True
    wanted, said = keywords(step), keywords(shipped)
    if not wanted - _DOING or _HEDGED.search(shipped):
        return False
    return wanted - _DOING == said - _DOING or (len(wanted) > 2 and wanted <= said)
