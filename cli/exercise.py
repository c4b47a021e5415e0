from collections.abc import Callable
from dataclasses import asdict

import click

from lamina.cli import completers, exercise_course, exercise_finish, exercise_queue
from lamina.cli.audience import held_back_from
from lamina.cli.common import current_workspace, given_path
from lamina.cli.declaring import CliGroup
from lamina.cli.firewall import Answers, flags_ruled_on, ruling_options
from lamina.cli.flags import reads
from lamina.cli.loading import checklist_lines, load_exercise, originals_option, pages_option, say_what_comes_next
from lamina.cli.output import note, note_held_back, say, say_json, say_table
from lamina.cli.progress import working
from lamina.cli.writing import Approval, write, writes
from lamina.core.changes.changeset import ChangeSet
from lamina.core.checks.budget import window_share
from lamina.core.checks.originals import confirmed_originals, flags_of_originals
from lamina.core.checks.outgoing import exercise_flags, plan_exercise_redaction
from lamina.core.errors import UserError
from lamina.core.exercises.api import (
    STAGES,
    Pick,
    checklist,
    plan_clear,
    plan_restore,
    plan_tick,
    queue,
    stage_of,
    worked,
)
from lamina.core.layers.exercise import active_exercise, exercise_record, require_readable_record
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.text.charts import sparkline
from lamina.core.text.tokens import compact


@click.group("exercise", cls=CliGroup)
def command() -> None:
    """Load, finish and clear the one active exercise.

    $ lamina exercise finish --clear
    $ lamina exercise load ~/course/week8
    $ lamina exercise show
    """


for each in (
    exercise_finish.finish,
    exercise_course.course,
    exercise_course.load_next,
    exercise_queue.add_to_queue,
    exercise_queue.unqueue,
):
    command.add_command(each)


@command.command("load")
@click.argument("paths", metavar="PATH...", nargs=-1, shell_complete=completers.files, required=True)
@click.option("--title", default="", help="What to call it.  [default: the brief's title, or the file's name]")
@pages_option
@click.option("--add", is_flag=True, help="Add to the exercise that is loaded.")
@originals_option
@writes
def load(
    approval: Approval, paths: tuple[str, ...], title: str, pages: str | None, add: bool, no_originals: bool
) -> None:
    """Convert files or folders to Markdown, as the exercise.

    It takes PDFs, Word files, HTML, notebooks, Markdown, text and code. The originals are never changed.

    $ lamina exercise load ~/course/week8 --title Trees
    $ lamina exercise load ~/course/book.pdf --pages 1-5,9 --add
    """
    load_exercise(approval, Pick(tuple(map(given_path, paths)), title), pages, add=add, originals=not no_originals)


@command.command("show")
@reads
def show(as_json: bool) -> None:
    """Show the exercise, the archived ones and the claude.ai checklist.

    $ lamina exercise show
    """
    require_readable_record(memory := Memory(current_workspace()))
    exercise, record = active_exercise(memory), exercise_record(memory)
    every, held = exercise.documents if exercise else (), held_back_from(memory)
    documents = [document for document in every if not held.document(document)]
    originals = [each for _, each in exercise.originals] if exercise and not held.exercise(exercise.title) else []
    note_held_back((len(every) - len(documents), "file"))
    archived = [held.shown_exercise(past) for past in record.archived]
    active = held.shown_exercise(worked(memory)[-1].exercise) if exercise else None
    title = active and active.title
    if as_json:
        say_json(
            {
                "title": title,
                "folder": exercise and memory.workspace.name_of(exercise.folder),
                "stage": STAGES[stage_of(memory)].lower(),
                "tokens": exercise.tokens if exercise else 0,
                "files": [{"path": document.name, "tokens": document.tokens} for document in documents],
                "originals": [{**asdict(each), "confirmed": each in confirmed_originals(memory)} for each in originals],
                "archived": [asdict(past) for past in archived],
                "summary": (active and active.summary) or None,
                "queue": [{"title": each.title, "paths": each.paths} for each in queue(memory)],
                "checklist": [asdict(held.shown_errand(errand)) for errand in checklist(memory)],
            }
        )
        return
    if exercise:
        share = window_share(exercise.tokens, memory.workspace.config.budgets)
        say(
            tr(
                "{title}: {stage} stage, {share} of the window",
                title=title,
                stage=tr(STAGES[stage_of(memory)]).lower(),
                share=share,
            ),
            bold=True,
        )
        say_table([["", f"~{compact(document.tokens)}", document.name] for document in documents], right=(1,))
    else:
        say(tr("No exercise is loaded."))
    if record.archived:
        say(tr("\nIn the archive"), bold=True)
        say_table([["", past.shelf, past.title] for past in reversed(archived)])
    exercise_queue.say_queue(queue(memory))
    for line in checklist_lines(memory, held):
        say(line)


