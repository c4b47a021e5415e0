import click

from lamina.cli import completers
from lamina.cli.audience import held_back_from
from lamina.cli.common import current_workspace
from lamina.cli.declaring import CliGroup
from lamina.cli.flags import reads
from lamina.cli.output import note, note_held_back, say, say_json
from lamina.cli.progress import working
from lamina.cli.writing import Approval, write, writes
from lamina.core.changes.changeset import ChangeSet
from lamina.core.errors import UserError
from lamina.core.instincts.api import FORMS, Instinct, all_instincts
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.review.api import (
    CLUSTER,
    CONFIDENT,
    cluster_of,
    clusters,
    instincts_named,
    is_ready,
    plan_dismiss,
    plan_evolve,
    plan_keep,
    review_state_of,
)


@click.group("instincts", cls=CliGroup, invoke_without_command=True)
@click.option("--all", "with_dismissed", is_flag=True, help="List the dismissed ones too.")
@reads
@click.pass_context
def command(ctx: click.Context, with_dismissed: bool, as_json: bool) -> None:
    """List the instincts that sessions, observations and Homunculus files show, the most confident first.

    $ lamina instincts
    $ lamina instincts --all --json
    """
    if ctx.invoked_subcommand:
        return
    memory = Memory(current_workspace())
    with working(tr("Looking for instincts")):
        every = [(instinct, review_state_of(memory, instinct)) for instinct in all_instincts(memory)]
    wanted, held = [each for each in every if with_dismissed or each[1] != "dismissed"], held_back_from(memory)
    shown = [(instinct, standing) for instinct, standing in wanted if not held.text_of(instinct.path)]
    note_held_back((len(wanted) - len(shown), "instinct"))
    if as_json:
        say_json([_instinct_as_json(instinct, standing) for instinct, standing in shown])
        return
    for instinct, standing in shown:
        say(f"{instinct.confidence:4.0%}  {instinct.rule}", bold=True)
        day = instinct.last_seen or tr("an unknown day")
        seen = tr_count(
            "seen {count:,} time, last on {day}", "seen {count:,} times, last on {day}", instinct.confirmed, day=day
        )
        details = [instinct.id, instinct.path if instinct.kind == "file" else seen, tr(standing)]
        say("      " + " · ".join(filter(None, details)), dim=True)
    if not wanted:
        note(tr("There is no instinct yet. They come from past sessions, and from tool calls after `lamina connect`."))


@command.command("evolve")
@click.argument("names", metavar="[ID]...", nargs=-1, shell_complete=completers.instincts)
@click.option(
    "--as", "form", type=click.Choice(FORMS), help="What to make of them.  [default: by what the instincts are]"
)
@click.option("--title", help="What to call it.")
@writes
def evolve(approval: Approval, names: tuple[str, ...], form: str | None, title: str | None) -> None:
    """Propose a skill, command or agent: of these instincts, or of each cluster of confident ones.

    It waits in `lamina review`.

    $ lamina instincts evolve prefer-rg --as skill --title "Searching code"
    """
    if title and not names:
        raise click.UsageError(tr("--title needs the IDs of the instincts."))

    def plan(memory: Memory) -> ChangeSet:
        known = all_instincts(memory)
        ready = clusters([instinct for instinct in known if is_ready(memory, instinct)])
        groups = [instincts_named(known, names)] if names else [list(cluster.instincts) for cluster in ready]
        if not groups:
            raise UserError(
                tr(
                    "No {cluster} related instincts are at {confident:.0%} or more and still open.",
                    cluster=CLUSTER,
                    confident=CONFIDENT,
                ),
                hint=tr("Name the ones to evolve by their IDs."),
            )
        return plan_evolve(memory, [cluster_of(group, form, title) for group in groups])

    if write(approval, plan):
        note(tr("`lamina review` lists it, to accept or reject."))


@command.command("keep")
@click.argument("names", metavar="[ID]...", nargs=-1, shell_complete=completers.instincts)
@writes
def keep(approval: Approval, names: tuple[str, ...]) -> None:
    """Write mined instincts as Homunculus files: these, or all of this project's.

    $ lamina instincts keep
    """

    def plan(memory: Memory) -> ChangeSet:
        known = all_instincts(memory)
        own = [
            instinct
            for instinct in known
            if not instinct.is_foreign and review_state_of(memory, instinct) != "dismissed"
        ]
        return plan_keep(memory, instincts_named(known, names) if names else own)

    write(approval, plan)


@command.command("dismiss")
@click.argument("names", metavar="ID...", nargs=-1, required=True, shell_complete=completers.instincts)
@writes
def dismiss(approval: Approval, names: tuple[str, ...]) -> None:
    """Stop listing and proposing these instincts.

    $ lamina instincts dismiss prefer-rg
    """
    write(approval, lambda memory: plan_dismiss(memory, instincts_named(all_instincts(memory), names)))


def _instinct_as_json(instinct: Instinct, standing: str) -> dict[str, object]:
    evidence = [
        {"date": e.time[:10] or None, "path": e.path, "line": e.line, "text": e.text, "confirms": e.confirms}
        for e in instinct.evidence
    ]
    fields = ("id", "kind", "trigger", "action", "domain", "confidence", "confirmed", "contradicted")
    return {name: getattr(instinct, name) for name in fields} | {
        "path": instinct.path or None,
        "scope": "user" if instinct.is_foreign else "project",
        "standing": standing or "open",
        "evidence": evidence,
    }
