"""Finds where the user puts Claude right."""

from collections.abc import Iterator
from enum import IntEnum

from lamina.core.drafting import phrases
from lamina.core.drafting.sentences import as_journal_line, own_words, without_interjections
from lamina.core.sessions.model import Exchange

_SHORT_MESSAGE = 3


class _Stance(IntEnum):
    """How surely a prompt pushes back on what Claude just did."""

    OPENS = 0
    FOLLOWS = 1
    DOUBTS = 2
    OBJECTS = 3


def plain_corrections(exchange: Exchange, previous: Exchange | None) -> list[str]:
    """Return the corrections that can go into a draft: a standing rule, or an objection that says what is right."""
    return [line for line, is_plain in _corrections(exchange, previous) if is_plain]


def possible_corrections(exchange: Exchange, previous: Exchange | None) -> list[str]:
    """Return all that may be a correction. Most are only about the moment, so one counts only if it is repeated."""
    return [line for line, _ in _corrections(exchange, previous)]


def _corrections(exchange: Exchange, previous: Exchange | None) -> Iterator[tuple[str, bool]]:
    for reason in exchange.objections:
        yield from _from_sentences(own_words(reason), _Stance.OBJECTS)
    if exchange.is_prompt:
        said = own_words(exchange.prompt if exchange.unpasted is None else exchange.unpasted)
        reply = previous.replies[-1] if previous and previous.replies else ""
        yield from _from_sentences(said, _stance(said, exchange, previous, reply))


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


def _from_sentences(said: list[str], stance: _Stance) -> Iterator[tuple[str, bool]]:
    """Yield each sentence that is a rule or a correction, and whether it is plainly one."""
    for position, whole in enumerate(said):
        sentence = without_interjections(phrases.SAYS_IT_IS_WRONG.sub("", whole).lstrip(" ,.:!—-"))
        if sentence.rstrip(" )").endswith("?") or phrases.ONLY_NOW.search(sentence):
            continue
        is_a_rule = bool(phrases.STANDING_RULE.match(sentence))
        line = as_journal_line(phrases.REMEMBER.sub("", sentence))
        if line and (is_a_rule or (position < 2 and _corrects(sentence, stance))):
            says_what_is_right = bool(phrases.CONTRASTS.search(sentence) or phrases.SAYS_WHAT_TO_USE.match(sentence))
            yield (
                line,
                len(said) <= _SHORT_MESSAGE and (is_a_rule or (stance is _Stance.OBJECTS and says_what_is_right)),
            )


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
