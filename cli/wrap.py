import sys
from collections.abc import Iterator
from dataclasses import replace

import click

from lamina.cli import completers
from lamina.cli.audience import output_exit
from lamina.cli.common import current_workspace, input_name, read_input
from lamina.cli.declaring import CliCommand
from lamina.cli.drafting import drafted_by_a_model
from lamina.cli.output import note, say, say_json
from lamina.cli.progress import working
from lamina.cli.review import candidate_as_json
from lamina.cli.writing import Approval, write, writes
from lamina.core.changes.changeset import ChangeSet
from lamina.core.doctor.api import memory_cost_trend
from lamina.core.drafting.answer import Outcome, read_answer
from lamina.core.errors import Notice, UserError, explain
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import status_in_use
from lamina.core.messages import tr
from lamina.core.privacy.policy import Exit, may_leave
from lamina.core.sessions.library import Library
from lamina.core.sync.api import MemoryCommit, commit_memory, plan_commit
from lamina.core.text.headings import Topic
from lamina.core.text.words import plain, shorten
from lamina.core.workspace.config import StatusMode
from lamina.core.wrapup.api import (
    OpenItem,
    Prefill,
    WrapUp,
    default_wrap_up,
    likeliest,
    plan_wrap_up,
    prefills,
    request_for,
    session_candidates,
    status_update,
)


@click.command("wrap", cls=CliCommand)
@click.option(
    "--from",
    "source",
    metavar="FILE",
    shell_complete=completers.files,
    help="Markdown with the journal's headings, or - for stdin.  [default: from sessions and git]",
)
@click.option(
    "--drafter", "use_drafter", is_flag=True, help="Have your drafter, or else your `claude`, write the draft."
)
@click.option("--request", is_flag=True, help="Only print the request, to paste into a chat; --from takes the answer.")
@click.option("--branch", default="", metavar="NAME", help="Only this branch's work.  [default: an entry for each]")
@click.option("--session", default="", metavar="ID", help="Only this session's work.")
@click.option("--done", metavar="ID", multiple=True, help="Close this item of the status. --dry-run --json lists them.")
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
    request: bool,
    branch: str,
    session: str,
    done: tuple[str, ...],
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
    $ lamina wrap --request > request.md
    """
    if sum(map(bool, (source, use_drafter, request))) > 1:
        raise click.UsageError(tr("Give only one of --from, --drafter and --request."))
    if branch and session:
        raise click.UsageError(tr("Give either --branch or --session."))
    if request:
        _print_request(branch, session, approval.as_json)
        return
    given = read_answer(read_input(source), input_name(source)) if source else None
    drafted: list[Prefill] = []
    if use_drafter:
        memory = Memory(current_workspace())
        drafted = drafted_by_a_model(memory, prefills(memory, branch=branch, session=session, way=_way_out()), approval)
    extra: dict[str, object] = {}
    commits: list[MemoryCommit] = []
    read: list[Memory] = []

    def plan(memory: Memory) -> ChangeSet:
        read[:] = [memory]
        work = drafted or prefills(memory, branch=branch, session=session, way=_way_out())
        wrap_up = default_wrap_up(memory, given, accept, clear, work=work, done=done)
        if mode or status_file:
            update = status_update(memory, memory.workspace.locate(status_file) if status_file else None)
            wrap_up = replace(wrap_up, status=update.choosing(StatusMode(mode or update.mode)))
        if approval.as_json:
            extra.update(_as_json(memory, wrap_up))
        change_set = plan_wrap_up(memory, wrap_up)
        change_set = replace(
            change_set, warnings=(*change_set.warnings, *_doubts(memory, wrap_up, is_kept=bool(given)))
        )
        if not commit:
            return change_set
        commits[:] = [planned := plan_commit(memory, change_set)]
        if planned.obstacle:
            raise UserError(
                tr("{obstacle} Nothing was written.", obstacle=planned.obstacle), hint=tr("Wrap up without --commit.")
            )
        extra["commit"] = {"branch": planned.branch, "paths": planned.names}
        if planned.names and not approval.as_json:
            note(tr("To commit on {branch}: {names}", branch=planned.branch, names=", ".join(planned.names)))
        return replace(change_set, warnings=(*change_set.warnings, *planned.left_out))

    if write(approval, plan, extra) or approval.is_given:
        memory_cost_trend(Memory(current_workspace(), previous=read[0]))
        try:
            with working(tr("Copying sessions")) as progress:
                Library(current_workspace()).archive(progress)
        except (OSError, UserError) as error:
            note(
                tr(
                    "warning: the sessions could not be copied. {value}",
                    value=explain(error) if isinstance(error, OSError) else error,
                )
            )
        for planned in commits:
            _commit_and_report(planned)


def _commit_and_report(planned: MemoryCommit) -> None:
    try:
        made = commit_memory(current_workspace(), planned)
    except UserError as error:  # not a refusal: the wrap-up is written, and has been reported
        note(f"lamina: {error}")
        raise SystemExit(1) from None
    note(
        tr("Committed {planned}, as {made}.", planned=planned, made=made) if made else tr("There is nothing to commit.")
    )


def _way_out() -> Exit:
    """Return the way by which this command's output leaves, which decides what it may show."""
    return output_exit(sys.stdout, sys.stderr)


