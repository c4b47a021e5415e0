"""Finds the terms that can tell what a text is about. Prompts and recallables go the same way."""

from collections import Counter
from functools import cache

import tantivy

from lamina.core.recall.everyday_words import EVERYDAY_WORDS
from lamina.core.search.analysis import analyzer, stems, terms
from lamina.core.text.regex import regex
from lamina.core.text.words import STOP_WORDS

_HALF_READ = 3_000
_ADDRESS = regex(r"https?://\S+")
_OTHER_LANGUAGES = ("dutch", "french", "german", "italian", "portuguese", "russian", "spanish")


def telling_terms(text: str) -> Counter[str]:
    """Count a text's stems, without grammar and everyday words. Of a long one, the start and the end are read."""
    read = _ADDRESS.sub(" ", text if len(text) <= 2 * _HALF_READ else f"{text[:_HALF_READ]} {text[-_HALF_READ:]}")
    grammar = _grammar_of_another_language(read)
    found = stems(
        [each for each in terms(read, for_index=True) if each not in STOP_WORDS and each not in grammar], "en"
    )
    if not read.isascii():  # each stemmer leaves the other's alphabet alone
        found = analyzer("russian").analyze(" ".join(found))
    return Counter(stem for stem in found if len(stem) > 1 and stem not in _everyday_stems())


def _grammar_of_another_language(text: str) -> set[str]:
    """Return the text's words of grammar, unless it is in English, where `ai`, `os` and `die` are subjects."""
    words = set(_splitter().analyze(text.encode("utf-8", "replace").decode()))  # tantivy refuses a lone surrogate
    english = _grammar_among(words, "english")
    other = max((_grammar_among(words - english, language) for language in _OTHER_LANGUAGES), key=len)
    return set(terms(" ".join(other))) if len(other) > max(1, len(english)) else set()


def _grammar_among(words: set[str], language: str) -> set[str]:
    return words.difference(_splitter(language).analyze(" ".join(words)))


@cache
def _splitter(language: str = "") -> tantivy.TextAnalyzer:
    """Return an analyzer that drops a language's stop words. It keeps accents, since tantivy's lists have them."""
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(tantivy.Filter.lowercase())
    return (builder.filter(tantivy.Filter.stopword(language)) if language else builder).build()


@cache
def _everyday_stems() -> frozenset[str]:
    return frozenset(stems(EVERYDAY_WORDS, "en"))
