import click

from lamina.cli.common import current_workspace, reads
from lamina.cli.output import note, say, say_json
from lamina.cli.writing import Approval, write, writes
from lamina.core.flows.candidates import Candidate, candidate_named, find_candidates
from lamina.core.flows.consolidate import Verdict, plan_review
from lamina.core.layers.memory import Memory
from lamina.core.privacy.credentials import mask


@click.group("review", invoke_without_command=True)
@reads
@click.pass_context
def command(ctx: click.Context, as_json: bool) -> None:
    """List what is ready to become permanent."""
    if ctx.invoked_subcommand:
        return
    candidates = find_candidates(Memory(current_workspace()))
    if as_json:
        say_json([described(candidate) for candidate in candidates])
        return
    for candidate in candidates:
        say(f"{candidate.id}  {candidate.reason} in {candidate.evidence[0].path} → {candidate.target}", bold=True)
        for line in mask(candidate.text).split("\n"):
            say(f"    {line}")
    if not candidates:
        note("Nothing is waiting for review.")


@command.command("accept")
@click.argument("name", metavar="ID")
@click.option("--to", "target", metavar="PATH", help="Another target: a Markdown file, or facts, skill or rules.")
@click.option("--text", help="Promote this wording instead.")
@writes
def accept(approval: Approval, name: str, target: str | None, text: str | None) -> None:
    """Promote a candidate."""
    write(
        approval,
        lambda memory: plan_review(
            memory, [Verdict(candidate_named(find_candidates(memory), name), True, text, target)]
        ),
    )


@command.command("reject")
@click.argument("name", metavar="ID")
@writes
def reject(approval: Approval, name: str) -> None:
    """Turn a candidate down. Its lessons stay in the learnings, and are not offered again."""
    write(
        approval, lambda memory: plan_review(memory, [Verdict(candidate_named(find_candidates(memory), name), False)])
    )


def described(candidate: Candidate) -> dict[str, object]:
    return {
        "id": candidate.id,
        "reason": candidate.reason,
        "text": mask(candidate.text),
        "target": candidate.target,
        "evidence": [{"path": each.path, "line": each.line} for each in candidate.evidence],
    }
