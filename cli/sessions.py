from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import click
from msgspec.structs import replace

from lamina.cli import completers
from lamina.cli.audience import held_back_from
from lamina.cli.common import current_workspace, given_path
from lamina.cli.declaring import CliGroup
from lamina.cli.flags import private_flag, reads
from lamina.cli.numbers import ask_numbers
from lamina.cli.output import note, note_held_back, say, say_json, say_table
from lamina.cli.progress import working
from lamina.cli.writing import Approval, approves, writes
from lamina.core.errors import Notice, UserError
from lamina.core.layers.held_back.exchanges import HeldExchanges, held_exchanges, held_exchanges_in
from lamina.core.layers.held_back.files import HELD_BACK, HeldBack
from lamina.core.layers.journal.entries import short_id
from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import has_entry
from lamina.core.messages import tr, tr_count
from lamina.core.sessions.agents import CLAUDE
from lamina.core.sessions.copies import copy_path
from lamina.core.sessions.importing import sessions_in
from lamina.core.sessions.library import Library, Listed
from lamina.core.sessions.model import Exchange, Summary
from lamina.core.text.dates.parse import local_time
from lamina.core.text.words import fold, shorten


@click.group("sessions", cls=CliGroup, invoke_without_command=True)
@private_flag
@reads
@click.pass_context
def command(ctx: click.Context, as_json: bool) -> None:
    """List this workspace's sessions with Claude and Codex, latest first.

    $ lamina sessions
    $ lamina sessions show 4f2a9c1e
    """
    if ctx.invoked_subcommand:
        return
    memory = Memory(current_workspace())
    library = Library(memory.workspace)
    with working(tr("Reading sessions")) as progress:
        listing = _without_held_back(memory, library, library.listing(progress))
    if as_json:
        say_json([_session_as_json(memory, each) for each in listing])
    elif listing:
        marks = ["" if has_entry(memory, each.summary) else tr("no entry") for each in listing]
        rows = [_table_row(each.summary) for each in listing]
        if any(each.summary.agent is not CLAUDE for each in listing):
            rows = [[*row[:3], each.summary.agent.name, row[3]] for row, each in zip(rows, listing, strict=True)]
        say_table([[*row[:-1], mark, row[-1]] for row, mark in zip(rows, marks, strict=True)], right=(2,))
    else:
        note(tr("There are no sessions here. `lamina sessions import PATH` attaches some from elsewhere."))
    if skipped := sum(each.summary.skipped for each in listing):
        note(
            tr_count("warning: {count:,} damaged record skipped", "warning: {count:,} damaged records skipped", skipped)
        )
        for each in [each for each in listing if each.summary.first_fault][:5]:
            note(f"  {each.path}: {each.summary.first_fault}")
    for notice in library.notices.values():
        note(tr("warning: {warning}", warning=notice))


@command.command("show")
@click.argument("name", metavar="ID", shell_complete=completers.sessions)
@private_flag
@reads
def show(name: str, as_json: bool) -> None:
    """Print a session. The start of its ID is enough.

    $ lamina sessions show 4f2a9c1e
    """
    from lamina.core.search.forget_session import visible_exchanges
    from lamina.core.work.api import resume_command

    memory = Memory(current_workspace())
    library = Library(memory.workspace)
    with working(tr("Reading sessions")):
        listed, held = library.find(name), held_back_from(memory)
        session = library.session(listed)
        talk = HeldExchanges([], False) if held.is_nothing else held_exchanges_in(memory, session)
        listed = replace(listed, summary=_releasable_summary(held, listed.summary, talk))
        exchanges = visible_exchanges(memory, session)
    for number in talk.blocks:
        old = exchanges[number]
        exchanges[number] = Exchange(old.id, old.time, old.line, "", old.is_prompt, [HELD_BACK], tag=old.tag)
    note_held_back((len(talk.blocks), "exchange"))
    if as_json:
        records = [_exchange_as_json(exchange) for exchange in exchanges]
        say_json(_session_as_json(memory, listed) | {"resume": resume_command(listed), "blocks": records})
        return
    say(listed.summary.title, bold=True)
    for exchange in exchanges:
        say("\n── " + " · ".join(filter(None, [local_time(exchange.time), exchange.branch, exchange.tag])), fg="cyan")
        say("\n".join(f"> {line}" for line in exchange.prompt.splitlines()), bold=True)
        say("\n" + "\n\n".join(exchange.replies))
        commands = [f"$ {each.splitlines()[0]}" for each in exchange.commands if each]
        for line in (*(tr("edited {name}", name=name) for name in exchange.files), *commands):
            say(f"  {shorten(line, 110)}", dim=True)


@command.command("archive")
@reads
def archive(as_json: bool) -> None:
    """Keep a compressed, masked copy of each session. Claude Code deletes its own after 30 days.

    $ lamina sessions archive
    """
    library = Library(current_workspace())
    with working(tr("Copying sessions")) as progress:
        copied = [
            each.summary for each in _without_held_back(Memory(library.workspace), library, library.archive(progress))
        ]
    if as_json:
        say_json(_change_as_json(library, copied, "create", list(library.notices.values()), applied=bool(copied)))
    note(
        tr_count("{count:,} session copied.", "{count:,} sessions copied.", len(copied))
        if copied
        else tr("Every session already has a current copy.")
    )


