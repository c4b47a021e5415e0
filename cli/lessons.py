from typing import Any

import click

from lamina.cli.audience import held_back_from
from lamina.cli.common import current_workspace
from lamina.cli.declaring import CliCommand
from lamina.cli.flags import private_flag, reads
from lamina.cli.output import note, note_held_back, say_json, say_table
from lamina.cli.progress import working
from lamina.core.layers.lessons.model import Lesson
from lamina.core.layers.lessons.reading import lessons_about, listed_lessons, newest_distinct
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.privacy.credentials import mask


@click.command("lessons", cls=CliCommand)
@click.option("--about", "topic", metavar="TEXT", help="Only those that share words with this text, the closest first.")
@private_flag
@reads
def command(topic: str | None, as_json: bool) -> None:
    """List every lesson, wherever it lives, the newest first. --json has the whole text of each.

    $ lamina lessons
    $ lamina lessons --about "base case" --json
    """
    memory = Memory(current_workspace())
    with working(tr("Reading")):
        every, held = listed_lessons(memory), held_back_from(memory)
        allowed = [each for each in every if not held.document(each.document)]
        found = lessons_about(newest_distinct(allowed), topic) if topic else newest_distinct(allowed)
        described = [_lesson_as_json(memory, each) for each in found]
    if as_json:
        say_json(described)
    elif described:
        say_table([[each["date"] or "", f"{each['path']}:{each['line']}", each["title"]] for each in described])
    elif len(allowed) == len(every):
        note(tr("No lesson is about that.") if every else tr("There are no lessons yet. `lamina remember` stores one."))
    note_held_back((len(every) - len(allowed), "lesson"))


def _lesson_as_json(memory: Memory, lesson: Lesson) -> dict[str, Any]:
    masked = lesson._replace(text=mask(lesson.text, memory.harmless))
    return {
        "title": masked.title,
        "text": masked.text,
        "path": lesson.document.name,
        "line": lesson.line,
        "date": lesson.date and lesson.date.isoformat(),
    }
