"""Lessons that the journal keeps repeating, and those of the active exercise."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lamina.core import clock
from lamina.core.checks.lesson_form import LONGEST_RULE, best_wording, is_an_instruction, stands_alone
from lamina.core.checks.shortlist import recurring
from lamina.core.layers.draft import parts
from lamina.core.layers.exercise import active_exercise, entries_of_the_exercise
from lamina.core.layers.journal.entries import JournalEntry, entries
from lamina.core.layers.lessons.model import LEARN_TAG, split_tag, without_correction_label
from lamina.core.layers.lessons.reading import raw_lessons
from lamina.core.layers.memory import Memory
from lamina.core.review.candidates.model import Candidate, Evidence, candidate_id
from lamina.core.review.candidates.targets import target_for
from lamina.core.review.candidates.verdicts import reviewed
from lamina.core.text.dates.relative import absolute_dates
from lamina.core.text.heading_hints import Hint, hint_of
from lamina.core.text.headings import Topic
from lamina.core.text.regex import regex
from lamina.core.text.words import fingerprint, fold
from lamina.core.workspace.layer import Layer

_LONGEST_LESSON = 500
CORRECTION_DAYS = 30
_CORRECTIONS = regex(r"\W*(?:user )?correc(?:tions|ciones)(?: del usuario)?\W*")
_PLACEHOLDER = regex(r"(?s)\[.*\]|\(.*\)|<.*>|\{.*\}|_.*_|\*[^*].*\*")


def session_of(entry: JournalEntry) -> str:
    """Return the name that identifies a journal entry's session."""
    return f"{entry.document.name} {entry.title if entry.heading else ''}".strip()


def from_journals(memory: Memory, unwritten: Sequence[Evidence]) -> Iterator[Candidate]:
    """Yield a candidate for each lesson that recurs in three sessions, counting the `unwritten` entry's."""
    open_entries = [entry for entry in entries(memory) if not entry.document.sensitivity.is_restricted]
    template = {
        fingerprint(item.text)
        for document in memory.documents(Layer.JOURNAL)
        for item in (document.page.items() if document.describes_its_folder else ())
    }
    seen = [*(each for entry in open_entries for each in lessons_of(entry)), *unwritten]
    seen = [each for each in seen if each.key not in template]
    verdicts, of_the_exercise = reviewed(memory), {session_of(entry) for entry in entries_of_the_exercise(memory)}
    of_the_exercise |= {each.session for each in unwritten if active_exercise(memory)}
    for indexes in recurring([each.text for each in seen], [each.session for each in seen]):
        group = tuple(seen[index] for index in indexes)
        is_accepted = any(each.key in verdicts.accepted for each in group)
        if is_accepted or all(each.sighting in verdicts.rejected for each in group):
            continue
        whole = [dated(each) for each in group if stands_alone(each.text) and len(each.text) <= LONGEST_RULE]
        if len(whole) == len(group) or any(map(is_an_instruction, whole)):
            rules = (best_wording(whole),)
            layer = Layer.SKILL if all(each.session in of_the_exercise for each in group) else Layer.FACTS
            name = candidate_id("journals", group[0].key)
            yield Candidate(name, "journals", rules, target_for(memory, layer, rules, ""), group, covers=group)


def from_the_exercise(memory: Memory, unwritten: Sequence[Evidence]) -> Iterator[Candidate]:
    """Yield a candidate for the skill from each lesson learned during the active exercise."""
    by_lesson: dict[str, list[tuple[str, Evidence]]] = defaultdict(list)
    for each in unwritten if active_exercise(memory) else ():
        by_lesson[each.key].append(("", each))
    for entry in reversed(entries_of_the_exercise(memory)):
        for item in entry.items[Topic.LEARNED] if not entry.document.sensitivity.is_restricted else ():
            each = sighting(entry, item.start + 1, item.text)
            by_lesson[each.key].append((split_tag(item.text)[0] or "", each))
    for key, found in by_lesson.items():
        seen, category = tuple(each for _, each in found), max(category for category, _ in found)
        rules = (dated(seen[0]),)
        target = target_for(memory, Layer.SKILL, rules, category)
        yield Candidate(candidate_id("exercise", key), "exercise", rules, target, seen, category, seen)


def recent_corrections(memory: Memory) -> Iterator[Evidence]:
    """Yield the corrections that recent journal entries mark as such, and that the learnings lack."""
    captured = {lesson.key for lesson in raw_lessons(memory)}
    # Counted from the last entry, so that a break in the work does not age a correction.
    newest = min(clock.today(), max((entry.date for entry in entries(memory) if entry.date), default=clock.today()))
    for entry in reversed(entries(memory)):
        is_recent = entry.date is not None and (newest - entry.date).days <= CORRECTION_DAYS
        if not is_recent or entry.document.sensitivity.is_restricted:
            continue
        page = entry.document.page
        for part in parts(page, entry.start, entry.stop):
            is_listed = bool(_CORRECTIONS.fullmatch(fold(part.title)))
            for item in page.items(part.body, part.stop):
                each = sighting(entry, item.start + 1, item.text)
                is_one = (is_listed or each.corrects) and item.marker and len(item.text) <= _LONGEST_LESSON
                if is_one and each.key not in captured and stands_alone(each.text):
                    yield each._replace(corrects=True)


def sighting(entry: JournalEntry, line: int, text: str) -> Evidence:
    """Build the evidence for one line of a journal entry."""
    lesson = without_correction_label(untagged := split_tag(text)[1])
    return Evidence(entry.document.name, line, lesson, entry.date, session_of(entry), lesson != untagged)


def dated(evidence: Evidence) -> str:
    """Return the evidence's text with relative dates made absolute, counting from the day it was written."""
    return absolute_dates(evidence.text, evidence.day) if evidence.day else evidence.text


def lessons_of(entry: JournalEntry) -> list[Evidence]:
    """Return the lessons of a journal entry, cached."""
    if (key := (lessons_of, entry.start, entry.stop)) not in entry.document.derived:
        entry.document.derived[key] = _read_lessons(entry)
    found: list[Evidence] = entry.document.derived[key]
    return found


def _read_lessons(entry: JournalEntry) -> list[Evidence]:
    """Return the items that an entry itself calls lessons, by their heading or a `[LEARN]` tag."""
    page, found = entry.document.page, {}
    for part in parts(page, entry.start, entry.stop):
        is_listed = part.topic is Topic.LEARNED or hint_of(part.title) is Hint.LESSONS
        for item in page.items(part.body, part.stop):
            is_prose = not item.text.startswith(("|", "```", ">")) and len(item.text) <= _LONGEST_LESSON
            is_filled_in = item.checked is None and not _PLACEHOLDER.fullmatch(item.text)
            if is_prose and is_filled_in and (is_listed or LEARN_TAG.match(item.text)):
                found[fingerprint(item.text)] = sighting(entry, item.start + 1, item.text)
    return list(found.values())
