import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import click

from lamina.cli import completers
from lamina.cli.audience import held_back_from, output_exit
from lamina.cli.common import current_workspace, read_input
from lamina.cli.declaring import CliGroup
from lamina.cli.flags import private_flag, reads
from lamina.cli.output import note, note_held_back, say_json, say_table
from lamina.cli.progress import working
from lamina.cli.resolve_clash import ask_resolution, resolution_flags
from lamina.cli.writing import Approval, approves, write, writes
from lamina.core.changes.changeset import ChangeSet
from lamina.core.checks.resolve import Resolution
from lamina.core.errors import UserError
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import card_of
from lamina.core.layers.notes.link_targets import stated_id
from lamina.core.layers.notes.places import SHELVES, notes, shelf_of
from lamina.core.layers.registry import registry
from lamina.core.messages import tr
from lamina.core.notes.api import (
    Edit,
    clashes_of_edit,
    erasable,
    last_path,
    note_named,
    plan_edit,
    plan_forget,
    plan_index,
    plan_private_store,
    prune_vectors,
    to_dos,
    with_a_warning_of_erasure,
)
from lamina.core.privacy.credentials import mask
from lamina.core.privacy.sensitivity import TAGS, Sensitivity
from lamina.core.purge import erase_from_history
from lamina.core.review.api import as_a_rule_for_all_projects, clashes_of, plan_remember
from lamina.core.text.wikilinks import name_key, relation_name

_purge_flag = click.option(
    "--purge", is_flag=True, help="Erase its text from the undo history too. This cannot be undone."
)


@click.group("note", cls=CliGroup, invoke_without_command=True)
@private_flag
@reads
def command(as_json: bool) -> None:
    """List the notes, or change one. NAME is a note's path, file name, ID or title.

    `remember --to notes` writes a new one.

    $ lamina note
    $ lamina note rename call-stack "The call stack"
    """
    if click.get_current_context().invoked_subcommand:
        return
    memory = Memory(current_workspace())
    with working(tr("Reading notes")):
        every, held = notes(memory), held_back_from(memory)
    rows = [
        {
            "id": stated_id(each) or each.path.stem,
            "title": mask(each.title, memory.harmless),
            "shelf": shelf_of(memory.workspace, each.path) or "",
            "type": card_of(each).type,
            "sensitivity": each.sensitivity.name,
            "path": each.name,
        }
        for each in every
        if not held.document(each)
    ]
    _print_rows(as_json, rows, ("shelf", "sensitivity", "id", "title"), tr("There are no notes yet."), len(every))


@command.command("todo")
@private_flag
@reads
def todo(as_json: bool) -> None:
    """List the links and the needs-blocks that wait for a note.

    $ lamina note todo
    """
    with working(tr("Reading notes")):
        waiting, held = to_dos(memory := Memory(current_workspace())), held_back_from(memory)
    rows = [
        {"name": each.name, "reason": each.reason, "path": path, "line": line}
        for each in waiting
        for path, line in [place for place in each.places if not held.text_of(place[0])][:1]
    ]
    _print_rows(as_json, rows, ("name", "reason", "path", "line"), tr("Every link has its note."), len(waiting))


@command.command("ids")
@private_flag
@reads
def ids(as_json: bool) -> None:
    """List the registry: the IDs of skills, tools, personas and notes.

    $ lamina note ids
    """
    with working(tr("Reading notes")):
        entries, held = registry(memory := Memory(current_workspace())).entries, held_back_from(memory)
    rows = [
        {"kind": each.kind, "id": each.id, "path": each.path, "line": each.line}
        for each in entries
        if not held.text_of(each.path)
    ]
    _print_rows(as_json, rows, ("kind", "id", "path"), tr("Nothing has an ID yet."), len(entries))


@command.command("update")
@click.argument("name", shell_complete=completers.notes)
@click.argument("text", nargs=-1)
@click.option("--shelf", type=click.Choice(SHELVES, case_sensitive=False), help="Move it to this shelf.")
@click.option("--type", "kind", metavar="TYPE", help="Usually user, feedback, project or reference.")
@resolution_flags
@writes
def update(
    approval: Approval,
    resolution: Resolution | None,
    name: str,
    text: tuple[str, ...],
    shelf: str | None,
    kind: str | None,
) -> None:
    """Replace a note's text in place. With - as the text, it is read from stdin.

    $ lamina note update final-project "A budget planner, due in week 12"
    $ lamina note update call-stack --type reference
    """
    if not (text or shelf or kind):
        raise click.UsageError(tr("Give the new text, --shelf or --type."))
    edit = Edit(read_input("-") if text == ("-",) else " ".join(text) if text else None, shelf=shelf, type=kind)
    if approval.asks and resolution is None:
        memory = Memory(current_workspace())
        resolution = ask_resolution(clashes_of_edit(memory, _find_note(memory, name), edit))
    write(approval, lambda memory: plan_edit(memory, _find_note(memory, name), edit, resolution))


@command.command("rename")
@click.argument("name", shell_complete=completers.notes)
@click.argument("title", nargs=-1, required=True)
@writes
def rename(approval: Approval, name: str, title: tuple[str, ...]) -> None:
    """Give a note a new title and file name. The links to it follow.

    $ lamina note rename call-stack "The call stack"
    """
    write(approval, lambda memory: plan_edit(memory, _find_note(memory, name), Edit(title=" ".join(title))))