@command.command("history")
@reads
def history(as_json: bool) -> None:
    """List every exercise with what it added to the skill, and chart their sizes.

    $ lamina exercise history
    """
    require_readable_record(memory := Memory(current_workspace()))
    held = held_back_from(memory)
    every = [each._replace(exercise=held.shown_exercise(each.exercise)) for each in worked(memory)]
    if as_json:
        say_json([asdict(each.exercise) for each in every])
        return
    for exercise, growth, _ in every:
        say(f"{exercise.loaded[:10]}  {exercise.title}" + ("" if exercise.shelf else tr(" (active)")), bold=True)
        skill = tr_count("{count:,} line", "{count:,} lines", exercise.skill_lines) + (
            "" if growth is None else f" ({growth:+})"
        )
        summary = exercise.summary or tr("not documented")
        say(
            tr(
                "  exercise ~{tokens} tokens, skill {skill}, {summary}",
                tokens=compact(exercise.tokens),
                skill=skill,
                summary=summary,
            )
        )
        for lesson in exercise.added:
            say(f"  + {' '.join(lesson.split())}")
    if not every:
        note(tr("No exercise has been loaded yet."))
        return
    say()
    series = {"RAG": [each.exercise.tokens for each in every], "Skill": [each.exercise.skill_tokens for each in every]}
    top = max(max(values) for values in series.values())
    say_table([[name, sparkline(values, 60, top), f"~{compact(values[-1])} tokens"] for name, values in series.items()])


@command.command("review")
@ruling_options
@writes
def review(approval: Approval, answers: Answers) -> None:
    """Check the exercise's files for credentials and personal data before you upload them.

    $ lamina exercise review
    $ lamina exercise review --redact all
    """
    memory = Memory(current_workspace())
    with working(tr("Checking for credentials and personal data")):
        flags = [*exercise_flags(memory), *flags_of_originals(memory).values()]
    with flags_ruled_on(approval, answers, memory.workspace, flags) as ruled:
        write(approval, lambda memory: plan_exercise_redaction(memory, ruled))


@command.command("clear")
@writes
def clear(approval: Approval) -> None:
    """Move the exercise to the archive, where it stays searchable.

    $ lamina exercise clear
    """
    _write_then_say_what_is_next(approval, plan_clear)


@command.command("restore")
@click.argument("name", required=False, shell_complete=completers.archived_exercises)
@writes
def restore(approval: Approval, name: str | None) -> None:
    """Bring an exercise back from the archive: the one named, or the last.

    $ lamina exercise restore "Word counter"
    """
    _write_then_say_what_is_next(approval, lambda memory: plan_restore(memory, name))


@command.command("tick")
@click.argument("files", metavar="[FILE]...", nargs=-1, shell_complete=completers.errands)
@writes
def tick(approval: Approval, files: tuple[str, ...]) -> None:
    """Mark files on the claude.ai checklist as done: those named, or all.

    $ lamina exercise tick brief.md
    $ lamina exercise tick
    """

    def plan(memory: Memory) -> ChangeSet:
        errands = checklist(memory)
        if unknown := set(files) - {errand.file for errand in errands}:
            raise UserError(
                tr("{unknown} is not on the checklist.", unknown=min(unknown)),
                hint=tr("`lamina exercise show` lists it."),
            )
        return plan_tick(memory, [errand for errand in errands if not files or errand.file in files])

    write(approval, plan)


def _write_then_say_what_is_next(approval: Approval, plan: Callable[[Memory], ChangeSet]) -> None:
    if write(approval, plan):
        say_what_comes_next(approval)
