"""Shortens a skill with no model: whole topics move to references, each behind a line that says when to open it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.errors import UserError
from lamina.core.layers import skill_outline as outline
from lamina.core.layers.ignored_text import exposed, ignore_if_sources_are
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import Skill, references_folder, skill_name
from lamina.core.layers.skill_outline import Topic
from lamina.core.layers.skill_words import skill_words
from lamina.core.layers.summary import SummaryPart, heading
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.credentials import find_credentials
from lamina.core.privacy.sensitivity import sensitivity_of
from lamina.core.skills.lessons import SkillLesson, file_name_for, lessons_in
from lamina.core.skills.wording import with_times, without_times
from lamina.core.text import links
from lamina.core.text.editing import append, bullets
from lamina.core.text.markdown import Kind, Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.text.splice import remove_lines, splice
from lamina.core.text.words import keywords, plain

# Enough room for many more exercises, with the recent ones still at hand.
_AIM = 0.7
_WORTH_MOVING = 4
_CUES = 6
_WORD = regex(r"[^\W\d_]{4,}")
_STRESSED = regex(r"\*\*([^*`\n]{2,40}?):?\*\*")


class Movable(NamedTuple):
    """A topic, or another part of SKILL.md, that can move to a reference."""

    topic: Topic
    spans: tuple[tuple[int, int], ...]
    body: tuple[str, ...]
    """Its lines, as the reference will have them."""
    is_a_topic: bool = True
    """Anything else may be an instruction, so it moves last, and its heading stays with the pointer under it."""
    when: str = ""
    """When to open it, if a model has said so."""

    @property
    def saves(self) -> int:
        """About how many lines shorter the skill is without it."""
        return sum(stop - start for start, stop in self.spans) - 1


def movable_parts(memory: Memory, page: Markdown) -> list[Movable]:
    """Return all that can move, in the order that it should: topics from the oldest, then the rest from the longest."""
    sections, language = outline.topic_sections(page), outline.language_of(memory, page)
    topics = [
        Movable(outline.topic_in(each.title), ((each.start, stop),), _body(page, each, stop))
        for each in sections
        if (stop := outline.end_of(page, each, each.stop)) > each.body
    ]
    loose = [each for each in lessons_in(memory, page) if not each.is_filed]
    for topic in dict.fromkeys(each.topic for each in loose if each.topic):
        own = [each for each in loose if each.topic == topic]
        topics.append(Movable(topic, tuple((each.start, each.stop) for each in own), _listed(own, language)))
    rest = (each for each in _other_parts(page, sections, loose) if each.saves >= _WORTH_MOVING)
    return [
        *sorted(topics, key=lambda each: each.topic.studied or date.min),
        *sorted(rest, key=lambda each: -each.saves),
    ]


def suggested_moves(page: Markdown, parts: Sequence[Movable], budget: int, *, unasked: bool = False) -> list[Movable]:
    """Return as many as bring the skill well under its budget. Unasked, what is no topic moves only if it must."""
    chosen, lines = [], len(page.lines) + _WORTH_MOVING
    for part in parts if len(page.lines) > budget * _AIM else ():
        if lines > (budget if unasked and not part.is_a_topic else budget * _AIM):
            chosen.append(part)
            lines -= part.saves
    # A long section may have made room for the latest topics to stay after all.
    for part in reversed([] if all(each.is_a_topic for each in chosen) else chosen[:]):
        if lines + part.saves <= budget * _AIM:
            chosen.remove(part)
            lines += part.saves
    return chosen


def lines_to_aim_for(memory: Memory) -> int:
    return int(memory.workspace.config.budgets.skill_lines * _AIM)


def plan_moves(memory: Memory, skill: Skill, page: Markdown, parts: Sequence[Movable]) -> ChangeSet:
    """Plan to move these parts to the references. `page` is the skill as it was when they were chosen."""
    staging = staging_for(memory, skill, page)
    stage_moves(staging, memory, skill.file.path, parts)
    return shortening(staging, memory, skill)


def staging_for(memory: Memory, skill: Skill, page: Markdown) -> Staging:
    """Start a plan to shorten a skill. Raises UserError if it is no longer this page."""
    staging = Staging(memory.workspace)
    staging.reach(skill.folder)
    if staging.text(skill.file.path) != page.text:
        raise UserError(tr("{path} has changed.", path=skill.file.name), hint=tr("Choose again."))
    return staging


def shortening(staging: Staging, memory: Memory, skill: Skill) -> ChangeSet:
    """Return the checked change set of a plan to shorten a skill."""
    name, lines = skill_name(memory.read(skill.file)), len(staging.page(skill.file.path).lines)
    title = tr_count("Distil {name} to {count:,} line", "Distil {name} to {count:,} lines", lines, name=name)
    return checked_change_set(staging, memory, title)


def stage_room(staging: Staging, memory: Memory, skill: Path, current: Topic) -> None:
    """Move the oldest topics out, but never the current one, if the staged skill is over its budget."""
    page, budget = staging.page(skill), memory.workspace.config.budgets.skill_lines
    if len(page.lines) <= budget:
        return
    parts = [each for each in movable_parts(memory, page) if each.topic.key != current.key]
    if chosen := suggested_moves(page, parts, budget, unasked=True):
        stage_moves(staging, memory, skill, chosen)
        message = tr_count(
            "would pass its budget, so {count:,} topic moves to its references",
            "would pass its budget, so {count:,} topics move to its references",
            len(chosen),
        )
        staging.warn("budget", skill, message)


def stage_moves(staging: Staging, memory: Memory, skill: Path, parts: Sequence[Movable]) -> None:
    """Move parts of the staged SKILL.md to its references."""
    page = staging.page(skill)
    if parts and sensitivity_of(page).is_restricted:
        name = memory.workspace.name_of(skill)
        raise UserError(tr("{path} is restricted, and its references would not be.", path=name))
    language, everywhere = outline.language_of(memory, page), Counter(_words(page.lines))
    edits: list[tuple[int, int, list[str]]] = []
    listed = []
    for part in parts:
        target = _stage_reference(staging, skill, part, language)
        link = f"[{_label(part.topic)}]({target.relative_to(skill.parent).as_posix()})"
        when = part.when or _when_to_open(part, everywhere, language)
        pointer = [] if link in page.text else [f"{link}: {skill_words(language).open_when} {when}"]
        listed += pointer if part.is_a_topic else []
        in_place = [] if part.is_a_topic else bullets(pointer)
        edits += [(*span, in_place if span == part.spans[0] else []) for span in part.spans]
    text = with_edits(page.text, edits)
    staging.write(skill, outline.with_moved_topics(Markdown(text), listed, language) if listed else text)


def with_edits(text: str, edits: Iterable[tuple[int, int, list[str]]]) -> str:
    """Replace or remove spans of lines, which do not overlap."""
    for start, stop, new in sorted(edits, reverse=True):
        text = splice(text, start, stop, new) if new else remove_lines(text, start, stop)
    return text


def _stage_reference(staging: Staging, skill: Path, part: Movable, language: str) -> Path:
    target = references_folder(skill.parent) / skill_words(language).topics_folder / file_name_for(part.topic.title)
    if staging.exists(target) and (
        exposed(staging.workspace, [skill], target) or sensitivity_of(staging.page(target)).is_restricted
    ):
        target = staging.free_path(target)
    body = links.moved(list(part.body), skill.parent.as_posix(), target.parent.as_posix())
    staging.write(target, append(staging.text(target), [f"# {part.topic.heading}", "", *body]))
    ignore_if_sources_are(staging, [skill], target)
    return target


def _other_parts(page: Markdown, topics: Sequence[Section], loose: Sequence[SkillLesson]) -> Iterator[Movable]:
    """Yield the lists of lessons that have no topic, and the author's own sections, by subsection if they have any."""
    for main in (each for each in page.main_sections if not outline.is_signpost(each)):
        for section in (main, *(each for each in outline.subsections(page, main) if each not in topics)):
            stop = outline.end_of(page, section, section.own_stop if section is main else section.stop)
            own = [each for each in loose if section.body <= each.start < stop]
            title = Topic(section.title)
            if any(each.topic for each in own) or (section is main and outline.part_named(main.title)):
                spans = tuple((each.start, each.stop) for each in own if not each.topic)
                yield Movable(title, spans, tuple(_lines_of(page, spans)), is_a_topic=False)
            elif own:
                start = next(at for at in range(section.body, stop) if page.lines[at].strip())
                yield Movable(title, ((start, stop),), _body(page, section, stop), is_a_topic=False)


