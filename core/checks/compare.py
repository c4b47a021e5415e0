"""Compares two sentences exactly: the same statement, or the same statement with another value.

Whether other words mean the same, or the opposite, is for a model to judge: see `review/judging/`.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from lamina.core.messages import to_translate, tr
from lamina.core.text.regex import regex
from lamina.core.text.words import CJK, STOP_WORDS, code_marks, fingerprint, fold, keywords, stem, word_set

_SIMILAR_ABOVE = 0.6
_LONGEST = 400
_NOT = "\0not"
_TOKEN = regex(
    r"(?P<code>`[^`]+`)"
    r"|\b10\.\d{4,9}/[\w./()-]*\w|(?i:\b(?:is[bs]n(?:-1[03])?|arxiv|pmid|orcid):? ?\d[\w.-]*\w)"  # names, not amounts
    r"|(?P<number>(?<![A-Za-z0-9_.#/-])v?\d+(?:[.,:-]\d+)*(?![\d_/]))"
    rf"|(?P<negation>(?i:\b(?:never|not|nunca|no)\b|(?<=\w)n['’]t\b)|不要|禁止)|[{CJK}]|[^\W_{CJK}](?:(?!n['’]t)[^\W_{CJK}])*[+#]*"
    r"|[<>=+/%&|^]|!(?==)|(?<=\s)[-*](?=\s?\d)"
)
_DATES_OR_NUMBERS_AN_ENTRY = regex(r"\d[:：]|\d-\d\d-\d")
_FILLERS = word_set(
    "a an the we you our should must always please now do does el la los las un una se siempre ahora debe deben"
)
_IS = word_set("is are es son")
_LINKING = frozenset(map(stem, STOP_WORDS)) | _IS | {"="}
_NUMBERS = {
    word: str(number)
    for words in ("two three four five six seven eight nine ten", "dos tres cuatro cinco seis siete ocho nueve diez")
    for number, word in enumerate(words.split(), 2)
}


class Relation(NamedTuple):
    check: Literal["duplicate", "similar", "contradiction"]
    reason: str
    overlap: float


class Slot(NamedTuple):
    """A statement with one value taken out. Two with the same `frame` and `kind` differ in that value alone."""

    frame: tuple[str, ...]
    kind: str
    value: str


class _Token(NamedTuple):
    text: str
    is_a_number: bool = False
    is_a_name: bool = False


def relation(new: str, stored: str) -> Relation | None:
    """Say whether a new sentence duplicates, contradicts or resembles a stored one. None if it is unrelated."""
    own, its = keywords(new), keywords(stored)
    overlap = 2 * len(own & its) / max(1, len(own) + len(its))
    if essence(new) == essence(stored):
        return Relation("duplicate", tr("the same statement"), 1)
    if conflict := contradiction(new, stored):
        return Relation("contradiction", conflict, overlap)
    if overlap > _SIMILAR_ABOVE and len(own & its) > 1:
        return Relation("similar", tr("{overlap:.0%} of their keywords are shared", overlap=overlap), overlap)
    return None


def essence(text: str) -> tuple[str, ...]:
    """Return a key that is equal for sentences that differ only in fillers, word endings and punctuation."""
    words = [each.text for each in _tokens(text) if each.text not in _IS]
    return (*words, *code_marks(text)) if words else (fingerprint(text),)


def contradiction(one: str, other: str) -> str | None:
    """Name the one thing in which two otherwise equal sentences differ, if both cannot hold."""
    theirs = {(each.frame, each.kind): each.value for each in slots(other)}
    return next((s.kind for s in slots(one) if differ(s.value, theirs.get((s.frame, s.kind), s.value))), None)


def differ(one: str, other: str) -> bool:
    """True for two values, unless one only says the other more exactly, as 4.5 does of version 4."""
    return not (f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}."))


def slots(text: str) -> Iterator[Slot]:
    """Yield the statement once for each value that it gives: its yes or no, a number, or the name after "is"."""
    tokens = _tokens(text)
    words = tuple(each.text for each in tokens)
    about = [each for each in tokens if each.text not in (_NOT, *_IS) and not each.is_a_number]
    if len(about) < 2:
        return
    if words.count(_NOT) < 2:
        yield Slot(
            tuple(each for each in words if each != _NOT), to_translate("a negation"), "no" if _NOT in words else "yes"
        )
    # "Never use port 80" and "Never use port 443" both hold.
    for at, token in enumerate(tokens if _NOT not in words else ()):
        frame = (*words[:at], "", *words[at + 1 :])
        if token.is_a_number and not _is_a_label(tokens, at):
            yield Slot(frame, to_translate("another number"), token.text)
        elif token.is_a_name and at == len(tokens) - 1 and words[at - 1] in _IS:
            yield Slot(frame, to_translate("another value"), token.text)


def _is_a_label(tokens: tuple[_Token, ...], at: int) -> bool:
    """True if a number may only say which thing is meant, as in "Phase 2 is done" or "Notes from worker 3".

    A label is in the subject, or is a small whole number with a noun before it and no unit after it.
    """
    if at < 2 or any(each.text in _IS for each in tokens[at:]):
        return True
    before, number, after = tokens[at - 1], tokens[at].text, tokens[at + 1 : at + 2]
    is_small = number.isdigit() and len(number) <= (1 if before.is_a_name else 3)  # after a name, 18 is a version
    return is_small and before.text not in _LINKING and all(each.text in _LINKING for each in after)


@lru_cache(maxsize=20_000)
def _tokens(text: str) -> tuple[_Token, ...]:
    """Return a sentence's words, numbers and signs in order. A long text has none, and is compared whole."""
    found = []
    for match in _TOKEN.finditer(text if len(text) <= _LONGEST else ""):
        word = fold(match[0].strip("`"))
        if match["negation"]:
            found.append(_Token(_NOT))
        elif match["number"] and _DATES_OR_NUMBERS_AN_ENTRY.search(text, match.start(), match.end() + 1):
            found.append(_Token(word))
        elif match["number"] or word in _NUMBERS or (match["code"] and word.replace(".", "").isdigit()):
            found.append(_Token(_NUMBERS.get(word) or word.lstrip("v").replace(",", ""), is_a_number=True))
        elif match["code"] or word not in _FILLERS or (match[0] == "A" and found):
            is_a_name = bool(match["code"]) or match[0][0].isupper()
            found.append(_Token(stem(word) if word.isalpha() else word, is_a_name=is_a_name))
    return tuple(found)
