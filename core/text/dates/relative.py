"""Turning "yesterday" and "el viernes pasado" into dates, which stay true."""

import re
from calendar import monthrange
from datetime import date, timedelta

from lamina.core.text.dates.names import NUMBERS, WEEKDAYS
from lamina.core.text.regex import regex
from lamina.core.text.words import fold

_NAMED_DAYS = {
    "the day before yesterday": -2, "yesterday": -1, "last night": -1, "today": 0, "tonight": 0, "this morning": 0,
    "this afternoon": 0, "tomorrow": 1, "the day after tomorrow": 2, "anteayer": -2, "antes de ayer": -2, "ayer": -1,
    "anoche": -1, "hoy": 0, "esta manana": 0, "esta tarde": 0, "manana": 1, "pasado manana": 2,
}  # fmt: skip
_DAY = "|".join(WEEKDAYS).replace("miercoles", "mi[eé]rcoles").replace("sabado", "s[aá]bado")
_SPAN = rf"(?:\d{{1,3}}|{'|'.join(NUMBERS)}) (?:days?|weeks?|months?|years?|d[ií]as?|semanas?|mes(?:es)?|años?)"
_PERIOD = "week|month|year|semana|mes|año"
_RELATIVE = regex(
    # Code and quotations are matched first, so that they are passed over.
    r"""(?P<kept>`+[^`]*`+|"[^"\n]*"|“[^”\n]*”|«[^»\n]*»|\b(?:the|every|each|its|their|cada|fecha de|día de|datos de"""
    rf"""|la|las|de la|media) (?:(?:last|next) (?:{_DAY}|{_PERIOD})|mañana|hoy|ayer)\b|\bhoy (?:en día|por hoy))"""
    r"|(?<![\w/.#@-])(?:(?P<before>(?:as of|since|until|till|by|from|before|after|starting|for|on|of|than|to|due"
    r"|effective"
    r"|desde|hasta|para|de|del) )?(?:"
    rf"(?P<named>{'|'.join(sorted(_NAMED_DAYS, key=len, reverse=True)).replace('manana', 'mañana')})"
    rf"|(?P<ago>{_SPAN}) ago|hace (?P<hace>{_SPAN})|(?P<ahead>{_SPAN}) from (?:now|today)"
    rf"|(?:dentro de|(?:(?<=\bis )|(?<=\bdue ))in) (?P<dentro>{_SPAN})(?! of)"
    rf"|(?:el |la )?(?P<which>last|next|this|pasad[oa]|pr[oó]xim[oa]|est[ea]) (?P<unit>{_DAY}|{_PERIOD})"
    rf"|(?:el |la )?(?P<unidad>{_DAY}|{_PERIOD}) (?P<cual>pasad[oa]|que viene|pr[oó]xim[oa])"
    r"))(?![\w'’(/-]|\.\w| of the| de cada)",
    re.IGNORECASE,
)
_SPANISH = regex(r"ayer|anoche|hoy|manana|hace |dentro|pasad|proxim|\best[ea] |viene")

_SENTENCE_END = regex(r"[.!?;]\s|\n")
_LEADS_A_NAME = regex(r"(?i)\b(?:the|an?|our|my|called|named|label(?:l?ed)?|pestaña|vista|botón|filtro) [*_]*$")
_FOLLOWS_A_NAME = regex(
    r"(?i)[*_]* (?:tab|view|page|screen|button|filter|list|section|column|widget|panel|menu|label|keyword|folder)s?\b"
)
_DESCRIBES = regex(
    r"(?i)(?<!\bthe )\b(?:shows|lists|displays|returns|means|covers|includes|excludes|contains|counts|filters|hides"
    r"|highlights|selects|sums|compares|defaults? to|(?:should|must) (?:show|list|return|cover|include|be)(?! \w+ed\b)"
    r"(?! (?:done|ready))|muestra|devuelve|incluye|significa)\b(?!.*\b(?:that|we|i|it|que)\b)"
)
_RECURS = regex(r"(?i)\b(?:always|never|every|each|whenever|by default|daily|nightly|weekly|siempre|nunca|cada)\b")
_NARRATES = regex(
    r"(?i)\b(?:(?:we|i|they|he|she|it) (?:\w+ly )?(?:\w+[^e]ed|agreed|ran|made|wrote|got|had|have|did)|was|were|will)\b"
    r"|^\W*\w+ed (?:the|an?|all|every|each|to)\b"
)
_STARTS_OR_ENDS = ("as of", "since", "until", "till", "starting", "effective", "desde", "hasta")


