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
from lamina.core.layers.exercise import active_exercise, exercise_record
from lamina.core.layers.instincts import stored_instincts
from lamina.core.layers.journal.entries import entries
from lamina.core.layers.learnings import lessons, newest_distinct
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import loaded_at_start
from lamina.core.layers.skill import Skill, skill_name, skills
from lamina.core.layers.status.current import current_status
from lamina.core.text.dates.parse import days_ago
from lamina.core.text.display import one_line
from lamina.core.text.tokens import compact
from lamina.core.text.words import counted, fingerprint
from lamina.core.workspace.discovery import discover, discover_status
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.walk import TooManyFiles
from lamina.core.workspace.workspace import Workspace
from lamina.tui.keys import HOME
from lamina.tui.widgets import paint
from lamina.tui.widgets.blocks import Block, Form
from lamina.tui.widgets.document_view import Reading
from lamina.tui.widgets.inline import inline
from lamina.tui.widgets.rows import Row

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


class DocumentPaneContent(NamedTuple):
    reading: Reading | None
    subject: str = ""
    facts: Text = Text()
    hint: Text | None = None
    outline: bool = False
    later: Callable[[], Callable[[int], Text]] | None = None
    """Works out a line for the top that takes too long for the first frame."""


class ExerciseContent(NamedTuple):
    reading: Reading | None
    line: int | None = None
    subject: str = ""
    facts: Text = Text()
    hint: Text | None = None
    stages: Callable[[int], Text] | None = None
    files: Sequence[Row[Document]] = ()


class LearningsContent(NamedTuple):
    rows: list[Row[Pointer]]
    facts: Text
    hint: Text | None = None
    subject: str = ""


class Overview(NamedTuple):
    memory: Memory
    status: DocumentPaneContent
    exercise: ExerciseContent
    skill: DocumentPaneContent
    learnings: LearningsContent


def overview(memory: Memory, skill: str | None, candidates: "Sequence[Candidate]" = ()) -> Overview:
    """Candidates take longer to find than all the rest, so the caller passes the last ones that it knows."""
    return Overview(
        memory,
        status_content(memory),
        _exercise(memory),
        _skill(memory, skill),
        learnings_content(memory, candidates),
    )


def _hint(missing: str, key: str, effect: str) -> Text:
    return paint.text((f"{missing} ", "muted"), (key, "key"), (f" {effect}", "muted"))


def _gauge(memory: Memory, document: Document) -> Text:
    meter = meter_for(document.layer, document.path, document.page.text, memory.workspace.config.budgets)
    return paint.gauge(meter) if meter else Text()


def status_content(memory: Memory) -> DocumentPaneContent:
    if document := current_status(memory):
        age = days_ago(document.stated_date or document.modified.date(), clock.today())
        facts = paint.text((f"{age} · ", "muted"), _gauge(memory, document))
        return DocumentPaneContent(Reading.of(document), "" if document.name == "STATUS.md" else document.name, facts)
    indexes = [file for file in memory.discovery.files if file.path.name.lower() in ("memory.md", "index.md")]
    indexes = [file for file in indexes if file.layer in (Layer.NOTES, Layer.LEARNINGS, Layer.PERSONAL)]
    nearest = min(indexes, key=lambda file: (file.outside, file.name.count("/")), default=None)
    stand_in = memory.read(nearest) if nearest else next(iter(loaded_at_start(memory)), None)
    hint = _hint("No status yet.", HOME.key("wrap_up"), "writes one when you wrap up.")
    if stand_in is None:
        return DocumentPaneContent(None, "none yet", hint=hint)
    return DocumentPaneContent(Reading.of(stand_in), f"none; showing {stand_in.path.name}", hint=hint)


def _exercise(memory: Memory) -> ExerciseContent:
    exercise, record = active_exercise(memory), exercise_record(memory)
    errands = paint.text(
        (f"☐ {counted(len(record.checklist), 'file')} to update in claude.ai. ", "warning"),
        (HOME.key("checklist"), "key"),
        (" lists them.", "muted"),
    )
    if exercise is None:
        entry = next(reversed(entries(memory)), None)
        effect = "loads one" + (f", {HOME.key('restore')} restores one." if record.archived else ".")
        hint = _hint("No exercise.", HOME.key("load"), effect)
        hint = paint.text(errands, "\n", hint) if record.checklist else hint
        if entry is None:
            return ExerciseContent(None, subject="none", hint=hint)
        return ExerciseContent(Reading.of(entry.document), entry.start + 1, "none; showing the journal", hint=hint)
    budgets, stage = memory.workspace.config.budgets, stage_of(memory)
    meter = exercise_meter(exercise.tokens, budgets)
    level = paint.LEVEL_WORDS.get(meter.level, "")
    share = f"{window_share(exercise.tokens, budgets)} of window{level} "
    facts = paint.text(
        (share, "error" if meter.share > 1 else "muted"), paint.bar(meter.share, paint.LEVEL_STYLES[meter.level], 6)
    )
    files = [
        Row(paint.text(one_line(exercise.name_of(doc))), doc, paint.text((f"~{compact(doc.tokens)}", "muted")))
        for doc in exercise.documents
    ]
    reading = Reading.of(exercise.documents[0])
    next_key = {
        "Document": (HOME.key("finish"), " finishes it, once it is done."),
        "Consolidate": (HOME.key("review"), " reviews its lessons."),
        "Clear": (HOME.key("clear"), " clears it."),
    }
    key, effect = next_key.get(STAGES[stage], ("", ""))
    advice = paint.text((key, "key"), (effect, "muted")) if key else None
    return ExerciseContent(
        reading,
        None,
        one_line(exercise.title),
        facts,
        Text("\n").join(filter(None, [errands if record.checklist else None, advice])),
        lambda width: _stages(stage, width),
        files,
    )


