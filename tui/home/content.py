"""What the home screen shows, worked out from the memory. No widget is touched, so this runs in the background."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text

from lamina.core import clock
from lamina.core.checks.budget import exercise_meter, meter_for, window_share
from lamina.core.exercises.history import STAGES, stage_of
from lamina.core.layers.document import Document
from lamina.core.layers.exercise import active_exercise, exercise_record, is_a_course
from lamina.core.layers.instincts import stored_instincts
from lamina.core.layers.lessons.reading import lessons, listed_lessons, newest_distinct, raw_lessons
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import loaded_at_start
from lamina.core.layers.skill import Skill, skill_name, skills
from lamina.core.layers.status.current import status_in_use
from lamina.core.messages import tr, tr_count
from lamina.core.text.dates.parse import days_ago
from lamina.core.text.display import one_line
from lamina.core.text.markdown import Markdown
from lamina.core.text.tokens import compact
from lamina.core.workspace.discovery import discover, discover_status
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.walk import TooManyFiles
from lamina.core.workspace.workspace import Workspace
from lamina.tui.keys import HOME
from lamina.tui.keys.home import STEPS
from lamina.tui.widgets import paint
from lamina.tui.widgets.blocks import Block, Form
from lamina.tui.widgets.document_view import Reading
from lamina.tui.widgets.inline import inline
from lamina.tui.widgets.rows import Row
from lamina.tui.widgets.rows import hint as hint_row

if TYPE_CHECKING:
    from lamina.core.review.candidates.model import Candidate

_LISTED = 500
# Reading more files than this would hold the first frame up noticeably.
QUICK_TO_READ = 400


class Pointer(NamedTuple):
    """A line of the Learnings pane: a place in a file, and the candidate that it stands for, if any."""

    path: Path
    line: int
    text: str
    candidate: str | None = None


class Caption(NamedTuple):
    """What a pane's border says."""

    subject: str = ""
    facts: Text = Text()
    brief_facts: Text = Text()
    """For a border that has no room for them all."""
    is_a_path: bool = False
    name: str = ""
    """In place of the pane's own, when it shows something else."""
    footnote: str = ""
    when_empty: Text | None = None
    """All that an empty pane says."""


class DocumentPaneContent(NamedTuple):
    reading: Reading | None
    caption: Caption
    hint: Text | None = None
    outline: bool = False
    later: Callable[[], Callable[[int], Text]] | None = None
    """Works out a line for the top that takes too long for the first frame."""
    line: int | None = None
    """Where to open the document."""


class ExerciseContent(NamedTuple):
    reading: Reading | None
    caption: Caption
    hint: Text | None = None
    stages: Callable[[int], Text] | None = None
    files: Sequence[Row[Document]] = ()


class LearningsContent(NamedTuple):
    rows: list[Row[Pointer]]
    caption: Caption
    hint: Text | None = None


class Overview(NamedTuple):
    """The content of all four panes, and the memory that it came from."""

    memory: Memory
    status: DocumentPaneContent
    exercise: ExerciseContent | None
    """None where the second pane shows the branches."""
    errands: Text | None
    """What is left to do in claude.ai."""
    skill: DocumentPaneContent
    learnings: LearningsContent


def overview(
    memory: Memory, skill: str | None, candidates: "Sequence[Candidate]" = (), *, quickly: bool = False
) -> Overview:
    """Build the panes' content. Candidates are slow to find, so the caller passes the last it knows.

    `quickly` leaves out what would hold the first frame up.
    """
    status, errands = status_content(memory, quickly=quickly), _errands(memory)
    learnings = learnings_content(memory, candidates, quickly=quickly)
    return Overview(
        memory, status, _exercise_content(memory, errands), errands, _skill_content(memory, skill), learnings
    )


def _key_hint(sentence: str, action: str) -> Text:
    return paint.filled(sentence, "muted", key=(HOME.key(action), "key"))


