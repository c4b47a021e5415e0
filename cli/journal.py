from datetime import date, datetime

import click

from lamina.cli import completers
from lamina.cli.common import current_workspace, input_name, read_input
from lamina.cli.declaring import CliGroup
from lamina.cli.drafting import drafted_by_a_model
from lamina.cli.progress import working
from lamina.cli.writing import Approval, write, writes
from lamina.core.changes.changeset import ChangeSet
from lamina.core.drafting.answer import read_answer
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.sessions.library import Library
from lamina.core.wrapup.api import PastDay, WrapUp, missing_days, plan_journal_entry, plan_rebuild


@click.group("journal", cls=CliGroup)
def command() -> None:
    """Add an entry to the journal, or rebuild the missing ones.

    $ lamina journal add --from session.md
    $ lamina journal rebuild
    """


@command.command("add")
@click.option(
    "--from",
    "source",
    metavar="FILE",
    shell_complete=completers.files,
    required=True,
    help="Markdown with the journal's headings, or - for stdin.",
)
@writes
def add(approval: Approval, source: str) -> None:
    """Add one entry, and its lessons to the learnings.

    $ lamina journal add --from session.md
    $ lamina journal add --from - --yes < session.md
    """
    draft = read_answer(read_input(source), input_name(source)).draft
    write(approval, lambda memory: plan_journal_entry(memory, WrapUp(draft)))


@command.command("rebuild")
@click.option(
    "--since", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="Leave out the days before this one."
)
@click.option("--drafter", "use_drafter", is_flag=True, help="Have a model write each day that has a session.")
@writes
def rebuild(approval: Approval, since: datetime | None, use_drafter: bool) -> None:
    """Write an entry for each day that has commits or sessions but no entry. Existing entries are not touched.

    $ lamina journal rebuild --dry-run
    $ lamina journal rebuild --since 2026-01-01
    """
    first_day = since.date() if since else None
    days = _drafted_days(approval, first_day) if use_drafter else None

    def plan(memory: Memory) -> ChangeSet:
        with working(tr("Rebuilding")) as progress:
            return plan_rebuild(
                memory,
                progress=lambda what, done, total: progress(done, total, what),
                journal=True,
                since=first_day,
                days=days,
            )

    write(approval, plan)


def _drafted_days(approval: Approval, since: date | None) -> list[PastDay]:
    """Return the days that lack an entry, with the drafter's answer for each that has a session."""
    memory = Memory(current_workspace())
    with working(tr("Reading the past")):
        days = missing_days(memory, Library(memory.workspace), since)
    asked = [day.known for day in days if day.known.work.exchanges]
    answered = iter(drafted_by_a_model(memory, asked, approval))
    return [day._replace(known=next(answered)) if day.known.work.exchanges else day for day in days]
