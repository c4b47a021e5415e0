"""Puts Lamina in Claude Code's status line, and takes it out. There is only one, so the user's own is kept in it."""

import shlex
from contextlib import suppress

from lamina.core.changes.staging import Staging
from lamina.core.connect import settings
from lamina.core.connect.state import Originals
from lamina.core.connect.wiring import program
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.text.json_splice import with_other_value, with_value, without_value
from lamina.core.text.regex import regex
from lamina.core.workspace.storage import Record
from lamina.core.workspace.workspace import Workspace

_KEY = "statusLine"
_OURS = regex(r"""(?is)(?:'[^']*[/\\]|\S*[/\\]|.*? -m )?lamina(?:\.exe)?'? statusline(?: --keep (.+))?""")


def has_status_line(workspace: Workspace) -> bool:
    """True if the user's settings have Lamina in the status line."""
    with suppress(UserError):
        return bool(_OURS.fullmatch(_command_in(settings.read_own(workspace))))
    return False


def stage_status_line(staging: Staging, is_wanted: bool | None, before: Originals) -> None:
    """Plan to add Lamina to the status line or take it out. None leaves that, and only brings its path up to date."""
    staging.reach(path := settings.own_file(staging.workspace))
    text = staging.text(path) if staging.text(path).strip() else "{}\n"
    values = settings.parse(text, path.as_posix())
    ours = _OURS.fullmatch(command := _command_in(values))
    if not ours and not is_wanted:
        return
    if _KEY in values and not command:
        raise UserError(
            tr("In {path}, “{key}” has no command.", path=path.as_posix(), key=_KEY),
            hint=tr("Remove it, then try again."),
        )
    theirs = _unquoted(ours[1] or "") if ours else command
    keeping = ["--keep", theirs] if theirs else []
    wanted = theirs if is_wanted is False else shlex.join([*program(), "statusline", *keeping])
    if not wanted:
        edited = without_value(text, [_KEY])
    elif command:
        edited = with_other_value(text, [_KEY, "command"], wanted)
    else:
        edited = with_value(text, [], {"type": "command", "command": wanted}, _KEY)
    settings.stage_edit(staging, path, before, edited)


def _command_in(values: Record) -> str:
    command = values[_KEY].get("command") if isinstance(values.get(_KEY), dict) else None
    return command if isinstance(command, str) else ""


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        raise UserError(tr("The status line's --keep has a quotation that is not closed: {word}", word=word)) from None
