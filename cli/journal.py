import click

from lamina.cli.common import input_name, read_input
from lamina.cli.writing import Approval, write, writes
from lamina.core.flows.wrap_up import plan_journal_entry
from lamina.core.layers.draft import read_draft


@click.group("journal")
def command() -> None:
    """Write in the journal."""


@command.command("add")
@click.option(
    "--from", "source", metavar="FILE", required=True, help="Markdown with the journal's headings, or - for stdin."
)
@writes
def add(approval: Approval, source: str) -> None:
    """Add one entry, and its lessons to the learnings."""
    draft = read_draft(read_input(source), input_name(source))
    write(approval, lambda memory: plan_journal_entry(memory, draft))
