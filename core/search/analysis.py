"""Turning text into index terms. Documents and queries go the same way.

tantivy splits, folds and stems on its own thread. `prepared` does only what it cannot, and is written for speed.
"""

import html
import re
import unicodedata
from functools import cache

import tantivy

from lamina.core.text.regex import regex
from lamina.core.text.words import CJK

CJK_RUN = regex(f"[{CJK}]+")
STEMMED_LANGUAGES = ("en", "es")
# Each starts with the rare character and looks back from it, which is many times faster to search for.
_SHARP = regex(r"#(?<=[A-Za-z]#)(?!\w)")
_PLUS_PLUS = regex(r"\+\+(?<=[A-Za-z]\+\+)")
_HUMP = regex(r"[A-Z](?<=[a-z][A-Z])[A-Za-z][a-z]*")
# In UTF-8, the first byte of every character from U+3000 to U+FFFF except the variation selectors' block.
_MAY_BE_CJK = re.compile(rb"[\xe3-\xed]|\xef[\xa4-\xab]")
_MAX_WORD = 48


def prepared(text: str, *, for_index: bool = False) -> str:
    """For the index, this adds the parts of `camelCase` names and what lets one CJK character find its word."""
    if "&#" in text:
        text = html.unescape(text)
    if "#" in text:
        text = _SHARP.sub("sharp", text)
    if "++" in text:
        text = _PLUS_PLUS.sub("pp", text)
    extra = _HUMP.findall(text) if for_index else []
    if not text.isascii():
        encoded = unicodedata.normalize("NFKC", text).encode("utf-8", "replace")
        text = encoded.decode()
        if _MAY_BE_CJK.search(encoded):
            extra += [run[-1] for run in CJK_RUN.findall(text) if len(run) > 1 and for_index]
            text = CJK_RUN.sub(_pairs, text)
    return f"{text} {' '.join(extra)}" if extra else text


def terms(text: str, *, for_index: bool = False) -> list[str]:
    return analyzer().analyze(prepared(text, for_index=for_index))


def for_stemming(text: str, language: str) -> str:
    """The index stems English. Prepared Spanish text gets its own stemmer first."""
    return " ".join(analyzer("spanish").analyze(text)) if language == "es" else text


def stems(words: list[str], language: str) -> list[str]:
    return analyzer("english").analyze(for_stemming(" ".join(words), language))


@cache
def analyzer(stemmer: str = "") -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(tantivy.Filter.remove_long(_MAX_WORD))
    builder = builder.filter(tantivy.Filter.lowercase()).filter(tantivy.Filter.ascii_fold())
    return (builder.filter(tantivy.Filter.stemmer(stemmer)) if stemmer else builder).build()


def _pairs(run: re.Match[str]) -> str:
    """Scripts without spaces become overlapping pairs of characters."""
    letters = run[0]
    return f" {' '.join(letters[i : i + 2] for i in range(max(1, len(letters) - 1)))} "