def _lines_of(page: Markdown, spans: Sequence[tuple[int, int]]) -> Iterator[str]:
    for start, stop in spans:
        yield from page.lines[start - (start > spans[0][0] and not page.lines[start - 1].strip()) : stop]


def _body(page: Markdown, section: Section, stop: int) -> tuple[str, ...]:
    """Return a section's lines, with its subsections as they would be under a title of the first level."""
    lines = page.lines[section.body : stop]
    for inner in page.sections_in(section.body, stop):
        lines[inner.start - section.body] = lines[inner.start - section.body].replace("#", "", section.level - 1)
    return tuple(lines[next(at for at, line in enumerate(lines) if line.strip()) :])


def _listed(lessons: Sequence[SkillLesson], language: str) -> tuple[str, ...]:
    """Write out lessons from the skill's general lists as one topic."""
    lines: list[str] = []
    for part in SummaryPart:
        if texts := [each.boxed(with_times(each.text, each.times, language)) for each in lessons if each.part is part]:
            lines += ["", f"## {heading(part, language)}", "", *bullets(texts)]
    return tuple(lines[1:])


def _when_to_open(part: Movable, everywhere: Counter[str], language: str) -> str:
    """Name a topic with the terms that it stresses, then the words that are commonest in it and rare elsewhere."""
    page = Markdown("\n".join(part.body))
    prose = [without_times(line)[0] for line, kind in zip(page.lines, page.kinds, strict=True) if kind is Kind.TEXT]
    own, named = Counter(_words(prose)), keywords(part.topic.title)
    typical = sorted(own, key=lambda word: (-(own[word] ** 2) / max(own[word], everywhere[word]), -len(word)))
    cues: list[str] = []
    for cue in (*_STRESSED.findall("\n".join(prose)), *typical):
        if len(cues) < _CUES and not keywords(cue) <= named:
            cues.append(cue)
            named |= keywords(cue)
    listed = f" ({', '.join(cues)})"
    # In a topic on passwords, a row of its words can look like one, and that would stop the whole change.
    about = _label(part.topic) + (listed if cues and not find_credentials(listed) else "")
    return skill_words(language).about.format(subject=about)


def _words(lines: Sequence[str]) -> list[str]:
    return _WORD.findall("\n".join(lines).lower())


def _label(topic: Topic) -> str:
    return plain(topic.title).replace("[", "(").replace("]", ")")
