"""How the course is drawn: a row for each unit, and what is known of the selected one."""

from collections.abc import Callable, Sequence

from rich.text import Text

from lamina.core.exercises.api import Course, Unit, Worked
from lamina.core.messages import tr, tr_count
from lamina.core.text.display import one_line
from lamina.core.text.tokens import compact
from lamina.core.text.words import plain
from lamina.tui.dialogs.list_screen import text_line
from lamina.tui.exercises.units import MARKS, name_of, pages_of, state_of
from lamina.tui.keys.exercises import EXERCISES
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine
from lamina.tui.widgets.rows import Row


def course_rows(course: Course, is_open: Callable[[Unit], bool]) -> list[Row[Unit | Worked]]:
    """Return the queue, the tree, and then the exercises that came from elsewhere, the latest first."""
    units = course.units
    shown = {unit.exercise.number for unit in units if unit.exercise}
    others = [each for each in reversed(course.history) if each.number not in shown]
    groups: list[tuple[str, Sequence[Unit | Worked]]] = [
        (tr("Active"), [each for each in others if each.is_active]),
        (tr("Queue"), [unit for unit in units if unit.queued]),
        (tr("Course"), [unit for unit in units if not unit.queued and all(map(is_open, unit.lineage[:-1]))]),
        (tr("Past"), [each for each in others if not each.is_active]),
    ]
    rows: list[Row[Unit | Worked]] = []
    for title, members in (group for group in groups if group[1]):
        rows += [Row(paint.text((title, "subheading"))), *map(_row, members)]
    return rows


def identity_of(value: Unit | Worked) -> object:
    """Return what stays the same about a row when the course is read again."""
    if isinstance(value, Worked):
        return value.exercise.shelf
    return value.pick.queued or (value.path, value.name, value.parent and value.parent.children.index(value))


def progress_line(course: Course) -> Text | None:
    """Return how much of the course is done, and what is next."""
    steps = [step for top in course.tops if not top.queued for step in top.steps]
    done = sum(step.state == "done" for step in steps)
    count = tr("{done:,} of {total:,} done.", done=done, total=len(steps))
    progress = paint.text(paint.bar(done / len(steps), "success", 10), f" {count} ") if steps else Text()
    following = tr("Next: {name}", name=one_line(name_of(course.next))) if course.next else ""
    return paint.text(progress, (following, "muted")) if steps or following else None


def details_of(value: Unit | Worked) -> tuple[str, list[DiffLine]]:
    """Return the title and the lines of the box beside a row."""
    if isinstance(value, Worked):
        return value.exercise.title, _what_it_taught(value)
    about = " · ".join(filter(None, (state_of(value), pages_of(value))))
    lines = [text_line(about, "subheading")] if about else []
    if value.queued:
        return value.name, [*lines, *(text_line(path, bullet=True) for path in value.queued.paths)]
    lines.append(text_line(value.place or str(value.path.parent), "muted"))
    if value.kind == "front matter":
        lines.append(text_line(tr("It comes before the first chapter, so it is never offered as next."), "muted"))
    if value.children:
        steps = value.steps
        count = tr("{done:,} of {total:,} done.", done=sum(each.state == "done" for each in steps), total=len(steps))
        lines.append(text_line(count))
    elif value.exercise:
        lines += [text_line(""), *_what_it_taught(value.exercise)]
    return name_of(value), lines


def _row(value: Unit | Worked) -> Row[Unit | Worked]:
    if isinstance(value, Worked):
        mark, added = MARKS["current" if value.is_active else "done"], len(value.exercise.added)
        gained = tr_count("+{count:,} lesson", "+{count:,} lessons", added) if added else ""
        return Row(paint.text(mark, " ", one_line(value.exercise.title)), value, paint.text((gained, "success")))
    steps, indent = value.steps, "  " * (len(value.lineage) - 1)
    remark = f"{sum(each.state == 'done' for each in steps)}/{len(steps)}" if value.children else ""
    style = "muted" if value.kind == "front matter" or value.state == "done" else "primary" if value.children else ""
    mark = ("·", "muted") if value.kind == "front matter" and value.state == "to do" else MARKS[value.state]
    return Row(paint.text(indent, mark, " ", (one_line(name_of(value)), style)), value, paint.muted(remark))


def _what_it_taught(worked: Worked) -> list[DiffLine]:
    exercise, growth, _ = worked
    skill = tr_count("{count:,} line", "{count:,} lines", exercise.skill_lines) + (
        "" if growth is None else f" ({growth:+})"
    )
    loaded, cleared = exercise.loaded[:10], exercise.cleared[:10]
    period = (
        tr("{loaded} to {cleared}", loaded=loaded, cleared=cleared) if cleared else tr("{loaded} to now", loaded=loaded)
    )
    lines = [
        text_line(
            tr(
                "{period}. RAG ~{tokens} tokens, skill {skill}.",
                period=period,
                tokens=compact(exercise.tokens),
                skill=skill,
            ),
            "muted",
        )
    ]
    if not exercise.summary:
        not_yet = tr("It has no summary yet. {key} writes one.", key=EXERCISES.key("finish"))
        lines.append(text_line(tr("It has no summary.") if exercise.shelf else not_yet, "warning"))
    if not exercise.added:
        return [*lines, text_line(tr("Nothing from it is in the skill."), "muted")]
    lessons = [text_line(plain(lesson), bullet=True) for lesson in exercise.added]
    return [*lines, text_line(tr("Added to the skill"), "subheading"), *lessons]
