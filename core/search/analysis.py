"""Turning text into index terms. Documents and queries go the same way."""

import html
import re
from functools import cache

import tantivy

from lamina.core.text.regex import regex
from lamina.core.text.words import CJK, fold

CJK_RUN = regex(f"[{CJK}]+")
WORD = regex(r"[^\W_]+(?:\+\+|#(?!\w))?")
_CAMEL = regex(r"\b[A-Za-z][a-z\d]*(?:[A-Z]+[a-z\d]+)+[A-Z]*\b")
_HUMP = regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_MAX_WORD = 48
STEMMED_LANGUAGES = {"en": "english", "es": "spanish"}


def terms(text: str) -> list[str]:
    """Folded words. Scripts without spaces become overlapping pairs of characters."""
    text = fold(html.unescape(text) if "&#" in text else text)
    if not text.isascii():
        text = CJK_RUN.sub(_pairs, text)
    return [word for word in WORD.findall(text) if len(word) <= _MAX_WORD]


def document_terms(text: str) -> list[str]:
    """Also the parts of `camelCase` names, and each run's last character so that one character finds it."""
    parts = [part.lower() for name in _CAMEL.findall(text) for part in _HUMP.findall(name)]
    ends = [] if text.isascii() else [run[-1] for run in CJK_RUN.findall(fold(text)) if len(run) > 1]
    return [*terms(text), *parts, *ends]


def stems(words: list[str], language: str) -> list[str]:
    return _stemmer(language).analyze(" ".join(words))


def whitespace_analyzer() -> tantivy.TextAnalyzer:
    return tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace()).build()


@cache
def _stemmer(language: str) -> tantivy.TextAnalyzer:
    stemmer = tantivy.Filter.stemmer(STEMMED_LANGUAGES.get(language, "english"))
    return tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace()).filter(stemmer).build()


def _pairs(run: re.Match[str]) -> str:
    letters = run[0]
    return f" {' '.join(letters[i : i + 2] for i in range(max(1, len(letters) - 1)))} "
