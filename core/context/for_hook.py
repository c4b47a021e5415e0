"""The context as a hook hands it to Claude Code, which takes only so many characters."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from lamina.core import clock
from lamina.core.layers.memory import Memory
from lamina.core.messages import for_a_model
from lamina.core.text.dates.parse import days_ago, find_date
from lamina.core.text.display import printable
from lamina.core.text.regex import regex
from lamina.core.text.tokens import estimate
from lamina.core.work.stopping_point import ROOM, TITLE, stopping_point
from lamina.core.workspace.ages import state_of_git
from lamina.core.workspace.cache_names import BRIEFING_CACHE
from lamina.core.workspace.config import START_PARTS
from lamina.core.workspace.connection import CLAUDE_CODE, CODEX, connection_of, read_small
from lamina.core.workspace.discovery import Discovery, discover
from lamina.core.workspace.file_cache import digest_of
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.storage import NewerFormat, save_record
from lamina.core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from lamina.core.context.build import Audience, Context

# Written as facts: orders in a hook's output can trip Claude's defences against injection.
_ABOUT_LESSONS = "Lamina saves a reply's line `[LEARN] Category: rule` as a lesson."
_ABOUT_THE_SERVER = " Its MCP server can `search` and `read` the rest and past sessions, and `propose` what to keep."
# Beyond this, Claude Code hands Claude a preview and a path instead.
LIMIT = 10_000
_CHARACTERS_PER_TOKEN = 3.4
_RECENT = 15
_STOPPED = START_PARTS["stopping_point"]
_ROOM_STEP = 300
_AGE = regex(r"(?m)(?<=\n\n)^(Last updated \d{4}-\d\d-\d\d) \([\w ]+\)(?=\.)")
_NUMBER = regex(r"\d{1,18}")


class RecentMemory(Memory):
    """The memory without its older journal files, which the context does not need and are slow to read."""

    def __init__(self, workspace: Workspace, whole: Memory | None = None) -> None:
        """Find the memory files, or take them from `whole` with all that it has read."""
        self.unread, self._given = 0, whole
        super().__init__(workspace, whole, self._discover_without_old_entries)

    @cached_property
    def whole(self) -> Memory:
        """The same memory with all its files, which is what decides on privacy."""
        return self._given or (Memory(self.workspace, self, lambda _: self._everything) if self.unread else self)

    def _discover_without_old_entries(self, workspace: Workspace) -> Discovery:
        found = self._everything = self._given.discovery if self._given else discover(workspace)
        journal = [file for file in found.files if file.layer is Layer.JOURNAL]
        by_time, by_name = sorted(journal, key=lambda file: file.modified_ns), sorted(journal, key=_numbers_in_its_name)
        older = {file.name for file in by_time[:-_RECENT]} & {file.name for file in by_name[:-_RECENT]}
        self.unread = len(older)
        return found._replace(files=tuple(file for file in found.files if file.name not in older))


def hook_output(text: str) -> str:
    """Return the JSON in which a start hook hands this text over."""
    output = {"hookEventName": "SessionStart", "additionalContext": text}
    return json.dumps({"hookSpecificOutput": output}, ensure_ascii=False)


@for_a_model
def briefing(memory: RecentMemory, stopped: str, recap: str = "", agent: str = CLAUDE_CODE) -> str:
    """Return the start text, within what Claude Code takes. What the memory gives to it is cached."""
    room = _room_beside(memory, stopped, recap)
    files = [(file.name, file.size, file.modified_ns, file.changed_ns) for file in memory.discovery.files]
    terms = [
        files,
        memory.unread,
        memory.signature[1:],
        sorted(memory.harmless),
        memory.workspace.place[:2],
        [each.without_words for each in memory.discovery.statuses],
        state_of_git(memory.root),
        room,
        agent,
    ]
    path, key = memory.workspace.cache / BRIEFING_CACHE, digest_of(terms)
    cached = read_small(str(path))
    if cached.get("key") != key or not isinstance(text := cached.get("text"), str):
        text = _fitted(memory, room, "codex" if agent == CODEX else "code").text
        with suppress(OSError, NewerFormat):
            save_record(path, {"key": key, "text": text}, durable=False)
    # The status's age is all that a new day changes.
    text = _AGE.sub(lambda age: f"{age[1]} ({days_ago(find_date(age[1]) or clock.today(), clock.today())})", text, 1)
    return _joined(memory, text, stopped, recap)


def prepare_next_start(workspace: Workspace, agent: str = CLAUDE_CODE) -> None:
    """Build what a new session will be sent, which leaves its parts in the cache."""
    briefing(memory := RecentMemory(workspace), stopping_point_for_hook(memory), agent=agent)


def start_context(memory: RecentMemory) -> "Context":
    """Return the text that the start hook sends to a new session, with what each of its parts costs."""
    from lamina.core.context.build import ContextSection

    limit = memory.workspace.config.start.get(_STOPPED)
    stopped = stopping_point_for_hook(memory)
    text, context = briefing(memory, stopped), _fitted(memory, _room_beside(memory, stopped, ""))
    sections = [each for each in context.sections if each.key in START_PARTS.values()]
    if whole := stopped if limit is None else _stopping_point_within(memory, None, ""):
        sections.insert(0, ContextSection(_STOPPED, TITLE, estimate(stopped), estimate(whole), limit != 0))
    budget = context.budget + estimate(text) - context.tokens
    return replace(context, text=text, tokens=estimate(text), budget=budget, sections=tuple(sections))


def stopping_point_for_hook(memory: RecentMemory, leaving_out: str = "") -> str:
    """Return the stopping point, within the project's limit for it."""
    limit = memory.workspace.config.start.get(_STOPPED)
    return "" if limit == 0 else _stopping_point_within(memory, limit, leaving_out)


