"""Where things are in a skill: its topics, and under each the concepts, the mistakes and the patterns."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from lamina.core.layers.memory import Memory
from lamina.core.layers.skill_words import skill_language, skill_words
from lamina.core.layers.summary import SummaryPart, heading
from lamina.core.text.editing import append, bullets, footer_start
from lamina.core.text.language import detect
from lamina.core.text.markdown import Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.text.splice import insert_block, splice
from lamina.core.text.words import fold, plain

_TOPICS = regex(r"^\W*(?:topics|temas)\W*$")
_MOVED = regex(r"^\W*(?:earlier topics|temas anteriores)\W*$")
_RESOURCES = regex(r"^[\W\d]*(?:\w+ )?(?:resources|references|recursos|referencias)\b")
_WHEN_TO_USE = regex(r"when to use|cuando usar")
_PARTS = {
    SummaryPart.ERRORS: regex(
        r"red flags|senales de alerta|banderas rojas|\b(?:mistakes|pitfalls|gotchas)\b|common errors|errors found"
        r"|errores (?:comunes|frecuentes|tipicos|encontrados)|^\W*(?:errors|errores|fallos|trampas)\W*$"
    ),
    SummaryPart.PATTERNS: regex(r"teaching patterns|patterns learned|patrones (?:de ensenanza|aprendidos)"),
    SummaryPart.CONCEPTS: regex(
        r"core knowledge|key concepts|conceptos clave|conocimientos? (?:esencial|clave|central)"
    ),
}
_DATED = regex(r"(.*\S) \((\d{4}-\d\d-\d\d)\)$")


class Topic(NamedTuple):
    """A topic's title, and the day when it was last studied, if that is known."""

    title: str
    studied: date | None = None

    @property
    def key(self) -> str:
        """What two spellings of one title share."""
        return fold(plain(self.title)).rstrip(".:")

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.studied})" if self.studied else self.title


def topic_in(title: str) -> Topic:
    """Read a topic's heading."""
    with suppress(ValueError):
        if dated := _DATED.match(title):
            return Topic(dated[1], date.fromisoformat(dated[2]))
    return Topic(title)


def part_named(title: str) -> SummaryPart | None:
    """Return the kind of lesson that a heading announces, if it announces one."""
    return next((part for part, names in _PARTS.items() if names.search(fold(title))), None)


def subsections(page: Markdown, section: Section) -> list[Section]:
    """Return the sections directly under this one."""
    found: list[Section] = []
    for each in page.sections_in(section.body, section.stop):
        if not found or each.start >= found[-1].stop:
            found.append(each)
    return found


def topic_sections(page: Markdown) -> list[Section]:
    """Return the topics in a SKILL.md: the subsections of Topics, and of Core Knowledge."""
    return [each for holder in _holders(page) for each in subsections(page, holder)]


def is_signpost(section: Section) -> bool:
    """True for a main section that says when to use the skill or where its files are, and so holds no lessons."""
    return any(each.search(fold(section.title)) for each in (_WHEN_TO_USE, _RESOURCES, _MOVED))


def language_of(memory: Memory, page: Markdown) -> str:
    """Return the language to write in a skill. Its topics have no say, so no lesson can change it."""
    end = min((each.start for each in topic_sections(page)), default=len(page.lines))
    return skill_language(detect("\n".join(page.lines[:end])) or memory.language)


def section_of(page: Markdown, topic: Topic) -> Section | None:
    return next((each for each in topic_sections(page) if topic_in(each.title).key == topic.key), None)


def topic_for_lesson(page: Markdown, named: Sequence[Topic], likeliest: Section | None) -> Topic | None:
    """Return a lesson's topic, which may be a new one. None if the skill has no topics, or a better place for it."""
    if known := next((each for each in named if section_of(page, each)), None):
        return known
    if not any(_TOPICS.search(fold(each.title)) for each in page.main_sections):
        return None
    is_anothers = likeliest and any(each.start < likeliest.start < each.stop for each in topic_sections(page))
    return next(iter(named), Topic("General") if is_anothers or not likeliest else None)


