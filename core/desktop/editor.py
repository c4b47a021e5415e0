"""The command that opens the user's editor at a line."""

import os
from pathlib import Path

from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.workspace.programs import installed, split_command

_COLON_LINE = {"hx", "helix", "subl", "zed"}
_GOTO_LINE = {"code", "code-insiders", "codium", "cursor", "windsurf"}
_LINE_FLAG = {"idea", "pycharm", "webstorm", "mate", "kate"}
_READ_BY_CMD = frozenset("&^%!")
_FALLBACKS = ("nano", "vim", "vi", "notepad")


def editor_command(path: Path, line: int) -> list[str]:
    setting = os.environ.get("VISUAL") or os.environ.get("EDITOR") or next(filter(installed, _FALLBACKS), "")
    try:
        command = split_command(setting)
    except ValueError as error:
        raise UserError(
            tr("The editor setting {setting!r} cannot be read: {error}.", setting=setting, error=error)
        ) from None
    if not command:
        raise UserError(tr("No editor was found."), hint=tr("Set $EDITOR, for example to `nano` or `code -w`."))
    if not (found := installed(command[0])):
        raise UserError(
            tr("The editor {command!r} was not found.", command=command[0]), hint=tr("Check $VISUAL and $EDITOR.")
        )
    program, file = Path(command[0]).stem.lower(), str(path.absolute())
    if found.lower().endswith((".cmd", ".bat")) and not _READ_BY_CMD.isdisjoint(file):
        raise UserError(
            tr("{file} cannot be given to {found}: Windows would run part of that name.", file=file, found=found),
            hint=tr("Rename it."),
        )
    command[0] = found
    if program in _COLON_LINE:
        return [*command, f"{file}:{line}"]
    if program in _GOTO_LINE:
        return [*command, "--goto", f"{file}:{line}"]
    if program in _LINE_FLAG:
        return [*command, "--line", str(line), file]
    if program in ("notepad", "open", "xdg-open"):
        return [*command, file]
    return [*command, f"+{line}", file]  # the convention that most editors follow
