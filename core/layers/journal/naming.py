"""Where a new journal entry goes: with the others, named like them, in their language."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from itertools import count
from pathlib import Path, PurePosixPath
from string import ascii_lowercase

from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.draft import Draft
from lamina.core.layers.journal.entries import JournalEntry, entries
from lamina.core.layers.log_order import SESSION_TITLE
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import ships_with_a_skill
from lamina.core.text.dates.parse import find_date
from lamina.core.text.headings import JOURNAL_TOPICS
from lamina.core.text.language import detect, language_of_headings, wording
from lamina.core.text.regex import regex
from lamina.core.text.words import fold, plain, shorten, slug
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

_DAY = r"(?P<prefix>\D*)(?P<day>\d{4}(?P<dash>[-_.]?)\d\d(?P=dash)\d\d)"
_NAMINGS = {
    "session": regex(rf"(?i){_DAY}[-_ ]+(?:sess?i[oó]n[-_ ]?|s)(?P<number>\d+)(?:[-_ ]+(?P<slug>.+))?"),
    "time": regex(rf"{_DAY}[-_ T](?P<time>[0-2]\d[-_.h]?[0-5]\d)(?:[-_.]?[0-5]\d)?(?:[-_ ]+(?P<slug>.+))?"),
    "counter": regex(rf"{_DAY}[-_ ]+(?P<number>\d{{1,3}})(?:[-_ ]+(?P<slug>.+))?"),
    "day": regex(_DAY),
    "slug": regex(rf"{_DAY}[-_ ]+(?P<slug>.+)"),
    "european": regex(r"(?P<european>[0-3]\d(?P<dash>[-_.])[01]\d(?P=dash)\d{4})(?:[-_ ]+(?P<slug>.+))?"),
    "week": regex(r"(?P<prefix>\D*)(?P<year>20\d\d)[-_]?[Ww](?:eek[-_]?)?(?P<week>[0-5]\d)"),
    "month": regex(r"(?P<prefix>\D*)(?P<month>(?:19|20)\d\d(?P<dash>[-_.]?)[01]\d)"),
    "year": regex(r"(?P<prefix>\D*)(?P<year>20\d\d)"),
    "numbered": regex(r"(?P<prefix>\D*)(?P<number>\d{1,4})(?:[-_ ]+(?P<slug>\D.*))?"),
    # In folders named for the year and month, a file's number is the rest of its date.
    "day of month": regex(r"(?P<day_only>[0-3]\d)(?:[-_ ]+(?P<slug>\D.*))?"),
    "month of year": regex(r"(?P<month_only>[01]\d)"),
}
_SHARED = ("day", "european", "day of month", "week", "month", "month of year", "year", "single")
_DAILY = ("day", "european", "day of month")
_TWIN = regex(r"(.+)-[b-z]")
_DEFAULT_NAME = "2000-01-01-session-1.md"
_DATED_FOLDERS = ((r"\d{4}", "%Y"), (r"\d{4}-\d\d", "%Y-%m"), (r"\d{4}-\d\d-\d\d", "%Y-%m-%d"))


@dataclass(frozen=True)
class EntryPlace:
    path: Path
    heading: str
    level: int
    language: str
    shared: bool = False
    """The file holds several entries, so an existing one is added to."""
    file_title: str = ""


def place_for(memory: Memory, now: datetime, draft: Draft, number: int | None = None) -> EntryPlace:
    """Choose the file, heading and language for a new journal entry, following the existing ones."""
    first = next((items[0] for topic in JOURNAL_TOPICS if (items := draft[topic])), "")
    title = draft.title or shorten(plain(first.partition("\n")[0]), 60).rstrip(".")
    models, language, (naming, example) = _conventions(memory)
    number = number or next_number(memory, now.date())
    path = _dated_folder(memory, example.parent, now) / (
        _new_stem(naming, example.stem, now, number, title) + example.suffix
    )
    if naming == "single":
        path = example
    session, day = f"{wording(language).session} {number}", now.date().isoformat()
    if naming not in _SHARED or (naming in _DAILY and re.search(r"\d[-_ ]+[^\W\d]", example.stem)):
        heading = f"{session} - {day}" if naming in ("session", "counter") or not title else f"{title} - {day}"
        return EntryPlace(path, heading, 1, language)
    headings = [entry.heading for entry in models if entry.heading]
    level = min(headings[-1].level, 5) if headings else 2
    if naming in _DAILY:
        return EntryPlace(path, session, level, language, True, day)
    date_leads = not headings or bool(re.match(r"\W*\d", headings[-1].title))
    name = title or wording(language).session
    heading = f"{day} — {name}" if date_leads else f"{name} — {day}"
    return EntryPlace(path, heading, level, language, True, path.stem)


def next_number(memory: Memory, day: date) -> int:
    """Return the session number of the next entry on this day."""
    models, _, (naming, _) = _conventions(memory)
    return _next_session_number(models, naming, day)


def numbers_for(memory: Memory, days: list[date]) -> list[int]:
    """Return session numbers for entries on these past days. Each takes a gap at its place in time, if any."""
    models, _, (naming, _) = _conventions(memory)
    numbered = _dates_and_numbers(models, naming)
    if naming in _DAILY or _numbering_restarts_daily(numbered, naming):
        return [1] * len(days)
    taken, numbers = {number for _, number in numbered}, []
    for day in days:
        after = max((number for other, number in numbered if other and other < day), default=0)
        before = min((number for other, number in numbered if other and other > day), default=0)
        gaps = (number for number in range(after + 1, before) if number not in taken)
        numbers.append(next(gaps, max(taken, default=0) + 1))
        taken.add(numbers[-1])
    return numbers


def holds_several_entries(path: Path) -> bool:
    """True if the file is named for a day, a month or a whole journal, not for one session."""
    return _naming_scheme_of(path) in _SHARED


def twin_names(name: str) -> Iterator[str]:
    """Yield other names for a file whose name another machine took first: `x-b.md`, `x-c.md` and so on."""
    path = PurePosixPath(name)
    for rounds in count():
        yield from (str(path.with_stem(f"{path.stem}{'-z' * rounds}-{letter}")) for letter in ascii_lowercase[1:])


@once
def _conventions(memory: Memory) -> tuple[list[JournalEntry], str, tuple[str, Path]]:
    """Return what a new entry imitates: the journal's entries, their language, and their naming with an example."""
    models = _entries_to_imitate(memory)
    return models, _journal_language(memory, models), _usual_naming_scheme(memory, models)


