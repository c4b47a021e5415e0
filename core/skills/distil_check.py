"""Checks a distilled skill against the skill itself, so that no lesson is lost unseen."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from lamina.core.checks.outgoing import REDACTED
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import Skill, skill_named, skills
from lamina.core.layers.skill_outline import Topic
from lamina.core.messages import tr
from lamina.core.privacy.credentials import MASK
from lamina.core.skills.distil_answer import DistilAnswer, Group
from lamina.core.skills.distil_request import lessons_by_id
from lamina.core.skills.lessons import SkillLesson
from lamina.core.skills.wording import exact_pieces
from lamina.core.text.markdown import Markdown
from lamina.core.text.words import coverage, shorten

_LEAST_SHARED = 0.25


class EditKind(StrEnum):
    DROPPED = "dropped"
    ADDED = "added"
    REWORDED = "reworded"


class Edit(NamedTuple):
    """Something that the answer does to the lessons' words. Unless it is accepted, they stay as they are."""

    id: str
    old: tuple[SkillLesson, ...]
    new: tuple[str, ...]
    topic: str
    doubt: str = ""
    """Why it is not accepted unless the user says so."""

    @property
    def kind(self) -> EditKind:
        return EditKind.REWORDED if self.old and self.new else EditKind.DROPPED if self.old else EditKind.ADDED

    @property
    def times(self) -> int:
        """How often the merged mistake was made. Two wordings within one topic are one sighting."""
        most: Counter[object] = Counter()
        for lesson in (each for each in self.old if each.is_a_mistake):
            most |= Counter({lesson.topic or lesson.start: lesson.times})
        return max(1, most.total())


class Distilled(NamedTuple):
    """A checked answer: where it files each lesson, what it does to their words, and which topics it moves out."""

    skill: Skill
    page: Markdown
    homes: dict[SkillLesson, str]
    """The title of the topic that each lesson goes to, if its words stay."""
    edits: list[Edit]
    references: dict[str, str]
    """When to open each topic that moves out, by its key."""
    unknown: list[str]
    """The IDs that the skill does not have, or no longer has."""

    @property
    def safe_edits(self) -> list[Edit]:
        return [each for each in self.edits if not each.doubt]


def check_distilled(memory: Memory, name: str | None, answer: DistilAnswer) -> Distilled:
    """Compare an answer with the skill. Without a `name`, that is the skill which has most of the answer's IDs."""
    cited = list(dict.fromkeys(each for group in answer.groups for entry in group.entries for each in entry.ids))
    choices = [skill_named(memory, name)] if name or not skills(memory) else skills(memory)
    skill, lessons = max(
        ((each, lessons_by_id(memory, memory.read(each.file).page)) for each in choices),
        key=lambda pair: len(pair[1].keys() & cited),
    )
    if lessons.keys().isdisjoint(cited):
        message = tr("The answer cites no lesson that {path} has now.", path=skill.file.name)
        raise UserError(message, hint=tr("Send Claude a new request."))
    kept = [each for each in answer.groups if not each.is_dropped]
    homes = {
        lessons[each]: group.title or _title_of(lessons[each])
        for group in reversed(kept)
        for entry in group.entries
        for each in entry.ids
        if each in lessons
    }
    edits = [*_dropped(answer, lessons, homes), *_rewordings(kept, lessons)]
    references = {Topic(each.title).key: each.when for each in kept if each.is_a_reference}
    return Distilled(
        skill,
        memory.read(skill.file).page,
        {each.old[0]: each.topic for each in edits if each.kind is EditKind.DROPPED} | homes,
        edits,
        references,
        [each for each in cited if each not in lessons],
    )


def _dropped(answer: DistilAnswer, lessons: dict[str, SkillLesson], homes: dict[SkillLesson, str]) -> list[Edit]:
    """Return an edit for each lesson that the answer drops or forgets. Kept, it goes where most of its topic does."""
    entries = (entry for group in answer.groups if group.is_dropped for entry in group.entries)
    reasons = {each: entry.text for entry in entries for each in entry.ids}
    found = []
    for name, lesson in ((name, each) for name, each in lessons.items() if each not in homes):
        beside = Counter(title for other, title in homes.items() if lesson.topic and other.topic == lesson.topic)
        if reasons.get(name):
            doubt = tr("Claude drops it: {reason}", reason=reasons[name])
        else:
            doubt = tr("The answer leaves it out, and gives no reason.")
        found.append(Edit(name, (lesson,), (), max(beside, key=beside.__getitem__, default=_title_of(lesson)), doubt))
    return found


def _rewordings(groups: Sequence[Group], lessons: dict[str, SkillLesson]) -> list[Edit]:
    """Return an edit for each entry with new words. Entries that share a lesson stand or fall together."""
    found: list[Edit] = []
    for group, entry in ((each, entry) for each in groups for entry in each.entries if entry.text):
        ids = [each for each in dict.fromkeys(entry.ids) if each in lessons]
        old, new = [lessons[each] for each in ids], [entry.text]
        if not old and not group.title:
            continue
        edit = Edit(ids[0] if ids else f"N{len(found) + 1}", (), (), group.title or _title_of(old[0]))
        for earlier in [each for each in found if set(each.old) & set(old)]:
            found.remove(earlier)
            edit, old, new = earlier, list(dict.fromkeys([*earlier.old, *old])), [*earlier.new, *new]
        found.append(edit._replace(old=tuple(old), new=tuple(new), doubt=_doubt(old, "\n\n".join(new))))
    return [each for each in found if each.new != tuple(lesson.text for lesson in each.old)]


def _doubt(old: Sequence[SkillLesson], new: str) -> str:
    """Say why new words may not stand for the old ones, or return ""."""
    if not old:
        return tr("It comes from no lesson that the skill has.")
    before = "\n\n".join(each.text for each in old)
    if any(mark in new and mark not in before for mark in (REDACTED, MASK)):
        return tr("It has a mask where the lesson has a private value.")
    had, has = ({_spaceless(piece): piece for piece in exact_pieces(text)} for text in (before, new))
    if lost := next((piece for key, piece in had.items() if key not in has), None):
        return tr("It loses or changes {piece}", piece=shorten(" ".join(lost.split()), 60))
    if gained := next((piece for key, piece in has.items() if key not in had and key not in before), None):
        return tr("It has {piece}, which the lessons do not.", piece=shorten(" ".join(gained.split()), 60))
    if faint := next((each for each in old if coverage(each.text, new) < _LEAST_SHARED), None):
        return tr("It has few of the words of “{lesson}”.", lesson=shorten(" ".join(faint.text.split()), 60))
    return ""


def _spaceless(piece: str) -> str:
    """Return a piece without what Markdown ignores: a table's padding, and the marks around inline code or maths."""
    if piece.startswith("|"):
        return "".join(piece.split()) if piece.strip("|-: ") else "|"
    return piece if piece.startswith(("```", "~~~")) else piece.strip("`$ \n")


def _title_of(lesson: SkillLesson) -> str:
    return lesson.topic.title if lesson.topic else lesson.under
