from dataclasses import replace

import click

from lamina.cli import completers
from lamina.cli.common import current_workspace, input_name, read_input
from lamina.cli.declaring import CliCommand
from lamina.cli.output import note
from lamina.cli.progress import working
from lamina.cli.review import candidate_as_json
from lamina.cli.writing import Approval, write, writes
from lamina.core.changes.changeset import ChangeSet
from lamina.core.doctor.api import memory_cost_trend
from lamina.core.drafting.drafter import drafter_input, run_drafter
from lamina.core.errors import UserError, explain
from lamina.core.layers.draft import Draft, read_draft
from lamina.core.layers.memory import Memory
from lamina.core.sessions.library import Library
from lamina.core.sync.api import MemoryCommit, commit_memory, plan_commit
from lamina.core.text.headings import JOURNAL_TOPICS, Topic
from lamina.core.workspace.config import StatusMode
from lamina.core.wrapup.api import default_wrap_up, plan_wrap_up, prefill, session_candidates, status_update


@click.command("wrap", cls=CliCommand)
@click.option(
    "--from",
    "source",
    metavar="FILE",
    shell_complete=completers.files,
    help="Markdown with the journal's headings, or - for stdin.  [default: from sessions and git]",
)
@click.option("--drafter", "use_drafter", is_flag=True, help="Have the drafter in your own config write the draft.")
@click.option(
    "--accept",
    metavar="ID",
    shell_complete=completers.candidates,
    multiple=True,
    help="Promote this candidate. --dry-run --json lists them.",
)
@click.option("--clear", is_flag=True, help="Move the exercise to the archive.")
@click.option("--commit", is_flag=True, help="Then commit the memory files, and only those, in the project's git.")
@click.option(
    "--status",
    "mode",
    type=click.Choice([str(mode) for mode in StatusMode]),
    help="What to do with the status, from now on.",
)
@click.option(
    "--status-file",
    metavar="PATH",
    shell_complete=completers.memory_files,
    help="Which file is the status, from now on.",
)
@writes
def command(
    approval: Approval,
    source: str | None,
    use_drafter: bool,
    accept: tuple[str, ...],
    clear: bool,
    commit: bool,
    mode: str | None,
    status_file: str | None,
) -> None:
    """End a session: journal, learnings and status, as one change.

    $ lamina wrap
    $ lamina wrap --from session.md --accept 33e6c283 --commit
    $ lamina wrap --dry-run --json
    """
    if source and use_drafter:
        raise click.UsageError("Give either --from or --drafter.")
    given = (
        read_draft(read_input(source), input_name(source))
        if source
        else _draft_from_drafter(approval)
        if use_drafter
        else None
    )
    extra: dict[str, object] = {}
    commits: list[MemoryCommit] = []
    read: list[Memory] = []

    def plan(memory: Memory) -> ChangeSet:
        read[:] = [memory]
        wrap_up = default_wrap_up(memory, given, accept, clear)
        if mode or status_file:
            update = status_update(memory, memory.workspace.locate(status_file) if status_file else None)
            wrap_up = replace(wrap_up, status=update.choosing(StatusMode(mode or update.mode)))
        if approval.as_json:
            extra["draft"] = {str(topic): wrap_up.draft[topic] for topic in JOURNAL_TOPICS}
            extra["sources"] = [
                {"section": e.topic, "text": e.text, "session": e.session, "block": e.block, "commit": e.commit}
                for e in wrap_up.findings
                if e.text
            ]
            extra["candidates"] = [
                candidate_as_json(memory, each) for each in session_candidates(memory, wrap_up.draft, wrap_up.findings)
            ]
        change_set = plan_wrap_up(memory, wrap_up)
        if not commit:
            return change_set
        commits[:] = [planned := plan_commit(memory, change_set)]
        if planned.obstacle:
            raise UserError(f"{planned.obstacle} Nothing was written.", hint="Wrap up without --commit.")
        extra["commit"] = {"branch": planned.branch, "paths": planned.names}
        if planned.names and not approval.as_json:
            note(f"To commit on {planned.branch}: {', '.join(planned.names)}")
        return replace(change_set, warnings=(*change_set.warnings, *planned.left_out))

    if write(approval, plan, extra) or approval.is_given:
        memory_cost_trend(Memory(current_workspace(), previous=read[0]))
        try:
            with working("Copying sessions") as progress:
                Library(current_workspace()).archive(progress)
        except (OSError, UserError) as error:
            note(
                f"warning: the sessions could not be copied. {explain(error) if isinstance(error, OSError) else error}"
            )
        for planned in commits:
            _commit_and_report(planned)


def _commit_and_report(planned: MemoryCommit) -> None:
    try:
        made = commit_memory(current_workspace(), planned)
    except UserError as error:  # not a refusal: the wrap-up is written, and has been reported
        note(f"lamina: {error}")
        raise SystemExit(1) from None
    note(f"Committed {planned}, as {made}." if made else "There is nothing to commit.")


def _draft_from_drafter(approval: Approval) -> Draft | None:
    """Have the user's drafter write the draft. Returns None, for the plain draft, if declined or if it fails."""
    memory = Memory(current_workspace())
    drafter = memory.workspace.drafter()
    known = prefill(memory)
    text = drafter_input(known.commits, known.exchanges, memory.language)
    if not approval.yes:
        note(f"{text}\nThe text above would be sent to: {' '.join(drafter.command)}")
        if not (approval.asks and click.confirm("Send it?", err=True)):
            note("It was not sent, so this is the plain draft.")
            return None
    try:
        with working("Drafting"):
            draft = run_drafter(drafter, text)
    except UserError as error:
        note(f"warning: {error} This is the plain draft instead.")
        return None
    draft.add(Topic.LEARNED, *(lesson for lesson in known.draft.learned if lesson.startswith("[LEARN")))
    return draft