def _entries_to_imitate(memory: Memory) -> list[JournalEntry]:
    """Return the entries of the journal in use: the configured one, or else the one written to last."""
    configured = memory.workspace.configured(Layer.JOURNAL)
    usable = [
        (entry, _folder_above_dated_folders(memory, entry.document.path))
        for entry in entries(memory)
        if not entry.document.file.private
        and not entry.document.path.name.startswith("pre-compact-")
        and not ships_with_a_skill(memory, entry.document.path)
        and (configured is None or entry.document.path.is_relative_to(configured))
        and (_naming_scheme_of(entry.document.path) != "single" or _is_log_file(memory, entry))
    ]
    # Hooks write session folders by themselves, so a journal kept by hand comes first.
    usable = [(entry, home) for entry, home in usable if not home.name.lower().startswith("sess")] or usable
    return [entry for entry, home in usable if home == usable[-1][1]]


def _is_log_file(memory: Memory, entry: JournalEntry) -> bool:
    """True if the entry's file holds the whole journal, and is not a stray note in a journal folder."""
    in_folder = entry.document.path.parent in memory.folders(Layer.JOURNAL)
    return entry.document in _open_journal_documents(memory) and (entry.heading is not None or not in_folder)


@once
def _open_journal_documents(memory: Memory) -> set[Document]:
    return set(memory.open_documents(Layer.JOURNAL))


def _folder_above_dated_folders(memory: Memory, path: Path) -> Path:
    folder = path.parent
    while folder != memory.root and re.fullmatch(r"[\d-]+", folder.name):
        folder = folder.parent
    return folder


def _naming_scheme_of(path: Path) -> str:
    folders = "/".join(path.parts[-3:-1])
    if re.search(r"20\d\d[/-][01]\d$", folders) and _NAMINGS["day of month"].fullmatch(path.stem):
        return "day of month"
    if re.search(r"20\d\d$", folders) and _NAMINGS["month of year"].fullmatch(path.stem):
        return "month of year"
    return next((name for name, pattern in _NAMINGS.items() if pattern.fullmatch(path.stem)), "single")


def _usual_naming_scheme(memory: Memory, models: list[JournalEntry]) -> tuple[str, Path]:
    """Return the commonest naming scheme among recent files, with the newest file that follows it."""
    configured = memory.workspace.configured(Layer.JOURNAL)
    if configured and configured.suffix.lower() in MARKDOWN_SUFFIXES:
        return "single", configured
    paths = dict.fromkeys(entry.document.path for entry in reversed(models))
    # A twin's letter is not part of the project's way of naming.
    recent = [
        path for path in paths if not (twin := _TWIN.fullmatch(path.stem)) or path.with_stem(twin[1]) not in paths
    ]
    del recent[30:]
    if not recent:
        return "session", _folder_for_a_first_entry(memory, configured) / _DEFAULT_NAME
    naming = Counter(map(_naming_scheme_of, recent)).most_common(1)[0][0]
    return naming, next(path for path in recent if _naming_scheme_of(path) == naming)


