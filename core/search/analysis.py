"""Turning text into index terms. Documents and queries go the same way.

tantivy splits, folds and stems on its own thread. `prepared` does only what it cannot, and is written for speed.
"""

import html
import re
import string
import unicodedata
from functools import cache, lru_cache

import tantivy

from lamina.core.text.regex import regex
from lamina.core.text.words import CJK, fold

CJK_RUN = regex(f"[{CJK}]+")
STEMMED_LANGUAGES = ("en", "es")
SPANISH = "0x"
"""Ends each Spanish stem. Otherwise `care`, read as Spanish, would find `car` in English text."""
# Each starts with the rare character and looks back from it, which is many times faster to search for.
_SHARP = regex(r"#(?<=[A-Za-z]#)(?!\w)")
_PLUS_PLUS = regex(r"\+\+(?<=[A-Za-z]\+\+)")
_FROM_A_HUMP = regex(r"[A-Z](?:(?<=[a-z][A-Z])|(?<=[A-Z][A-Z])(?=[a-z]{2}))[A-Za-z0-9]*")
_VERSION = regex(r"v(?<!\wv)(\d+(?:\.\d+)+)")
_NAME_PART = regex(r"[A-Z]+(?![a-z]{2})[a-z]?|[A-Z]?[a-z]+|\d+")
# In UTF-8, the first byte of every character from U+3000 to U+FFFF except the variation selectors' block.
_MAY_BE_CJK = re.compile(rb"[\xe3-\xed]|\xef[\xa4-\xab]")
# The same for loose accents, Greek, Cyrillic and the dotted I, which tantivy does not fold.
_MAY_NEED_FOLDING = re.compile(rb"[\xcc-\xd3]|\xe1[\xbc-\xbf]|\xc4\xb0")
_LOWER_OR_SPACE = bytes(code if chr(code).isalnum() else 32 for code in bytes(range(128)).lower()) + b" " * 128
_MAX_WORD = 48


def prepare_for_tokenizer(text: str, *, for_index: bool = False) -> str:
    """Return text ready for the tokenizer: `C#` and `C++` spelt out, Unicode normalised, CJK cut into pairs.

    `for_index` adds the parts of `camelCase` and `v2.0`, and what lets one CJK character find its word.
    """
    if "&#" in text:
        text = html.unescape(text)
    if "#" in text:
        text = _SHARP.sub("sharp", text)
    if "++" in text:
        text = _PLUS_PLUS.sub("pp", text)
    extra = [*_split_camel_case_names(text), *_VERSION.findall(text)] if for_index else []
    if not text.isascii():
        encoded = unicodedata.normalize("NFKC", text).encode("utf-8", "replace")
        text = encoded.decode()
        if _MAY_NEED_FOLDING.search(encoded):
            text = fold(text)
        if _MAY_BE_CJK.search(encoded):
            extra += [run[-1] for run in CJK_RUN.findall(text) if len(run) > 1 and for_index]
            text = CJK_RUN.sub(_as_character_pairs, text)
    return f"{text} {' '.join(extra)}" if extra else text


def terms(text: str, *, for_index: bool = False) -> list[str]:
    """Split text into the index's lower-case, unstemmed words."""
    return analyzer().analyze(prepare_for_tokenizer(text, for_index=for_index))


def rough_terms(text: str) -> list[str]:
    """Split text into words for comparing passages. ASCII skips the tokenizer, which is several times quicker."""
    return ascii_words_only(text).decode().split() if text.isascii() else terms(text)


def ascii_words_only(text: str) -> bytes:
    """Return the text in lower case, with a space for each character that is not an ASCII letter or digit."""
    return text.encode("ascii", "replace").translate(_LOWER_OR_SPACE)


def is_cjk(term: str) -> bool:
    return not term.isascii() and bool(CJK_RUN.match(term))


def for_stemming(text: str, language: str) -> str:
    """Return text ready for the index's English stemmer: Spanish is stemmed first, and English is unchanged."""
    return "".join([f"{stem}{SPANISH} " for stem in analyzer("spanish").analyze(text)]) if language == "es" else text


def stems(words: list[str], language: str) -> list[str]:
    """Return the stems that the index stores for these words in this language."""
    return analyzer("english").analyze(for_stemming(" ".join(words), language))


@lru_cache(maxsize=65_536)
def stems_of(word: str) -> tuple[str, ...]:
    """Return a word's English stem, then its Spanish one: a word alone does not say which language it is in."""
    return tuple(dict.fromkeys(analyzer("english").analyze(f"{word} {for_stemming(word, 'es')}"))) or (word,)


@lru_cache(maxsize=8_192)
def name_parts(name: str) -> str:
    """Split a camel-case name with spaces: `load User Prefs` for `loadUserPrefs`, `HTTP Server` for `HTTPServer`."""
    return " ".join(_NAME_PART.findall(name))


@cache
def analyzer(stemmer: str = "") -> tantivy.TextAnalyzer:
    """Return the tantivy analyzer that splits, lower-cases and folds text, and stems it if a language is named."""
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(tantivy.Filter.remove_long(_MAX_WORD))
    builder = builder.filter(tantivy.Filter.lowercase()).filter(tantivy.Filter.ascii_fold())
    return (builder.filter(tantivy.Filter.stemmer(stemmer)) if stemmer else builder).build()


def _split_camel_case_names(text: str) -> list[str]:
    found = []
    for match in _FROM_A_HUMP.finditer(text):
        before = text[max(0, match.start() - _MAX_WORD) : match.start()]
        found.append(name_parts(before[len(before.rstrip(string.ascii_letters)) :] + match[0]))
    return found


def _as_character_pairs(run: re.Match[str]) -> str:
    """Rewrite a run of a script without spaces as overlapping pairs of characters."""
    letters = run[0]
    return f" {' '.join(letters[i : i + 2] for i in range(max(1, len(letters) - 1)))} "
