"""Builds the context that starts the next session, fitted to a budget."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from lamina.core.checks.outgoing import REDACTED, without_personal_data
from lamina.core.context.sections import PARTS, Chunk, ContextPart
from lamina.core.errors import UserError
from lamina.core.layers.caching import once
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.journal.entries import entries
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import MAIN_FILES, loaded_at_start, with_their_imports
from lamina.core.layers.skill import skills
from lamina.core.privacy.credentials import mask
from lamina.core.text.markdown import Markdown
from lamina.core.text.tokens import compact, estimate
from lamina.core.text.words import counted, shorten
from lamina.core.workspace.layer import Layer

if TYPE_CHECKING:
    from lamina.core.search.index import Index
    from lamina.core.search.meaning import SemanticRanker

Audience = Literal["chat", "code"]
OFF_BY_DEFAULT = frozenset({"personal"})
ABOUT = "about"
# With a topic, these give way to the passages on it, which may well come from them.
_INESSENTIAL = ("index", "facts", "journal")
_POINTER_SHARE = 0.06
_CUT_MARK_TOKENS = 5
_LONG_LINE = 300
_CUT_MARK = "[…]"
_POINTERS_TITLE = "## Not included\n\n"
_SOURCE_LAYERS = (Layer.RULES, Layer.STATUS, Layer.EXERCISE, Layer.LEARNINGS, Layer.FACTS, Layer.JOURNAL, Layer.NOTES)


class About(NamedTuple):
    """A topic for the context to focus on, and the means to search for it."""

    topic: str
    search_index: "Index"
    meaning: "SemanticRanker | None" = None


@dataclass(frozen=True)
class Omission:
    """Something that the context leaves out. A file held back for its tag is not named.

    `reason` is "budget", "topic", "switched off" or "sensitivity".
    """

    section: str
    path: str | None
    line: int | None
    tokens: int
    reason: str


@dataclass(frozen=True)
class ContextSection:
    key: str
    title: str
    tokens: int
    wanted: int
    """What it would cost in full."""
    switched_on: bool


@dataclass(frozen=True)
class Context:
    text: str
    tokens: int
    """An estimate, which leans high."""
    budget: int
    omitted: tuple[Omission, ...]
    sections: tuple[ContextSection, ...]

    @property
    def redactions(self) -> int:
        """How many pieces of personal data were redacted from the text."""
        return self.text.count(REDACTED)


def build_context(
    memory: Memory,
    budget: int | None = None,
    audience: Audience = "chat",
    off: Collection[str] = OFF_BY_DEFAULT,
    about: About | None = None,
    *,
    unread_entries: int = 0,
) -> Context:
    """Build the context within a token budget.

    With a topic, its passages get what the essentials leave, and at least half the budget if they can use it.
    """
    budget = memory.workspace.config.budgets.context_tokens if budget is None else budget
    if budget < 1:
        raise UserError("The context's budget must be at least 1 token.")
    chunks = {part: list(_chunks_claude_may_have(memory, part, audience)) for part in PARTS}
    headings = {part: _part_heading(memory, part, chunks[part]) for part in PARTS}
    wanted = {
        part: estimate(headings[part]) + sum(map(_chunk_tokens, chunks[part])) if chunks[part] else 0 for part in PARTS
    }
    on = [part for part in PARTS if part.key not in off and chunks[part]]
    opening = f"# Memory of {mask(memory.root.name)}\n\nNotes kept from earlier sessions. Pick up from the status.\n\n"
    quote = _quoter(memory, about, budget, audience, "personal" not in off) if about else lambda tokens, said: ""
    on_topic = estimate(quote(budget, ""))
    for_topic = 0 if ABOUT in off else on_topic
    pieces = [opening] if (on or for_topic) and estimate(opening) * 8 <= budget else []
    left = budget - sum(map(estimate, pieces))
    has_room = (
        not for_topic or sum(wanted[part] for part in on if part.key not in _INESSENTIAL) + for_topic < left * 0.8
    )
    given_way = [] if has_room else [part for part in on if part.key in _INESSENTIAL]
    on = [part for part in on if part not in given_way]
    left -= (set_aside := min(for_topic, left // 2))
    reserved = int(left * _POINTER_SHARE) if sum(wanted[part] for part in on) > left else 0
    omitted = [
        Omission(part.key, None, None, wanted[part], "switched off")
        for part in PARTS
        if part.key in off and chunks[part] and part.key not in OFF_BY_DEFAULT
    ]
    spent = dict.fromkeys(PARTS, 0)
    for position, part in enumerate(on):
        allowance = _allowance(part, on[position:], wanted, left - reserved)
        text, missing = _fit_part_to_allowance(part, headings[part], chunks[part], allowance)
        pieces.append(text)
        omitted += missing
        spent[part] = estimate(text)
        left -= spent[part]
    quotes = quote(left + set_aside - reserved, "".join(pieces)) if for_topic else ""
    pieces += [
        quotes,
        _not_included_section(memory, omitted, left + set_aside - estimate(quotes), unread_entries) if on else "",
    ]
    omitted += [
        *(Omission(part.key, None, None, wanted[part], "topic") for part in given_way),
        *_omissions_for_sensitivity(memory),
    ]
    sections = tuple(ContextSection(p.key, p.title, spent[p], wanted[p], p.key not in off) for p in PARTS)
    if about:
        sections += (ContextSection(ABOUT, _topic_title(memory, about), estimate(quotes), on_topic, ABOUT not in off),)
    text = "".join(pieces).removesuffix("\n")
    return Context(text, estimate(text), budget, tuple(omitted), sections)


def _quoter(memory: Memory, about: About, budget: int, audience: Audience, personal: bool) -> Callable[[int, str], str]:
    """Search for the topic. Return a function that renders its excerpts, given the tokens and what is already said."""
    from lamina.core.context.topic import excerpts_about
    from lamina.core.context.topic_quotes import quoted

    known = loaded_by_claude_code(memory) if audience == "code" else ()
    excerpts = excerpts_about(
        memory, about.search_index, about.topic, budget, about.meaning, leaving_out=known, personal=personal
    )
    return lambda tokens, said: quoted(excerpts, f"## {_topic_title(memory, about)}\n\n", tokens, said)


def _topic_title(memory: Memory, about: About) -> str:
    return f"About: {shorten(mask(' '.join(about.topic.split()), memory.harmless), 60)}"


def _chunks_claude_may_have(memory: Memory, part: ContextPart, audience: Audience) -> Iterator[Chunk]:
    for chunk in part.chunks(memory, audience == "code"):
        document = chunk.document
        if not document.is_current or (audience == "code" and document.name in loaded_by_claude_code(memory)):
            continue
        if chunk.text and (text := memory.for_claude(document, chunk.text, personal=part.key == "personal")):
            is_for_upload = audience == "chat" and document.layer is Layer.EXERCISE
            yield Chunk(document, without_personal_data(memory, text) if is_for_upload else text, chunk.line)


def _part_heading(memory: Memory, part: ContextPart, chunks: list[Chunk]) -> str:
    exercise = active_exercise(memory) if part.key == "exercise" else None
    names = {chunk.document.name for chunk in chunks if not chunk.document.file.outside}
    detail = f": {exercise.title}" if exercise else f" ({names.pop()})" if len(names) == 1 else ""
    return mask(f"## {part.title}{detail}\n\n", memory.harmless)


def _allowance(part: ContextPart, remaining: list[ContextPart], wanted: dict[ContextPart, int], tokens: int) -> int:
    """Return a part's tokens: its share of what is left once the parts that need less than theirs are served."""
    while True:
        per_share = tokens / sum(each.share for each in remaining)
        modest = [each for each in remaining if wanted[each] <= each.share * per_share]
        if part in modest or not modest:
            return min(wanted[part], int(part.share * per_share))
        tokens -= sum(wanted[each] for each in modest)
        remaining = [each for each in remaining if each not in modest]


