"""What Claude Code is told: the hooks, the MCP entry and the wrap-up skill."""

import hashlib
import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from lamina.core.text.regex import regex
from lamina.core.text.splice import join_lines, split_lines
from lamina.core.workspace.storage import Record
from lamina.core.workspace.walk import WRAP_UP_SKILL
from lamina.core.workspace.workspace import Workspace

LOCAL_SETTINGS = ".claude/settings.local.json"
SHARED_SETTINGS = ".claude/settings.json"
MCP_FILE = ".mcp.json"
SERVER = "lamina"
SKILL_FILE = f"{WRAP_UP_SKILL}/SKILL.md"
SKILL = """\
---
name: lamina-wrap-up
description: Sends Lamina a draft of this session's journal entry and status. Use when the user wraps up or ends the session, or asks for a review of the project's memory.
allowed-tools: mcp__lamina__wrap_up_request, mcp__lamina__propose_wrap_up, mcp__lamina__review_request, mcp__lamina__propose_review
---

1. Call the `wrap_up_request` tool of the `lamina` MCP server, with the session `${CLAUDE_SESSION_ID}`.
2. Write the hand-off that it asks for, and send it once with `propose_wrap_up`. Do not edit the journal or the status
   yourself.
3. Tell the user in one line that the draft waits in Lamina, where `w` opens it.

To review the memory instead, which is only when the user asks: call `review_request`, send your answer with
`propose_review`, and tell the user in one line what it replied. Do not edit the memory yourself.
"""  # noqa: E501
_FIRST_SKILL = "c9424f075bdc4c39"
"""The hash of the skill that 0.1 wrote."""
# A teammate without Lamina must not get an error at every exchange.
_SHARED_COMMAND = "lamina hook || true"
_OUR_COMMAND = regex(r"""(?i)(?:^|[/\\]|-m )lamina(?:\.exe)?["']? hook(?: \|\| true)?$""")


class Choices(NamedTuple):
    """The user's options for connecting."""

    shared: bool = False
    """The hooks go in the team's settings."""
    observe: bool = True

    @property
    def settings(self) -> str:
        """The settings file that the hooks go in."""
        return SHARED_SETTINGS if self.shared else LOCAL_SETTINGS


class Hook(NamedTuple):
    event: str
    seconds: int
    purpose: str
    observes: bool = False


HOOKS = (
    Hook("SessionStart", 15, "hands Claude the context"),
    Hook("Stop", 15, "saves new [LEARN] lines"),
    Hook("PostToolUse", 5, "notes tool calls, for instincts", observes=True),
    Hook("PostToolUseFailure", 5, "notes the calls that fail", observes=True),
    Hook("PreCompact", 30, "copies the transcript first"),
    Hook("SessionEnd", 5, "copies the transcript"),
)


def hooks_for(choices: Choices) -> list[Hook]:
    """Return the hooks to install for these choices."""
    return [hook for hook in HOOKS if choices.observe or not hook.observes]


def hook_command(choices: Choices) -> str:
    """Return the command that hooks run: by full path, as Claude Code's PATH may differ, unless it is shared."""
    return _SHARED_COMMAND if choices.shared else shlex.join([*program(), "hook"])


def is_our_skill(text: str) -> bool:
    """True if this is the wrap-up skill as some release wrote it, with no edit of the user's."""
    text = join_lines(split_lines(text))
    return text == SKILL or hashlib.sha256(text.encode("utf-8", "replace")).hexdigest().startswith(_FIRST_SKILL)


def is_our_command(command: object) -> bool:
    """True if this hook command runs Lamina."""
    return isinstance(command, str) and bool(_OUR_COMMAND.search(command))


def program() -> list[str]:
    """Return the command line that starts this installation of Lamina."""
    script = shutil.which("lamina", path=os.path.dirname(sys.executable))
    # Without -P, a folder called `lamina` in the project would be run instead.
    return [Path(script).as_posix()] if script else [Path(sys.executable).as_posix(), "-P", "-m", "lamina"]


def mcp_entry(choices: Choices) -> Record:
    """Return Lamina's entry for .mcp.json. Teams commit that, so it names a local path only if it must."""
    found, (own, *arguments) = shutil.which("lamina"), program()
    is_linked = found is not None and Path(found) != Path(own) and os.path.realpath(found) == os.path.realpath(own)
    if choices.shared or is_linked:
        return {"type": "stdio", "command": "lamina", "args": ["mcp"]}
    return {"type": "stdio", "command": own, "args": [*arguments, "mcp"], **_home_variables_to_pass_on()}


def how_to_add_the_server() -> str:
    """Return the command that adds the server to Claude Code's own settings, for this user and project alone."""
    variables = [f"--env={name}={value}" for name, value in _home_variables_to_pass_on().get("env", {}).items()]
    command = ["claude", "mcp", "add", *variables, "--scope", "local", SERVER, "--", *program(), "mcp"]
    return f"To add the MCP server for yourself, run: {shlex.join(command)}"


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
