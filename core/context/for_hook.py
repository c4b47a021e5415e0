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

# Worded as facts: orders in a hook's output can trip Claude's defences against injection.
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
    """Without the older journal files. The context has only the last entry, and reading years of them takes time."""

    def __init__(self, workspace: Workspace) -> None:
        self.unread = 0
        super().__init__(workspace, find=self._recent)

    def _recent(self, workspace: Workspace) -> Discovery:
        found = discover(workspace)
        journal = [file for file in found.files if file.layer is Layer.JOURNAL]
        by_time, by_name = sorted(journal, key=lambda file: file.modified_ns), sorted(journal, key=_numbers_in_its_name)
        older = {file.name for file in by_time[:-_RECENT]} & {file.name for file in by_name[:-_RECENT]}
        self.unread = len(older)
        return found._replace(files=tuple(file for file in found.files if file.name not in older))


def briefing(memory: RecentMemory, recap: str, size_of: Callable[[str], int], limit: int) -> str:
    """`size_of` measures a text as it will be sent. A large memory's is cached, until one of its files changes."""
    if recap or sum(file.size for file in memory.discovery.files) < _WORTH_CACHING:
        return _built(memory, recap, size_of, limit)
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
    text = _built(memory, recap, size_of, limit)
    with suppress(OSError, NewerFormat):
        save_record(path, {"key": key, "text": text}, durable=False)
    return text


def _built(memory: RecentMemory, recap: str, size_of: Callable[[str], int], limit: int) -> str:
    from lamina.core.context.build import build_context

    ending = "\n\n".join(filter(None, [recap, _ABOUT_LAMINA, _where_it_is(memory.workspace)]))
    room = limit - size_of(ending)
    budget = min(memory.workspace.config.budgets.context_tokens, int(room / _CHARACTERS_PER_TOKEN * 0.94))
    while budget > 0:
        context = build_context(memory, budget, "code", unread_entries=memory.unread)
        text = printable(f"{context.text.rstrip()}\n\n{ending}".lstrip())
        if (excess := size_of(text) - limit) <= 0:
            return text
        budget = int(budget * room / (room + excess) * 0.97)
    return printable(ending)


def _where_it_is(workspace: Workspace) -> str:
    if workspace.checkout == workspace.root:
        return ""
    return f"The paths above are in {workspace.root}, which has the memory for all worktrees. Copies here may be old."


def _numbers_in_its_name(file: MemoryFile) -> list[int]:
    """Dates and session numbers, which tell the order where a clone has reset the files' times."""
    return list(map(int, _NUMBER.findall(file.name)))
