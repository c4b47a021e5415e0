"""What a compaction tends to lose: the decisions and corrections of the session so far, in their own words."""

from collections.abc import Iterator

from lamina.core.drafting import phrases
from lamina.core.drafting.corrections import possible_corrections
from lamina.core.drafting.exchanges import SessionExchange, quotable_exchanges
from lamina.core.drafting.sentences import prose_lines, sentences, without_interjections
from lamina.core.drafting.steering import correcting_sentences
from lamina.core.drafting.tagged_lessons import tagged_lessons
from lamina.core.layers.draft import items_by_topic
from lamina.core.layers.memory import Memory
from lamina.core.sessions.model import ASIDE, Session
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
_USER = "The user"
_CLUES = ("decid", "decis", "agreed", "settled", "chose", "we'll", "we will", "correc")


def recap(memory: Memory, session: Session) -> str:
    """Return a Markdown section that quotes the session's decisions and corrections.

    If not all fit, the user's go before Claude's, and later ones before earlier.
    """
    exchanges = quotable_exchanges(memory, [session])
    ranks: dict[str, int] = {}
    for who, text in (pair for exchange in exchanges for pair in _said(exchange)):
        quote, rank = f"- {who}: {text}".replace("\n", "\n  "), who != _USER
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
    opening = f"Decisions and corrections, word for word, oldest first:\n\n{listed}\n\n" if kept else ""
    return f"## Earlier in this session\n\n{opening}{how}"


def _typed(exchange: SessionExchange) -> str:
    """Return what the user typed in an exchange, without pasted text."""
    block = exchange.block
    return (block.prompt if block.unpasted is None else block.unpasted).strip() if block.is_prompt else ""


def _said(exchange: SessionExchange) -> Iterator[tuple[str, str]]:
    """Yield (speaker, quote) for each decision and correction in an exchange."""
    block = exchange.block
    typed = _typed(exchange)
    found = possible_corrections(block, exchange.previous)
    own = [sentence for line in prose_lines(typed[:20_000]) for sentence in _as_written(line)]
    found += (
        [steer.said for steer in correcting_sentences(own)]
        if exchange.previous and len(typed) <= _LONGEST_QUOTE
        else []
    )
    telling = [each for each in own if _states_a_decision(each) or any(coverage(text, each) > 0.7 for text in found)]
    if len(typed) <= _SHORT_PROMPT and telling:
        yield _USER, typed
    elif telling:
        yield from ((_USER, each) for each in telling if len(each) <= _LONGEST_QUOTE)
    yield from ((f"The user, asked “{question}”", answer) for question, answer in block.choices)
    yield from (("The user, turning a tool call down", reason[:_LONGEST_QUOTE]) for reason in block.objections)
    yield from (("The user approved the plan", title) for title in block.plans)
    for reply in (reply for reply in block.replies if not reply.startswith(ASIDE)):
        yield from ((exchange.agent, text) for text in _lessons_and_decisions_in(reply) if len(text) <= _LONGEST_QUOTE)


def _states_a_decision(sentence: str) -> bool:
    bare = without_interjections(sentence)
    is_a_choice = any(each.match(bare) for each in (phrases.DECIDES, phrases.PICKS, phrases.STATES_A_CHOICE))
    return bool(_STATES_A_DECISION.search(sentence)) or (is_a_choice and not bare.endswith("?"))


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
