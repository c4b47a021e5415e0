"""`lamina recall`: what prompts recalled, trying a prompt, stopping a lesson, and making one global."""

from typing import Any

import click

from lamina.cli.common import current_workspace
from lamina.cli.declaring import CliGroup
from lamina.cli.flags import reads
from lamina.cli.output import note, say, say_json, say_table
from lamina.cli.progress import working
from lamina.cli.writing import Approval, write, writes
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.recall.api import (
    Listed,
    Recallable,
    is_switched_on,
    listing,
    message,
    plan_global,
    plan_stop,
    recallable_at,
    would_recall,
)

_place = click.argument("place", metavar="PATH:LINE")


@click.group("recall", cls=CliGroup, invoke_without_command=True)
@click.option("--all", "everything", is_flag=True, help="List all that can be recalled.")
@reads
@click.pass_context
def command(ctx: click.Context, everything: bool, as_json: bool) -> None:
    """List what prompts have recalled, the latest first, and what is stopped or global.

    $ lamina recall
    $ lamina recall --all --json
    """
    if ctx.invoked_subcommand:
        return
    memory = Memory(current_workspace())
    with working(tr("Reading")):
        listed = [each for each in listing(memory) if everything or each.recalls or each.is_stopped or each.is_global]
    if as_json:
        say_json(list(map(_listed_as_json, listed)))
    elif listed:
        say_table([[_standing(each), each.recallable.place, each.recallable.title] for each in listed])
    else:
        note(tr("Nothing has been recalled yet. `lamina recall try TEXT` shows what a prompt would bring."))
    _say_if_off(memory)


@command.command("try")
@click.argument("prompt", nargs=-1, required=True)
@reads
def try_command(prompt: tuple[str, ...], as_json: bool) -> None:
    """Print what a prompt would recall in a session that has only the rules.

    $ lamina recall try "does this recursive call get smaller each time?"
    """
    memory = Memory(current_workspace())
    with working(tr("Reading")):
        found = would_recall(memory, " ".join(prompt))
    if as_json:
        say_json(list(map(_recallable_as_json, found)))
    elif found:
        say(message(found))
    else:
        note(tr("That would recall nothing."))
    _say_if_off(memory)


@command.command("stop")
@_place
@click.option("--undo", "take_back", is_flag=True, help="Recall it again.")
@writes
def stop_command(approval: Approval, place: str, take_back: bool) -> None:
    """Stop recalling one lesson, fact or decision in this project. Its text stays.

    $ lamina recall stop facts/stack.md:4
    $ lamina recall stop facts/stack.md:4 --undo
    """
    write(approval, lambda memory: plan_stop(memory, recallable_at(memory, place), take_back=take_back))


@command.command("global")
@_place
@click.option("--undo", "take_back", is_flag=True, help="Remove it from the global lessons.")
@writes
def global_command(approval: Approval, place: str, take_back: bool) -> None:
    """Copy a lesson to your global lessons, which are recalled in every project.

    $ lamina recall global .claude/learnings/testing.md:15
    """
    write(approval, lambda memory: plan_global(memory, recallable_at(memory, place), take_back=take_back))


def _say_if_off(memory: Memory) -> None:
    if not is_switched_on(memory.workspace):
        note(tr("Recall is off: {config_file} has `recall = false`.", config_file=memory.workspace.homes.config_file))


def _standing(listed: Listed) -> str:
    last = f"{listed.recalls[0].time:%Y-%m-%d %H:%M}" if listed.recalls else ""
    return " ".join(filter(None, [last, tr("stopped") * listed.is_stopped, tr("global") * listed.is_global]))


def _recallable_as_json(found: Recallable) -> dict[str, Any]:
    return {
        "kind": found.kind,
        "title": found.title,
        "text": found.text,
        "path": found.name,
        "line": found.line,
        "date": found.day or None,
        "reviewed": found.is_reviewed,
    }


def _listed_as_json(listed: Listed) -> dict[str, Any]:
    recalls = [{"time": each.time.isoformat(timespec="seconds"), "session": each.session} for each in listed.recalls]
    standing = {"stopped": listed.is_stopped, "global": listed.is_global, "recalls": recalls}
    return _recallable_as_json(listed.recallable) | standing
