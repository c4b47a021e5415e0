from dataclasses import replace

import click

from lamina.cli.common import input_name, read_input
from lamina.cli.review import described
from lamina.cli.writing import Approval, write, writes
from lamina.core.changes.changeset import ChangeSet
from lamina.core.flows.status_update import status_update
from lamina.core.flows.wrap_up import default_wrap_up, plan_wrap_up, session_candidates
from lamina.core.layers.draft import read_draft
from lamina.core.layers.memory import Memory
from lamina.core.text.headings import JOURNAL_TOPICS
from lamina.core.workspace.config import StatusMode


@click.command("wrap")
@click.option(
    "--from",
    "source",
    metavar="FILE",
    help="Markdown with the journal's headings, or - for stdin.  [default: from git]",
)
@click.option("--accept", metavar="ID", multiple=True, help="Promote this candidate. --dry-run --json lists them.")
@click.option("--clear", is_flag=True, help="Move the exercise to the archive.")
@click.option(
    "--status",
    "mode",
    type=click.Choice([str(mode) for mode in StatusMode]),
    help="What to do with the status, from now on.",
)
@click.option("--status-file", metavar="PATH", help="Which file is the status, from now on.")
@writes
def command(
    approval: Approval,
    source: str | None,
    accept: tuple[str, ...],
    clear: bool,
    mode: str | None,
    status_file: str | None,
) -> None:
    """End a session: journal, learnings and status, as one change."""
    given = read_draft(read_input(source), input_name(source)) if source else None
    extra: dict[str, object] = {}

    def plan(memory: Memory) -> ChangeSet:
        wrap_up = default_wrap_up(memory, given, accept, clear)
        if mode or status_file:
            update = status_update(memory, memory.workspace.locate(status_file) if status_file else None)
            wrap_up = replace(wrap_up, status=update.choosing(StatusMode(mode or update.mode)))
        if approval.as_json:
            extra["draft"] = {str(topic): wrap_up.draft[topic] for topic in JOURNAL_TOPICS}
            extra["candidates"] = [described(each) for each in session_candidates(memory, wrap_up.draft)]
        return plan_wrap_up(memory, wrap_up)

    write(approval, plan, extra)
