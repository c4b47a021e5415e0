"""A hit: what a search shows of a file or of a session's exchange."""

from collections.abc import Iterable
from typing import NamedTuple

import tantivy

from lamina.core.messages import tr
from lamina.core.search.found import Found
from lamina.core.search.highlight import Highlighter
from lamina.core.search.index import Index
from lamina.core.search.layer_weights import Standing
from lamina.core.search.rows import StoredRow
from lamina.core.search.schema import SCHEMA
from lamina.core.search.shard import View
from lamina.core.text.dates.parse import local_time
from lamina.core.text.regex import regex

_SNIPPET = 160
_LEAD_IN = 24
_SAYS_SOMETHING = regex(r"(?!#|(?!description)[a-z_-]+:(?: |$))\W*\w")
_LINE_START = regex(r"(?m)^")
_SPACES_IN_PROSE = 3
_LONGEST_EXCHANGE = 10_000
_SUPERSEDED = Standing.SUPERSEDED.name


class Hit(NamedTuple):
    """One search result. For a session, `text` is the whole exchange, and `path` and `line` locate its prompt.

    For a commit, `text` is the whole message, and `path` is `commit:` and its hash.
    """

    layer: str
    path: str
    line: int
    title: str
    snippet: str
    text: str
    score: float
    session: str | None = None
    block: int | None = None
    """Counted from 1."""
    time: str | None = None
    workspace: str | None = None
    """The folder of the workspace that it is in, if that is not the one searched from. `path` is then absolute."""
    superseded: bool = False
    related: tuple[str, ...] = ()
    """For the best few hits, the notes that it links to or is linked from."""
    related_to: str | None = None
    """For a note that did not match, the hit that it is linked with."""
    commit: str | None = None

    @property
    def is_of_a_file(self) -> bool:
        return not (self.session or self.commit)

    @property
    def source(self) -> str:
        """Where the hit is from, for display: `path:line`, or the session or commit and its time."""
        if self.session:
            when = local_time(self.time or "") or tr("exchange {number}", number=self.block)
            return tr("session {session}, {when}", session=self.session[:8], when=when)
        if self.commit:
            return f"commit {self.commit[:8]}, {local_time(self.time or '')}"
        return f"{self.path}:{self.line}"


def hit_of(found: Found, highlight: Highlighter, home: Index) -> Hit:
    """Build the hit to show for a matched passage."""
    row, own = found.row, found.source.index.workspace
    # The user's own files belong to every workspace, and so to this one.
    is_shared = found.is_outside and home.files.view is not None and row.path in home.files.view.manifest.files
    score, elsewhere = round(found.score, 4), None if own is home.workspace or is_shared else str(own.root)
    offset, snippet = _best_line(row.text, highlight)
    if row.commit:
        text = whole_text(found.source.view, found.unit)
        line = text.count("\n", 0, max(0, text.find(row.text))) + offset + 1
        hit = Hit(row.layer, row.path, line, row.title, snippet, text, score, workspace=elsewhere, commit=row.commit)
        return hit._replace(time=row.about.partition("\t")[2])
    if not row.session:
        path = own.locate(row.path).as_posix() if elsewhere else row.path
        line, is_old = row.line + offset, row.standing == _SUPERSEDED
        return Hit(row.layer, path, line, row.title, snippet, row.text, score, workspace=elsewhere, superseded=is_old)
    number, prompt, time, _ = row.about.split("\t", 3)
    title, path = found.source.view.manifest.session(row.session)[:2]
    text = whole_text(found.source.view, found.unit)
    return Hit(row.layer, path, int(prompt), title, snippet, text, score, row.session, int(number) + 1, time, elsewhere)


def format_hits_with_sources(hits: Iterable[Hit]) -> str:
    """Format hits as Markdown for pasting: each one's text, word for word, under where it is from."""
    return "\n\n".join(
        f"### {hit.title} ({hit.source}{', superseded' if hit.superseded else ''})\n\n{hit.text.strip()}"
        for hit in hits
    )


def grouped(hits: Iterable[Hit]) -> list[list[Hit]]:
    """Put each session's hits together, where its best one stands. A file or a commit has only one hit."""
    groups: dict[object, list[Hit]] = {}
    for hit in hits:
        groups.setdefault((hit.workspace, hit.session or hit.path), []).append(hit)
    return list(groups.values())


def whole_text(view: View, unit: int) -> str:
    """Join the slices of an exchange or of a commit's message."""
    query, limit = tantivy.Query.term_query(SCHEMA, "unit", unit), min(_LONGEST_EXCHANGE, view.count("unit", unit))
    hits = view.searcher.search(query, limit=max(1, limit), count=False).hits
    rows = sorted((StoredRow.at(view.searcher, address) for _, address in hits), key=lambda row: row.line)
    return "".join(row.text for row in rows)


def _best_line(text: str, highlight: Highlighter) -> tuple[int, str]:
    """Return the number, from 0, of the line with the most of the query's words, and a snippet of it."""
    start, column = _best_place(text, highlight)
    return text.count("\n", 0, start), _snippet(_line_at(text, start), column)


def _best_place(text: str, highlight: Highlighter) -> tuple[int, int]:
    """Return the offset of the line with the most of the query's words, and the column of its first match."""
    matched: list[tuple[int, int, set[str]]] = []
    words: set[str] = set()
    line_end, ended = -1, f"{text}\n"
    for start, stop in highlight(text):
        if start > line_end:
            line_start, line_end = text.rfind("\n", 0, start) + 1, ended.find("\n", start)
            matched.append((line_start, start - line_start, words := set()))
        words.add(text[start:stop].lower())
    for start, _, _ in matched if highlight.exact else ():
        if (at := _line_at(text, start).lower().find(highlight.exact)) >= 0 and text[start] != "#":
            return start, at
    if len(matched) == 1:
        return matched[0][:2]
    for literal in highlight.literals:
        for start, _, words in matched:
            if literal in _line_at(text, start).lower():
                words.add(f" {literal}")
    most = max([len(words) for _, _, words in matched], default=0)
    equals = [(start, column) for start, column, words in matched if len(words) == most]
    return _most_like_prose(text, equals or [(line.start(), 0) for line in _LINE_START.finditer(text)])


def _most_like_prose(text: str, places: list[tuple[int, int]]) -> tuple[int, int]:
    """Return the first of these places whose line reads as prose, or else the one that comes nearest."""
    best, most = places[0], -1
    for place in places if len(places) > 1 else ():
        line = _line_at(text, place[0])
        if (spaces := line.count(" ")) > most and _SAYS_SOMETHING.match(line):
            best, most = place, spaces
            if spaces >= _SPACES_IN_PROSE:
                break
    return best


def _line_at(text: str, start: int) -> str:
    stop = text.find("\n", start)
    return text[start:stop] if stop >= 0 else text[start:]


def _snippet(line: str, column: int) -> str:
    """Return a short piece of the line that starts a little before the first match."""
    start = 0
    if column > _LEAD_IN * 2 and len(line) > _SNIPPET:
        start = line.find(" ", column - _LEAD_IN, column) + 1 or column - _LEAD_IN // 2
    body = line[start : start + _SNIPPET].strip()
    return ("…" if start else "") + body + ("…" if start + _SNIPPET < len(line) else "")
