"""Cutting a sentence into words, each with its concept and its part in the sentence."""

import html
import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from lamina.core.checks.compare.caching import once_per_sentence
from lamina.core.checks.compare.lexicon import lexicon
from lamina.core.pace import checkpoint
from lamina.core.text.regex import regex
from lamina.core.text.words import CJK, SPACED_LETTER, fold

_TOKEN = regex(
    rf"(?P<cjk>[{CJK}]+)"
    r"|(?P<number>(?<![\w.])(?:\d{4}-\d\d-\d\d|\d\d?:\d\d|\d{1,3}(?:,\d{3})+(?!\d)|v?\d+(?:[.,]\d+)*)(?![\d_]))"
    rf"|(?P<word>(?:(?<![\w-])--?(?=[A-Za-z])|(?<![\w./])[./~@$#]{{1,2}})?{SPACED_LETTER}+(?:[-_./:]{{1,2}}{SPACED_LETTER}+)*(?:\+\+|#)?)"
    r"|(?P<sign>[<>=!]=+|[<>%])|(?P<tick>`+)|(?P<stop>[,;:()—–]|\s-\s)"
)
_CONTRACTION = regex(r"(?<=[A-Za-z])n['’]t\b")
_HOST_AND_PORT = regex(r"\b(?:https?://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0):(\d+)")
_LINK_TARGET = regex(r"\]\([^()\s]*\)")
_PART = regex(r"[A-Z]+(?![a-z])\d*|[^\W_][^\W_A-Z]*[+#]*")
_CODE_LIKE = regex(r"[a-z][A-Z]|[_./:@$]|^[-#]|[A-Za-z]-?\d")
_CJK_NEGATION = regex("禁止|不要|不能|不得|不|没|沒|勿|别|ない|ません|않|금지")
_BREAK = regex(r"`+[^`]*`+|\([^()]*\)|\b(?:e\.g|i\.e|vs|etc|p\. ej)\.|(?P<end>[.!?;]\**\s+|[。；](?=.))")
_EXTENSION = regex(r"\.\w{1,4}$")
_PARTS_KEPT = 3
_LONGEST = 600


class WordRole(Enum):
    CONTENT = auto()
    LIGHT = auto()
    FUNCTION = auto()
    NEGATION = auto()
    NUMBER = auto()
    STOP = auto()
    """Punctuation within the sentence."""


class Term(NamedTuple):
    """One word of a sentence, with its concept and its role."""

    word: str
    concept: str
    kind: WordRole
    is_code: bool = False
    is_capital: bool = False
    """Written with a capital, other than at the start."""
    parts: tuple[str, ...] = ()
    """The concepts inside an identifier."""
    is_predicate: bool = False
    """A quality that is said of the subject, and does not merely say which subject is meant."""

    @property
    def is_name(self) -> bool:
        return self.is_code or self.is_capital


def sentences(text: str) -> list[str]:
    """Split text into sentences, never inside code or brackets."""
    text, found, start = " ".join(text.split()), [], 0
    for match in _BREAK.finditer(text):
        if match["end"]:
            found.append(text[start : match.end()].strip())
            start = match.end()
    return [each for each in (*found, text[start:]) if each]


@once_per_sentence
def terms_of(text: str) -> tuple[Term, ...]:
    """Split a sentence into Terms."""
    checkpoint()
    text = _HOST_AND_PORT.sub(r" port \1", text) if ":" in text else text
    text = _CONTRACTION.sub("nt", _LINK_TARGET.sub("]", html.unescape(text[:_LONGEST])))
    found: list[Term] = []
    in_code = False
    for token in _TOKEN.finditer(text):
        kind, written = token.lastgroup, token[0]
        if kind == "word":
            found += _from_word(written, in_code, bool(found) and found[-1].word != ":")
        elif kind == "tick":
            in_code = not in_code
        elif kind == "cjk":
            found += _from_unspaced(written)
        elif kind == "stop":
            found += [] if in_code else [Term(written.strip(), "", WordRole.STOP)]
        else:
            found.append(Term(written, written, WordRole.NUMBER if kind == "number" else WordRole.CONTENT, in_code))
    return tuple(_with_phrases(found))


@lru_cache(maxsize=100_000)
def _from_word(written: str, in_code: bool, within: bool) -> tuple[Term, ...]:
    """Return the terms of one written word, identifier or path."""
    known, word = lexicon(), fold(written)
    is_capital = written[0].isupper() and (within or written[1:] != written[1:].lower()) and word != "i"
    joined = re.sub(r"[-.]", "_", word)
    if joined in known.phrases:
        return (_term(joined, is_capital)._replace(is_code=in_code),)
    if in_code or word.startswith("non-") or (_CODE_LIKE.search(written) and word not in ("e.g", "i.e", "and/or")):
        parts = [fold(part) for part in _PART.findall(written)]
        if len(parts) < 2 or known.lists(word) or (written.isalnum() and written.rstrip("s").isupper()):
            concept = written if written.startswith("-") and len(word) < 3 else known.concept(word.lstrip("-"))
            return (Term(word, concept, WordRole.CONTENT, in_code or not written.isalpha(), is_capital),)
        # A path is one thing, whatever its length, and its last name says which.
        named = _PART.findall(_EXTENSION.sub("", written.rpartition("/")[2])) if "/" in written else parts
        parts = [fold(part) for part in named][-_PARTS_KEPT:]
        inside = tuple(known.concept(part) for part in parts if part not in known.function_words)
        return (Term(word, known.concept(word), WordRole.CONTENT, in_code or not is_capital, is_capital, inside),)
    return tuple(_term(part, is_capital) for part in re.findall(r"[^\W_]+[+#]*", word))


def _term(word: str, is_capital: bool) -> Term:
    """Build the Term for one folded word, from the lexicon."""
    known = lexicon()
    if word in known.negations:
        return Term(word, "", WordRole.NEGATION)
    if word in known.function_words and not (is_capital and len(word) == 1):
        return Term(word, word, WordRole.FUNCTION)
    sense = known.sense(word)
    return Term(
        word,
        sense.concept,
        WordRole.LIGHT if sense.is_light and not is_capital else WordRole.CONTENT,
        False,
        is_capital,
    )


def _from_unspaced(run: str) -> list[Term]:
    """Return the terms of a run of CJK text: its negations, and pairs of its other characters."""
    found: list[Term] = []
    for index, piece in enumerate(_CJK_NEGATION.split(run)):
        if index:
            found.append(Term("not", "", WordRole.NEGATION))
        pairs = [piece[i : i + 2] for i in range(max(1, len(piece) - 1))] if piece else []
        found += [Term(pair, pair, WordRole.CONTENT) for pair in pairs]
    return found


def _with_phrases(found: list[Term]) -> list[Term]:
    """Join the words that the lexicon lists as a phrase into one term."""
    phrases, starts, joined, index = lexicon().phrases, lexicon().phrase_starts, [], 0
    while index < len(found):
        term, length = found[index], 1
        if term.word in starts:
            for size in (3, 2):
                if (
                    index + size <= len(found)
                    and (phrase := "_".join(t.word for t in found[index : index + size])) in phrases
                ):
                    term, length = _term(phrase, term.is_capital), size
                    break
        joined.append(term)
        index += length
    return joined
