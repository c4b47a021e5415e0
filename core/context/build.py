"""Builds the context that starts the next session, fitted to a budget."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from lamina.core.context.chunk import (
    DETAIL,
    FINISHED,
    LISTED_ONLY,
    SECONDARY,
    Chunk,
    document_chunks,
    rendered,
    shared_lines,
)
from lamina.core.context.in_a_chat import for_a_chat
from lamina.core.context.left_out import left_out_section, lesson_index
from lamina.core.context.loaded import loaded_by_claude_code, loaded_by_codex
from lamina.core.context.parts import LESSONS, PARTS, ContextPart
from lamina.core.errors import UserError
from lamina.core.layers.document import Document
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.memory import Memory
from lamina.core.messages import for_a_model, tr
from lamina.core.privacy.credentials import MASK, find_credentials, mask
from lamina.core.text.tokens import estimate
from lamina.core.text.words import shorten
from lamina.core.work.stopping_point import ROOM, TITLE, stopping_point
from lamina.core.workspace.layer import Layer

if TYPE_CHECKING:
    from lamina.core.search.index import Index
    from lamina.core.search.meaning import SemanticRanker

Audience = Literal["chat", "code", "codex"]
OFF_BY_DEFAULT = frozenset({"personal"})
ABOUT, STOPPED = "about", "stopped"
_STOPPED_SHARE = 0.5
# With a topic, these give way to the passages on it, which may well come from them.
_INESSENTIAL = ("index", "facts", "journal")
_LIST_SHARE, _LESSON_INDEX_SHARE = 0.08, 0.3
# However much room there is, text of these ranks gets no more of the budget than this. A chat cannot look it up.
_AGENT_CAPS = ((FINISHED, 0.06), (DETAIL, 0.13), (SECONDARY, 0.3))
_CAPS = {"code": _AGENT_CAPS, "codex": _AGENT_CAPS, "chat": ((FINISHED, 0.15),)}
_SHORTEST_REPEAT = 8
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


class ContextSection(NamedTuple):
    key: str
    title: str
    tokens: int
    wanted: int
    """What it would cost in full."""
    switched_on: bool
    source: tuple[Path, int] | None = None
    """The file and line that its first item comes from."""

    @property
    def label(self) -> str:
        """The title for a person. `title` is the heading in the text, which stays in English."""
        return tr("About: {topic}", topic=self.title.partition(": ")[2]) if self.key == ABOUT else tr(self.title)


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
        from lamina.core.checks.outgoing import REDACTED

        return self.text.count(REDACTED)


@for_a_model
def build_context(
    memory: Memory,
    budget: int | None = None,
    audience: Audience = "chat",
    off: Collection[str] = OFF_BY_DEFAULT,
    about: About | None = None,
    *,
    unread_entries: int = 0,
    stopped: str | None = None,
    limits: Mapping[str, int] | None = None,
    branch: str = "",
) -> Context:
    """Build the context within a token budget.

    With a topic, its passages get what the essentials leave, and at least half the budget if they can use it.
    `stopped` is the stopping point, if the caller has it already. It is that of `branch`, if one is named.
    `limits` are the most tokens for single parts.
    """
    budget = memory.workspace.config.budgets.context_tokens if budget is None else budget
    if budget < 1:
        raise UserError("The context's budget must be at least 1 token.")
    offered = _offered_chunks(memory, audience, off)
    chunks = {part: _within_the_caps(offered[part], budget, audience) for part in PARTS}
    headings = {part: _part_heading(memory, part, chunks[part]) for part in PARTS}
    wanted = {part: _cost(chunks[part]) + estimate(headings[part]) if chunks[part] else 0 for part in PARTS}
    on = [part for part in PARTS if part.key not in off and offered[part]]
    quote = _quoter(memory, about, budget, audience, "personal" not in off) if about else lambda tokens, said: ""
    on_topic = estimate(quote(budget, ""))
    for_topic = 0 if ABOUT in off else on_topic
    # Claude Code knows which project it is in.
    opening = f"# Memory of {mask(memory.root.name)}\n\nNotes kept from earlier sessions.\n\n" * (audience == "chat")
    stopped = _stopping_point_within(memory, int(budget * _STOPPED_SHARE), branch) if stopped is None else stopped
    last_work = "" if STOPPED in off else stopped
    opening = (opening if (on or for_topic or last_work) and estimate(opening) * 8 <= budget else "") + last_work
    left = budget - estimate(opening)
    essential = sum(wanted[part] for part in on if part.key not in _INESSENTIAL)
    given_way = (
        [part for part in on if part.key in _INESSENTIAL] if for_topic and essential + for_topic >= left * 0.8 else []
    )
    on = [part for part in on if part not in given_way]
    for_the_list = min(left // 3, max(30, int(left * _LIST_SHARE)))
    allowed = {part: min(wanted[part], (limits or {}).get(part.key, wanted[part])) for part in PARTS}
    for_the_parts = left - min(for_topic, left // 2) - for_the_list
    texts, taken = _fill(memory, on, headings, chunks, allowed, for_the_parts, audience)
    said = opening + "".join(texts.values())
    quotes = quote(budget - estimate(said) - for_the_list, said) if for_topic else ""
    missing = {part: [each for each in offered[part] if id(each) not in taken] for part in on}
    index = "".join(text for part, text in texts.items() if part.key == "index")
    listed = [
        each
        for part in on
        if part.key != "personal"
        for each in missing[part]
        if not (part.key == "facts" and audience == "code" and f"]({each.document.path.name})" in index)
    ]
    room = min(budget - estimate(said + quotes), 2 * for_the_list)
    closing = left_out_section(memory, listed, audience != "chat", unread_entries, room) if on else ""
    omitted = (
        *(
            Omission(p.key, None, None, wanted[p], "switched off")
            for p in PARTS
            if p.key in off and p.key not in OFF_BY_DEFAULT and chunks[p]
        ),
        *(each for part in on for each in _omissions_for_budget(part, missing[part])),
        *(Omission(part.key, None, None, wanted[part], "topic") for part in given_way),
        *_omissions_for_sensitivity(memory),
    )
    sections = tuple(
        ContextSection(p.key, p.title, estimate(texts.get(p, "")), wanted[p], p.key not in off, _source(chunks[p]))
        for p in PARTS
    )
    if stopped:
        sections = (
            ContextSection(STOPPED, TITLE, estimate(last_work), estimate(stopped), STOPPED not in off),
            *sections,
        )
    if about:
        sections += (ContextSection(ABOUT, _topic_title(memory, about), estimate(quotes), on_topic, ABOUT not in off),)
    text = (said + quotes + closing).rstrip("\n")
    text += "\n" * bool(text)
    return Context(text, estimate(text), budget, omitted, sections)


def _source(chunks: Sequence[Chunk]) -> tuple[Path, int] | None:
    first = next((each for each in chunks if not each.is_lamina_speaking and each.document.file.size), None)
    return (first.document.path, first.line) if first else None


def _stopping_point_within(memory: Memory, tokens: int, branch: str = "") -> str:
    """Return the stopping point, made shorter until it fits. A session that asks for it is not told of itself."""
    room, asking = min(ROOM, tokens * 3), os.environ.get("CLAUDE_CODE_SESSION_ID", "")
    for share in (1, 0.5, 0.25, 0):
        if (
            estimate(text := stopping_point(memory, room=int(room * share), leaving_out=asking, branch=branch))
            <= tokens
        ):
            return text
    return ""


def _offered_chunks(memory: Memory, audience: Audience, off: Collection[str]) -> dict[ContextPart, list[Chunk]]:
    """Return each part's chunks as Claude may have them. What an earlier part says is not repeated."""
    offered: dict[ContextPart, list[Chunk]] = {}
    # AGENTS.md is often a copy or an export of CLAUDE.md.
    loaded = (each for doc in loaded_by_codex(memory) for each in document_chunks(doc)) if audience == "codex" else ()
    said = {gist for each in loaded if len(gist := _gist(each)) >= _SHORTEST_REPEAT}
    for part in PARTS:
        offered[part] = [each for each in _chunks_claude_may_have(memory, part, audience) if _gist(each) not in said]
        if part.key not in off:
            said |= {
                gist
                for each in offered[part]
                if each.rank < LISTED_ONLY and len(gist := _gist(each)) >= _SHORTEST_REPEAT
            }
    return offered