def absolute_dates(text: str, today: date) -> str:
    """Replace relative dates in the text with real ones.

    Names, standing rules and possessives stay: "yesterday's data" is more often a rule than a date.
    """

    def replaced(match: re.Match[str]) -> str:
        lead = _SENTENCE_END.split(text[max(0, match.start() - 300) : match.start()])[-1]
        if match["kept"] or _is_a_name(match, lead) or _is_a_standing_rule(match, lead):
            return match[0]
        spanish = bool(_SPANISH.search(fold(match[0])))
        when, precision = _moment(match, today)
        written = _in_words(when, precision, spanish, (match["before"] or "").strip().lower())
        return written[0].upper() + written[1:] if match[0][0].isupper() else written

    return _RELATIVE.sub(replaced, text)


def _is_a_name(match: re.Match[str], lead: str) -> bool:
    """True if the date word is part of a name, as in "the Today tab"."""
    phrase = match[0][len(match["before"] or "") :].lstrip()
    is_inside = bool(match["before"]) or lead.rstrip(" *_")[-1:].isalpha()
    is_capitalised = phrase[0].isupper() and not phrase.isupper()
    if is_capitalised and is_inside:
        return True
    if not match["before"] and _LEADS_A_NAME.search(lead):
        return bool(match["named"])
    return bool(_FOLLOWS_A_NAME.match(match.string, match.end()))


def _is_a_standing_rule(match: re.Match[str], lead: str) -> bool:
    """True if the date moves with the reader, as in "the report covers last week"."""
    bounds_it = (match["before"] or "").strip().lower() in _STARTS_OR_ENDS
    sign = _DESCRIBES.search(lead) or (None if bounds_it else _RECURS.search(lead))
    return sign is not None and not _NARRATES.search(lead[: sign.end()])


def _moment(match: re.Match[str], today: date) -> tuple[date, str]:
    """Return the date that a relative phrase means, and how exact it is."""
    if match["named"]:
        return today + timedelta(_NAMED_DAYS[fold(match["named"])]), "day"
    if span := match["ago"] or match["hace"] or match["ahead"] or match["dentro"]:
        count, unit = fold(span).split()
        steps = (int(count) if count.isdigit() else NUMBERS[count]) * (-1 if match["ago"] or match["hace"] else 1)
        when, precision = _stepped(today, unit, steps)
        return when, "day" if precision == "week" else precision
    which, unit = fold(match["which"] or match["cual"]), fold(match["unit"] or match["unidad"])
    steps = -1 if which.startswith(("last", "pasad")) else 0 if which.startswith(("this", "est")) else 1
    if unit not in WEEKDAYS:
        when, precision = _stepped(today, unit, steps)
        return when - timedelta(when.weekday() if precision == "week" else 0), precision
    ahead = (WEEKDAYS[unit] - today.weekday()) % 7
    return today + timedelta({-1: ahead - 7, 0: ahead, 1: ahead or 7}[steps]), "day"


def _stepped(today: date, unit: str, steps: int) -> tuple[date, str]:
    """Move a date by so many days, weeks, months or years."""
    if unit.startswith(("d", "w", "s")):
        is_week = not unit.startswith("d")
        return today + timedelta(steps * (7 if is_week else 1)), "week" if is_week else "day"
    is_month = unit.startswith("m")
    year, month = divmod(today.year * 12 + today.month - 1 + steps * (1 if is_month else 12), 12)
    return date(year, month + 1, min(today.day, monthrange(year, month + 1)[1])), "month" if is_month else "year"


def _in_words(when: date, precision: str, spanish: bool, preposition: str) -> str:
    """Write a date as a phrase that fits the sentence, in English or Spanish."""
    stated = {"month": f"{when:%Y-%m}", "year": str(when.year)}.get(precision, str(when))
    if not spanish:
        usual = "on" if precision == "day" else "in"
        return f"{preposition or usual} {'the week of ' if precision == 'week' else ''}{stated}"
    article = {"day": "el ", "week": "la semana del "}.get(precision, "")
    preposition = "de" if preposition == "del" else preposition or ("" if article else "en")
    return f"{preposition} {article}{stated}".strip().replace("de el ", "del ")
