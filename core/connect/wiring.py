"""The names of what Claude Code is told, the user's choices about it, and the command that starts Lamina."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from lamina.core.errors import UserError
from lamina.core.messages import to_translate, tr
from lamina.core.text.regex import regex
from lamina.core.workspace.programs import installed
from lamina.core.workspace.storage import Record
from lamina.core.workspace.workspace import Workspace

LOCAL_SETTINGS = ".claude/settings.local.json"
SHARED_SETTINGS = ".claude/settings.json"
MCP_FILE = ".mcp.json"
SERVER = "lamina"
_OUR_COMMAND = regex(r"""(?i)(?:^|[/\\]|-m )lamina(?:\.exe)?["']? hook(?: \|\| true| --codex)?$""")


class Choices(NamedTuple):
    """The user's options for connecting."""

    shared: bool = False
    """The team's settings get the hooks too."""
    observe: bool = True


class Hook(NamedTuple):
    event: str
    seconds: int
    purpose: str
    observes: bool = False


HOOKS = (
    Hook("SessionStart", 15, to_translate("hands Claude the context")),
    Hook("UserPromptSubmit", 5, to_translate("recalls lessons for the prompt")),
    Hook("Stop", 15, to_translate("saves new [LEARN] lines")),
    Hook("PostToolUse", 5, to_translate("notes tool calls, for instincts"), observes=True),
    Hook("PostToolUseFailure", 5, to_translate("notes the calls that fail"), observes=True),
    Hook("PreCompact", 30, to_translate("copies the transcript first")),
    Hook("SessionEnd", 5, to_translate("copies the transcript")),
)


def hooks_for(choices: Choices) -> list[Hook]:
    """Return the hooks that do something with these choices."""
    return [hook for hook in HOOKS if choices.observe or not hook.observes]


def refuse_a_home_folder(workspace: Workspace) -> None:
    if workspace.root / ".claude" == workspace.homes.claude or workspace.root == Path.home().resolve():
        raise UserError(
            tr("{root} holds your settings for every project, and Lamina connects one at a time.", root=workspace.root),
            hint=tr("Run this in the project's folder."),
        )


def is_our_command(command: object) -> bool:
    """True if this hook command runs Lamina."""
    return isinstance(command, str) and bool(_OUR_COMMAND.search(command))


def program() -> list[str]:
    """Return the command line that starts this installation of Lamina."""
    script = installed(str(Path(sys.executable).with_name("lamina.exe" if sys.platform == "win32" else "lamina")))
    # Without -P, a folder called `lamina` in the project would be run instead.
    return [Path(script).as_posix()] if script else [Path(sys.executable).as_posix(), "-P", "-m", "lamina"]


def is_our_entry(entry: object) -> bool:
    """True if this MCP server entry runs Lamina."""
    arguments = entry.get("args") if isinstance(entry, dict) else None
    if not isinstance(entry, dict) or not isinstance(arguments, list) or arguments[-1:] != ["mcp"]:
        return False
    return Path(str(entry.get("command"))).stem == "lamina" or "lamina" in arguments


def desktop_entry(workspace: Workspace) -> Record:
    """Return the MCP settings for Claude Desktop, which needs the project and the variables spelled out."""
    command, *arguments = program()
    entry = {"command": command, "args": [*arguments, "-C", str(workspace.root), "mcp"], **_home_variables_to_pass_on()}
    return {"mcpServers": {SERVER: entry}}


def _home_variables_to_pass_on() -> Record:
    names = ("LAMINA_HOME", "CLAUDE_CONFIG_DIR")
    values = {name: str(Path(os.environ[name]).expanduser().resolve()) for name in names if os.environ.get(name)}
    return {"env": values} if values else {}
