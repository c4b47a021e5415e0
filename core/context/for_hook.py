"""The context as a hook hands it to Claude Code, which takes only so many characters."""

import hashlib
import json
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from lamina.core import clock, limits
from lamina.core.layers.memory import Memory
from lamina.core.text.display import printable
from lamina.core.text.regex import regex
from lamina.core.text.tokens import estimate
from lamina.core.workspace.ages import state_of_git
from lamina.core.workspace.connection import read_small
from lamina.core.workspace.discovery import Discovery, discover
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.storage import NewerFormat, save_record
from lamina.core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from lamina.core.context.build import Context

# Written as facts: orders in a hook's output can trip Claude's defences against injection.
_ABOUT_LAMINA = (
    "## About this memory\n\nLamina keeps it. "
    "{}A line of a reply in the form `[LEARN] Category: rule` is saved as a lesson."
)
_ABOUT_THE_SERVER = (
    "The `lamina` MCP server has `search` and `read` for the rest, past sessions included, and `propose` for anything "
    "worth keeping, which the user then reviews. "
)
# Beyond this, Claude Code hands Claude a preview and a path instead.
LIMIT = 10_000
_CHARACTERS_PER_TOKEN = 3.4
_WORTH_CACHING = 30_000
_RECENT = 15
_NUMBER = regex(r"\d{1,18}")


class RecentMemory(Memory):
    """The memory without its older journal files, which the context does not need and are slow to read."""

    def __init__(self, workspace: Workspace) -> None:
        self.unread = 0
        super().__init__(workspace, find=self._discover_without_old_entries)

    def _discover_without_old_entries(self, workspace: Workspace) -> Discovery:
        found = discover(workspace)
        journal = [file for file in found.files if file.layer is Layer.JOURNAL]
        by_time, by_name = sorted(journal, key=lambda file: file.modified_ns), sorted(journal, key=_numbers_in_its_name)
        older = {file.name for file in by_time[:-_RECENT]} & {file.name for file in by_name[:-_RECENT]}
        self.unread = len(older)
        return found._replace(files=tuple(file for file in found.files if file.name not in older))


def hook_output(text: str) -> str:
    """Return the JSON in which a start hook hands this text over."""
    output = {"hookEventName": "SessionStart", "additionalContext": text}
    return json.dumps({"hookSpecificOutput": output}, ensure_ascii=False)


def briefing(memory: RecentMemory, recap: str = "") -> str:
    """Return the context for a hook, within what Claude Code takes. A large memory's is cached."""
    if recap or sum(file.size for file in memory.discovery.files) < _WORTH_CACHING:
        return start_context(memory, recap).text
    files = [(file.name, file.size, file.modified_ns, file.changed_ns) for file in memory.discovery.files]
    terms = [
        files,
        memory.unread,
        memory.signature[1:],
        sorted(memory.harmless),
        memory.workspace.place[:2],
        clock.today(),
        memory.discovery.statuses,
        state_of_git(memory.root),
        _ending(memory.workspace),
    ]
    path, key = memory.workspace.cache / "briefing.json", hashlib.sha256(ascii(terms).encode()).hexdigest()
    if (cached := read_small(str(path))).get("key") == key and isinstance(text := cached.get("text"), str):
        return text
    text = start_context(memory, recap).text
    with suppress(OSError, NewerFormat):
        save_record(path, {"key": key, "text": text}, durable=False)
    return text


def start_context(memory: RecentMemory, recap: str = "") -> "Context":
    """Build exactly what the start hook sends, within what Claude Code takes."""
    from lamina.core.context.build import build_context

    ending = "\n\n".join(filter(None, [recap, _ending(memory.workspace)]))
    room = LIMIT - _size(ending)
    budget = min(memory.workspace.config.budgets.context_tokens, int(room / _CHARACTERS_PER_TOKEN * 0.97))
    while True:
        context = build_context(memory, max(1, budget), "code", unread_entries=memory.unread)
        text = printable(f"{context.text.rstrip()}\n\n{ending}".lstrip())
        if (excess := _size(text) - LIMIT) <= 0 or budget < 2:
            return replace(context, text=text, tokens=estimate(text), budget=context.budget + estimate(ending))
        budget = int(budget * max(0, room) / (abs(room) + excess) * 0.97)


def _size(text: str) -> int:
    """Return the length of the hook's whole output, as JavaScript counts it."""
    return len(hook_output(text).encode("utf-16-le", "replace")) // 2 + 2


def _ending(workspace: Workspace) -> str:
    """Say what else the session can use, and where the memory is if that is another worktree."""
    about = _ABOUT_LAMINA.format(_ABOUT_THE_SERVER if _has_the_server(workspace) else "")
    if workspace.checkout == workspace.root:
        return about
    where = f"The paths above are in {workspace.root}, which has the memory for all worktrees."
    return f"{about}\n\n{where} Copies here may be old."


def _has_the_server(workspace: Workspace) -> bool:
    """True if the project's `.mcp.json` gives Claude Code the `lamina` server."""
    path = workspace.checkout / ".mcp.json"
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        if path.is_file() and path.stat().st_size <= limits.CONFIG_BYTES:
            return "lamina" in json.loads(path.read_bytes())["mcpServers"]
    return False


def _numbers_in_its_name(file: MemoryFile) -> list[int]:
    """Return the dates and numbers in a file's name, which tell the order where a clone reset the times."""
    return list(map(int, _NUMBER.findall(file.name)))
