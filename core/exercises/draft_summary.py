"""The first draft of an exercise's summary, from its journal entries, its sessions and the lessons captured since."""

from collections.abc import Iterator
from typing import NamedTuple

from lamina.core.checks.compare import essence
from lamina.core.checks.lesson_form import stands_alone
from lamina.core.drafting.compose import compose_draft
from lamina.core.drafting.exchanges import quotable_exchanges
from lamina.core.layers.exercise import Exercise, entries_of_the_exercise, exercise_record, loaded_exercise
from lamina.core.layers.lessons.model import split_tag, without_correction_label
from lamina.core.layers.lessons.reading import raw_lessons
from lamina.core.layers.memory import Memory
from lamina.core.layers.summary import SummaryPart, summary_in
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.personal_text import why_personal
from lamina.core.review.candidates.from_journals import dated, sighting
from lamina.core.review.candidates.verdicts import reviewed
from lamina.core.sessions.library import Library
from lamina.core.text.headings import Topic
from lamina.core.text.regex import regex
from lamina.core.text.words import fingerprint, fold, plain

_SESSIONS_READ = 60
_AN_ERROR = regex(
    r"^\W*(?:never|don'?t|do not|avoid|beware|nunca|no|evita\w*|cuidado|ojo)\b"
    r"|\b(?:forg[eo]t\w*|mistak\w+|bugs?|wrong\w*|crash\w*|fail\w*|breaks?|broke\w*|\w*errors?|overflow\w*|confus\w+"
    r"|off.by.one|silently|by accident|infinite|forever|skips?|mixed up"
    r"|olvid\w+|errores|fall[aoó]\w*|rompe\w*|confund\w+|equivoc\w+|infinit[oa])\b"
)
_AN_APPROACH = regex(
    r"^\W*(?:always|first|start|begin|write|use|try|check|test|draw|sketch|trace|print|ask|break|split|prefer|keep|make"
    r"|read|run|think|name|explain|work|solve|when stuck|before|to \w+"
    r"|siempre|primero|empieza|escribe|usa|prueba|comprueba|dibuja|pregunta|divide|antes de|para \w+r"
    r"|empezar|escribir|usar|probar|dibujar)\b"
    r"|\b(?:helps?|helped|worked (?:well|best)|easier|step by step|by hand|on paper|ayuda|ayudo|paso a paso|a mano)\b"
)


class Drafted(NamedTuple):
    """A draft of an exercise's summary, and where it came from."""

    summary: dict[SummaryPart, list[str]]
    source: str
    """Where it came from, in a few words."""


def draft_summary(memory: Memory, library: Library | None = None) -> Drafted:
    exercise, earlier = loaded_exercise(memory), memory.find(exercise_record(memory).summary)
    summary = summary_in(earlier.page) if earlier else {part: [] for part in SummaryPart}
    journal = list(_lessons_from_journal(memory))
    talk, sessions = _lessons_from_sessions(
        memory, exercise, library or Library(memory.workspace), [t for t, _ in journal]
    )
    captured = [
        (lesson.rule, lesson.correction is not None)
        for lesson in raw_lessons(memory)
        if lesson.date and lesson.date > exercise.loaded.date() and not lesson.document.sensitivity.is_restricted
    ]
    seen = {essence(text) for texts in summary.values() for text in texts}
    for text, corrects in (*journal, *talk, *captured):
        if essence(text) not in seen and not why_personal(text) and fingerprint(text) not in reviewed(memory).rejected:
            seen.add(essence(text))
            summary[SummaryPart.ERRORS if corrects else part_for(text)].append(text)
    entries = len(entries_of_the_exercise(memory))
    sources = [
        tr("its earlier summary") if earlier else "",
        tr_count("{count:,} journal entry", "{count:,} journal entries", entries) if entries else "",
        tr_count("{count:,} session", "{count:,} sessions", sessions) if sessions else "",
    ]
    return Drafted(summary, tr(" and ").join(filter(None, sources)))


def part_for(text: str) -> SummaryPart:
    """Guess from its wording which part of the summary a lesson belongs in."""
    folded = fold(plain(text))
    is_an_approach = _AN_APPROACH.search(folded)
    if is_an_approach and is_an_approach.start() == 0:
        return SummaryPart.PATTERNS
    if _AN_ERROR.search(folded):
        return SummaryPart.ERRORS
    return SummaryPart.PATTERNS if is_an_approach else SummaryPart.CONCEPTS


def _lessons_from_journal(memory: Memory) -> Iterator[tuple[str, bool]]:
    """Yield (text, is a correction) for the exercise's lessons, and for decisions that are a way of working."""
    for entry in entries_of_the_exercise(memory):
        for topic in (Topic.LEARNED, Topic.DECISIONS) if not entry.document.sensitivity.is_restricted else ():
            for each in (sighting(entry, item.start + 1, item.text) for item in entry.items[topic]):
                if topic is Topic.LEARNED or (part_for(each.text) is SummaryPart.PATTERNS and stands_alone(each.text)):
                    yield dated(each), each.corrects


def _lessons_from_sessions(
    memory: Memory, exercise: Exercise, library: Library, told: list[str]
) -> tuple[list[tuple[str, bool]], int]:
    """Return (text, is a correction) for the lessons in the exercise's sessions, and the number of sessions."""
    listing = library.listing(since_ns=int(exercise.loaded.timestamp() * 1e9), limit=_SESSIONS_READ)
    recent = [each for each in listing if not each.summary.is_scripted]
    exchanges = [
        exchange
        for exchange in quotable_exchanges(memory, (library.session(each) for each in reversed(recent)))
        if (end := exchange.block.last_moment) is not None and end >= exercise.loaded
    ]
    sessions = list(dict.fromkeys(exchange.session for exchange in exchanges))
    by_session = ([each for each in exchanges if each.session == session] for session in sessions)
    lines = (line for own in by_session for line in compose_draft((), own, told))
    findings = [line for line in lines if line.topic is Topic.LEARNED]
    return [(without_correction_label(split_tag(each.text)[1]), each.corrects) for each in findings], len(sessions)
