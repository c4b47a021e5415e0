"""What a compaction tends to lose: the decisions and corrections of the session so far, in their own words."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lamina.core.drafting.compose import SessionExchange
from lamina.core.drafting.exchanges import quotable_exchanges
from lamina.core.drafting.from_user import draft_lines_from_user
from lamina.core.drafting.sentences import prose_lines, sentences
from lamina.core.drafting.steering import correcting_sentences, only_acknowledges
from lamina.core.drafting.tagged_lessons import tagged_lessons
from lamina.core.errors import UserError
from lamina.core.layers.draft import items_by_topic
from lamina.core.layers.memory import Memory
from lamina.core.sessions.copies import copy_path, read_copy
from lamina.core.sessions.model import ASIDE, Session
from lamina.core.sessions.queue import read_transcript
from lamina.core.text.headings import Topic
from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex
from lamina.core.text.words import coverage

_ROOM = 4_500
_SHORT_PROMPT = 400
_LONGEST_QUOTE = 800
_STATES_A_DECISION = regex(
    r"(?i)^\W*(?:(?:final )?decision|decided|decisi[oó]n|correction|correcci[oó]n)\W*:"
    r"|\b(?:we|i)(?:'ve| have)? (?:decided|agreed|settled on|chose)\b|\bwe(?:'ll| will) (?:go with|use|stick with)\b"
    r"|\b(?:hemos|he) decidido\b"
    r"|^\W*(?:actually|(?:let's )?(?:go|stick) with|option \w|en realidad|vamos con)\b(?!.*\?$)"
)
_USER, _CLAUDE = "The user", "Claude"
_DECIDED, _BY_CLAUDE, _OTHER = range(3)
_CLUES = ("decid", "decis", "agreed", "settled", "chose", "we'll", "we will", "correc")


def recap(memory: Memory, session_id: str, transcript: Path | None) -> str:
    """Return a Markdown section that quotes the session's decisions and corrections.

    If not all fit, the user's decisions go first, then Claude's, then other prompts; later before earlier.
    """
    exchanges = quotable_exchanges(memory, _sessions(memory, session_id, transcript))
    ranks: dict[str, int] = {}
    for rank, text in (pair for exchange in exchanges for pair in _ranked(exchange)):
        quote = f"- {text}".replace("\n", "\n  ")
        ranks[quote] = min(rank, ranks.pop(quote, rank))  # what is said again counts from the last time
    quotes, kept, room = list(ranks), set(), _ROOM
    for _, quote in sorted(enumerate(quotes), key=lambda pair: (ranks[pair[1]], -pair[0])):
        if len(quote) < room:
            kept.add(quote)
            room -= len(quote) + 1
    more = f"{len(quotes) - len(kept):,} more did not fit. " if len(kept) < len(quotes) else ""
    how = (
        f"{more}The whole conversation from before the compaction can be searched, with the `search` tool of the "
        '`lamina` MCP server or with `lamina search "words" --layer sessions`.'
    )
    listed = "\n".join(quote for quote in quotes if quote in kept)
    opening = f"Decisions, corrections and short prompts, word for word, oldest first:\n\n{listed}\n\n" if kept else ""
    return f"## Earlier in this session\n\n{opening}{how}"


def _sessions(memory: Memory, session_id: str, transcript: Path | None) -> list[Session]:
    """Return the session in a list, read from its transcript or its copy. The list is empty if that fails."""
    with suppress(OSError, UserError):
        if transcript:
            return [read_transcript(memory.workspace, session_id or transcript.stem, transcript)]
        return [read_copy(copy_path(memory.workspace, session_id))]
    return []


def _typed(exchange: SessionExchange) -> str:
    """Return what the user typed in an exchange, without pasted text."""
    block = exchange.block
    return (block.prompt if block.unpasted is None else block.unpasted).strip() if block.is_prompt else ""


def _ranked(exchange: SessionExchange) -> Iterator[tuple[int, str]]:
    """Yield (priority, quote) for what is worth repeating from an exchange."""
    said, typed = list(_said(exchange)), _typed(exchange)
    # No list of phrases knows every way to decide something, so short prompts take the room that is left.
    is_quoted = any(who == _USER for who, _ in said)
    if typed and len(typed) <= _SHORT_PROMPT and not is_quoted and not only_acknowledges(typed):
        yield _OTHER, f"{_USER}: {typed}"
    yield from ((_BY_CLAUDE if who == _CLAUDE else _DECIDED, f"{who}: {text}") for who, text in said)


def _said(exchange: SessionExchange) -> Iterator[tuple[str, str]]:
    """Yield (speaker, quote) for each decision and correction in an exchange."""
    block = exchange.block
    typed = _typed(exchange)
    found = [
        each.text
        for each in draft_lines_from_user(block, exchange.previous)
        if each.topic in (Topic.DECISIONS, Topic.LEARNED)
    ]
    own = [sentence for line in prose_lines(typed[:20_000]) for sentence in _as_written(line)]
    found += (
        [steer.said for steer in correcting_sentences(own)]
        if exchange.previous and len(typed) <= _LONGEST_QUOTE
        else []
    )
    telling = [
        each for each in own if _STATES_A_DECISION.search(each) or any(coverage(text, each) > 0.7 for text in found)
    ]
    if len(typed) <= _SHORT_PROMPT and telling:
        yield _USER, typed
    elif telling:
        yield from ((_USER, each) for each in telling if len(each) <= _LONGEST_QUOTE)
    elif found and typed and len(typed) <= _SHORT_PROMPT and not (block.choices or block.objections or block.plans):
        yield _USER, f"{typed} (that is: {found[0]})"  # a short answer means nothing without its question
    yield from ((f"The user, asked “{question}”", answer) for question, answer in block.choices)
    yield from (("The user, turning a tool call down", reason[:_LONGEST_QUOTE]) for reason in block.objections)
    yield from (("The user approved the plan", title) for title in block.plans)
    for reply in (reply for reply in block.replies if not reply.startswith(ASIDE)):
        yield from ((_CLAUDE, text) for text in _lessons_and_decisions_in(reply) if len(text) <= _LONGEST_QUOTE)


def _lessons_and_decisions_in(reply: str) -> Iterator[str]:
    """Yield the lessons and decisions that a reply states."""
    lowered = reply.lower()
    if "[learn" in lowered:
        yield from (lesson.text for lesson in tagged_lessons(reply))
    if any(clue in lowered for clue in _CLUES):
        yield from (item.text for item in items_by_topic(Markdown(reply))[Topic.DECISIONS])
        lines = (line for line in prose_lines(reply) if not line.rstrip("* ").endswith(":"))
        said = (sentence for line in lines for sentence in _as_written(line))
        yield from (each for each in said if _STATES_A_DECISION.search(each) and not each.lower().startswith("correc"))


def _as_written(line: str) -> list[str]:
    """Split a line into sentences, unless splitting would change a character of them."""
    split = sentences(line)
    return split if all(sentence in line for sentence in split) else [line.strip()]
