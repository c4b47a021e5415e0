"""Adds a lesson where the project keeps them, in the shape of those already there."""

import re
from collections import Counter
from datetime import date
from pathlib import Path

from lamina.core.changes.staging import Staging
from lamina.core.layers.document import Document
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.indexes import touch_row
from lamina.core.layers.lessons.model import Lesson, LessonShape
from lamina.core.layers.lessons.placing import title_for, with_lesson
from lamina.core.layers.lessons.reading import lessons, raw_lessons
from lamina.core.layers.memory import Memory
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.dates.parse import find_date
from lamina.core.text.editing import append
from lamina.core.text.frontmatter import header_lines
from lamina.core.text.heading_hints import is_about_experience
from lamina.core.text.regex import regex
from lamina.core.text.splice import join_lines, split_lines
from lamina.core.text.words import fingerprint, keywords, slug
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

DEFAULT_CATEGORY = "General"
_NUMBERED = regex(r"(\d{2,4})-(?!\d\d-)")


def known_lesson(memory: Memory, text: str) -> Lesson | None:
    """Return the existing lesson that has this text, or None."""
    keys = {fingerprint(text), fingerprint(text.partition("\n")[0])}
    for lesson in lessons(memory):
        if lesson.key in keys or fingerprint(lesson.document.page.lines[lesson.line - 1].lstrip("# ")) in keys:
            return lesson
        has_more = lesson.shape in (LessonShape.FILE, LessonShape.HEADING, LessonShape.ROW) or find_date(
            lesson.text[:20]
        )
        if has_more and text in lesson.text:
            return lesson
    return None


def add_lesson(
    staging: Staging, memory: Memory, text: str, category: str | None, today: date, *, corrects: bool = False
) -> Path:
    """Plan to add a lesson in the project's usual shape, and return its file. `corrects` marks it as a correction."""
    source = {"source": "correction"} if corrects else {}
    home, models = _lessons_home(memory)
    shape = Counter(lesson.shape for lesson in models).most_common(1)[0][0] if models else None
    is_file = home.suffix.lower() in MARKDOWN_SUFFIXES
    category = " ".join((category or _fitting_category(memory, models, text)).split())
    if shape is LessonShape.FILE and not is_file:
        return _add_lesson_as_a_file(staging, home, models, text, today, source)
    path = home if is_file else _file_for_category(memory, home, models, category)
    here = [lesson for lesson in models if lesson.document.path == path]
    shape = here[-1].shape if here else shape or (LessonShape.BULLET if is_file else LessonShape.BLOCK)
    existing = staging.text(path)
    if not existing.strip() and shape is not LessonShape.BLOCK:
        existing = append(existing, [f"# {path.stem.capitalize() if is_file else category}"])
    text = f"Correction: {text}" if corrects and shape is not LessonShape.BLOCK else text
    rule, *details = split_lines(text)
    if shape is LessonShape.BLOCK:
        header = header_lines({"created": str(today), "category": category, "project": memory.root.name} | source)
        staging.write(path, append(existing, [*header, "", f"**Rule:** {rule}", *map(_format_detail_line, details)]))
        touch_row(staging, path, category, today)
    elif shape is LessonShape.TAGGED:
        staging.write(path, append(existing, [f"[LEARN:{slug(category) or 'general'}] {rule}", *details]))
    elif shape is LessonShape.HEADING and not here:
        staging.write(path, append(existing, [f"## {title_for(rule)} ({today})", "", rule, *details]))
    else:
        unit = memory.workspace.config.lessons.get(memory.workspace.name_of(path))
        staging.write(path, with_lesson(existing, text, today, unit))
    return path