@command.command("link")
@click.argument("name", shell_complete=completers.notes)
@click.argument("target", shell_complete=completers.notes)
@click.option("--kind", default="link", show_default=True, help="The relation, such as depends_on.")
@writes
def link(approval: Approval, name: str, target: str, kind: str) -> None:
    """Add a link or a typed relation to a note. The target need not exist yet.

    $ lamina note link final-project recursion --kind depends_on
    """
    edit = Edit(relation=(relation_name(kind), target))
    write(approval, lambda memory: plan_edit(memory, _find_note(memory, name), edit))


@command.command("retag")
@click.argument("name", shell_complete=completers.notes)
@click.argument("tag", type=click.Choice(TAGS, case_sensitive=False))
@_purge_flag
@writes
def retag(approval: Approval, name: str, tag: str, purge: bool) -> None:
    """Change a note's sensitivity. SENSITIVE and above move it out of the project.

    $ lamina note retag recursion PUBLIC
    $ lamina note retag how-i-learn SECRET --purge
    """
    if purge and tag != Sensitivity.SECRET.name:
        raise click.UsageError(tr("--purge goes only with SECRET."))
    _forget_or_retag(
        approval, name, purge, lambda memory, found: plan_edit(memory, found, Edit(sensitivity=Sensitivity[tag]))
    )


@command.command("private-store")
@click.option("--undo", "take_back", is_flag=True, help="Make it an ordinary project again.")
@writes
def private_store(approval: Approval, take_back: bool) -> None:
    """Keep restricted notes in this repository. The choice is saved in your own config.

    $ lamina note private-store
    """
    write(approval, lambda memory: plan_private_store(memory, not take_back))


@command.command("promote")
@click.argument("name", shell_complete=completers.notes)
@resolution_flags
@writes
def promote(approval: Approval, resolution: Resolution | None, name: str) -> None:
    """Copy a note's text to your own rules, which Claude Code reads in all your projects.

    $ lamina note promote how-i-learn
    """
    memory = Memory(current_workspace())
    thought = as_a_rule_for_all_projects(source := _find_note(memory, name))
    if approval.asks and resolution is None:
        resolution = ask_resolution(clashes_of(memory, thought))
    write(approval, lambda memory: plan_remember(memory, thought, resolution), sources=[source])


@command.command("forget")
@click.argument("name", shell_complete=completers.notes)
@_purge_flag
@writes
def forget(approval: Approval, name: str, purge: bool) -> None:
    """Delete a note, with its text in the indexes. It does not go to the archive.

    $ lamina note forget tree-traversal
    $ lamina note forget how-i-learn --purge
    """
    _forget_or_retag(approval, name, purge, plan_forget)


@command.command("purge")
@click.argument("name", shell_complete=completers.erasable_notes)
@writes
def purge_one(approval: Approval, name: str) -> None:
    """Erase a forgotten or SECRET note from the undo history. This cannot be undone.

    $ lamina note purge tree-traversal
    """
    memory = Memory(current_workspace())
    known, shown = erasable(memory), memory.workspace.name_of
    chosen = [each.path for each in known if name_key(name) in (name_key(each.path.stem), name_key(shown(each.path)))]
    if not chosen:
        held = held_back_from(memory, sys.stdout, sys.stderr)
        stems = [each.path.stem for each in known if not held.path(each.path)]
        hint = tr("It has: {names}.", names=", ".join(stems[:10])) if stems else ""
        raise UserError(tr("The history has no forgotten or SECRET note called {name!r}.", name=name), hint=hint)
    with approves(approval, tr("Erase {chosen} from the undo history, for good?", chosen=shown(chosen[0]))) as approved:
        if approved:
            _erase_history_of(chosen[0])
        if approval.as_json:
            say_json({"applied": approved, "changes": [], "warnings": []})


@command.command("index")
@writes
def index(approval: Approval) -> None:
    """Bring the index up to date with notes that were written by hand.

    $ lamina note index
    """
    write(approval, plan_index)


def _find_note(memory: Memory, name: str) -> Document:
    return note_named(memory, name, output_exit(sys.stdout, sys.stderr))


def _forget_or_retag(approval: Approval, name: str, purge: bool, plan: Callable[[Memory, Document], ChangeSet]) -> None:
    """Apply a plan that deletes or retags a note, prune its vectors, and with `purge` erase its history."""
    paths: list[Path] = []
    is_done = False

    def plan_and_record_path(memory: Memory) -> ChangeSet:
        nonlocal is_done
        change_set = plan(memory, found := _find_note(memory, name))
        paths[:] = [last_path(change_set, found)]
        is_done = not change_set.changes and approval.is_given
        return with_a_warning_of_erasure(change_set) if purge else change_set

    if write(approval, plan_and_record_path) or is_done:
        prune_vectors(current_workspace())
        if purge:
            _erase_history_of(paths[0])


def _erase_history_of(path: Path) -> None:
    erase_from_history(current_workspace(), path)
    note(tr("Its text is erased from the undo history."))


def _print_rows(
    as_json: bool, rows: Sequence[Mapping[str, object]], columns: Sequence[str], if_empty: str, of: int
) -> None:
    """Print the rows as JSON or a table, and say how many more of the `of` in all were held back."""
    if as_json:
        say_json(rows)
    elif rows:
        say_table([[str(row[column]) for column in columns] for row in rows])
    elif not of:
        note(if_empty)
    note_held_back((of - len(rows), "note"))
