"""Numbers in a sentence, made comparable: `2 minutes` is `120 seconds`, and `3 pm` is `15:00`."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from lamina.core.checks.compare.lexicon import lexicon
from lamina.core.checks.compare.stemming import stem
from lamina.core.checks.compare.terms import Term, WordRole
from lamina.core.text.dates.names import MONTHS, WEEKDAYS
from lamina.core.text.words import word_set

_NUMBERED_THINGS = word_set(
    "step phase milestone stage part chapter section week sprint tier option rule pass round item case issue ticket "
    "lesson exercise question figure table agent paso fase etapa hito parte capitulo seccion semana tema ejercicio"
)
_SETTINGS = word_set(
    "above below over under day dia seed port version size limit timeout level node depth width height length count "
    "max min maximum minimum priority pin "
    "channel python puerto limite tamano nivel maximo minimo"
)
_EVERY = ("every", "each", "cada")
_ONE = ("a", "an", "un", "una", "per", "por", "al", *_EVERY)
_PERIODS = {"hourly": 3600, "daily": 86400, "nightly": 86400, "weekly": 604800, "monthly": 2592000}
_PERIODS |= {"diariamente": 86400, "semanalmente": 604800, "mensualmente": 2592000}


class Quantity(NamedTuple):
    dimension: str
    """Empty for a count, a port or a version."""
    value: str
    counts: str = ""
    """The concept after a bare number, as in "8 cores"."""

    def agrees_with(self, other: "Quantity") -> bool:
        """True if two quantities are equal, or one is a finer version of the other: version 4 covers 4.5."""
        short, long = sorted((self.value, other.value), key=len)
        is_finer = not self.dimension and long.startswith(f"{short}.") and short != "0"
        return self.dimension == other.dimension and (short == long or is_finer)


def split_quantities(terms: Sequence[Term]) -> tuple[list[Term], list[Quantity]]:
    """Return the terms with one placeholder for each quantity and its unit, and those quantities."""
    rest: list[Term] = []
    found: list[Quantity] = []
    index = 0
    while index < len(terms):
        quantity, length = _quantity_at(terms, index) if _may_open_one(terms[index]) else (None, 1)
        if quantity and not quantity.dimension and length == 1 and _is_a_name(terms, index):
            rest.append(Term(quantity.value, f"#{quantity.value}", WordRole.CONTENT))
            index += length
            continue
        if quantity:
            counted = [each.concept for each in terms[index + length :][:1] if each.kind is WordRole.CONTENT]
            found.append(quantity._replace(counts="" if quantity.dimension else "".join(counted)))
        rest.append(Term(terms[index].word, "", WordRole.NUMBER) if quantity else terms[index])
        index += length
    return rest, found


def _may_open_one(term: Term) -> bool:
    """True if a quantity can start with this term."""
    return term.kind is WordRole.NUMBER or term.word in _opening_words() or term.word[:-1] in WEEKDAYS


@cache
def _opening_words() -> frozenset[str]:
    """Return the words that can start a quantity."""
    return frozenset({*WEEKDAYS, *_PERIODS, *MONTHS, *_ONE, *lexicon().numbers})


def _is_a_name(terms: Sequence[Term], index: int) -> bool:
    """True if the number names a thing, as in "step 2", but not "port 80", "Node 22" or "retry 3 requests"."""
    if index == 0 or not terms[index].word.isdigit() or (before := terms[index - 1]).kind is not WordRole.CONTENT:
        return False
    if before.word in _NUMBERED_THINGS:
        return True
    is_a_setting = not _SETTINGS.isdisjoint(term.word for term in terms[max(0, index - 2) : index])
    is_a_product = before.is_name or before.concept in lexicon().roles_of or "_" in before.word
    following = [term.word for term in terms[index + 1 : index + 3] if term.kind is not WordRole.FUNCTION]
    counts = any(word.endswith("s") for word in following) or (following and before.word.endswith(("s", "a", "e")))
    return not (is_a_setting or is_a_product or counts or before.concept in ("limit", "minimum"))


def _quantity_at(terms: Sequence[Term], index: int) -> tuple[Quantity | None, int]:
    """Parse the quantity that starts at this term, if any, and say how many terms it takes."""
    known, term = lexicon(), terms[index]
    word, following = term.word, [each.word for each in terms[index + 1 : index + 3]] + ["", ""]
    before = terms[index - 1].word if index else ""
    if term.kind is not WordRole.NUMBER:
        if (day := WEEKDAYS.get(word, WEEKDAYS.get(word[:-1]))) is not None:
            return Quantity("weekday", str(day)), 1
        if word in _PERIODS and (index + 1 == len(terms) or terms[index + 1].kind is not WordRole.CONTENT):
            return Quantity("period", str(_PERIODS[word])), 1
        if word in MONTHS and (term.is_capital or before in ("de", "en")) and len(word) > 2:
            return Quantity("month", str(MONTHS[word])), 1
    unit = known.units.get(stem(following[0]))
    if word in _ONE and unit and len(following[0]) > 2:
        is_rate = any(each.kind is WordRole.NUMBER for each in terms[max(0, index - 2) : index])
        repeats = word in _EVERY or before in ("once", "vez")
        return Quantity("rate" if is_rate else "period" if repeats else unit[0], f"{unit[1]:.12g}"), 2
    if term.kind is WordRole.NUMBER:
        written = word.lstrip("v")
    elif word in known.numbers and not term.is_code and (word != "once" or following[0] in ("", "per")):
        written = str(known.numbers[word])
    else:
        return None, 1
    if following[0] in ("am", "pm") and (clock := re.fullmatch(r"(\d\d?)(?::(\d\d))?", written)):
        hour = int(clock[1]) % 12 + 12 * (following[0] == "pm")
        return Quantity("clock", f"{hour}:{clock[2] or '00'}"), 2
    if ":" in written or (before == "las" and written.isdigit() and not unit):
        hours, _, minutes = written.partition(":")
        is_late = (
            not {"tarde", "noche"}.isdisjoint(each.word for each in terms[index + 1 : index + 4]) and int(hours) < 12
        )
        return Quantity("clock", f"{int(hours) + 12 * is_late}:{minutes or '00'}"), 1
    if "-" in written:
        return Quantity("date", written), 1
    written = re.sub(r",(?=\d{3}(?!\d))", "", written).replace(",", ".")
    if following[0] in ("k", "st", "nd", "rd", "th") and written.isdigit():
        return Quantity("", written + ("000" if following[0] == "k" else "")), 2
    if unit and written.count(".") < 2:
        return Quantity(
            "period" if before in _EVERY and unit[0] == "time" else unit[0], f"{float(written) * unit[1]:.12g}"
        ), 2
    return Quantity("", written), 1 + (following[0] in ("times", "veces", "x"))