def _budget_gauge(memory: Memory, document: Document) -> Text:
    meter = meter_for(document.layer, document.path, document.page.text, memory.workspace.config.budgets)
    return paint.gauge(meter) if meter else Text()


def status_content(memory: Memory, *, quickly: bool = False) -> DocumentPaneContent:
    """Return what the first pane shows: the status, or else the notes, or else the rules."""
    if status := status_in_use(memory):
        document, line = status.document, status.start + 1 if status.is_section else None
        age = paint.muted(days_ago(status.day, clock.today()))
        facts = paint.muted(" · ").join(filter(None, [age, _budget_gauge(memory, document)]))
        keys = tr("{key} adds a step", key=STEPS.key("add"))
        meter = meter_for(document.layer, document.path, document.page.text, memory.workspace.config.budgets)
        brief = paint.text(age, (tr(" · too long"), "error") if meter and meter.share > 1 else "")
        caption = Caption(document.name, facts, brief, is_a_path=True, footnote=keys)
        if quickly:
            return DocumentPaneContent(Reading.of(document), caption, line=line)
        from lamina.tui.home.steps import steps_first

        reading = steps_first(memory, status)
        if reading.items:
            keys += tr(
                " · {rephrase} rephrases · {tick} closes it", rephrase=STEPS.key("rephrase"), tick=STEPS.key("tick")
            )
        return DocumentPaneContent(reading, caption._replace(footnote=keys), line=line)
    hint = _key_hint(tr("No status yet. {key} writes one when you wrap up."), "wrap_up")
    if index := _index_of_notes(memory):
        return DocumentPaneContent(Reading.of(index), Caption(index.name, is_a_path=True, name=tr("Notes")), hint)
    if notes := memory.files(Layer.NOTES):
        newest = sorted(notes, key=lambda file: (-file.modified_ns, file.name))[:_LISTED]
        links = [Block(Form.TEXT, 0, 0, one_line(memory.read(file).title), link=file.name) for file in newest]
        caption = Caption(
            facts=paint.muted(tr_count("{count:,} note", "{count:,} notes", len(notes))), name=tr("Notes")
        )
        return DocumentPaneContent(Reading(Markdown(""), None, links), caption, hint)
    if rules := next(iter(loaded_at_start(memory)), None):
        caption = Caption(rules.name, _budget_gauge(memory, rules), is_a_path=True, name=tr("Rules"))
        return DocumentPaneContent(Reading.of(rules), caption, hint)
    return DocumentPaneContent(None, Caption(when_empty=_key_hint(tr("No status yet. {key} writes one."), "wrap_up")))


def _index_of_notes(memory: Memory) -> Document | None:
    indexes = [file for file in memory.discovery.files if file.path.name.lower() in ("memory.md", "index.md")]
    indexes = [file for file in indexes if file.layer in (Layer.NOTES, Layer.LEARNINGS, Layer.PERSONAL)]
    nearest = min(indexes, key=lambda file: (file.outside, file.name.count("/")), default=None)
    return memory.read(nearest) if nearest else None


def _errands(memory: Memory) -> Text | None:
    record = exercise_record(memory)
    count = len(record.checklist)
    if record.originals and is_a_course(memory):
        from lamina.core.checks.originals import confirmed_originals, undecided_originals  # too heavy for every start

        count += sum(
            each.file not in record.uploaded for each in (*confirmed_originals(memory), *undecided_originals(memory))
        )
    if not count:
        return None
    to_update = tr_count(
        "☐ {count:,} file to update in claude.ai. ", "☐ {count:,} files to update in claude.ai. ", count
    )
    return paint.text((to_update, "warning"), _key_hint(tr("{key} lists them."), "checklist"))