@command.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, shell_complete=completers.files, required=True)
@click.option(
    "--only", metavar="TEXT", multiple=True, help="Only sessions with this in their title or ID. --dry-run lists them."
)
@writes
def import_(approval: Approval, paths: tuple[str, ...], only: tuple[str, ...]) -> None:
    """Attach transcripts, a claude.ai export (ZIP or JSON) or saved chats. In a terminal, you choose which.

    $ lamina sessions import ~/Downloads/conversations.json --only recursion
    """
    library, sources = Library(current_workspace()), [given_path(path) for path in paths]
    notices: list[Notice] = []
    with working(tr("Reading")):
        held, by_id = held_back_from(memory := Memory(library.workspace)), {}
        for session in sessions_in(sources, notices):
            talk = HeldExchanges([], False) if held.is_nothing else held_exchanges_in(memory, session)
            by_id[session.summary.id] = _releasable_summary(held, session.summary, talk)
        found = list(by_id.values())
    chosen = [each for each in found if not only or any(fold(text) in fold(f"{each.title} {each.id}") for text in only)]
    if not chosen:
        reasons = (
            tr("No title or ID has that text.")
            if found
            else " ".join(f"{str(each).rstrip('.')}." for each in notices[:3])
        )
        raise UserError(tr("There is nothing to import. {reasons}", reasons=reasons).strip())
    if not approval.as_json:
        say_table([[str(number), *_table_row(each)] for number, each in enumerate(chosen, 1)], right=(0, 3))
        for notice in notices:
            note(tr("warning: {warning}", warning=notice))
    if approval.asks and len(chosen) > 1 and not approval.as_json:
        chosen = [chosen[number - 1] for number in sorted(ask_numbers(tr("Which ones?"), len(chosen)))]
    with approves(
        approval, tr_count("Import {count:,} session?", "Import {count:,} sessions?", len(chosen))
    ) as applied:
        wanted = {each.id for each in chosen}
        with working(tr("Importing")) as progress:
            for done, session in enumerate(sessions_in(sources, []) if applied else (), 1):
                if session.summary.id in wanted:
                    library.attach(session)
                progress(done, len(found))
        if approval.as_json:
            say_json(_change_as_json(library, chosen, "create", notices, applied=applied))
    if applied:
        note(tr_count("{count:,} session imported.", "{count:,} sessions imported.", len(chosen)))


@command.command("forget")
@click.argument("name", metavar="ID", shell_complete=completers.sessions)
@writes
def forget(approval: Approval, name: str) -> None:
    """Remove a session from Lamina's copies and the index, for good. There is no undo.

    $ lamina sessions forget 4f2a9c1e
    """
    from lamina.core.search.forget_session import forget_session
    from lamina.core.search.index import Index

    library = Library(current_workspace())
    with working(tr("Reading sessions")):
        [listed] = _without_held_back(Memory(library.workspace), library, [library.find(name)])
    if not approval.as_json:
        say_table([_table_row(listed.summary)])
    with approves(approval, tr("Forget it for good?")) as applied:
        if applied:
            forget_session(library, Index(library.workspace), listed.summary.id)
            stays = tr(
                " {client}'s own transcript is still at {path}", client=listed.summary.agent.client, path=listed.path
            )
            note(tr("Forgotten.") + ("" if listed.is_copy else stays))
        if approval.as_json:
            say_json(_change_as_json(library, [listed.summary], "delete", [], applied=applied))


def _without_held_back(memory: Memory, library: Library, listing: list[Listed]) -> list[Listed]:
    """Return these sessions without the titles and file names that are held back."""
    if (held := held_back_from(memory)).is_nothing or not listing:
        return listing
    talks = held_exchanges(memory, library, listing)
    note_held_back((sum(talk.has_title for talk in talks.values()), "title"))
    return [replace(each, summary=_releasable_summary(held, each.summary, talks[each.summary.id])) for each in listing]


def _releasable_summary(held: HeldBack, summary: Summary, talk: HeldExchanges) -> Summary:
    """Return a session's summary without its held-back title and file names."""
    files = [name for at, name in enumerate(summary.files) if at not in talk.files and not held.name(name)]
    return replace(summary, title=HELD_BACK if talk.has_title else summary.title, files=files)


def _table_row(summary: Summary) -> list[str]:
    name = summary.id if summary.origin == "chat" else short_id(summary.id)
    return [
        name,
        local_time(summary.started),
        tr_count("{count:,} prompt", "{count:,} prompts", summary.prompts),
        shorten(summary.title, 70),
    ]


def _summary_as_json(summary: Summary) -> dict[str, Any]:
    times = {"started": summary.started or None, "ended": summary.ended or None}
    rest = {name: getattr(summary, name) for name in ("prompts", "files", "compactions", "skipped", "origin")}
    return {"id": summary.id, "title": summary.title, **times, **rest}


def _session_as_json(memory: Memory, listed: Listed) -> dict[str, Any]:
    return _summary_as_json(listed.summary) | {"path": listed.path, "journalled": has_entry(memory, listed.summary)}


def _exchange_as_json(exchange: Exchange) -> dict[str, Any]:
    said = {"prompt": exchange.prompt, "reply": "\n\n".join(exchange.replies), "is_prompt": exchange.is_prompt}
    return {
        "time": exchange.time or None,
        "branch": exchange.branch,
        **said,
        "files": exchange.files,
        "commands": exchange.commands,
        "sensitivity": exchange.tag or "INTERNAL",
    }


def _change_as_json(
    library: Library, summaries: Sequence[Summary], action: str, notices: list[Notice], *, applied: bool
) -> dict[str, Any]:
    """Return the JSON record of a command that created or deleted copies of sessions."""
    changes = [{"path": str(copy_path(library.workspace, each.id)), "action": action, "diff": ""} for each in summaries]
    return {
        "applied": applied,
        "changes": changes,
        "warnings": [asdict(each) for each in notices],
        "sessions": [_summary_as_json(each) for each in summaries],
    }
