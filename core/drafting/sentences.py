"""Taking the prose out of a message, and making one sentence fit to stand alone."""

import re

from lamina.core.text.markdown import BULLET, Kind, Markdown
from lamina.core.text.regex import regex
from lamina.core.text.words import keywords

LONGEST_LINE = 170
_END = regex(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!vs\.)\s+(?=[^\sa-z]|[a-z]{2})|(?<!\s)\s+:[()D](?:\s+|$)")
_LINK = regex(r"\[([^\[\]]+)\]\([^()]*\)")
_DECORATION = regex(
    "\\*\\*|\\[Image #\\d+\\]|[\u2600-\u27bf\U0001f300-\U0001faff\ufe0f]|\\\\$|(?<![\\w\\]])@(?=[\\w.-]+[./])"
)
_INTERJECTION = regex(
    r"(?i)^(?:(?:ok(?:ay)?|fine|so|well|oh|ah|hm+|yes(?: please)?|yeah|yep|sure|great|good|right|alright|and|also"
    r"|but|then"
    r"|scratch that|on second thoughts?|please|thanks|wait|actually|no+|nope|hey claude|vale|bueno|bien|sí|pues|y"
    r"|pero|entonces|por favor|espera"
    r"|en realidad)"
    r"(?:[,.!:]+\s*|\s+-\s+)|(?:ok|so|and|also|but|then|please|actually|y|pero|entonces|pues)\s+)+"
)
# Words that point at something outside the sentence.
_POINTS_ELSEWHERE = regex(
    r"(?i)\b(?:option|opción) \w\b|\bthe (?:first|second|third|last|former|latter)(?: one| option| approach)?$"
    r"|^(?:it|it's|that|that's|this|these|those|they|eso|esto)\b|\b(?:above|below|the following|both issues"
    r"|the previous|the other one"
    r"|(?:use|do|try|keep|with|fix|fixed|change|move|for|like) (?:it|that|this|these|those|them)(?=\W*$| (?:to|in"
    r"|on|with|instead|for|as|then|one)\b))"
)


def prose_lines(text: str) -> list[str]:
    """Return a message's non-blank lines, without code, quotes and tables."""
    page = Markdown(text)
    pairs = zip(page.lines, page.kinds, strict=True)
    return [
        line for line, kind in pairs if kind is Kind.TEXT and line.strip() and not line.lstrip().startswith(("|", ">"))
    ]


def own_words(prompt: str) -> list[str]:
    """Return the sentences that a person wrote, as opposed to pasted. In a long prompt, those are at its start."""
    lines = prose_lines(prompt[:3000])
    return [sentence for line in (lines if len(lines) <= 8 else lines[:1]) for sentence in sentences(line)]


def sentences(line: str) -> list[str]:
    """Split a line into sentences, without its bullet, link targets, bold marks and emoji."""
    bullet = BULLET.match(line)
    line = _DECORATION.sub("", _LINK.sub(r"\1", line[bullet.end() if bullet else 0 : 2000]))
    return [" ".join(sentence.split()) for sentence in _END.split(line) if sentence.strip()]


def without_interjections(sentence: str) -> str:
    return _INTERJECTION.sub("", sentence)


def as_journal_line(sentence: str, at_least: int = 2) -> str | None:
    """Return the sentence as a line of a journal, or None if it would not read well there."""
    text = re.sub(r"(?i),? (?:otherwise|thanks|please|por favor|gracias)\b[\w ]{0,12}$", "", sentence.strip(" .!:,;"))
    if len(text) > LONGEST_LINE:
        clauses = [
            match.start() for match in re.finditer(r", (?:and|but|which|so)\b| - | — |; | \(| so that | which ", text)
        ]
        text = text[: max((end for end in clauses if 40 < end <= LONGEST_LINE), default=0)]
    balanced = text.count("`") % 2 == 0 and text.count("(") == text.count(")")
    if len(keywords(text)) < at_least or not balanced or _POINTS_ELSEWHERE.search(text):
        return None
    first = text.split()[0]
    return text[0].upper() + text[1:] if first.replace("'", "").isalpha() and first.islower() else text
