"""Finishing an exercise: its summary is saved with the skill, and each lesson is offered to its topic."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.budget import Level, meter_for
from lamina.core.checks.clashes import Clash, find_clashes
from lamina.core.checks.gate import checked_change_set
from lamina.core.checks.resolve import Resolution, clashes_to_supersede, resolve_clashes
from lamina.core.checks.statements import Statement
from lamina.core.errors import UserError
from lamina.core.exercises.load_clear import stage_clear
from lamina.core.layers.archive import retire_removed_text
from lamina.core.layers.exercise import (
    entries_of_the_exercise,
    exercise_record,
    loaded_exercise,
    stage_record,
    staged_record,
)
from lamina.core.layers.exercise_topic import topic_of_the_exercise
from lamina.core.layers.ignored_text import ignore_if_sources_are
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import inert, new_skill_file, skill_path, with_pointer
from lamina.core.layers.skill_outline import Topic, language_of, with_date, with_lessons
from lamina.core.layers.skill_words import skill_words
from lamina.core.layers.summary import Summary, SummaryPart, summary_path, summary_text
from lamina.core.messages import tr
from lamina.core.privacy.credentials import mask
from lamina.core.review.candidates.model import Candidate, Evidence
from lamina.core.review.candidates.verdicts import record_verdict
from lamina.core.skills.lessons import Found, every_lesson
from lamina.core.skills.move_out import stage_room
from lamina.core.skills.repeats import Match, matches_for, stage_count
from lamina.core.skills.wording import exact_words, with_times, without_times
from lamina.core.text.dates.relative import absolute_dates
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import carry_over
from lamina.core.text.words import plain, shorten
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.records import EXERCISE_RECORD


class LessonChoice(StrEnum):
    ADD = "add"
    MERGE = "merge"
    """What is stored stands for both, and a mistake is counted once more."""
    SUPERSEDE = "supersede"
    SKIP = "skip"
    """It stays in the summary only."""


class LessonProposal(NamedTuple):
    """A lesson from the summary that is offered to the skill, with what the skill already says of it."""

    part: SummaryPart
    text: str
    section: str
    """The title of the topic that it goes under."""
    clashes: Sequence[Clash]
    matches: Sequence[Match]
    """The skill's lessons on the subject. Merging is with the first."""
    is_counted: bool = False
    """This exercise was finished before with the same words, so they are not counted again."""

    @property
    def check(self) -> str:
        """The kind of the first clash (duplicate, similar or contradiction), or ""."""
        return self.clashes[0].check if self.clashes else ""

    @property
    def repeats(self) -> Found | None:
        """The stored mistake that merging this one would count."""
        closest = self.matches[0].found if self.matches and self.part is SummaryPart.ERRORS else None
        return closest if closest and closest.lesson.is_a_mistake and not self.is_counted else None

    @property
    def suggested(self) -> LessonChoice:
        """The default choice. Only a person says that two wordings are one mistake, or resolves a contradiction."""
        if self.check == "similar" and self.part is not SummaryPart.ERRORS:
            own = exact_words(self.text)
            if exact_words(self.clashes[0].stored.text)[: len(own)] == own:
                return LessonChoice.MERGE
        return {"duplicate": LessonChoice.MERGE, "contradiction": LessonChoice.SKIP}.get(self.check, LessonChoice.ADD)

    def allows(self, choice: LessonChoice) -> bool:
        """True if this choice is open for this lesson."""
        if choice is LessonChoice.MERGE:
            return self.check != "contradiction" and bool(self.matches)
        return choice is not LessonChoice.SUPERSEDE or bool(self.clashes)


Decision = tuple[LessonProposal, LessonChoice]


def proposals_for(memory: Memory, summary: Summary) -> list[LessonProposal]:
    """Return a proposal for each distinct lesson of the summary, with what the skill already says of it."""
    stored, topic = every_lesson(memory, skill_path(memory)), topic_of_the_exercise(memory)
    earlier = memory.find(exercise_record(memory).summary)
    counted = {exact_words(item.text) for item in earlier.page.items()} if earlier else set()
    found: dict[tuple[str, ...], LessonProposal] = {}
    for part, texts in _with_absolute_dates(summary).items():
        for text, _ in map(without_times, texts):
            matches, words = matches_for(inert(text), part, stored), exact_words(text)
            clashes = _clashes(memory, text, part, matches)
            found.setdefault(words, LessonProposal(part, text, topic.title, clashes, matches, words in counted))
    return list(found.values())


def plan_finish(memory: Memory, summary: Summary, decisions: Sequence[Decision], *, clear: bool = False) -> ChangeSet:
    """Plan to save the exercise's summary and add the chosen lessons to the skill, and perhaps to clear it."""
    stage_finish(staging := Staging(memory.workspace), memory, summary, decisions)
    if clear:
        stage_clear(staging, memory)
    return checked_change_set(staging, memory, tr("Finish {title}", title=loaded_exercise(memory).title))


