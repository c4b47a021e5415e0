"""Finds the best of the memory on one topic, in pieces small enough to fill a budget. Only what Claude may have."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from lamina.core.checks.outgoing import without_personal_data
from lamina.core.errors import UserError
from lamina.core.layers.journal.entries import short_id
from lamina.core.layers.memory import Memory
from lamina.core.layers.sessions import quotable
from lamina.core.privacy.credentials import mask
from lamina.core.search.found import Found
from lamina.core.search.highlight import Highlighter
from lamina.core.search.index import Index
from lamina.core.search.layer_weights import Standing
from lamina.core.search.passages import continues_sentence
from lamina.core.search.query import Question
from lamina.core.search.rank import passages_for, retry_after_repair
from lamina.core.search.retrieval import mark_query, without
from lamina.core.search.syntax import parse
from lamina.core.text.dates.parse import local_time
from lamina.core.text.markdown import RULE, Kind, Markdown
from lamina.core.workspace.layer import Layer

if TYPE_CHECKING:
    from lamina.core.search.meaning import SemanticRanker
    from lamina.core.sessions.library import Library, Listed
    from lamina.core.sessions.model import Exchange

_TOKENS_PER_UNIT = 100
_FEWEST_UNITS = 40
_WORTH_QUOTING = 0.04
# A piece is worth its passage's score, scaled by the topic's words in the piece itself and in the one before it,
# since an answer often repeats nothing of what it answers. The best passage of its file speaks for it too.
_ANY_PIECE, _OWN_WORDS, _WORDS_BEFORE, _ITS_FILE = 0.4, 0.6, 0.3, 0.5


class Excerpt(NamedTuple):
    """A scored piece of a file or a session that is about the topic."""

    source: str
    """A file's path, or a session and a time."""
    heading: str
    line: int
    """For a session, the slice's number."""
    text: str
    score: float
    next_line: int
    """Where the text after it starts, so that a gap can be told from a blank line."""
    is_code: bool = False
    is_talk: bool = False


def excerpts_about(
    memory: Memory,
    index: Index,
    topic: str,
    tokens: int,
    meaning: "SemanticRanker | None" = None,
    *,
    leaving_out: Collection[str] = (),
    personal: bool = False,
) -> list[Excerpt]:
    """Search for a topic and return its excerpts, the best first: more than fit in `tokens`, if there are any more."""

    def search_for_excerpts() -> list[Excerpt]:
        index.catch_up(memory)
        units, current = max(_FEWEST_UNITS, tokens // _TOKENS_PER_UNIT), without(mark_query(Standing.SUPERSEDED.name))
        question, passages, _ = passages_for([index], parse(topic), units, meaning, [current])
        quoter = _Quoter(memory, question, personal)
        best = {found.unit: found.score for found in sorted(passages, key=lambda found: found.score)}
        kept = [found for found in passages if found.row.path not in leaving_out]
        return [each for found in kept for each in quoter.pieces(found, best[found.unit])]

    excerpts = sorted(
        retry_after_repair(search_for_excerpts, index.reset), key=lambda each: (-each.score, each.source, each.line)
    )
    return [each for each in excerpts if each.score >= _WORTH_QUOTING * excerpts[0].score]


class _Quoter:
    """Turns search results into excerpts that Claude may have."""

    def __init__(self, memory: Memory, question: Question, personal: bool) -> None:
        self._memory, self._personal = memory, personal
        self._highlight = Highlighter(question)
        self._quotable: dict[str, list[bool]] = {}

    def pieces(self, found: Found, of_its_file: float) -> Iterator[Excerpt]:
        """Yield the scored excerpts of one search result."""
        row, memory = found.row, self._memory
        if row.session:
            yield from self._session_excerpt(found, row.session, of_its_file)
            return
        document = memory.find(row.path)
        if document is None or memory.for_claude(document, "", personal=self._personal) is None:
            return
        source = mask(row.path, memory.harmless)
        heading = " · ".join(filter(None, [row.heading, "archived" if row.layer == Layer.ARCHIVE else ""]))
        pieces = list(_split_passage(document.page, row.line, row.text))
        worth = [self._highlight.weight_in(text) for _, text, _ in pieces]
        most = max(worth, default=0)
        for (line, text, is_code), own, before in zip(pieces, worth, [0, *worth], strict=False):
            # With none of the words, the passage was found by its heading, its date or its meaning.
            share = _ANY_PIECE + (_OWN_WORDS * own + _WORDS_BEFORE * before) / most if most else _ANY_PIECE + _OWN_WORDS
            score, after = found.score * share + _ITS_FILE * of_its_file, line + text.count("\n") + 1
            text = without_personal_data(memory, text) if row.layer == Layer.EXERCISE else text
            yield Excerpt(source, heading, line, text, score, _next_line_with_text(document.page, after), is_code)

    def _session_excerpt(self, found: Found, session: str, of_its_exchange: float) -> Iterator[Excerpt]:
        number, _, time, _ = found.row.about.split("\t", 3)
        if session not in self._quotable:
            self._quotable[session] = quotable(self._memory, self._read_exchanges(session))
        if any(self._quotable[session][int(number) : int(number) + 1]):
            source = f"session {short_id(session)}, {local_time(time) or 'undated'}, exchange {int(number) + 1}"
            row, score = found.row, found.score + _ITS_FILE * of_its_exchange
            yield Excerpt(source, "", row.line, row.text.strip(), score, row.line + 1, is_talk=True)

    def _read_exchanges(self, session: str) -> "list[Exchange]":
        """Read a session's exchanges. The index does not know which files each read, nor how those are tagged now."""
        library, listed = self._library_and_sessions_by_id
        try:
            return library.session(listed[session]).blocks if session in listed else []
        except (UserError, OSError):
            return []

    @cached_property
    def _library_and_sessions_by_id(self) -> "tuple[Library, dict[str, Listed]]":
        from lamina.core.sessions.library import Library

        library = Library(self._memory.workspace)
        return library, {each.summary.id: each for each in library.listing()}


def _split_passage(page: Markdown, first: int, text: str) -> Iterator[tuple[int, str, bool]]:
    """Yield (line, text, is code) for a passage's items, paragraphs and code, without headers and comments."""
    held: list[str] = []
    start, was_code = first, False
    lines = text.split("\n")
    kinds = page.kinds[first - 1 : first - 1 + len(lines)]
    for number, (line, kind) in enumerate([*zip(lines, kinds, strict=False), ("", None)], first):
        is_code = kind is Kind.CODE
        counts = is_code or (kind is Kind.TEXT and bool(line.strip()) and not RULE.match(line))
        joins = counts and held and is_code == was_code and (is_code or _continues_line_before(held[-1], line))
        if held and not joins:
            if any(map(str.strip, held)):
                yield start, "\n".join(held).rstrip(), was_code
            held = []
        if counts:
            start, was_code = start if held else number, is_code
            held.append(line)


def _next_line_with_text(page: Markdown, line: int) -> int:
    while line <= len(page.lines) and (page.kinds[line - 1] is Kind.FENCE or not page.lines[line - 1].strip()):
        line += 1
    return line


def _continues_line_before(before: str, line: str) -> bool:
    """True for a wrapped sentence, a nested item, a table's next row, or a correction's field."""
    is_field = line.lstrip("*").lower().startswith(("mistake", "correc"))
    is_wrapped = continues_sentence(before, line) and not line.partition(" ")[0].endswith(":")
    return is_wrapped or is_field or line[0] in " \t" or before[0] == line[0] == "|" or before.endswith(":")