@for_a_model
def _stopping_point_within(memory: RecentMemory, tokens: int | None, leaving_out: str) -> str:
    """Return the stopping point in no more than these tokens, nor than about half of what a hook may say."""
    most = ROOM if tokens is None else min(ROOM, tokens * 3)
    for room in (most, most // 2, most // 5):
        text = stopping_point(memory.whole, memory, room=room, leaving_out=leaving_out)
        if _size(text) < LIMIT * 0.6 and (tokens is None or estimate(text) <= tokens):
            return text
    return ""


def _room_beside(memory: Memory, stopped: str, recap: str) -> int:
    """Return the characters that are left for the memory, rounded down so that a cached text mostly still fits."""
    return (LIMIT - _size(_joined(memory, "", stopped, recap)) - 24) // _ROOM_STEP * _ROOM_STEP


def _fitted(memory: RecentMemory, room: int, audience: "Audience" = "code") -> "Context":
    from lamina.core.context.build import OFF_BY_DEFAULT, build_context

    most = memory.workspace.config.start
    off = OFF_BY_DEFAULT | {key for key, tokens in most.items() if not tokens}
    budget = min(memory.workspace.config.budgets.context_tokens, int(room / _CHARACTERS_PER_TOKEN * 0.97))
    while True:
        context = build_context(
            memory, max(1, budget), audience, off, unread_entries=memory.unread, stopped="", limits=most
        )
        if (excess := _size(printable(context.text)) - _size("") - room) <= 0 or budget < 2:
            return context
        budget = int(budget * max(0, room) / (abs(room) + excess) * 0.97)


def _joined(memory: Memory, context: str, stopped: str, recap: str) -> str:
    parts = (stopped, context, recap, _ending(memory.workspace))
    return printable("\n\n".join(part.strip() for part in parts if part.strip()))


def _size(text: str) -> int:
    """Return the length of the hook's whole output, as JavaScript counts it."""
    return len(hook_output(text).encode("utf-16-le", "replace")) // 2 + 2


def _ending(workspace: Workspace) -> str:
    """Say what else the session can use, and where the memory is if that is another worktree."""
    is_connected = any(
        connection_of(str(workspace.checkout), str(workspace.data), each) for each in (CLAUDE_CODE, CODEX)
    )
    about = _ABOUT_LESSONS + _ABOUT_THE_SERVER * is_connected
    if workspace.checkout == workspace.root:
        return about
    where = f"The paths above are in {workspace.root}, which has the memory for all worktrees."
    return f"{about}\n\n{where} Copies here may be old."


def _numbers_in_its_name(file: MemoryFile) -> list[int]:
    """Return the dates and numbers in a file's name, which tell the order where a clone reset the times."""
    return list(map(int, _NUMBER.findall(file.name)))