def _lessons_home(memory: Memory) -> tuple[Path, list[Lesson]]:
    """Return where lessons go (the configured place, or else the one with the most), and the lessons there."""
    folders = memory.folders(Layer.LEARNINGS)
    configured = memory.workspace.configured(Layer.LEARNINGS)
    usable = [doc for doc in memory.open_documents(Layer.LEARNINGS) if _takes_new_lessons(memory, doc)]

    def folder_or_file_of(document: Document) -> Path:
        if configured and document.path.is_relative_to(configured):
            return configured
        return next((folder for folder in folders if document.path.is_relative_to(folder)), document.path)

    homes = {document: folder_or_file_of(document) for document in usable}
    counts = Counter(homes[lesson.document] for lesson in raw_lessons(memory) if lesson.document in homes)
    empty = [folder for folder in folders if folder.name != "learned"]
    ranked = [*(home for home, _ in counts.most_common()), *homes.values(), *empty]
    general = [home for home in ranked if not re.match(r"(?i)correc|raw_", home.name)]
    home = configured or next(iter(general), memory.root / ".claude" / "learnings")
    return home, [lesson for lesson in raw_lessons(memory) if homes.get(lesson.document) == home]


def _takes_new_lessons(memory: Memory, document: Document) -> bool:
    """False for a file that was found by evidence and is about one matter, as a retrospective is."""
    is_general = is_about_experience(document.name) and not any(map(str.isdigit, document.path.name))
    return "skills/learned/" not in document.name and (is_general or document.name not in memory.discovery.unconfirmed)


def _fitting_category(memory: Memory, models: list[Lesson], text: str) -> str:
    """Return an existing category that the text names or shares words with; else the exercise's title."""
    own = keywords(text)
    scores: dict[str, int] = {}
    for lesson in models:
        score = 3 * len(own & keywords(lesson.category)) + len(own & keywords(lesson.rule[:200]))
        scores[lesson.category] = max(score, scores.get(lesson.category, 0))
    best = max(scores, key=scores.__getitem__, default=DEFAULT_CATEGORY)
    exercise = active_exercise(memory)
    title = exercise.title if exercise and not exercise.sensitivity.is_restricted else DEFAULT_CATEGORY
    return best if scores.get(best, 0) > 2 else title


def _file_for_category(memory: Memory, home: Path, models: list[Lesson], category: str) -> Path:
    if model := next((lesson for lesson in models if slug(lesson.category) == slug(category)), None):
        return model.document.path
    name = slug(category) or "general"
    path = home / f"{name}-lessons.md" if name in ("readme", "index", "template") else home / f"{name}.md"
    number = 1
    while (taken := memory.at(path)) and taken.sensitivity is not Sensitivity.INTERNAL:
        number += 1
        path = home / f"{name}-{number}.md"
    return path


def _add_lesson_as_a_file(
    staging: Staging, home: Path, models: list[Lesson], text: str, today: date, source: dict[str, str]
) -> Path:
    title = title_for(text)
    name, header = slug(title) or "lesson", {}
    numbers = [match[1] for lesson in models if (match := _NUMBERED.match(lesson.document.path.name))]
    if len(numbers) * 2 > len(models):
        planned = [match[1] for path in staging.created_in(home) if (match := _NUMBERED.match(path.name))]
        number = str(max(map(int, numbers + planned)) + 1).zfill(len(numbers[-1]))
        name, meta = f"{number}-{name}", models[-1].document.page.meta
        if "id" in meta:
            header["id"] = re.sub(r"\d*$", number, meta["id"], count=1)
        header |= {key: str(today) for key in ("observed_at", "created", "date") if key in meta}
    elif sum(bool(re.match(r"\d{4}-\d\d-\d\d", lesson.document.path.name)) for lesson in models) * 2 > len(models):
        name = f"{today}-{name}"
    path = staging.free_path(home / f"{name}.md")
    body = [] if text == title else ["", text]
    staging.write(
        path, join_lines([*header_lines((header or {"created": str(today)}) | source), "", f"# {title}", *body])
    )
    return path


def _format_detail_line(line: str) -> str:
    labelled = re.sub(r"(?i)^\**(mistake|correction)\**:\**", lambda match: f"**{match[1].capitalize()}:**", line)
    return labelled if labelled.startswith("**") or not line.strip() else f"  {line}"
