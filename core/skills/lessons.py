"""Reads a skill's lessons, each with its topic, from SKILL.md and from the references that topics have moved to."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.exercise import exercise_record
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import references_folder
from lamina.core.layers.skill_outline import Topic, end_of, is_signpost, part_named, topic_in, topic_sections
from lamina.core.layers.skill_words import SKILL_WORDS, skill_words
from lamina.core.layers.summary import SummaryPart
from lamina.core.skills.wording import exact_words, starts_a_block, without_times
from lamina.core.text.dates.parse import parse_moment
from lamina.core.text.markdown import Item, Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.text.safe_names import safe_part
from lamina.core.text.words import slug
from lamina.core.workspace.layer import Layer

_POINTER = regex(r"\[.*\]\(referenc.*\): (?:open when|abrir cuando) |(?:More in|Más en) \[referenc")


class SkillLesson(NamedTuple):
    """One lesson with its code, formulas and tables, and the lines that it is on."""

    text: str
    times: int
    part: SummaryPart
    topic: Topic | None
    """The topic that it is under, or else the exercise that it is known to come from."""
    under: str
    """The title of its topic's section, or of the main section that it is in."""
    start: int
    stop: int
    is_filed: bool
    """It is under its topic's heading, and not in a list for the whole skill."""
    checked: bool | None
    """Whether its checkbox is ticked, or None if it has none."""

    def boxed(self, text: str) -> str:
        """Return words that stand for this lesson, after its checkbox if it has one."""
        return text if self.checked is None else f"[{'x' if self.checked else ' '}] {text}"

    @property
    def is_a_mistake(self) -> bool:
        return self.part is SummaryPart.ERRORS

    @property
    def is_learned(self) -> bool:
        """False for what tells Claude how to work: Teaching Patterns, and the sections that the author made up."""
        return self.topic is not None or part_named(self.under) in (SummaryPart.CONCEPTS, SummaryPart.ERRORS)


class Found(NamedTuple):
    """A lesson, and the file that has it."""

    document: Document
    lesson: SkillLesson


def lessons_in(memory: Memory, page: Markdown) -> list[SkillLesson]:
    """Return the lessons in a SKILL.md, in order."""
    topics = topic_sections(page)
    found: list[SkillLesson] = []
    for main in (each for each in page.main_sections if not is_signpost(each)):
        own = [each for each in topics if main.start < each.start < main.stop]
        found += _lessons_under(memory, page, main._replace(stop=own[0].start) if own else main, None)
        for section in own:
            found += _lessons_under(memory, page, section, topic_in(section.title))
    return found


def every_lesson(memory: Memory, skill: Path) -> list[Found]:
    """Return the lessons in a skill's SKILL.md, then those that have moved to its references."""
    main = memory.at(skill)
    if main is None:
        return []
    found = [Found(main, each) for each in lessons_in(memory, main.page)]
    references = references_folder(skill.parent)
    folders = {references / words.topics_folder for words in SKILL_WORDS.values()}
    named_after_a_section = {references / file_name_for(each.title) for each in main.page.sections}
    for document in memory.open_documents(Layer.SKILL):
        if document.path.parent in folders or document.path in named_after_a_section:
            for section in (each for each in document.page.sections if each.level == 1):
                topic = topic_in(section.title)
                is_a_list = topic.studied is None and part_named(topic.title)
                lessons = _lessons_under(memory, document.page, section, None if is_a_list else topic)
                found += [Found(document, each) for each in lessons]
    return found


def file_name_for(title: str) -> str:
    return safe_part(f"{slug(title) or 'more'}.md")


def _lessons_under(memory: Memory, page: Markdown, section: Section, topic: Topic | None) -> Iterator[SkillLesson]:
    inner = page.sections_in(section.body, section.stop)
    for each in (section, *inner):
        titles = [above.title for above in inner if above.start <= each.start < above.stop][::-1]
        titles += [] if topic else [section.title]  # a topic may well be about errors
        part = next(filter(None, map(part_named, titles)), SummaryPart.CONCEPTS)
        for item in _whole_items(page, each):
            if _is_a_label(item):
                part = part_named(item.text) or part
            elif not _POINTER.match(item.text):
                text, times = without_times(item.text)
                origin = topic or _origin_of(memory, text)
                is_filed = topic is not None
                yield SkillLesson(
                    text, times, part, origin, section.title, item.start, item.stop, is_filed, item.checked
                )


def _whole_items(page: Markdown, section: Section) -> list[Item]:
    """Return a section's own items, each joined with the code, table or formula below it, or the list that it opens."""
    found: list[Item] = []
    opens_a_list = False
    for item in page.items(section.body, end_of(page, section, section.own_stop)):
        if found and (opens_a_list if item.marker else starts_a_block(item.text)):
            gap = "\n" * (1 + (item.start > found[-1].stop))
            text = found[-1].text + gap + "\n".join(page.lines[item.start : item.stop])
            found[-1] = found[-1]._replace(text=text, stop=item.stop)
        else:
            found.append(item)
            opens_a_list = not item.marker and item.text.rstrip("*").endswith(":") and not _is_a_label(item)
    return found


def _is_a_label(item: Item) -> bool:
    """True for a line such as "**Common mistakes:**", which stands for a heading."""
    is_one_phrase = not item.marker and "\n" not in item.text and len(item.text.split()) <= 4
    return is_one_phrase and part_named(item.text) is not None


def _origin_of(memory: Memory, text: str) -> Topic | None:
    """Return the exercise that gave the skill a lesson. One that is restricted goes by its number."""
    if (place := _places_in_the_archive(memory).get(exact_words(text))) is None:
        return None
    past = exercise_record(memory).archived[place]
    title, cleared = past.title, parse_moment(past.cleared)
    if memory.tag_of_shelf(past.shelf).is_restricted:
        title = skill_words(memory.language).exercise.format(number=place + 1)
    return Topic(title, cleared.date() if cleared else None)


@once
def _places_in_the_archive(memory: Memory) -> dict[tuple[str, ...], int]:
    """Return which archived exercise gave the skill each lesson, by the lesson's exact words."""
    archived = exercise_record(memory).archived
    return {exact_words(text): place for place, past in enumerate(archived) for text in past.added}