def _exercise_content(memory: Memory, errands: Text | None) -> ExerciseContent | None:
    if (exercise := active_exercise(memory)) is None:
        if memory.workspace.config.preset != "tutor":
            return None
        ways = tr("No exercise. {key} loads one.")
        if exercise_record(memory).archived:
            ways = tr("No exercise. {key} loads one, {restore} restores one.")
        invitation = paint.filled(ways, "muted", key=(HOME.key("load"), "key"), restore=HOME.key("restore"))
        hint = Text(" ").join(filter(None, [errands, invitation]))
        return ExerciseContent(None, Caption(when_empty=hint))
    stage = stage_of(memory)
    files = [
        Row(paint.text(one_line(exercise.name_of(doc))), doc, paint.muted(f"~{compact(doc.tokens)}"))
        for doc in exercise.documents
    ]
    hint = Text("\n").join(filter(None, [errands, _advice_for_stage(stage)]))
    keys = tr("{load} loads another · {clear} clears it", load=HOME.key("load"), clear=HOME.key("clear"))
    caption = Caption(one_line(exercise.title), _window_gauge(memory, exercise.tokens), footnote=keys)
    return ExerciseContent(Reading.of(exercise.documents[0]), caption, hint, partial(_stages_line, stage), files)


def _window_gauge(memory: Memory, tokens: int) -> Text:
    """Draw the share of the context window that an exercise of this size takes."""
    budgets = memory.workspace.config.budgets
    meter = exercise_meter(tokens, budgets)
    share = tr("{share} of window", share=window_share(tokens, budgets))
    share += f"{tr(paint.LEVEL_WORDS.get(meter.level, ''))} "
    bar = paint.bar(meter.share, paint.LEVEL_STYLES[meter.level], 6)
    return paint.text((share, "error" if meter.share > 1 else "muted"), bar)


def _advice_for_stage(stage: int) -> Text | None:
    return {
        "Document": _key_hint(tr("{key} finishes it, once it is done."), "finish"),
        "Consolidate": _key_hint(tr("{key} reviews its lessons."), "review"),
        "Clear": _key_hint(tr("{key} clears it."), "clear"),
    }.get(STAGES[stage])


def _stages_line(current: int, width: int) -> Text:
    marks = [
        ("✓", "success") if index < current else ("●", "key") if index == current else ("○", "muted")
        for index in range(len(STAGES))
    ]
    names = [tr(name) for name in STAGES]
    gap = "  " if width >= sum(len(name) + 4 for name in names) else " "
    return Text(gap).join(
        paint.text((f"{name} {mark}", style)) for name, (mark, style) in zip(names, marks, strict=True)
    )


def _skill_content(memory: Memory, chosen: str | None) -> DocumentPaneContent:
    found = skills(memory)
    skill = next((skill for skill in found if skill.file.name == chosen), found[0] if found else None)
    if skill is None:
        hint = _key_hint(tr("No skill yet. {key} starts one."), "skill")
        return DocumentPaneContent(None, Caption(when_empty=hint), outline=True)
    document, end = memory.read(skill.file), memory.read(skill.file).line_count
    links = [
        Block(Form.TEXT, end, end, file.path.relative_to(skill.folder).as_posix(), link=file.name)
        for file in skill.references
    ]
    extra = (
        [Block(Form.HEADING, end, end + 1, tr("Reference files ({number})", number=len(links)), 2), *links]
        if links
        else []
    )
    which = tr(
        "{number} of {total} · {key} switches",
        number=found.index(skill) + 1,
        total=len(found),
        key=HOME.key("switch_skill"),
    )
    caption = Caption(
        one_line(skill_name(document)), _budget_gauge(memory, document), footnote=which * (len(found) > 1)
    )
    copies = partial(_skill_copies_drawer, memory, skill)
    return DocumentPaneContent(Reading.of(document, extra), caption, outline=True, later=copies)


def _skill_copies_drawer(memory: Memory, skill: Skill) -> Callable[[int], Text]:
    from lamina.core.skills.copy_states import copies_of
    from lamina.core.skills.pack import Package
    from lamina.tui.skills.copies import copies_line

    return partial(copies_line, copies_of(Package(memory, skill)))


