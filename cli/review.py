import click

from lamina.cli import completers
from lamina.cli.common import current_workspace
from lamina.cli.declaring import CliGroup
from lamina.cli.judging import asks_a_model
from lamina.cli.output import note, say, say_json
from lamina.cli.progress import working
from lamina.cli.resolve_clash import ask_resolution, resolution_flags
from lamina.cli.writing import Approval, write, writes
from lamina.core.checks.resolve import Resolution
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.privacy.credentials import mask
from lamina.core.review.api import (
    Candidate,
    Verdict,
    candidate_named,
    find_candidates,
    plan_review,
    proposed_section,
    weightiest_clashes,
)
from lamina.core.text.display import one_line
from lamina.core.text.words import shorten


@click.group("review", cls=CliGroup, invoke_without_command=True)
@writes
@asks_a_model
def command(approval: Approval) -> None:
    """List what is ready to become permanent.

    $ lamina review
    $ lamina review --request > request.md
    $ lamina review accept 33e6c283
    """
    if click.get_current_context().invoked_subcommand:
        return
    memory = Memory(current_workspace())
    with working(tr("Looking for candidates")):
        candidates = find_candidates(memory)
    if approval.as_json:
        say_json([candidate_as_json(memory, candidate) for candidate in candidates])
        return
    for candidate in candidates:
        where = " › ".join(filter(None, (candidate.target, proposed_section(memory, candidate))))
        say(f"{candidate.id}  {tr(candidate.reason)} → {where}", bold=True)
        for line in mask(candidate.text).split("\n"):
            say(f"    {line}")
        for line in _evidence_lines(candidate):
            say(f"    {line}", dim=True)
    if not candidates:
        note(tr("Nothing is waiting for review."))


def _evidence_lines(candidate: Candidate) -> list[str]:
    """Return the lines that say why a candidate is offered. A session is quoted, since its path tells nothing."""
    seen = [each for each in candidate.evidence if candidate.reason == "instinct" and each.session]
    quotes = dict.fromkeys(f"  {each.day or tr('undated')}  {shorten(one_line(mask(each.text)), 160)}" for each in seen)
    places = list(dict.fromkeys(f"{each.path}:{each.line}" for each in candidate.evidence if each not in seen))
    return [f"{candidate.explanation}: {'…, ' if places[3:] else ''}{', '.join(places[-3:])}".rstrip(), *quotes]


@command.command("accept")
@click.argument("name", metavar="ID", shell_complete=completers.candidates)
@click.option(
    "--to",
    "target",
    metavar="PATH",
    shell_complete=completers.targets,
    help="Another target: a Markdown file, or facts, skill, rules, personal or user (all projects).",
)
@click.option("--text", help="Promote this wording instead.")
@resolution_flags
@writes
def accept(approval: Approval, resolution: Resolution | None, name: str, target: str | None, text: str | None) -> None:
    """Promote a candidate. `lamina review` lists the IDs, and the start of one is enough.

    $ lamina review accept 33e6c283
    $ lamina review accept 7f20bded --to rules --text "Use pathlib for paths"
    """

    def accepting_verdict(memory: Memory) -> Verdict:
        return Verdict(candidate_named(find_candidates(memory), name), True, text, target, resolution)

    if approval.asks and resolution is None:
        memory = Memory(current_workspace())
        with working(tr("Comparing")):
            clashes = weightiest_clashes(memory, accepting_verdict(memory))
        resolution = ask_resolution(clashes)
    write(approval, lambda memory: plan_review(memory, [accepting_verdict(memory)]))


@command.command("reject")
@click.argument("name", metavar="ID", shell_complete=completers.candidates)
@writes
def reject(approval: Approval, name: str) -> None:
    """Turn a candidate down. It comes back only with new evidence.

    $ lamina review reject 33e6c283
    """
    write(
        approval, lambda memory: plan_review(memory, [Verdict(candidate_named(find_candidates(memory), name), False)])
    )


def candidate_as_json(memory: Memory, candidate: Candidate) -> dict[str, object]:
    """Return a candidate as a JSON record."""
    return {
        "id": candidate.id,
        "reason": candidate.reason,
        "text": mask(candidate.text),
        "target": candidate.target,
        "section": proposed_section(memory, candidate),
        "evidence": [{"path": each.path, "line": each.line} for each in candidate.evidence],
    }
