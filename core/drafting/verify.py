"""Checks a model's lines against what was really said: the quotation, and each path, hash, link and number."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from lamina.core.drafting.exchanges import SessionExchange
from lamina.core.drafting.line import DraftLine
from lamina.core.messages import tr
from lamina.core.sessions.model import Exchange
from lamina.core.text.regex import regex
from lamina.core.text.words import fold
from lamina.core.workspace.git import Commit

_WORD = regex(r"[^\W_]+")
_GAP = regex(r"\[?(?:…|\.\.\.)\]?")
_SPEAKER = regex(r"^(?:User|Claude|Codex)\b[^:]{0,30}: ")
_LINK = regex(r"https?://[^\s<>()`'\"*]*[\w/]")
_HASH = regex(r"(?<![\w-])(?=[a-f]*\d)[0-9a-f]{7,40}(?![\w-])")
_PATH = regex(r"(?<![\w./-])[\w./-]*\w\w\.[a-z][a-z0-9]{0,4}\b(?![(\w])|(?<=`)[\w.-]*/[\w./-]+(?=`)")
_NUMBER = regex(r"\d+(?:[.,]\d+)*")
_SHORTEST_QUOTE = 6


class _Text:
    """A text in the forms in which things are looked up."""

    def __init__(self, text: str) -> None:
        self.folded = fold(text)
        self.words = "".join(_WORD.findall(self.folded))

    @cached_property
    def numbers(self) -> set[str]:
        found = {each.replace(",", "") for each in _NUMBER.findall(self.folded)}
        return found | {part for each in _NUMBER.findall(self.folded) for part in each.split(",")}

    def has(self, name: str) -> bool:
        """True if the text has this hash, number, path or link."""
        if _HASH.fullmatch(name):
            return name[:7] in self.folded
        if _NUMBER.fullmatch(name):
            return name.replace(",", "") in self.numbers
        return name.strip("./") in self.folded


class _Source(NamedTuple):
    text: _Text
    session: str | None = None
    block: int | None = None
    commit: str | None = None


class SessionRecord:
    """All that a wrap-up's lines may rest on."""

    def __init__(
        self,
        exchanges: Sequence[SessionExchange],
        commits: Sequence[Commit],
        facts: str,
        background: str = "",
        tool_output: Callable[[], Iterable[str]] = tuple,
        has_a_transcript: bool = True,
    ) -> None:
        """Take `facts` as evidence too. A line may name things from the `background`, but not quote it."""
        self._sources = [
            *(_Source(_Text(_said_in(each.block)), each.session, each.number) for each in reversed(exchanges)),
            *(_Source(_Text("\n".join([c.sha, c.subject, c.body, *c.files])), commit=c.sha) for c in commits),
            _Source(_Text(facts)),
        ]
        self._background, self._tool_output = _Text(background), tool_output
        self.has_a_transcript = has_a_transcript

    def checked(self, line: DraftLine, *, needs_a_quote: bool) -> DraftLine:
        """Return the line with where its quotation is and whether it is supported. With no transcript, unchecked."""
        if not self.has_a_transcript:
            return line._replace(supported=None)
        sources = [self._source_of(part) for part in _parts_of(line.quote)]
        missing = next((name for name in _named_in(line.text) if not self._has(name)), None)
        if sources and (first := sources[0]):
            line = line._replace(session=first.session, block=first.block, commit=first.commit)
        if needs_a_quote and not sources:
            return line._replace(supported=False, doubt=tr("It has no quotation that could be checked."))
        if not all(sources):
            return line._replace(supported=False, doubt=tr("Its quotation is not in the session or a commit."))
        if missing:
            return line._replace(
                supported=False, doubt=tr("{missing} is not in the session or a commit.", missing=missing)
            )
        return line._replace(supported=True if sources else None)

    @cached_property
    def _of_tools(self) -> list[_Source]:
        return [_Source(_Text("\n".join(self._tool_output())))]

    def _all_sources(self) -> Iterator[_Source]:
        """Yield the sources, and only then read what the tools showed, which is far larger."""
        yield from self._sources
        yield from self._of_tools

    def _source_of(self, words: str) -> _Source | None:
        return next((source for source in self._all_sources() if words in source.text.words), None)

    def _has(self, name: str) -> bool:
        return self._background.has(name) or any(source.text.has(name) for source in self._all_sources())


def is_quoted_from(quote: str, text: str) -> bool:
    """True if a quotation is long enough to mean something, and is in the text."""
    parts, words = _parts_of(quote), _Text(text).words
    return bool(parts) and all(part in words for part in parts)


def name_missing_from(line: str, text: str) -> str | None:
    """Return a path, hash, link or number that a line names and the text lacks, if there is one."""
    source = _Text(text)
    return next((name for name in _named_in(line) if not source.has(name)), None)


def _said_in(exchange: Exchange) -> str:
    """Return an exchange's text and deeds, without what Claude said after sending a draft, which may repeat that."""
    replies = exchange.replies[: min(exchange.drafts.values(), default=None)]
    errors = [call.error for call in exchange.calls if call.error]
    deeds = [*exchange.commands, *exchange.commits, *exchange.links, *exchange.files, *exchange.read, *errors]
    return "\n".join([exchange.prompt, *replies, *deeds, *(task.text for task in exchange.tasks), exchange.branch])


def _parts_of(quote: str) -> list[str]:
    """Return the letters and digits of each stretch of a quotation, so that no punctuation or Markdown matters."""
    parts = ["".join(_WORD.findall(fold(_SPEAKER.sub("", part.strip())))) for part in _GAP.split(quote)]
    return list(filter(None, parts)) if max(map(len, parts)) >= _SHORTEST_QUOTE else []


def _named_in(text: str) -> Iterator[str]:
    """Yield the links, paths, hashes and numbers that a line names."""
    text = fold(text)
    for pattern in (_LINK, _PATH, _HASH, _NUMBER):
        for name in pattern.findall(text):
            # `a.go/b.go` is two files.
            yield from name.split("/") if pattern is _PATH and all(map(_PATH.fullmatch, name.split("/"))) else [name]
        text = pattern.sub(" ", text)