def _fit_part_to_allowance(
    part: ContextPart, heading: str, chunks: list[Chunk], allowance: int
) -> tuple[str, list[Omission]]:
    left, behind = allowance - estimate(heading), sum(map(_chunk_tokens, chunks))
    taken: list[str] = []
    missing: dict[str, Omission] = {}
    for position, chunk in enumerate(chunks):
        cost = _chunk_tokens(chunk)
        behind -= cost
        # A long chunk leaves some room for those after it, except the first: that is the one that matters most.
        room = left if cost <= left or position == 0 else max(left - behind, left // 2)
        is_line = "\n" not in chunk.text and position > 0
        text = chunk.text if cost <= room else "" if is_line else _cut(chunk.text, room, mid_line=position == 0)
        if text:
            taken.append(text)
            left -= estimate(text + "\n\n")
        if text != chunk.text:
            known = missing.get(chunk.document.name)
            lost = max(1, cost - estimate(text)) + (known.tokens if known else 0)
            line = min(chunk.line, known.line or 1) if known else chunk.line
            missing[chunk.document.name] = Omission(part.key, chunk.document.name, line, lost, "budget")
    gap = "\n" if part.key == "corrections" else "\n\n"
    return (heading + gap.join(taken) + "\n\n" if taken else ""), list(missing.values())


def _cut(text: str, tokens: int, *, mid_line: bool) -> str:
    """Return the longest start of the text that fits with its cut mark, in whole lines unless `mid_line` gains much."""
    lengths = range(1, min(len(text), tokens * 4) + 1)
    start = text[: bisect_right(lengths, tokens - _CUT_MARK_TOKENS, key=lambda length: estimate(text[:length]))]
    whole_lines = start.rpartition("\n")[0]
    cuts_a_line = (mid_line or len(start) > _LONG_LINE) and len(whole_lines) < len(start) // 2
    lines = ((start.rpartition(" ")[0] or start) if cuts_a_line else whole_lines).split("\n")
    while lines and (not lines[-1].strip() or lines[-1].startswith(("#", "```"))):
        lines.pop()
    kept = "\n".join(lines)
    result = "\n".join(filter(None, [kept, Markdown(kept).open_fence, _CUT_MARK]))
    return result if kept and estimate(result + "\n\n") <= tokens else ""


def _chunk_tokens(chunk: Chunk) -> int:
    return estimate(chunk.text + "\n\n")


def _not_included_section(memory: Memory, omitted: list[Omission], tokens: int, unread_entries: int) -> str:
    cut = sorted(
        (each for each in omitted if each.path and each.section != "personal"),
        key=lambda each: each.section == "corrections",
    )
    lines = [f"- {each.path}: about {compact(each.tokens)} more tokens\n" for each in cut]
    own = [skill.file for skill in skills(memory) if not skill.file.outside]
    lines += [f"- {file.name}: a skill\n" for file in own[:1] if memory.for_claude(memory.read(file), "") is not None]
    if earlier := [entry for entry in entries(memory) if not entry.document.sensitivity.is_restricted][:-1]:
        lines.append(
            f"- {counted(len(earlier) + unread_entries, 'earlier journal entry', 'earlier journal entries')}\n"
        )
    text = _POINTERS_TITLE
    for position, line in enumerate(mask(line, memory.harmless) for line in lines):
        rest = f"- and {len(lines) - position} more\n"
        if estimate(text + line + (rest if position < len(lines) - 1 else "")) > tokens:
            return text + rest if position and estimate(text + rest) <= tokens else ""
        text += line
    if not lines:
        return ""
    return text + "\n" if estimate(text + "\n") <= tokens else text


def _omissions_for_sensitivity(memory: Memory) -> Iterator[Omission]:
    for layer in _SOURCE_LAYERS:
        for document in memory.documents(layer):
            if document.sensitivity.is_restricted:
                yield Omission(str(layer), None, None, document.tokens, "sensitivity")


@once
def loaded_by_claude_code(memory: Memory) -> frozenset[str]:
    """Return the files that Claude Code loads by itself: instructions, unscoped rules, and their imports."""
    files = [*memory.files(Layer.RULES), *memory.files(Layer.PERSONAL)]
    rule_folders = (".claude/rules/", f"{(memory.workspace.homes.claude / 'rules').as_posix()}/")
    # Any of the main files, even the personal one, switches AGENTS.md off unless it imports that.
    has_a_main_file = any(file.name.lower() in MAIN_FILES for file in files)
    found = [each for each in loaded_at_start(memory) if not has_a_main_file or each.name.lower() != "agents.md"]
    for file in files:
        is_own = file.outside and file.path.name.lower() in ("claude.md", "memory.md")
        is_unscoped_rule = file.name.startswith(rule_folders) and "paths" not in memory.read(file).page.meta
        if file.name.lower() in MAIN_FILES or is_own or is_unscoped_rule:
            found.append(memory.read(file))
    return frozenset(document.name for document in with_their_imports(memory, found))
