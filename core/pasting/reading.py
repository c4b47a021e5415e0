"""Reads whatever came back from a chat, and says what it is, where each part goes, and what was left out."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from lamina.core.errors import UserError
from lamina.core.layers.draft import has_content
from lamina.core.layers.summary import SummaryPart
from lamina.core.messages import tr
from lamina.core.pasting.chat import split_chat
from lamina.core.pasting.evidence import quote_in, with_evidence_marked, without_marks
from lamina.core.pasting.filing import Filed, Stray, filed
from lamina.core.pasting.items import Passage
from lamina.core.pasting.places import Place
from lamina.core.pasting.tidying import tidied
from lamina.core.privacy.sensitivity import sensitivity_of
from lamina.core.text.editing import bullets
from lamina.core.text.headings import Topic
from lamina.core.text.markdown import Markdown
from lamina.core.text.oversize import too_long
from lamina.core.text.splice import split_lines

_SPACES = str.maketrans({"\xa0": " ", "\u200b": None, "\ufeff": None, "\r": "\n"})


class Kind(StrEnum):
    WRAP_UP = "wrap-up"
    SUMMARY = "summary"
    LESSONS = "lessons"


class Entry(NamedTuple):
    """One item, whole, and the quotation that it gives as evidence."""

    text: str
    quote: str = ""


@dataclass
class Pasted:
    kinds: list[Kind] = field(default_factory=list)
    """Empty if it is nothing that Lamina knows. It can be both a wrap-up and a summary."""
    title: str = ""
    placed: dict[Place, list[Entry]] = field(default_factory=dict)
    lessons: list[Entry] = field(default_factory=list)
    """The `[LEARN]` lines that are not under Learned, or under a part of a summary."""
    strays: list[Stray] = field(default_factory=list)
    """What has no place, for the user to see."""
    dropped: list[str] = field(default_factory=list)
    """Greetings, goodbyes, the page's own words and the rest of a chat."""
    is_a_chat: bool = False


def read_pasted(text: str, source: str) -> Pasted:
    """Parse text from a chat. Raises UserError if it is tagged as restricted, or has a line too long to read."""
    lines = split_lines(text.replace("\r\n", "\n").translate(_SPACES))
    _refuse_if_unfit(Markdown("\n".join(lines)), source)
    lines, quotes = with_evidence_marked(lines)
    chat = split_chat(Markdown("\n".join(lines)))
    pages = [tidied(turn) for turn in chat.turns]
    messages = [filed(page) for page in pages]
    # The context that the person pasted has the same headings as a wrap-up.
    answers = _answers([Filed() if at in chat.persons else each for at, each in enumerate(messages)])
    answers = answers or _answers(messages)
    pasted = Pasted(
        sorted(answers, key=lambda kind: -answers[kind]),
        dropped=[*map(without_marks, chat.furniture)],
        is_a_chat=len(chat.turns) > 1,
    )
    for at, message in enumerate(messages):
        _refuse_if_unfit(pages[at], source)
        pasted.lessons += [Entry(without_marks(each), quote_in(each, quotes)) for each in message.lessons]
        if at in answers.values() or not pasted.is_a_chat:
            _take(pasted, message, [kind for kind in answers if answers[kind] == at], quotes)
        else:
            pasted.dropped += [
                without_marks(line) for line in chat.turns[at] if line.strip() and not Passage(line).lesson
            ]
    pasted.lessons = list(dict.fromkeys(pasted.lessons))
    pasted.kinds = pasted.kinds or [Kind.LESSONS] * bool(pasted.lessons)
    return pasted


def _refuse_if_unfit(page: Markdown, source: str) -> None:
    if (tag := sensitivity_of(page)).is_restricted:
        raise UserError(
            tr("{source} is tagged {tag}, and this would keep it where Claude reads it.", source=source, tag=tag.name),
            hint=tr("Store it with `lamina remember --sensitivity`, or take the tag off."),
        )
    if page.long_lines:
        raise UserError(
            tr("{source} has a line that is too long: it {too_long}.", source=source, too_long=too_long()),
            hint=tr("Break it into shorter lines."),
        )


def _kind_of(place: Place) -> Kind:
    return Kind.SUMMARY if isinstance(place, SummaryPart) else Kind.WRAP_UP


def _answers(messages: list[Filed]) -> dict[Kind, int]:
    return {kind: at for kind in (Kind.WRAP_UP, Kind.SUMMARY) if (at := _latest(messages, kind)) is not None}


def _latest(messages: list[Filed], kind: Kind) -> int | None:
    """Return which message is the answer of this kind: the last with several of its headings, or else with one.

    A heading or two of the other kind, such as Next steps at the end of a summary, do not make it both.
    """
    enough = 2 if kind is Kind.SUMMARY else 3
    best = max((len(message.placed) for message in messages), default=0)
    for at, message in reversed(list(enumerate(messages))):
        own = sum(_kind_of(place) is kind for place in message.placed)
        others = len(message.placed) - own
        leads = own > others or (own == others > 0 and (kind is Kind.SUMMARY) == (own > 1))
        if own >= enough or (leads and own >= min(2, best - others)):
            return at
    return None


def _take(pasted: Pasted, message: Filed, kinds: list[Kind], quotes: list[str]) -> None:
    pasted.title = message.title or pasted.title
    pasted.dropped += map(without_marks, message.courtesies)
    for place, found in message.placed.items():
        if _kind_of(place) not in kinds:
            pasted.lessons += [Entry(without_marks(each.lesson)) for each in found if each.lesson]
            texts = [without_marks(each.text) for each in found if has_content(each.text) and not each.lesson]
            listed = "\n".join(bullets(texts))
            pasted.strays += [Stray(message.headings[place], listed)] if listed else []
            continue
        pasted.placed.setdefault(place, [])
        for each in found:
            entry = Entry(without_marks(each.lesson or each.text).strip(), quote_in(each.text, quotes))
            if has_content(entry.text):
                pasted.placed.setdefault(Topic.SHIPPED if each.is_ticked and place is Topic.NEXT else place, []).append(
                    entry
                )
            else:
                pasted.dropped.append(entry.text)
    for heading, text in message.strays:
        # Where the page has nothing between a prompt and its reply, the prompt stands before the first heading.
        if pasted.is_a_chat and not heading and text == message.opening:
            pasted.dropped += split_lines(without_marks(text))
        else:
            pasted.strays.append(Stray(heading, without_marks(text)))
