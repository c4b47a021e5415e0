"""What the user's own words give: decisions, corrections, doubts and plans."""

import re
from collections.abc import Iterator
from enum import IntEnum

from lamina.core.drafting import phrases
from lamina.core.drafting.line import DraftLine
from lamina.core.drafting.sentences import as_journal_line, own_words, prose_lines, sentences, without_interjections
from lamina.core.sessions.model import Exchange
from lamina.core.text.headings import Topic
from lamina.core.text.language import looks_spanish
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import split_lines
from lamina.core.text.words import STOP_WORDS, plain

_PLAN_WORDS = r"(?i)^(?:implementation )?plan(?::| to| for)\s*|:(?<=^fix:)|\s*(?:- )?(?:implementation )?plan$"
_OPTION_WORDS = r"(?i)^op[tc]i[oó]n \w[:.] | \((?:recommended|recomendado)\)$"


class _Stance(IntEnum):
    """How surely a prompt pushes back on what Claude just did."""

    OPENS = 0
    FOLLOWS = 1
    DOUBTS = 2
    OBJECTS = 3


def draft_lines_from_user(exchange: Exchange, previous: Exchange | None) -> Iterator[DraftLine]:
    """Yield draft lines for the user's decisions, corrections, doubts and plans in an exchange."""
    for question, answer in exchange.choices:
        line = as_journal_line(f"{question.strip()} {re.sub(_OPTION_WORDS, '', answer)}")
        if line and not phrases.ASKS_FOR_A_TASK.match(question):
            yield DraftLine(Topic.DECISIONS, line, weight=3)
    for title in exchange.plans:
        if line := as_journal_line(re.sub(_PLAN_WORDS, "", title), 3):
            yield DraftLine(Topic.DECISIONS, f"Plan: {line}", weight=2)
    for reason in exchange.objections:
        yield from _from_sentences(own_words(reason), _Stance.OBJECTS)
    if exchange.is_prompt:
        said = own_words(exchange.prompt if exchange.unpasted is None else exchange.unpasted)
        reply = previous.replies[-1] if previous and previous.replies else ""
        found = list(_from_sentences(said, _stance(said, exchange, previous, reply)))
        yield from found or (_answer_to(reply, said[0], exchange.prompt) if reply and said else ())


def _stance(said: list[str], exchange: Exchange, previous: Exchange | None, reply: str) -> _Stance:
    """Judge how strongly a prompt pushes back on the previous reply."""
    if not said or not (previous and (previous.replies or previous.commands or previous.files)):
        return _Stance.OPENS
    # After a question, "No, …" is as likely an answer as a correction.
    says_no = phrases.SAYS_NO.match(said[0])
    if phrases.SAYS_IT_IS_WRONG.match(said[0]) or (
        says_no and (not reply.endswith("?") or phrases.CONTRASTS.search(said[0]))
    ):
        return _Stance.OBJECTS
    return _Stance.DOUBTS if says_no or exchange.interrupts or phrases.HESITATES.match(said[0]) else _Stance.FOLLOWS


def _from_sentences(said: list[str], stance: _Stance) -> Iterator[DraftLine]:
    """Yield a draft line for each sentence that is a doubt, a plan, a decision, a rule or a correction."""
    for position, whole in enumerate(said):
        sentence = without_interjections(phrases.SAYS_IT_IS_WRONG.sub("", whole).lstrip(" ,.:!—-"))
        if phrases.DOUBTS.match(sentence) and not phrases.ASKS_FOR_HELP.search(sentence):
            yield from _found(Topic.UNCLEAR, sentence, 2)
        elif sentence.rstrip(" )").endswith("?"):
            continue
        elif later := phrases.POSTPONES.match(sentence):
            yield from _found(Topic.NEXT, later["what"] or later["then"], 3)
        elif decision := _decision(sentence):
            yield from _found(Topic.DECISIONS, decision, 3)
        elif phrases.ONLY_NOW.search(sentence):
            continue
        elif phrases.STANDING_RULE.match(sentence):
            rules = _found(Topic.LEARNED, phrases.REMEMBER.sub("", sentence), 4)
            yield from (each._replace(corrects=stance >= _Stance.DOUBTS) for each in rules)
        elif position < 2 and _corrects(sentence, stance):
            yield from (each._replace(corrects=True) for each in _found(Topic.LEARNED, sentence, 4))


def _decision(sentence: str) -> str | None:
    """Return the decision that a sentence states, or None."""
    if choice := phrases.DECIDES.match(sentence):
        return f"Do not {choice['what']}" if choice["not"] else str(choice["what"])
    if (pick := phrases.PICKS.match(sentence)) and not re.match(r"(?i)(?:it|that|this|[a-d]|\d)\b", pick["what"]):
        return f"Go with {pick['what']}"
    return sentence if phrases.STATES_A_CHOICE.match(sentence) else None


def _corrects(sentence: str, stance: _Stance) -> bool:
    """True if the sentence corrects Claude, given how strongly the prompt pushes back."""
    if phrases.INSTRUCTS.match(sentence):
        return stance >= _Stance.DOUBTS or (stance is _Stance.FOLLOWS and bool(phrases.CONTRASTS.search(sentence)))
    if phrases.FORBIDS.match(sentence):
        return stance >= _Stance.FOLLOWS
    # A plain statement, such as "the port is 5433", is a correction only after a plain objection.
    return (
        stance is _Stance.OBJECTS
        and as_journal_line(sentence, 2) is not None
        and len(sentence.split()) > 3
        and not phrases.SMALL_TALK.match(sentence)
    )


def _answer_to(reply: str, said: str, prompt: str) -> Iterator[DraftLine]:
    """Yield the decision that a short answer makes, if Claude's question shows which one it is."""
    closing = [sentence for line in prose_lines(reply)[-3:] for sentence in sentences(line)]
    answer, go_with = without_interjections(said), "Usar" if looks_spanish(reply) or "¿" in reply else "Go with"
    proposals = [match for sentence in closing if (match := phrases.PROPOSES.match(without_interjections(sentence)))]
    alternatives = [
        word.lower() for sentence in closing for pair in phrases.EITHER_OR.findall(sentence) for word in pair
    ]
    first_word = re.split(r"[\s,;:!]|\.(?:\s|$)", answer.strip("`"))[0].lower()
    if phrases.AGREES.match(prompt.strip()[:80]):
        if len(proposals) == 1 and not re.search(r" (?:or|o) ", proposals[0][0]):
            what, thing, cosa = proposals[0].groups()
            text = what or (f"Usar {cosa}" if cosa else thing if re.match(r"\w+ing ", thing) else f"Use {thing}")
            yield from _found(Topic.DECISIONS, text.rstrip("?"), 2)
    elif position := phrases.BY_POSITION.match(answer):
        options = [item.text for item in Markdown(reply).items() if item.marker[:1].isdigit()]
        number = int(position["digit"] or phrases.POSITIONS[position["word"][:3].lower()])
        if number <= len(options) <= 4:
            yield from _found(
                Topic.DECISIONS, f"{go_with}: {' '.join(sentences(plain(split_lines(options[number - 1])[0]))[:1])}", 3
            )
    elif (
        first_word in alternatives
        and first_word not in STOP_WORDS
        and first_word not in ("not", "no")
        and not answer.endswith("?")
    ):
        yield from _found(Topic.DECISIONS, f"{go_with} {answer}", 3)


def _found(topic: Topic, sentence: str, weight: int) -> Iterator[DraftLine]:
    """Yield the sentence as a draft line, if it can stand alone."""
    if line := as_journal_line(sentence):
        yield DraftLine(topic, line, weight=weight)