def stage_finish(staging: Staging, memory: Memory, summary: Summary, decisions: Sequence[Decision]) -> None:
    """Stage the exercise's summary, and the chosen lessons in the skill. Old topics make room if they must."""
    exercise, skill = loaded_exercise(memory), skill_path(memory)
    if not any(summary.values()):
        raise UserError(tr("The summary is empty."), hint=tr("Write at least one line."))
    record = staged_record(staging)
    earlier = memory.find(record.summary)
    is_rewritten = earlier is not None and earlier in memory.open_documents(Layer.SKILL) and earlier.path != skill
    topic = topic_of_the_exercise(memory)
    title = topic.title if exercise.sensitivity.is_restricted else exercise.title
    path = earlier.path if earlier and is_rewritten else staging.free_path(summary_path(skill.parent, title))
    before, language = staging.text(path), language_of(memory, _skill_page(memory))
    staging.write(path, carry_over(before, summary_text(title, _with_absolute_dates(summary), language, clock.today())))
    retire_removed_text(staging, path, before, staging.text(path), clock.now())
    sources = [each.path for each in (*exercise.documents, *(e.document for e in entries_of_the_exercise(memory)))]
    ignore_if_sources_are(staging, sources, path)
    ignore_if_sources_are(staging, [*sources, skill], memory.root / EXERCISE_RECORD)
    if not staging.exists(skill):
        staging.write(skill, new_skill_file(memory, skill))
    added = [each.text for each, choice in decisions if _stage_lesson(staging, skill, topic, language, each, choice)]
    staging.write(skill, with_date(staging.page(skill), topic))
    folder = path.parent.relative_to(skill.parent).as_posix()
    about = skill_words(language).summaries
    staging.write(skill, with_pointer(staging.page(skill), f"{folder}/", f"{about}: `{folder}/`", language))
    stage_room(staging, memory, skill, topic)
    record.summary, record.added = memory.workspace.name_of(path), tuple(dict.fromkeys([*record.added, *added]))
    stage_record(staging, record)


def is_near_its_budget(memory: Memory) -> bool:
    """True if the skill is close to its limit of lines, or over it."""
    meter = meter_for(Layer.SKILL, skill_path(memory), _skill_page(memory).text, memory.workspace.config.budgets)
    return meter is not None and meter.level >= Level.WARN


def _with_absolute_dates(summary: Summary) -> Summary:
    return {part: [absolute_dates(text, clock.today()) for text in summary.get(part, ())] for part in SummaryPart}


def _stage_lesson(
    staging: Staging, skill: Path, topic: Topic, language: str, proposal: LessonProposal, choice: LessonChoice
) -> bool:
    """Apply the user's choice for one lesson. Return True if the skill gains it."""
    if choice is LessonChoice.SKIP:
        for clash in clashes_to_supersede(proposal.clashes) if proposal.check == "contradiction" else ():
            message = tr("{message}, so that is only in the summary", message=clash.notice.message)
            staging.warn("contradiction", clash.stored.document.path, message, clash.stored.line)
        return False
    evidence = (Evidence("", 1, proposal.text),)
    record_verdict(staging, Candidate("", "exercise", (proposal.text,), "", evidence, covers=evidence), True)
    if choice is LessonChoice.MERGE and proposal.repeats:
        stage_count(staging, skill, proposal.repeats, topic, language)
        return False
    if choice is LessonChoice.MERGE:
        for clash in proposal.clashes[:1]:
            message = tr(
                "{message}, so “{text}” is not added",
                message=clash.notice.message,
                text=shorten(plain(mask(proposal.text)), 60),
            )
            staging.warn(clash.relation.check, clash.stored.document.path, message, clash.stored.line)
        return False
    resolution = Resolution.SUPERSEDE if choice is LessonChoice.SUPERSEDE else Resolution.KEEP_BOTH
    replaced = proposal.repeats if choice is LessonChoice.SUPERSEDE and proposal.check != "contradiction" else None

    def takes_the_place_of(old: Statement) -> bool:
        return old.document.path == skill and "\n" not in old.text and not replaced

    if resolve_clashes(staging, proposal.text, proposal.clashes, resolution, takes_the_place_of):
        text = with_times(inert(proposal.text), replaced.lesson.times + 1 if replaced else 1, language)
        staging.write(skill, with_lessons(staging.page(skill), topic, proposal.part, [text], language))
    elif replaced:  # by the very same words
        stage_count(staging, skill, replaced, topic, language)
    return True


def _clashes(memory: Memory, text: str, part: SummaryPart, matches: Sequence[Match]) -> list[Clash]:
    """Return a lesson's contradictions anywhere, then its likenesses in the skill. A duplicate stands alone."""
    own = [each.as_clash(text) for each in matches if each.relation]
    if own and own[0].check == "duplicate":
        return own[:1]
    places = {each.stored.place for each in own if each.check == "contradiction"}
    others = [
        clash
        for clash in find_clashes(memory, text, Layer.SKILL)
        if clash.check == "contradiction" and clash.stored.place not in places
        if part is not SummaryPart.ERRORS or clash.stored.document.layer is not Layer.SKILL
    ]
    return others + own


def _skill_page(memory: Memory) -> Markdown:
    document = memory.at(skill_path(memory))
    return document.page if document else Markdown("")
