"""One stemmer for English and Spanish. A line of notes is too short to tell its language, and often mixes both."""

from functools import lru_cache

from lamina.core.text.regex import regex

_PRONOUNS = regex(r"(?<=\w{2}[aei]r)(?:l[oa]s?|les?|se|nos)$|(?<=ndo)(?:l[oa]s?|se)$")
_INFLECTIONS = regex(
    r"(?<=\w{3})(?:[ae]?mente|ations?|aciones|acion|ments?|mientos?|ingly|ings?|edly|ied|ies|ed|ly|ando|iendo"
    r"|[ai]d[oa]s?|aron|ieron|aban?|[aei]mos|[aei]r|ers|[ae]n|i[oa]s?|[aeo]s?|(?<![aeo])y|(?<![su])s)$"
)
_DERIVATIONS = regex(r"(?<=\w{4})(?:ion|it|ibl|abl|iv|i[sc]|at|al|am|im|i|[a]?[td]?or)$")
_DOUBLED = regex(r"(?<=\w{2}([a-z]))\1$")
_SHIFTS = regex(r"(?:(?<=[^qg])ue|(?<=\w)ie)(?=[^aeiou])|(?:gu|qu|zc?)$")
_LONGEST = 8


@lru_cache(maxsize=200_000)
def uninflected(word: str) -> str:
    """Strip the inflection from a folded word. One with a digit or in another script stays as it is."""
    if len(word) < 4 or not (word.isascii() and word.isalpha()):
        return word
    word = _DOUBLED.sub("", _INFLECTIONS.sub("", _PRONOUNS.sub("", word), count=1))
    # Spanish stems shift as they are conjugated: convierte, muestra, bloquee, empiece.
    return _SHIFTS.sub(lambda shift: {"ue": "o", "ie": "e", "gu": "g"}.get(shift[0], "c"), word)


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """Strip a word's inflection and derivation, so that `validate`, `validation` and `validator` meet."""
    return _DERIVATIONS.sub("", uninflected(word), count=1)[:_LONGEST] if word.isascii() and word.isalpha() else word
