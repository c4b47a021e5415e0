"""Finishing an exercise: its summary is saved with the skill, and each lesson is offered to its section."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.budget import Level, meter_for
from lamina.core.checks.clashes import Clash, find_clashes
from lamina.core.checks.compare import Relation, essence
from lamina.core.checks.gate import checked_change_set
from lamina.core.checks.resolve import Resolution, clashes_to_supersede, resolve_clashes
from lamina.core.checks.statements import Statement, statements_in
from lamina.core.errors import UserError
from lamina.core.exercises.load_clear import stage_clear
from lamina.core.layers import placement
from lamina.core.layers.archive import retire_removed_text
from lamina.core.layers.caching import once
from lamina.core.layers.exercise import entries_of_the_exercise, loaded_exercise, stage_record, staged_record
from lamina.core.layers.ignored_text import ignore_if_sources_are
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import inert, new_skill_file, overflow_path, skill_path, with_pointer
from lamina.core.layers.summary import Summary, SummaryPart, section_for, skill_heading, summary_path, summary_text
from lamina.core.privacy.credentials import mask
from lamina.core.review.candidates.model import Candidate, Evidence
from lamina.core.review.candidates.verdicts import record_verdict
from lamina.core.text.dates.relative import absolute_dates
from lamina.core.text.language import detect
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import carry_over
from lamina.core.text.words import code_marks, keywords, plain, shorten
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.records import EXERCISE_RECORD

_RELATED_SHOWN = 3


class LessonChoice(StrEnum):
    ADD = "add"
    MERGE = "merge"
    """What is stored stands for both."""
    SUPERSEDE = "supersede"
    SKIP = "skip"
    """It stays in the summary only."""


class LessonProposal(NamedTuple):
    """A lesson from the summary that is offered to the skill, with what the skill already says of it."""

    part: SummaryPart
    text: str
    section: str
    clashes: Sequence[Clash]
    related: Sequence[Statement]
    """What else the skill says on the subject."""

    @property
    def check(self) -> str:
        """The kind of the first clash (duplicate, similar or contradiction), or ""."""
        return self.clashes[0].check if self.clashes else ""

    @property
    def suggested(self) -> LessonChoice:
        """The default choice for this lesson. A contradiction is skipped, since only a person resolves one."""
        if self.check == "similar" and _adds_nothing(self.text, self.clashes[0].stored.text):
            return LessonChoice.MERGE
        return {"duplicate": LessonChoice.MERGE, "contradiction": LessonChoice.SKIP}.get(self.check, LessonChoice.ADD)

    def allows(self, choice: LessonChoice) -> bool:
        """True if this choice is open for this lesson."""
        if choice is LessonChoice.MERGE:
            return self.check != "contradiction" and bool(self.clashes or self.related)
        return choice is not LessonChoice.SUPERSEDE or bool(self.clashes)


Decision = tuple[LessonProposal, LessonChoice]


def proposals_for(memory: Memory, summary: Summary) -> list[LessonProposal]:
    """Return a proposal for each distinct lesson of the summary, with its section and its clashes."""
    page, found = _skill_page(memory), dict[tuple[str, ...], LessonProposal]()
    for part, text in ((each, text) for each, texts in _with_absolute_dates(summary).items() for text in texts):
        clashes = _clashes_with_skill(memory, text)
        part = _part_of_clashing_statement(page, skill_path(memory), clashes) or part
        section = section_for(page, part)
        title = section.title if section else skill_heading(part, _skill_language(memory, page))
        related = [
            each for each in _related_skill_statements(memory, text) if all(each != clash.stored for clash in clashes)
        ]
        found.setdefault(essence(text), LessonProposal(part, text, title, clashes, related[:_RELATED_SHOWN]))
    return sorted(found.values(), key=lambda proposal: list(SummaryPart).index(proposal.part))


def plan_finish(memory: Memory, summary: Summary, decisions: Sequence[Decision], *, clear: bool = False) -> ChangeSet:
    """Plan to save the exercise's summary and add the chosen lessons to the skill, and perhaps to clear it."""
    stage_finish(staging := Staging(memory.workspace), memory, summary, decisions)
    if clear:
        stage_clear(staging, memory)
    return checked_change_set(staging, memory, f"Finish {loaded_exercise(memory).title}")


