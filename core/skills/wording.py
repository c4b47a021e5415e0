"""What is exact about a lesson's words: whether two are the same, what it quotes, and how often it was seen."""

import unicodedata
from functools import lru_cache

from lamina.core.layers.skill_words import skill_words
from lamina.core.text.markdown import BULLET
from lamina.core.text.regex import regex

_VERBATIM = regex(
    r"(?ms)^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)|\$\$.+?\$\$|\\\[.+?\\\]|\\\([^\n]+?\\\)"
    r"|`[^`\n]+`|\$[^$\n]+\$|^[ \t]*\|[^\n]*"
)
_BLOCK = regex(r"\s*(?:```|~~~|\||\$\$|\\\[)")
_EMPHASIS = regex(r"(?<![\w*])(\*{1,3})(?=[^\s*])([^*\n]*[^\s*])\1(?![\w*])")
# Any sign counts, but for the punctuation that closes a word or opens a Spanish sentence.
_TOKEN = regex(r"\w+|[^\w\s.,;:?¿¡\"“”«»]|[.,;:](?=\w)")
_NUMBER = regex(r"\d+(?:[.,]\d+)*[⁰¹²³⁴-⁹⁻]*")
_TIMES = regex(r"(?m) ?\((?:seen|visto) (\d{1,6}) (?:times|veces)\)(?=:?[ \t]*$)")


@lru_cache(maxsize=8192)
def exact_words(text: str) -> tuple[str, ...]:
    """Return a key that is equal only for lessons that differ in capitals, spacing, emphasis or punctuation.

    Endings and accents may be what a lesson is about. A lone letter may be a variable, so it keeps its case.
    """
    text, found, at = unicodedata.normalize("NFC", text[:1].lower() + text[1:]), list[str](), 0
    for piece in (*_VERBATIM.finditer(text), None):
        prose = _EMPHASIS.sub(r"\2", text[at : piece.start() if piece else None])
        found += [word.casefold() if len(word) > 1 else word for word in _TOKEN.findall(prose)]
        if piece:
            found.append(piece[0].strip())
            at = piece.end()
    return tuple(found)


def exact_pieces(text: str) -> list[str]:
    """Return what no rewording may change: a lesson's code, formulas, table rows and numbers."""
    pieces = [piece[0].strip() for piece in _VERBATIM.finditer(text)]
    return pieces + _NUMBER.findall(_VERBATIM.sub(" ", text))


def starts_a_block(text: str) -> bool:
    """True if the text opens with a code block, a table or a displayed formula."""
    return bool(_BLOCK.match(text))


def without_times(text: str) -> tuple[str, int]:
    """Split a lesson into its words, and the number of times that it was seen."""
    mark = _TIMES.search(text)
    return (_TIMES.sub("", text, 1).strip(), int(mark[1])) if mark else (text, 1)


def with_times(text: str, times: int, language: str) -> str:
    """Return a lesson, with or without its bullet, saying after its opening words how often it was seen."""
    mark = f"({skill_words(language).seen.format(times=times)})"
    if times < 2:
        return text
    if old := _TIMES.search(text):
        return text.replace(old[0].strip(), mark, 1)
    lines = text.split("\n")
    margin = bullet.end() if (bullet := BULLET.match(text)) else 0
    if starts_a_block(text[margin:]):
        return f"{text[:margin]}{mark}\n{' ' * margin}{text[margin:]}"
    ends = (at for at, line in enumerate(lines[1:]) if not line.strip() or starts_a_block(line) or BULLET.match(line))
    last = next(ends, len(lines) - 1)
    words = lines[last].rstrip()
    lines[last] = f"{words.removesuffix(':')} {mark}{':' * words.endswith(':')}"
    return "\n".join(lines)