def _print_request(branch: str, session: str, as_json: bool) -> None:
    memory = Memory(current_workspace())
    found = prefills(memory, branch=branch, session=session)
    text = request_for(memory, known := likeliest(memory, found))
    if as_json:
        say_json({"applied": False, "changes": [], "warnings": [], "request": text})
    else:
        say(text.rstrip("\n"))
    if len(found) > 1:
        note(
            tr("This is for the work on {branch}. --branch and --session choose other work.", branch=known.work.branch)
        )


def _doubts(memory: Memory, wrap_up: WrapUp, *, is_kept: bool) -> Iterator[Notice]:
    """Yield a warning for each line that is not supported, and each item that only seems to be closed."""
    for line in (line for line in wrap_up.findings if line.supported is False):
        what = tr("Kept as given") if is_kept else tr("Left out")
        yield Notice("unsupported", "", 1, f"{what}: “{shorten(plain(line.text), 80)}” {line.doubt}")
    for item in _items_of(memory, wrap_up):
        if item.verdict is not Outcome.OPEN and not item.closes:
            text = shorten(plain(item.text), 80)
            yield Notice(
                "open-item",
                "",
                1,
                tr(
                    "“{text}” may be {verdict}; --done {id} closes it.", text=text, verdict=tr(item.verdict), id=item.id
                ),
            )


def _items_of(memory: Memory, wrap_up: WrapUp) -> list[OpenItem]:
    """Return the status's open items, each with the strongest verdict that any of the work gives it."""
    if (status := status_in_use(memory)) and not may_leave(_way_out(), status.document.sensitivity):
        return []
    judged = [each.known.items_after(each.draft) for each in (wrap_up, *wrap_up.beside) if each.known]
    items = [
        max(own, key=lambda each: (each.closes, each.verdict is not Outcome.OPEN)) for own in zip(*judged, strict=True)
    ]
    closed = wrap_up.whole_draft.closed or ()
    ticked = (
        each._replace(verdict=Outcome.DONE, closes=True) if each.id in closed and not each.closes else each
        for each in items
    )
    return [each for each in ticked if each.is_listed]


def _as_json(memory: Memory, wrap_up: WrapUp) -> dict[str, object]:
    draft = wrap_up.whole_draft
    return {
        "draft": {str(topic): draft[topic] for topic in Topic},
        "sources": [
            {"section": each.topic, "text": each.text, "session": each.session, "block": each.block}
            | {"commit": each.commit, "quote": each.quote or None, "supported": each.supported}
            for each in wrap_up.findings
        ],
        "open_items": [
            {"id": each.id, "text": each.text, "verdict": each.verdict, "closes": each.closes}
            for each in _items_of(memory, wrap_up)
        ],
        "work": [
            {"branch": each.known.work.branch or None, "sessions": each.known.work.ids}
            for each in (wrap_up, *wrap_up.beside)
            if each.known
        ],
        "candidates": [candidate_as_json(memory, each) for each in session_candidates(memory, draft, wrap_up.findings)],
    }