def _stages(current: int, width: int) -> Text:
    marks = [
        ("✓", "success") if index < current else ("●", "key") if index == current else ("○", "muted")
        for index in range(len(STAGES))
    ]
    gap = "  " if width >= sum(len(name) + 4 for name in STAGES) else " "
    return Text(gap).join(
        paint.text((f"{name} {mark}", style)) for name, (mark, style) in zip(STAGES, marks, strict=True)
    )


def _skill(memory: Memory, chosen: str | None) -> DocumentPaneContent:
    found = skills(memory)
    skill = next((skill for skill in found if skill.file.name == chosen), found[0] if found else None)
    if skill is None:
        rules = next(iter(loaded_at_start(memory)), None)
        hint = _hint("No skill yet.", HOME.key("skill"), "starts one.")
        return DocumentPaneContent(
            Reading.of(rules) if rules else None,
            subject=f"none; showing {rules.name}" if rules else "none yet",
            facts=_gauge(memory, rules) if rules else Text(),
            hint=hint,
            outline=True,
        )
    document, end = memory.read(skill.file), memory.read(skill.file).line_count
    links = [
        Block(Form.TEXT, end, end, file.path.relative_to(skill.folder).as_posix(), link=file.name)
        for file in skill.references
    ]
    extra = [Block(Form.HEADING, end, end + 1, f"Reference files ({len(links)})", 2), *links] if links else []
    position = (
        f" ({found.index(skill) + 1}/{len(found)}, {HOME.key('switch_skill')} switches)" if len(found) > 1 else ""
    )
    return DocumentPaneContent(
        Reading.of(document, extra),
        one_line(skill_name(document)) + position,
        _gauge(memory, document),
        outline=True,
        later=partial(_copies, memory, skill),
    )


def _copies(memory: Memory, skill: Skill) -> Callable[[int], Text]:
    from lamina.core.skills.copy_states import copies_of
    from lamina.core.skills.pack import Package
    from lamina.tui.skills.copies import copies_line

    return partial(copies_line, copies_of(Package(memory, skill)))


def learnings_content(memory: Memory, candidates: "Sequence[Candidate]") -> LearningsContent:
    distinct = newest_distinct(lessons(memory))
    rows = []
    for candidate in candidates[:_LISTED]:
        source = next((each for each in candidate.evidence if each.text == candidate.rules[-1]), candidate.evidence[0])
        pointer = Pointer(memory.workspace.locate(source.path), source.line, candidate.rules[-1], candidate.id)
        rows.append(_row(pointer, candidate.why, ("▲ ", "warning")))
    leading = {fingerprint(candidate.rules[-1]) for candidate in candidates}
    for lesson in [lesson for lesson in distinct if lesson.key not in leading][:_LISTED]:
        age = days_ago(lesson.date, clock.today()) if lesson.date else lesson.category[:16]
        rows.append(_row(Pointer(lesson.document.path, lesson.line, lesson.text), age))
    if len(distinct) > len(leading) + _LISTED:
        rows.append(
            Row(
                paint.text(
                    ("  Older ones are under ", "muted"),
                    (HOME.key("browse"), "key"),
                    (" and ", "muted"),
                    (HOME.key("search"), "key"),
                )
            )
        )
    if rows:
        figures = [
            paint.text((counted(len(distinct), "lesson"), "muted")) if distinct else None,
            paint.text((f"▲ {len(candidates):,} to review", "warning")) if candidates else None,
        ]
        return LearningsContent(rows, paint.text((" · ", "muted")).join(filter(None, figures)))
    kind, rows = _nearest_to_learnings(memory)
    hint = _hint("No lessons yet.", HOME.key("remember"), "remembers one.")
    return LearningsContent(rows[:_LISTED], Text(), hint, f"none; showing {kind}" if kind else "none yet")


def _nearest_to_learnings(memory: Memory) -> tuple[str, list[Row[Pointer]]]:
    if instincts := stored_instincts(memory):
        pointers = [
            (Pointer(each.document.path, each.line, each.action), each.confidence) for each in instincts[:_LISTED]
        ]
        return "the instincts", [
            _row(pointer, f"{confidence:.0%}" if confidence else "") for pointer, confidence in pointers
        ]
    facts = [(doc, item) for doc in memory.documents(Layer.FACTS) for item in doc.page.items() if item.marker]
    if facts:
        return "the facts", [
            _row(Pointer(doc.path, item.start + 1, item.text), doc.path.stem) for doc, item in facts[:_LISTED]
        ]
    notes = [
        doc for doc in map(memory.read, memory.files(Layer.NOTES)[:_LISTED]) if doc.path.name.lower() != "memory.md"
    ]
    rows = [
        _row(Pointer(doc.path, 1, doc.page.meta.get("description") or doc.title), doc.page.meta.get("type", ""))
        for doc in notes
    ]
    return "the notes" if rows else "", rows


def _row(pointer: Pointer, remark: str, mark: tuple[str, str] = ("  ", "")) -> Row[Pointer]:
    return Row(paint.text(mark, inline(one_line(pointer.text[:300]))), pointer, paint.text((one_line(remark), "muted")))


class Glance(NamedTuple):
    status: DocumentPaneContent | None


def first_reading(workspace: Workspace) -> Overview | Glance:
    try:
        return overview(Memory(workspace, find=partial(discover, at_most=QUICK_TO_READ)), None)
    except TooManyFiles:
        memory = Memory(workspace, find=discover_status)
        return Glance(status_content(memory) if current_status(memory) else None)
