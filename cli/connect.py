import json
from collections.abc import Callable

import click

from lamina.cli.common import current_workspace
from lamina.cli.declaring import CliCommand
from lamina.cli.output import note, say, say_json
from lamina.cli.writing import Approval, approves, write, writes
from lamina.core.changes.changeset import ChangeSet
from lamina.core.connect.api import (
    WHAT_CODEX_GETS,
    Choices,
    codex_problem,
    connection,
    current_choices,
    desktop_entry,
    has_status_line,
    plan_connect,
    plan_connect_codex,
    record,
)
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.workspace.connection import CLAUDE_CODE, CODEX


@click.command("connect", cls=CliCommand)
@click.option(
    "--shared/--local",
    default=None,
    help="Put the hooks in the team's .claude/settings.json too, or leave the project's files alone.  [default: local]",
)
@click.option(
    "--observe/--no-observe", default=None, help="Note each tool call, to learn instincts from.  [default: observe]"
)
@click.option(
    "--statusline/--no-statusline",
    default=None,
    help="Show the window's share and what waits in Claude Code's status line, after your own.",
)
@click.option("--codex", is_flag=True, help="Connect it to Codex, which then gets its memory and stopping points.")
@writes
def command(
    approval: Approval, shared: bool | None, observe: bool | None, statusline: bool | None, codex: bool
) -> None:
    """Connect this project to Claude Code. The first time, this installs Lamina's plugin for you.

    It is safe to repeat, and keeps the choices made before.

    $ lamina connect
    $ lamina connect --shared --no-observe
    $ lamina connect --codex
    """
    workspace = current_workspace()
    if codex:
        if (shared, observe, statusline) != (None, None, None):
            raise click.UsageError(tr("The other options are for Claude Code, and do not go with --codex."))
        note(tr(WHAT_CODEX_GETS))
        if switch_connection(approval, Choices(), plan_connect_codex, {}, CODEX):
            remark = codex_problem(workspace) or tr("Codex takes it up in its next session")
            note(tr("Connected. {remark}.", remark=remark))
        return
    known, desktop = current_choices(workspace), desktop_entry(workspace)
    choices = Choices(known.shared if shared is None else shared, known.observe if observe is None else observe)
    is_connected = switch_connection(
        approval, choices, lambda memory: plan_connect(memory, choices, statusline), {"desktop": desktop}
    )
    if is_connected:
        note(tr("Connected, from Claude Code's next session on."))
        if statusline is None and not has_status_line(workspace):
            note(
                tr(
                    "`lamina connect --statusline` shows the window's share and what waits in Claude Code's status "
                    "line."
                )
            )
    if not approval.as_json:
        note(tr("For Claude Desktop, add this to claude_desktop_config.json:"))
        say(json.dumps(desktop, indent=2, ensure_ascii=False))


def switch_connection(
    approval: Approval,
    choices: Choices | None,
    plan: Callable[[Memory], ChangeSet],
    extra: dict[str, object],
    agent: str = CLAUDE_CODE,
) -> bool:
    """Connect, or disconnect if `choices` is None, and return True if that was done.

    Where the files are already right, as once the plugin is installed, only the user's consent changes.
    """
    workspace = current_workspace()
    known = current_choices(workspace, agent) if connection(workspace, agent) else None
    if known == choices or not _changes_nothing(plan):
        if done := write(approval, plan, extra) or (known is not None and not approval.dry_run):
            record(workspace, choices, agent)
        return done
    if choices:
        question = tr("No file needs to change. Connect {name}?", name=workspace.root.name)
    else:
        question = tr("No file needs to change. Disconnect {name}?", name=workspace.root.name)
    with approves(approval, question) as approved:
        if approved:
            record(workspace, choices, agent)
        if approval.as_json:
            say_json({"applied": approved, "changes": [], "warnings": [], **extra})
    return approved


def _changes_nothing(plan: Callable[[Memory], ChangeSet]) -> bool:
    return not plan(Memory(current_workspace())).changes
