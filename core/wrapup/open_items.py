"""The status's open steps and questions, and what a wrap-up has to say of each."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from lamina.core.context.status import Need, is_ticked, ordered_chunks
from lamina.core.drafting.answer import Outcome
from lamina.core.layers.caching import once
from lamina.core.layers.draft import Draft
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import status_in_use
from lamina.core.privacy.credentials import mask
from lamina.core.text.heading_hints import Hint, hint_of
from lamina.core.text.headings import Topic
from lamina.core.text.placeholders import is_a_placeholder
from lamina.core.text.regex import regex
from lamina.core.text.words import count_words, coverage, fingerprint, keywords

_TOPICS: dict[int, Topic] = {
    Need.NEXT: Topic.NEXT, Need.PROBLEMS: Topic.UNCLEAR, Need.STATE: Topic.STATE, Need.DECISIONS: Topic.DECISIONS,
}  # fmt: skip
_WORDS_OF_A_LABEL = 3
_INNER_BOX = regex(r"\s+[-*+] \[ \] ")
_TABLE_RULE = regex(r"\|[\s:|-]+$")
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
    """A step, a question, a decision or a statement of the state, as the next session would be told it."""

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
        """True for a step or a question, and for anything else once it is overturned."""
        return self.topic in (Topic.NEXT, Topic.UNCLEAR) or self.verdict is not Outcome.OPEN


@once
def open_items(memory: Memory) -> list[OpenItem]:
    """Return the open items of the status in use, the steps first."""
    if (status := status_in_use(memory)) is None:
        return []
    found: dict[str, OpenItem] = {}
    for chunk in ordered_chunks(status.document, status.start, status.stop):
        is_an_item = chunk.need in _TOPICS and not chunk.text.startswith(("#", "```", "<!--"))
        for offset, source in _parts_of(chunk.text) if is_an_item else ():
            text, line = _as_text(source), chunk.line + offset
            if _says_nothing(text):
                continue
            name = fingerprint(text)[:8]
            name = fingerprint(f"{text} {line}")[:8] if name in found else name  # the same words under two headings
            found[name] = OpenItem(name, mask(text, memory.harmless), _TOPICS[chunk.need], source, line)
    return list(found.values())


def _says_nothing(text: str) -> bool:
    """True for a placeholder, alone or after a label such as "Blockers:"."""
    label, colon, rest = text.partition(":")
    is_labelled = colon and count_words(label) <= _WORDS_OF_A_LABEL and hint_of(label) in (Hint.NEXT, Hint.PROBLEMS)
    return is_a_placeholder(rest.removeprefix("**").strip() if is_labelled else text)


def _parts_of(text: str) -> list[tuple[int, str]]:
    """Return what can be closed in a piece of the status, by its offset: a table's rows, or it and its inner boxes."""
    lines = text.split("\n")
    if rule := next((at for at, line in enumerate(lines) if _TABLE_RULE.match(line)), 0):
        return [(at, row) for at, row in enumerate(lines) if at > rule and row[:1] == "|" and not is_ticked(row)]
    boxes = [at for at, line in enumerate(lines) if at and _INNER_BOX.match(line)]
    return [(0, text), *((at, "\n".join([lines[at], *_indented_under(lines, at)])) for at in boxes)]


def _indented_under(lines: list[str], start: int) -> Iterator[str]:
    depth = len(lines[start]) - len(lines[start].lstrip())
    return takewhile(lambda line: line[: depth + 1].isspace(), lines[start + 1 :])


def _as_text(source: str) -> str:
    if source.startswith("|"):
        return " · ".join(filter(None, map(str.strip, source.split("|"))))
    return "\n".join(line.removeprefix("  ") for line in _MARKER.sub("", source).split("\n"))


def with_suggestions(items: Sequence[OpenItem], draft: Draft, commits: Sequence[str] = ()) -> list[OpenItem]:
    """Give a verdict to each item that has none yet, where the draft or a commit reports it in much the same words."""
    return [item if item.why else _suggested(item, draft, commits) for item in items]


def _suggested(item: OpenItem, draft: Draft, commits: Sequence[str]) -> OpenItem:
    if not item.is_listed or fingerprint(item.text) in map(fingerprint, draft[item.topic]):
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