def learnings_content(memory: Memory, candidates: "Sequence[Candidate]", *, quickly: bool = False) -> LearningsContent:
    """Return the Learnings pane: the candidates, then the newest lessons. `quickly` may skip those in other layers."""
    distinct = sorted(
        newest_distinct((raw_lessons(memory) or lessons(memory)) if quickly else listed_lessons(memory)),
        key=lambda lesson: not lesson.is_raw,
    )
    rows = []
    for candidate in candidates[:_LISTED]:
        source = next((each for each in candidate.evidence if each.text == candidate.rules[-1]), candidate.evidence[0])
        pointer = Pointer(memory.workspace.locate(source.path), source.line, candidate.rules[-1], candidate.id)
        rows.append(_learnings_row(pointer, candidate.why, ("▲ ", "warning")))
    leading = {candidate.covers[-1].key for candidate in candidates if candidate.covers}
    for lesson in [lesson for lesson in distinct if lesson.key not in leading][:_LISTED]:
        age = days_ago(lesson.date, clock.today()) if lesson.date else lesson.category[:16]
        rows.append(_learnings_row(Pointer(lesson.document.path, lesson.line, lesson.text), age))
    if len(distinct) > len(leading) + _LISTED:
        rows.append(hint_row(tr("  Older ones are under {} and {}"), HOME.key("browse"), HOME.key("search")))
    if rows:
        figures = [
            paint.muted(tr_count("{count:,} lesson", "{count:,} lessons", len(distinct))) if distinct else None,
            paint.text((tr("▲ {number:,} to review", number=len(candidates)), "warning")) if candidates else None,
        ]
        return LearningsContent(rows, Caption(facts=paint.muted(" · ").join(filter(None, figures))))
    kind, rows = _rows_in_place_of_lessons(memory)
    hint = _key_hint(tr("No lessons yet. {key} remembers one."), "remember")
    return LearningsContent(rows[:_LISTED], Caption(name=kind) if rows else Caption(when_empty=hint), hint)


def _rows_in_place_of_lessons(memory: Memory) -> tuple[str, list[Row[Pointer]]]:
    """Return a name and rows for the instincts, facts or notes, whichever the memory has first."""
    if instincts := stored_instincts(memory):
        return tr("Instincts"), [
            _learnings_row(
                Pointer(each.document.path, each.line, each.action), f"{each.confidence:.0%}" if each.confidence else ""
            )
            for each in instincts[:_LISTED]
        ]
    facts = [(doc, item) for doc in memory.documents(Layer.FACTS) for item in doc.page.items() if item.marker]
    if facts:
        return tr("Facts"), [
            _learnings_row(Pointer(doc.path, item.start + 1, item.text), doc.path.stem) for doc, item in facts[:_LISTED]
        ]
    if not status_in_use(memory) and not _index_of_notes(memory):  # the first pane lists the notes
        return "", []
    notes = [
        doc for doc in map(memory.read, memory.files(Layer.NOTES)[:_LISTED]) if doc.path.name.lower() != "memory.md"
    ]
    rows = [
        _learnings_row(
            Pointer(doc.path, 1, doc.page.meta.get("description") or doc.title), doc.page.meta.get("type", "")
        )
        for doc in notes
    ]
    return tr("Notes"), rows


def _learnings_row(pointer: Pointer, remark: str, mark: tuple[str, str] = ("  ", "")) -> Row[Pointer]:
    return Row(
        paint.text(mark, inline(one_line(pointer.text[:300].replace("\n\n", " · ")))),
        pointer,
        paint.muted(one_line(remark)),
    )


class Glance(NamedTuple):
    """The status pane alone, shown while a large memory is still being read."""

    status: DocumentPaneContent | None


def first_reading(workspace: Workspace) -> Overview | Glance:
    """Return the content of the first frame: every pane, or only the status if the memory is large."""
    try:
        return overview(Memory(workspace, find=partial(discover, at_most=QUICK_TO_READ)), None, quickly=True)
    except TooManyFiles:
        memory = Memory(workspace, find=discover_status)
        return Glance(status_content(memory, quickly=True) if status_in_use(memory) else None)
