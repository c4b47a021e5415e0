"""The context as a hook hands it to Claude Code, which takes only so many characters."""

import hashlib
from collections.abc import Callable
from contextlib import suppress

from lamina.core import clock
from lamina.core.layers.memory import Memory
from lamina.core.text.display import printable
from lamina.core.text.regex import regex
from lamina.core.workspace.connection import read_small
from lamina.core.workspace.discovery import Discovery, discover
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.storage import NewerFormat, save_record
from lamina.core.workspace.workspace import Workspace

# Written as facts: orders in a hook's output can trip Claude's defences against injection.
_ABOUT_LAMINA = (
    "## About this memory\n\n"
    "Lamina keeps it. The `lamina` MCP server has `search` and `read` for the rest, past sessions included, and "
    "`propose` for anything worth keeping, which the user then reviews. A line of a reply in the form "
    "`[LEARN] Category: rule` is saved as a lesson."
)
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


def briefing(memory: RecentMemory, recap: str, size_of: Callable[[str], int], limit: int) -> str:
    """Return the context for a hook, within `limit` as `size_of` measures it. A large memory's is cached."""
    if recap or sum(file.size for file in memory.discovery.files) < _WORTH_CACHING:
        return _build_within_limit(memory, recap, size_of, limit)
    files = [(file.name, file.size, file.modified_ns, file.changed_ns) for file in memory.discovery.files]
    terms = [
        files,
        memory.unread,
        memory.signature[1:],
        sorted(memory.harmless),
        memory.workspace.place[:2],
        clock.today(),
        limit,
    ]
    path, key = memory.workspace.cache / "briefing.json", hashlib.sha256(ascii(terms).encode()).hexdigest()
    if (cached := read_small(str(path))).get("key") == key and isinstance(text := cached.get("text"), str):
        return text
    text = _build_within_limit(memory, recap, size_of, limit)
    with suppress(OSError, NewerFormat):
        save_record(path, {"key": key, "text": text}, durable=False)
    return text


def _build_within_limit(memory: RecentMemory, recap: str, size_of: Callable[[str], int], limit: int) -> str:
    from lamina.core.context.build import build_context

    ending = "\n\n".join(filter(None, [recap, _ABOUT_LAMINA, _worktree_notice(memory.workspace)]))
    room = limit - size_of(ending)
    budget = min(memory.workspace.config.budgets.context_tokens, int(room / _CHARACTERS_PER_TOKEN * 0.94))
    while budget > 0:
        context = build_context(memory, budget, "code", unread_entries=memory.unread)
        text = printable(f"{context.text.rstrip()}\n\n{ending}".lstrip())
        if (excess := size_of(text) - limit) <= 0:
            return text
        budget = int(budget * room / (room + excess) * 0.97)
    return printable(ending)


def _worktree_notice(workspace: Workspace) -> str:
    if workspace.checkout == workspace.root:
        return ""
    return f"The paths above are in {workspace.root}, which has the memory for all worktrees. Copies here may be old."


def _numbers_in_its_name(file: MemoryFile) -> list[int]:
    """Return the dates and numbers in a file's name, which tell the order where a clone reset the times."""
    return list(map(int, _NUMBER.findall(file.name)))
