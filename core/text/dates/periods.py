"""The days that a query names, in English or Spanish: `3 March`, `2026-03`, `last week`, `ayer`."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from lamina.core.text.dates.names import NUMBERS, QUERY_MONTHS, WEEKDAYS
from lamina.core.text.dates.parse import find_date
from lamina.core.text.regex import regex
from lamina.core.text.words import fold

_DAYS_AGO = {"today": 0, "hoy": 0, "yesterday": 1, "ayer": 1, "anoche": 1, "anteayer": 2}
_UNITS = {"day": "d", "dia": "d", "week": "w", "semana": "w", "month": "m", "mes": "m", "year": "y", "ano": "y"}
_LENGTHS = {"d": 1, "w": 7, "m": 30, "y": 365}
_TELLTALES = frozenset([*QUERY_MONTHS, *WEEKDAYS, *_DAYS_AGO, *_UNITS, *(f"{unit}s" for unit in _UNITS), "meses"])
_LEAP_YEAR = 2000

_MONTH, _UNIT, _NUMBER = "|".join(QUERY_MONTHS), "|".join(_UNITS), r"\d{1,3}|" + "|".join(NUMBERS)
_YEAR, _DAY = r"(?P<year>(?:19|20)\d\d)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAMED = tuple(
    regex(rf"(?<![\w.-]){form}(?![\w-]|\.\d)")
    for form in (
        rf"{_YEAR}-(?P<month>\d\d)",
        rf"(?P<month>{_MONTH}),? (?:of |del? )?{_YEAR}",
        rf"{_DAY} (?:of |de )?(?P<month>{_MONTH})",
        rf"(?P<month>{_MONTH})\.? {_DAY}",
        # Alone, `may` and `march` are more often verbs.
        rf"(?:in|during|last|of|early|late|en|de) (?P<month>{_MONTH})",
        rf"(?:in|during|of|en|del?) {_YEAR}",
    )
)
_AGO = regex(rf"\b(?:({_NUMBER}) ({_UNIT})s? ago|hace ({_NUMBER}) ({_UNIT})e?s?)\b")
_THIS_OR_LAST = regex(rf"\b(?:(this|est[ae]|last|past) ({_UNIT})|({_UNIT}) pasad[oa])\b")
_AGE = regex(r"(\d{1,4})([dwmy])")


class Period(NamedTuple):
    first: date
    last: date
    words: str
    """The part of the query that names it."""
    in_any_year: bool = False

    def marks(self) -> list[str]:
        """Return the period as the index writes dates: whole months where it can, and otherwise days."""
        days = [self.first + timedelta(offset) for offset in range((self.last - self.first).days + 1)]
        is_months = self.first.day == 1 and (self.last + timedelta(1)).day == 1
        form = ("--%m" if self.in_any_year else "%Y-%m") + ("" if is_months else "-%d")
        return list(dict.fromkeys(day.strftime(form) for day in days))

    def days_after(self, count: int) -> "Period":
        """Return the period of so many days that follows this one."""
        return self._replace(first=self.last + timedelta(1), last=self.last + timedelta(count))


def period_in(text: str, today: date) -> Period | None:
    """Return the first period that a query names, if any."""
    text = fold(text)
    words = re.findall(r"[a-z]+|\d+", text)
    if not any(word in _TELLTALES or (len(word) in (4, 8) and word.isdigit()) for word in words):
        return None
    if day := find_date(text):
        own = (word for word in words if QUERY_MONTHS.get(word) == day.month or word.isdigit())
        return Period(day, day, " ".join(own))
    return next(_periods(text, words, today), None)


def first_day(value: str, today: date) -> date | None:
    """Return the first day of a `since:` or `before:` value, such as `2026-03`, `last-week` or `2w`."""
    text = fold(value)
    if age := _AGE.fullmatch(text):
        return date.fromordinal(max(1, today.toordinal() - int(age[1]) * _LENGTHS[age[2]]))
    period = period_in(f"in {text}", today) or period_in("in " + re.sub("[-_]", " ", text) * text[:1].isalpha(), today)
    if period is None or not period.in_any_year:
        return period.first if period else None
    years = range(today.year, today.year - 9, -1)
    days = (_day(year, period.first.month, period.first.day) for year in years)
    return next((day for day in days if day and day <= today), None)


def _periods(text: str, words: list[str], today: date) -> Iterator[Period]:
    """Yield each period that the text names, the most exact first."""
    for match in filter(None, (form.search(text) for form in _NAMED)):
        parts = match.groupdict()
        year, month = int(parts.get("year", _LEAP_YEAR)), parts.get("month", "1")
        if first := _day(year, QUERY_MONTHS.get(month) or int(month), int(parts.get("day", 1))):
            unit = "d" if "day" in parts else "m" if "month" in parts else "y"
            yield _around(first, unit, 0, match[0])._replace(in_any_year="year" not in parts)
    if ago := _AGO.search(text):
        number, unit = filter(None, ago.groups())
        yield _around(today, _UNITS[unit], NUMBERS.get(number) or int(number), ago[0])
    if recent := _THIS_OR_LAST.search(text):
        yield _around(today, _UNITS[recent[2] or recent[3]], int(recent[1] not in ("this", "esta", "este")), recent[0])
    for word in words:
        if word in _DAYS_AGO:
            yield _around(today, "d", _DAYS_AGO[word], word)
        elif word in WEEKDAYS:
            yield _around(today, "d", (today.weekday() - WEEKDAYS[word]) % 7 or 7, word)


def _around(day: date, unit: str, back: int, words: str) -> Period:
    """Return the day, week, month or year that lies `back` of them before this day's own."""
    if unit in "dw":
        first = day - timedelta(back * _LENGTHS[unit] + (day.weekday() if unit == "w" else 0))
        return Period(first, first + timedelta(_LENGTHS[unit] - 1), words)
    start = day.year * 12 + day.month - 1 - back if unit == "m" else (day.year - back) * 12
    first, after = (date(months // 12, months % 12 + 1, 1) for months in (start, start + (1 if unit == "m" else 12)))
    return Period(first, after - timedelta(1), words)


def _day(year: int, month: int, day: int) -> date | None:
    """Return this date, or None if there is no such day."""
    try:
        return date(year, month, day)
    except ValueError:
        return None