def _gist(chunk: Chunk) -> str:
    return chunk.text.lstrip("-*+ []0123456789.").rstrip(". ").casefold()


def _within_the_caps(chunks: list[Chunk], budget: int, audience: Audience) -> list[Chunk]:
    """Return the chunks that are worth sending, given a budget: all that is open, but little that is finished."""
    kept = [each for each in chunks if each.rank < LISTED_ONLY]
    for rank, share in _CAPS[audience]:
        chosen = _chosen([each for each in kept if each.rank >= rank], int(budget * share))
        kept = [each for each in kept if each.rank < rank or id(each) in chosen]
    return kept


def _fill(
    memory: Memory,
    parts: list[ContextPart],
    headings: dict[ContextPart, str],
    chunks: dict[ContextPart, list[Chunk]],
    allowed: dict[ContextPart, int],
    tokens: int,
    audience: Audience,
) -> tuple[dict[ContextPart, str], set[int]]:
    """Share the tokens out. Return each part's text, and the identities of the chunks in it."""
    texts, taken = {}, set[int]()
    for position, part in enumerate(parts):
        room = _allowance(part, parts[position:], allowed, tokens) - estimate(headings[part])
        # A chat cannot open the file, so it is given the titles of lessons that do not fit.
        has_an_index = part.key == LESSONS and audience == "chat" and room < _cost(chunks[part])
        whole = int(room * (1 - _LESSON_INDEX_SHARE)) if has_an_index else room
        chosen = _chosen(chunks[part], whole, in_order=part.key != LESSONS)
        body = rendered(each for each in chunks[part] if id(each) in chosen) + "\n"
        if has_an_index:
            others = [each for each in chunks[part] if id(each) not in chosen]
            body += lesson_index(memory, others, room - estimate(body) - 1)
        texts[part] = f"{headings[part]}{body.strip(chr(10))}\n\n" if body.strip() else ""
        tokens -= estimate(texts[part])
        taken |= chosen
    return texts, taken


