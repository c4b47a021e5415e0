"""Applies a checked answer to the skill. What it leaves alone is not touched, and replaced words are archived."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.layers import skill_outline as outline
from lamina.core.layers.archive import add_retired
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import inert
from lamina.core.layers.skill_outline import Topic
from lamina.core.layers.summary import SummaryPart
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.sensitivity import sensitivity_of
from lamina.core.skills.distil_check import Distilled, Edit, EditKind
from lamina.core.skills.lessons import SkillLesson
from lamina.core.skills.move_out import movable_parts, shortening, stage_moves, staging_for, with_edits
from lamina.core.skills.wording import starts_a_block, with_times
from lamina.core.text.editing import bullets
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import remove_lines
from lamina.core.text.words import plain, shorten


class _Filing(NamedTuple):
    """Some lessons, the words that stand for them from now on, and the topic that those go under."""

    old: tuple[SkillLesson, ...]
    texts: tuple[str, ...]
    title: str


def plan_distil(memory: Memory, distilled: Distilled, accepted: Collection[Edit]) -> ChangeSet:
    """Plan to refile the lessons as the answer says, with only the `accepted` changes to their words."""
    skill, page = distilled.skill, distilled.page
    staging, path, language = staging_for(memory, skill, page), skill.file.path, outline.language_of(memory, page)
    staging.write(path, _refiled(page, list(_filings(distilled, accepted, language)), language))
    if replaced := [lesson.text for edit in distilled.edits if edit in accepted for lesson in edit.old]:
        lines = [f"## {clock.today()}", "", *bullets(replaced)]
        add_retired(staging, path, sensitivity_of(page), lines, clock.now())
    leaving = [each for each in movable_parts(memory, staging.page(path)) if each.topic.key in distilled.references]
    stage_moves(
        staging, memory, path, [each._replace(when=inert(distilled.references[each.topic.key])) for each in leaving]
    )
    _warn_of_each_doubt(staging, distilled, accepted)
    return shortening(staging, memory, skill)


def _filings(distilled: Distilled, accepted: Collection[Edit], language: str) -> Iterator[_Filing]:
    """Yield what becomes of each lesson, in the skill's order, and last what the answer adds."""
    edits = {lesson: edit for edit in accepted for lesson in edit.old}
    for lesson in sorted(distilled.homes, key=lambda each: each.start):
        if (edit := edits.get(lesson)) is None:
            yield _Filing((lesson,), (with_times(lesson.text, lesson.times, language),), distilled.homes[lesson])
        elif lesson == edit.old[0]:
            texts = [with_times(inert(text), 1 if at else edit.times, language) for at, text in enumerate(edit.new)]
            yield _Filing(edit.old, tuple(texts), edit.topic)
    for edit in (each for each in distilled.edits if each in accepted and not each.old):
        yield _Filing((), tuple(map(inert, edit.new)), edit.topic)


def _refiled(page: Markdown, filings: list[_Filing], language: str) -> str:
    """Return SKILL.md with each lesson under its topic. One that is there already keeps its place."""
    edits: list[tuple[int, int, list[str]]] = []
    arriving: dict[tuple[str, SummaryPart], list[str]] = defaultdict(list)
    topics: dict[str, Topic] = {}
    lists = {Topic(each.title).key for each in page.main_sections if outline.part_named(each.title)}
    for old, texts, title in filings:
        key = Topic(title).key
        lead = sorted(old, key=lambda each: not each.is_a_mistake)[:1]
        peers = [each for each in old if each.part is lead[0].part]
        stays = next((each for each in peers if key in lists or outline.topic_in(each.under).key == key), None)
        edits += [(each.start, each.stop, []) for each in old if each is not stays]
        if stays and texts != (with_times(stays.text, stays.times, language),):
            edits.append((stays.start, stays.stop, bullets([stays.boxed(each) for each in texts])))
        elif not stays and texts:
            named = [lead[0].boxed(_with_subheadings(page, lead[0], each, key)) for each in texts] if lead else texts
            arriving[key, lead[0].part if lead else SummaryPart.CONCEPTS] += named
        earlier = topics.get(key, Topic(inert(title)))
        days = [earlier.studied, *(each.topic.studied for each in old if each.topic)]
        topics[key] = earlier._replace(studied=max(filter(None, days), default=None))
    text = with_edits(page.text, edits)
    for (key, part), words in arriving.items():
        text = outline.with_lessons(Markdown(text), topics[key], part, words, language)
    for key in dict.fromkeys(key for key, _ in arriving):
        text = outline.with_date(Markdown(text), topics[key])
    return _without_emptied_headings(text, page)


def _with_subheadings(page: Markdown, lesson: SkillLesson, text: str, topic_key: str) -> str:
    """Start a lesson that moves with the author's own headings above it, since they are part of what it says."""
    above = [each.title for each in page.sections if each.start < lesson.start < each.stop]
    within = above[above.index(lesson.under) + 1 :]
    own = [each.rstrip(":") for each in within if not outline.part_named(each) and Topic(each).key != topic_key]
    return ": ".join(own) + (":\n\n" if starts_a_block(text) else ": ") + text if own else text


def _without_emptied_headings(text: str, before: Markdown) -> str:
    """Take out the topics, and the headings within them, that have nothing left. One that was bare before stays."""
    page = Markdown(text)
    bare = {each.title for each in before.sections if before.content_stop(each.body, each.stop) == each.body}
    for topic in reversed(outline.topic_sections(page)):
        for section in reversed(page.sections_in(topic.start, topic.stop)):
            (now,) = page.sections_in(section.start, section.body)
            if page.content_stop(now.body, now.stop) == now.body and now.title not in bare:
                page = Markdown(remove_lines(page.text, now.start, now.body))
    return page.text


def _warn_of_each_doubt(staging: Staging, distilled: Distilled, accepted: Collection[Edit]) -> None:
    path = distilled.skill.file.path
    for edit in (each for each in distilled.edits if each.doubt):
        words = shorten(plain(edit.old[0].text if edit.old else edit.new[0]), 100)
        if edit in accepted:
            outcome = tr("{id} “{words}” goes as Claude says.", id=edit.id, words=words)
        elif edit.kind is EditKind.ADDED:
            outcome = tr("{id} “{words}” is not added.", id=edit.id, words=words)
        else:
            outcome = tr("{id} “{words}” is kept.", id=edit.id, words=words)
        staging.warn("unsupported", path, f"{outcome} {edit.doubt}", edit.old[0].start + 1 if edit.old else 1)
    if distilled.unknown:
        message = tr_count(
            "has no lesson for {count:,} ID in the answer",
            "has no lessons for {count:,} IDs in the answer",
            len(distilled.unknown),
        )
        staging.warn("unsupported", path, message)
