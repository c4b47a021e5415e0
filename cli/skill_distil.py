"""The command that shortens a skill, with a model or without."""

import click

from lamina.cli import completers
from lamina.cli.common import current_workspace, input_name, read_input
from lamina.cli.declaring import CliCommand
from lamina.cli.output import note, say, say_json
from lamina.cli.writing import Approval, write, writes
from lamina.core.changes.changeset import ChangeSet
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import skill_named
from lamina.core.messages import tr
from lamina.core.privacy.credentials import mask
from lamina.core.skills.api import (
    DistilAnswer,
    check_distilled,
    distil_request,
    movable_parts,
    plan_distil,
    plan_moves,
    read_distilled,
    suggested_moves,
)


@click.command("distil", cls=CliCommand)
@click.argument("name", required=False, shell_complete=completers.skills)
@click.option("--drafter", is_flag=True, help="Have your drafter, or else your `claude`, distil its lessons.")
@click.option("--request", is_flag=True, help="Only print that request, to paste into a chat.")
@click.option(
    "--from", "source", metavar="FILE", shell_complete=completers.files, help="The chat's answer, or - for stdin."
)
@click.option(
    "--accept", metavar="ID", multiple=True, help="Let this lesson be dropped or reworded after all, or `all`."
)
@writes
def distil(
    approval: Approval, name: str | None, drafter: bool, request: bool, source: str | None, accept: tuple[str, ...]
) -> None:
    """Shorten the skill. With no model, its oldest topics move to references until it is well under its budget.

    A lesson that a model drops, or rewords without its code or numbers, is named and kept.

    $ lamina skill distil --dry-run
    $ lamina skill distil --request > request.md
    """
    if sum(map(bool, (drafter, request, source))) > 1:
        raise click.UsageError(tr("Give only one of --from, --drafter and --request."))
    if accept and not source:
        raise click.UsageError(tr("--accept goes with --from."))
    if source:
        _apply_answer(approval, name, read_distilled(read_input(source), input_name(source)), accept)
    elif drafter:
        if answer := _ask_the_drafter(approval, name):
            _apply_answer(approval, name, answer, ())
        else:
            write(approval, lambda memory: ChangeSet("", memory.root, ()))
    elif request and approval.as_json:
        say_json({"applied": False, "changes": [], "warnings": [], "request": _request_for(name)})
    elif request:
        say(_request_for(name).rstrip())
    else:
        write(approval, lambda memory: _plan_moves(memory, name))


def _request_for(name: str | None) -> str:
    memory = Memory(current_workspace())
    return distil_request(memory, skill_named(memory, name))


def _ask_the_drafter(approval: Approval, name: str | None) -> DistilAnswer | None:
    from lamina.cli.drafting import ask_the_drafter
    from lamina.core.drafting.drafter import drafter_for

    drafter = drafter_for(current_workspace(), ())
    answers = ask_the_drafter(drafter, [_request_for(name)], read_distilled, approval, tr("the skill stays as it is"))
    return answers[0] if answers else None


def _plan_moves(memory: Memory, name: str | None) -> ChangeSet:
    skill = skill_named(memory, name)
    page = memory.read(skill.file).page
    parts = movable_parts(memory, page)
    return plan_moves(memory, skill, page, suggested_moves(page, parts, memory.workspace.config.budgets.skill_lines))


def _apply_answer(approval: Approval, name: str | None, answer: DistilAnswer, accept: tuple[str, ...]) -> None:
    extra: dict[str, object] = {}
    held: list[str] = []

    def plan(memory: Memory) -> ChangeSet:
        distilled = check_distilled(memory, name, answer)
        if unknown := sorted(set(accept) - {"all", *(each.id for each in distilled.edits)}):
            raise UserError(tr("The answer has no change with the ID {id}.", id=unknown[0]))
        accepted = [each for each in distilled.edits if not each.doubt or {"all", each.id} & set(accept)]
        held[:] = [each.id for each in distilled.edits if each not in accepted]
        extra["edits"] = [
            {
                "id": each.id,
                "kind": each.kind,
                "old": [mask(lesson.text) for lesson in each.old],
                "new": list(map(mask, each.new)),
                "accepted": each in accepted,
            }
            for each in distilled.edits
        ]
        return plan_distil(memory, distilled, accepted)

    if not write(approval, plan, extra) and held:
        note(tr("`--accept {id}` lets that change through, and `--accept all` every one.", id=held[0]))