def _chosen(chunks: Sequence[Chunk], tokens: int, *, in_order: bool = True) -> set[int]:
    """Choose chunks by rank until the tokens are spent. `in_order` leaves no gap in a section, once it has begun."""
    chosen, paid, begun, closed = set[int](), set[object](), set[object](), set[object]()
    for run, chunk in sorted(_in_runs(chunks), key=lambda pair: pair[1].rank):
        above = {each for each in run if each not in paid}
        cost = estimate(chunk.text + "\n\n") + sum(estimate(text + "\n\n") for _, text in above)
        # Background is read from its start, and not picked over for whatever is small enough.
        section = (chunk.document, run, int(chunk.rank)) if chunk.rank < DETAIL else int(chunk.rank)
        if cost <= tokens and section not in closed:
            chosen.add(id(chunk))
            begun.add(section)
            paid |= above
            tokens -= cost
        elif in_order and (section in begun or chunk.rank >= DETAIL):
            closed.add(section)
    return chosen


def _in_runs(chunks: Sequence[Chunk]) -> Iterator[tuple[tuple[tuple[int, str], ...], Chunk]]:
    """Yield each chunk with what it needs above it. A line that has to be shown again gets a new number."""
    run: tuple[tuple[int, str], ...] = ()
    for number, chunk in enumerate(chunks):
        same = shared_lines([text for _, text in run], chunk.above)
        run = (*run[:same], *((number, text) for text in chunk.above[same:]))
        yield run, chunk


def _cost(chunks: Sequence[Chunk]) -> int:
    above = {each for run, _ in _in_runs(chunks) for each in run}
    return sum(estimate(text + "\n\n") for text in (*(each.text for each in chunks), *(text for _, text in above)))