def with_lessons(page: Markdown, topic: Topic, part: SummaryPart, texts: Sequence[str], language: str) -> str:
    """Return SKILL.md with lessons added to a topic. Each heading that they need is added first."""
    if not _holders(page):
        page = _with_main_section(page, skill_words(language).topics)
    if not section_of(page, topic):
        page = _with_subsection(page, _holders(page)[0], topic.heading)
    section = section_of(page, topic)
    assert section
    if part is not SummaryPart.CONCEPTS:
        if not _list_of(page, section, part):
            page = _with_subsection(page, section, heading(part, language))
        section = _list_of(page, page.sections_in(section.start, section.body)[0], part) or section
    else:
        section = _list_of(page, section, part) or section
    return _with_items(page, section, texts)


def with_date(page: Markdown, topic: Topic) -> str:
    """Return SKILL.md with the day in a topic's heading brought up to date, if it has that topic."""
    if (section := section_of(page, topic)) is None:
        return page.text
    dated = topic_in(section.title)._replace(studied=topic.studied).heading
    line = page.lines[section.start].replace(section.title, dated, 1)
    return splice(page.text, section.start, section.start + 1, [line])


def with_moved_topics(page: Markdown, pointers: Sequence[str], language: str) -> str:
    """Return SKILL.md with these lines added to its list of the topics that are in references."""
    if not any(_MOVED.search(fold(each.title)) for each in page.main_sections):
        page = _with_main_section(page, skill_words(language).earlier_topics)
    return _with_items(page, next(each for each in page.main_sections if _MOVED.search(fold(each.title))), pointers)


def end_of(page: Markdown, section: Section, stop: int) -> int:
    """Return where a section's text ends before `stop`, without blank lines, rules and the file's footer."""
    return page.content_stop(section.body, max(section.body, min(stop, footer_start(page))))


def _holders(page: Markdown) -> list[Section]:
    """Return the main sections that hold topics, first the one that takes new ones."""
    named = [each for each in page.main_sections if _TOPICS.search(fold(each.title))]
    return named + [each for each in page.main_sections if part_named(each.title) is SummaryPart.CONCEPTS]


def _list_of(page: Markdown, topic: Section, part: SummaryPart) -> Section | None:
    return next((each for each in subsections(page, topic) if part_named(each.title) is part), None)


def _with_main_section(page: Markdown, title: str) -> Markdown:
    """Add a section at the end, but above the ones that list the skill's files."""
    at = footer_start(page)
    for section in reversed(page.main_sections):
        if not any(each.search(fold(section.title)) for each in (_RESOURCES, _MOVED)):
            break
        at = section.start
    level = page.main_sections[0].level if page.main_sections else 2
    return Markdown(_with_block(page, page.content_stop(page.body_start, at), [f"{'#' * level} {title}"]))


def _with_subsection(page: Markdown, section: Section, title: str) -> Markdown:
    level = min((each.level for each in subsections(page, section)), default=section.level + 1)
    return Markdown(_with_block(page, end_of(page, section, section.stop), [f"{'#' * level} {title}"]))


def _with_items(page: Markdown, section: Section, texts: Sequence[str]) -> str:
    """Add items below all of a section's own text, so that none comes between a lesson and its code."""
    at, items = end_of(page, section, section.own_stop), list(page.items(section.body, section.own_stop))
    closed = [f"{text}\n{fence}" if (fence := Markdown(text).open_fence) else text for text in texts]
    last = next((each for each in items if each.marker and each.stop == at), None)
    if last and not (page.open_fence and at == len(page.lines)):
        return splice(page.text, at, at, bullets(closed, last))
    return _with_block(page, at, bullets(closed))


def _with_block(page: Markdown, at: int, block: Sequence[str]) -> str:
    return append(page.text, block) if at == len(page.lines) else insert_block(page.text, at, block)