def stage_finish(staging: Staging, memory: Memory, summary: Summary, decisions: Sequence[Decision]) -> None:
    """Stage the exercise's summary, and the chosen lessons in the skill."""
    exercise, skill = loaded_exercise(memory), skill_path(memory)
    if not any(summary.values()):
        raise UserError("The summary is empty.", hint="Write at least one line.")
    record = staged_record(staging)
    earlier = memory.find(record.summary)
    is_rewritten = earlier is not None and earlier in memory.open_documents(Layer.SKILL) and earlier.path != skill
    path = earlier.path if earlier and is_rewritten else staging.free_path(summary_path(skill.parent, exercise.title))
    before, language = staging.text(path), _skill_language(memory, _skill_page(memory))
    staging.write(
        path, carry_over(before, summary_text(exercise.title, _with_absolute_dates(summary), language, clock.today()))
    )
    retire_removed_text(staging, path, before, staging.text(path), clock.now())
    sources = [each.path for each in (*exercise.documents, *(e.document for e in entries_of_the_exercise(memory)))]
    ignore_if_sources_are(staging, sources, path)
    ignore_if_sources_are(staging, [*sources, skill], memory.root / EXERCISE_RECORD)
    if not staging.exists(skill):
        staging.write(skill, new_skill_file(memory, skill))
    added = [proposal.text for proposal, choice in decisions if _stage_lesson(staging, skill, proposal, choice)]
    folder = path.parent.relative_to(skill.parent).as_posix()
    about = "Un resumen de cada ejercicio anterior" if language == "es" else "A summary of each past exercise"
    staging.write(skill, with_pointer(staging.page(skill), f"{folder}/", f"{about}: `{folder}/`", language))
    record.summary, record.added = memory.workspace.name_of(path), tuple(dict.fromkeys([*record.added, *added]))
    stage_record(staging, record)


def is_near_its_budget(memory: Memory) -> bool:
    """True if the skill is close to its limit of lines, or over it."""
    meter = meter_for(Layer.SKILL, skill_path(memory), _skill_page(memory).text, memory.workspace.config.budgets)
    return meter is not None and meter.level >= Level.WARN


def _adds_nothing(new: str, stored: str) -> bool:
    """True if the stored text has all the keywords and code of the new one."""
    return keywords(new) <= keywords(stored) and set(code_marks(new)) <= set(code_marks(stored))


def _part_of_clashing_statement(page: Markdown, skill: Path, clashes: Sequence[Clash]) -> SummaryPart | None:
    """Return the part of the summary under whose heading the skill already speaks of this lesson, if any."""
    lines = [clash.stored.start for clash in clashes[:1] if clash.stored.document.path == skill]
    sections = ((part, section_for(page, part)) for part in SummaryPart)
    return next((part for part, each in sections if each and lines and each.start <= lines[0] < each.stop), None)


def _with_absolute_dates(summary: Summary) -> Summary:
    return {part: [absolute_dates(text, clock.today()) for text in summary.get(part, ())] for part in SummaryPart}


def _stage_lesson(staging: Staging, skill: Path, proposal: LessonProposal, choice: LessonChoice) -> bool:
    """Apply the user's choice for one lesson. Return True if the skill gains it."""
    if choice is LessonChoice.SKIP:
        for clash in clashes_to_supersede(proposal.clashes) if proposal.check == "contradiction" else ():
            message = f"{clash.notice.message}, so that is only in the summary"
            staging.warn("contradiction", clash.stored.document.path, message, clash.stored.line)
        return False
    evidence = (Evidence("", 1, proposal.text),)
    record_verdict(staging, Candidate("", "exercise", (proposal.text,), "", evidence, covers=evidence), True)
    if choice is LessonChoice.MERGE:
        for clash in proposal.clashes[:1]:
            message = f"{clash.notice.message}, so “{shorten(plain(mask(proposal.text)), 60)}” is not added"
            staging.warn(clash.relation.check, clash.stored.document.path, message, clash.stored.line)
        return False
    resolution = Resolution.SUPERSEDE if choice is LessonChoice.SUPERSEDE else Resolution.KEEP_BOTH
    if resolve_clashes(staging, proposal.text, proposal.clashes, resolution, lambda old: old.document.path == skill):
        page = staging.page(skill)
        section = section_for(page, proposal.part)
        staging.write(skill, placement.with_items(page, section, proposal.section, [inert(proposal.text)]))
    return True


def _clashes_with_skill(memory: Memory, text: str) -> list[Clash]:
    """Return a lesson's contradictions anywhere, and its repeats only within the skill and its references."""
    skill = skill_path(memory)
    found = find_clashes(memory, text, Layer.SKILL)
    found = [clash for clash in found if clash.check == "contradiction" or clash.stored.document.path == skill]
    if not found and (moved := _statements_moved_to_references(memory).get(essence(text))):
        return [Clash(Relation("duplicate", "the same statement", 1), moved, text)]
    return found


@once
def _statements_moved_to_references(memory: Memory) -> dict[tuple[str, ...], Statement]:
    """Return the statements that were moved from the skill's sections to files named after them."""
    skill = skill_path(memory)
    paths = {overflow_path(skill.parent, section.title) for section in _skill_page(memory).sections}
    documents = (document for document in memory.open_documents(Layer.SKILL) if document.path in paths)
    return {essence(each.text): each for document in documents for each in statements_in(document)}


def _related_skill_statements(memory: Memory, text: str) -> list[Statement]:
    document, own = memory.at(skill_path(memory)), keywords(text)
    shared = {each: len(own & keywords(each.text)) for each in statements_in(document)} if document else {}
    return sorted(
        (each for each in shared if shared[each] >= max(1, min(2, len(own) - 1))), key=lambda each: -shared[each]
    )


def _skill_page(memory: Memory) -> Markdown:
    document = memory.at(skill_path(memory))
    return document.page if document else Markdown("")


def _skill_language(memory: Memory, page: Markdown) -> str:
    return memory.workspace.config.language or detect(page.text) or memory.language