def _omissions_for_budget(part: ContextPart, missing: Sequence[Chunk]) -> Iterator[Omission]:
    by_file: dict[str, list[Chunk]] = {}
    for chunk in missing:
        by_file.setdefault(chunk.document.name, []).append(chunk)
    for name, own in by_file.items():
        yield Omission(
            part.key, name, min(each.line for each in own), sum(estimate(each.text) for each in own), "budget"
        )


def _quoter(memory: Memory, about: About, budget: int, audience: Audience, personal: bool) -> Callable[[int, str], str]:
    """Search for the topic. Return a function that renders its excerpts, given the tokens and what is already said."""
    from lamina.core.context.topic import excerpts_about
    from lamina.core.context.topic_quotes import quoted

    known = _files_it_has(memory, audience)
    excerpts = excerpts_about(
        memory, about.search_index, about.topic, budget, about.meaning, leaving_out=known, personal=personal
    )
    return lambda tokens, said: quoted(excerpts, f"## {_topic_title(memory, about)}\n\n", tokens, said)


def _topic_title(memory: Memory, about: About) -> str:
    return f"About: {shorten(mask(' '.join(about.topic.split()), memory.harmless), 60)}"


def without_credentials(memory: Memory, document: Document) -> Callable[[str], str]:
    """Return a function that masks a file's credentials in a piece of it. What gives one away may be in another."""
    whole = document.page.text
    found = (whole[each.start : each.stop] for each in find_credentials(whole, memory.harmless))
    values = sorted({line.strip() for value in found for line in value.splitlines()} - {""}, key=len, reverse=True)

    def masked(text: str) -> str:
        for value in values:
            text = text.replace(value, MASK)
        return text

    return masked


def _files_it_has(memory: Memory, audience: Audience) -> frozenset[str]:
    if audience == "code":
        return loaded_by_claude_code(memory)
    return frozenset(each.name for each in loaded_by_codex(memory)) if audience == "codex" else frozenset()


def _chunks_claude_may_have(memory: Memory, part: ContextPart, audience: Audience) -> Iterator[Chunk]:
    """Yield a part's chunks with credentials masked, without those that are restricted or that the reader has."""
    known = _files_it_has(memory, audience)

    masker = cache(lambda document: without_credentials(memory, document))

    @cache
    def released(document: Document, text: str) -> str | None:
        text = masker(document)(text) if text else text
        allowed = memory.for_claude(document, text, personal=part.key == "personal")
        if allowed and audience == "chat" and document.layer is Layer.EXERCISE:
            from lamina.core.checks.outgoing import without_personal_data  # which a start hook has no time to load

            return without_personal_data(memory, allowed)
        return allowed

    # Like a chat, Codex has no other way to get CLAUDE.md.
    chunks = part.chunks(memory, audience == "code" or (audience == "codex" and part.key != "bootstrap"))
    for chunk in for_a_chat(memory, chunks) if audience == "chat" and part.key in ("bootstrap", "exercise") else chunks:
        document = chunk.document
        if not chunk.text or not document.is_current or (document.name in known and not chunk.is_lamina_speaking):
            continue
        if chunk.rank >= LISTED_ONLY:
            if released(document, "") is not None:
                yield chunk
        elif text := released(document, chunk.text):
            yield chunk._replace(text=text, above=tuple(released(document, each) or each for each in chunk.above))


def _part_heading(memory: Memory, part: ContextPart, chunks: list[Chunk]) -> str:
    exercise = active_exercise(memory) if part.key == "exercise" else None
    named = chunks[:1] if part.key == "status" else chunks
    names = {chunk.document.name for chunk in named if chunk.document.name and not chunk.document.file.outside}
    title = exercise.title if exercise and not exercise.sensitivity.is_restricted else ""
    detail = f": {title}" if title else f" ({names.pop()})" if len(names) == 1 else ""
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


def _omissions_for_sensitivity(memory: Memory) -> Iterator[Omission]:
    for layer in _SOURCE_LAYERS:
        for document in memory.documents(layer):
            if document.sensitivity.is_restricted:
                yield Omission(str(layer), None, None, document.tokens, "sensitivity")
