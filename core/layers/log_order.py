"""Tells the entries of a log apart from other sections, and which of them is the newest."""

from collections.abc import Sequence
from datetime import date
from itertools import pairwise, zip_longest

from lamina.core.text.dates.parse import find_date
from lamina.core.text.markdown import Section
from lamina.core.text.regex import regex
from lamina.core.text.words import fold

SESSION_TITLE = regex(
    r"(?i)(?:sess?i[oó]n|séance|sitzung|sessione|sessie|sessao|sessão|сессия|会话|セッション|세션)\W{0,3}(\d{1,4})\b(?![-/.]\d)"
)
_CLOCK = regex(r"(?<![\d:+])(\d{1,2})(?::|h)(\d\d)(?!\d)(?: ?([ap])\.?m\b)?|\b(\d{1,2}) ?([ap])\.?m\b")
_TIMES_OF_DAY = regex(r"\b(?:(morning|manana)|(noon|midday|mediodia)|(afternoon|tarde)|(evening)|(night|noche))\b")
_NUMBER = regex(r"\d{1,9}")


def log_entries(sections: Sequence[Section], on_top: bool) -> list[Section]:
    """Return the dated or numbered sections, oldest first."""
    aged = [(age, section) for section in sections if (age := date_and_session_number(section))]
    level = min((section.level for _, section in aged), default=0)
    sign = -1 if has_newest_on_top([each.title for _, each in aged if each.level == level], on_top) else 1
    return [section for _, section in sorted(aged, key=lambda pair: (pair[0], sign * pair[1].start))]


def has_newest_on_top(titles: Sequence[str], otherwise: bool) -> bool:
    """Tell a log's direction from its dates, or else its times of day, or else a number that counts most entries."""
    if len(set(days := list(filter(None, map(find_date, titles))))) > 1 and days[0] != days[-1]:
        return days[0] > days[-1]
    if len(set(times := [time for time in map(_hour_in_title, titles) if time is not None])) > 1:
        return times[0] > times[-1]
    numbers = [list(map(int, _NUMBER.findall(title))) for title in titles]
    steps = [_first_difference(above, below) for above, below in pairwise(numbers)]
    return next((step < 0 for step in (1, -1) if 2 * steps.count(step) > len(steps)), otherwise)


def _first_difference(above: list[int], below: list[int]) -> int:
    """Return by how much the first number that differs changes. A missing one counts as 1, as before "part 2"."""
    return next((b - a for a, b in zip_longest(above, below, fillvalue=1) if a != b), 0)


def _hour_in_title(title: str) -> float | None:
    if clock := _CLOCK.search(title := fold(title)):
        hour, half = int(clock[1] or clock[4]), clock[3] or clock[5]
        return (hour % 12 + 12 * (half == "p") if half else hour) + int(clock[2] or 0) / 60
    word = _TIMES_OF_DAY.search(title)
    return 6 + 3 * word.lastindex if word and word.lastindex else None


def date_and_session_number(section: Section) -> tuple[date, int] | None:
    day, number = find_date(section.title), SESSION_TITLE.search(section.title)
    return (day or date.min, int(number[1]) if number else 0) if day or number else None


def has_newest_entry_first(sections: Sequence[Section]) -> bool:
    """True if a log's entries go back in time."""
    return has_newest_on_top([section.title for section in sections], False)
