"""Compares and names texts by their words."""

import hashlib
import re
import unicodedata
from functools import lru_cache

from lamina.core.text.regex import regex
from lamina.core.text.safe_names import is_a_device

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
SPACED_LETTER = rf"(?:[^\W_{CJK}]|[\u0300-\u036f])"
"""A pattern for a letter or digit of a script that has spaces, or a combining mark, which belongs to its word."""
_CJK_RUN = regex(f"[{CJK}]+")
_ACCENTS = regex("[\u0300-\u036f]")
_UNDECOMPOSABLE = str.maketrans({"đ": "d", "ł": "l", "ø": "o", "æ": "ae", "œ": "oe", "ı": "i", "’": "'"})
_WORD = regex(r"[^\W_]+[+#]*")
_EMPHASIS = regex(r"\*\*|`|~~")
_LINK = regex(r"\[([^\[\]]+)\]\([^()]*\)")
_CODE_SPAN = regex(r"`([^`\n]+)`")
_TELLING_MARKS = regex(r"[\[\]{}*]|(?<!\w)_|-=|\(\W*,\W*\)|^\W+$|\w,\)")
_ENDINGS = regex(r"(?<=\w{3})(?:ations?|ciones|cion|ing|ied|ies|ed|es|ando|iendo|ados?|adas?|ar|er|ir|[aeoy]s?|s)$")

_ENGLISH = """a about after all also an and any are as at be been before but by can could did do does for from had
has have he her his how i if in into is it its me my of on or our s she should so than that the their them then
there these they this those to us was we were what when where which while who whom why will with would you your"""
_SPANISH = """al como con cual cuales cuando de del donde el ella en es esa ese esta este esto fue ha hay la las le lo
los mas mi o para pero por porque que quien se ser si sobre su sus un una unas unos y ya"""
STOP_WORDS = frozenset(f"{_ENGLISH} {_SPANISH}".split())


def fold(text: str) -> str:
    """Return the text in lower case without accents, the same for every Unicode form."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold().translate(_UNDECOMPOSABLE)


def words(text: str) -> list[str]:
    """Split a text into words, in lower case and without accents."""
    return _WORD.findall(fold(_unescaped(text)))


def count_words(text: str) -> int:
    """Count a text's words. In scripts without spaces, two characters count as one."""
    if text.isascii():
        return len(text.split())
    return len(_CJK_RUN.sub(" ", text).split()) + sum(map(len, _CJK_RUN.findall(text))) // 2


@lru_cache(maxsize=65_536)
def keywords(text: str) -> frozenset[str]:
    """Return the words that carry meaning, roughly stemmed, or pairs of characters for scripts without spaces."""
    found = {run[i : i + 2] for run in _CJK_RUN.findall(text) for i in range(max(1, len(run) - 1))}
    for word in words(_CJK_RUN.sub(" ", text)):
        if word not in STOP_WORDS:
            found.add(stem(word))
    return frozenset(found)


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    """Take a common English or Spanish ending off a folded word."""
    return re.sub(r"([a-z])\1$", r"\1", _ENDINGS.sub("", word))


def coverage(text: str, by: str) -> float:
    """Return the share of one text's keywords that another one has too."""
    own = keywords(text)
    return len(own & keywords(by)) / len(own) if own else 0.0


@lru_cache(maxsize=65_536)
def fingerprint(text: str) -> str:
    """Return a hash that is equal for texts that differ only in case, accents, spacing, emphasis or punctuation."""
    # Operators and signs stay: `x < 1` and `x > 1` are different lessons.
    essence = re.findall(r"[^\W_]+|[<>=+#/%&|^]|!(?==)|(?<!\w)-(?=\d)", fold(_unescaped(text)))
    essence += code_marks(text)
    return hashlib.sha256((" ".join(essence) or text.strip()).encode("utf-8", "replace")).hexdigest()[:12]


def code_marks(text: str) -> list[str]:
    """Return the code spans whose punctuation matters, as in `xs[1:]` and `xs[:1]`, or `*a` and `**a`."""
    spans = _CODE_SPAN.findall(text) if "`" in text else ()
    return ["".join(span.split()) for span in spans if _TELLING_MARKS.search(span)]


def slug(text: str, limit: int = 48) -> str:
    """Turn a text into a hyphenated part of a file name, cut at a word. Letters of any script stay."""
    joined = "-".join(re.findall(r"[^\W_]+", fold(text)))
    if len(joined) > limit:
        joined = joined[: limit + 1].rpartition("-")[0] or joined[:limit]
    return f"{joined}-1" if is_a_device(joined) else joined


def plain(text: str) -> str:
    """Return the text on one line, without Markdown emphasis or link targets."""
    return " ".join(_EMPHASIS.sub("", _LINK.sub(r"\1", text)).split())


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    cut = text[: limit - 1]
    return (cut.rpartition(" ")[0] if " " in cut[limit // 2 :] else cut).rstrip(" ,;:") + "…"


def end_of(text: str, limit: int) -> str:
    """Return as much of a text's end as fits, from the start of a paragraph, a line or else a sentence."""
    if len(text) <= limit:
        return text
    tail, near = text[-limit:], limit * 3 // 4
    gap = next((gap for gap in ("\n\n", "\n", ". ", "。", " ") if gap in tail[:near]), "")
    kept = tail[tail.find(gap) + len(gap) :].strip()
    is_inside_code = text[: text.rfind(kept)].count("```") % 2
    return "[…]" + ("\n```\n" if is_inside_code else "\n" if "\n" in gap else " ") + kept


def counted(number: int, noun: str, plural: str = "") -> str:
    """Format a number with its noun: "1 note", "2 notes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def word_set(listed: str) -> frozenset[str]:
    """Split a space-separated string into a set of words."""
    return frozenset(listed.split())


def natural_order(name: str) -> list[str]:
    """Return a sort key that puts `week 2` before `week 10`."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"([0-9]+)", fold(name))]


def _unescaped(text: str) -> str:
    """Return text with its HTML entities as characters."""
    if "&" not in text:
        return text
    import html  # its table of entities is slow to load

    return html.unescape(text)