def _folder_for_a_first_entry(memory: Memory, configured: Path | None) -> Path:
    with_entries = [entry.document.path.parent for entry in reversed(entries(memory))]
    # An empty `sessions/` outside `.claude` is more likely source code than a journal.
    named = [
        folder
        for folder in memory.folders(Layer.JOURNAL)
        if folder in with_entries
        or folder.parent.name == ".claude"
        or fold(folder.name) not in ("sessions", "sesiones")
    ]
    choices = [configured, *(f for f in named if f.parent not in named), memory.root / "journal"]
    return next(folder for folder in choices if folder and not ships_with_a_skill(memory, folder / _DEFAULT_NAME))


def _next_session_number(models: list[JournalEntry], naming: str, day: date) -> int:
    today = [entry for entry in models if entry.date == day]
    if naming in _DAILY:
        stated = [int(match[1]) for entry in today if (match := SESSION_TITLE.search(entry.title))]
        return max([len(today), *stated]) + 1
    numbered = _dates_and_numbers(models, naming)
    restarts = _numbering_restarts_daily(numbered, naming)
    return max((number for other, number in numbered if other == day or not restarts), default=0) + 1


def _dates_and_numbers(models: list[JournalEntry], naming: str) -> list[tuple[date | None, int]]:
    if naming not in ("session", "counter", "numbered"):
        return [(entry.date, number) for number, entry in enumerate(models, 1)]
    matches = ((entry, _NAMINGS[naming].fullmatch(entry.document.path.stem)) for entry in models)
    return [(entry.date, int(match["number"])) for entry, match in matches if match]


def _numbering_restarts_daily(numbered: list[tuple[date | None, int]], naming: str) -> bool:
    return naming != "numbered" and len({day for day, number in numbered if number == 1}) > 1


def _new_stem(naming: str, example: str, now: datetime, number: int, title: str) -> str:
    """Return a new entry's file name: the example's, with its date, number and title replaced."""
    match = _NAMINGS[naming].fullmatch(example) if naming in _NAMINGS else None
    if match is None:
        return example
    parts = match.groupdict()
    dash = parts.get("dash") or ""
    name = slug(title.encode("ascii", "replace").decode() if not slug(title).isascii() else title, 40) or "session"
    joins_with_underscores = "_" in (parts.get("slug") or "") and "-" not in parts["slug"]
    values = {
        "day": now.strftime(dash.join(["%Y", "%m", "%d"])),
        "month": now.strftime(f"%Y{dash}%m"),
        "european": now.strftime(dash.join(["%d", "%m", "%Y"])),
        "day_only": now.strftime("%d"),
        "month_only": now.strftime("%m"),
        "week": now.strftime("%V"),
        "year": now.strftime("%G" if naming == "week" else "%Y"),
        "time": now.strftime(f"%H{(parts.get('time') or '')[2:-2]}%M"),
        "number": str(number).zfill(len(parts["number"]) if (parts.get("number") or "").startswith("0") else 0),
        "slug": name.replace("-", "_") if joins_with_underscores else name,
    }
    for part in sorted((part for part in values if parts.get(part)), key=match.start, reverse=True):
        example = example[: match.start(part)] + values[part] + example[match.end(part) :]
    return example


def _dated_folder(memory: Memory, folder: Path, now: datetime) -> Path:
    """Return the folder with its dated parts set to now: `2025/11/` becomes this year and month."""
    home = _folder_above_dated_folders(memory, folder / _DEFAULT_NAME)
    two_digits = iter(("%m", "%d"))
    for part in folder.relative_to(home).parts:
        form = next((form for pattern, form in _DATED_FOLDERS if re.fullmatch(pattern, part)), None)
        home /= now.strftime(form or (next(two_digits, part) if len(part) == 2 else part))
    return home


def _journal_language(memory: Memory, models: list[JournalEntry]) -> str:
    recent = list(dict.fromkeys(entry.document for entry in reversed(models)))[:5]
    titles = [
        section.title for document in recent for section in document.page.sections if not find_date(section.title)
    ]
    sample = "\n".join(document.page.text[:2000] for document in recent)
    return language_of_headings(titles) or detect(sample) or memory.language
