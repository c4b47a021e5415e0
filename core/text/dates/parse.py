"""Dates as people write them, and ages as people say them."""

from collections.abc import Iterator
from datetime import date, datetime

from lamina.core.messages import tr
from lamina.core.text.dates.names import MONTHS
from lamina.core.text.regex import regex
from lamina.core.text.words import fold

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_FORMS = tuple(
    regex(rf"(?<!\d){form}(?!\d)")
    for form in (
        rf"{_YEAR}(?:[-/._]|[年년] ?)(?P<month>\d\d?)(?:[-/._]|[月월] ?)(?P<day>\d\d?)",
        rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}",
        rf"\b(?P<month>[a-z]{{3,10}})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)? (?:de |of )?(?P<month>[a-z]{{3,10}})\.?,? (?:del? )?{_YEAR}",
        # 01/02/2026 could be either month, so only a day over 12 is read.
        rf"(?P<day>1[3-9]|[23]\d)[/-](?P<month>\d\d?)[/-]{_YEAR}",
        rf"(?P<month>\d\d?)[/-](?P<day>1[3-9]|[23]\d)[/-]{_YEAR}",
        rf"(?<![a-z]){_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
    )
)
_ANY_YEAR = regex(r"(?:19|20)\d\d")


def find_date(text: str) -> date | None:
    """Return the first real date in the text."""
    if not _ANY_YEAR.search(text):
        return None
    return min(_dates_in(fold(text)), default=(0, None))[1]


def _dates_in(text: str) -> Iterator[tuple[int, date]]:
    """Yield each date in the text, with its position."""
    for form in _FORMS:
        for match in form.finditer(text):
            month = int(match["month"]) if match["month"].isdigit() else MONTHS.get(match["month"], 0)
            try:
                yield match.start(), date(int(match["year"]), month, int(match["day"]))
            except ValueError:
                continue


def parse_moment(text: str) -> datetime | None:
    """Read an ISO time as local time; None if it is not one."""
    try:
        return datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError, OSError):
        return None


def local_time(moment: str) -> str:
    """Format an ISO time as a local day and minute."""
    parsed = parse_moment(moment)
    return f"{parsed:%Y-%m-%d %H:%M}" if parsed else ""


def days_ago(day: date, today: date) -> str:
    """Say how long ago a day was, as in "3 weeks ago"."""
    days = (today - day).days
    if days < 0:
        return day.isoformat()
    if days < 2:
        return tr("yesterday") if days else tr("today")
    if days < 14:
        return tr("{days} days ago", days=days)
    if days < 61:
        return tr("{weeks} weeks ago", weeks=days // 7)
    return tr("{months} months ago", months=days // 30) if days < 730 else tr("{years} years ago", years=days // 365)


def elapsed(since: datetime, now: datetime) -> str:
    """Say how much time has passed, as in "12 min"."""
    minutes = max(0, int((now - since).total_seconds()) // 60)
    if minutes < 60:
        return f"{minutes} min"
    return f"{minutes // 60} h" if minutes < 48 * 60 else tr("{days} days", days=minutes // (24 * 60))
