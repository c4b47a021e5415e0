"""A hit: what a search shows of a file or of a session's block."""

from collections.abc import Iterable
from typing import NamedTuple

import tantivy

from lamina.core.search.found import Found
from lamina.core.search.highlight import Highlighter
from lamina.core.search.index import Index
from lamina.core.search.rows import Stored
from lamina.core.search.schema import SCHEMA
from lamina.core.search.standing import Standing
from lamina.core.text.dates import local_time
from lamina.core.text.regex import regex
from lamina.core.workspace.layer import is_outside

_SNIPPET = 160
_LEAD_IN = 24
_SAYS_SOMETHING = regex(r"(?!#|(?!description)[a-z_-]+:(?: |$))\W*\w")
_LONGEST_BLOCK = 10_000


class Hit(NamedTuple):
    """For a session, `text` is the whole block, and `path` and `line` are where its prompt stands."""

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

    @property
    def source(self) -> str:
        if self.session:
            return f"session {self.session[:8]}, {local_time(self.time or '') or f'block {self.block}'}"
        return f"{self.path}:{self.line}"


def hit_of(found: Found, highlight: Highlighter, home: Index) -> Hit:
    row, own = found.row, found.source.index.workspace
    # The user's own files belong to every workspace, and so to this one.
    is_shared = is_outside(row.path) and home.files.view is not None and row.path in home.files.view.manifest.files
    score, elsewhere = round(found.score, 4), None if own is home.workspace or is_shared else str(own.root)
    offset, snippet = _best_line(row.text, highlight)
    if not row.session:
        path = own.locate(row.path).as_posix() if elsewhere else row.path
        hit = Hit(row.layer, path, row.line + offset, row.title, snippet, row.text, score)
        return hit._replace(workspace=elsewhere, superseded=row.standing == Standing.SUPERSEDED.name)
    number, line, time, _ = row.about.split("\t", 3)
    title, path = found.source.view.manifest.session(row.session)[:2]
    text = _whole_block(found)
    return Hit(row.layer, path, int(line), title, snippet, text, score, row.session, int(number) + 1, time, elsewhere)


def with_sources(hits: Iterable[Hit]) -> str:
    """For pasting: each hit's text, word for word, under where it is from."""
    return "\n\n".join(
        f"### {hit.title} ({hit.source}{', superseded' if hit.superseded else ''})\n\n{hit.text.strip()}"
        for hit in hits
    )


def _whole_block(found: Found) -> str:
    view = found.source.view
    query = tantivy.Query.term_query(SCHEMA, "unit", found.unit)
    hits = view.searcher.search(query, limit=min(_LONGEST_BLOCK, view.count("unit", found.unit)), count=False).hits
    rows = sorted((Stored.at(view.searcher, address) for _, address in hits), key=lambda row: row.line)
    return "".join(row.text for row in rows)


def _best_line(text: str, highlight: Highlighter) -> tuple[int, str]:
    """The line with the most of the query's words, counted from 0, and a snippet of it."""
    lines, lowered = text.split("\n"), text.lower()
    words: dict[int, set[str]] = {}
    first: dict[int, int] = {}
    for start, stop in highlight(text):
        if (index := text.count("\n", 0, start)) in words:
            words[index].add(lowered[start:stop])
        else:
            words[index], first[index] = {lowered[start:stop]}, start
    for literal in highlight.literals:
        for index in (index for index in words if literal in lines[index].lower()):
            words[index].add(f" {literal}")
    most = max(map(len, words.values()), default=0)
    equals = [index for index in words if len(words[index]) == most] or range(len(lines))
    prose = (index for index in equals if _SAYS_SOMETHING.match(lines[index]))
    best = max(prose, key=lambda index: min(lines[index].count(" "), 3), default=equals[0]) if equals[1:] else equals[0]
    column = first[best] - text.rfind("\n", 0, first[best]) - 1 if best in first else 0
    return best, _snippet(lines[best], column)


def _snippet(line: str, column: int) -> str:
    """From a little before the first match."""
    start = 0
    if column > _LEAD_IN * 2:
        start = line.find(" ", column - _LEAD_IN, column) + 1 or column - _LEAD_IN // 2
    body = line[start : start + _SNIPPET].strip()
    return ("…" if start else "") + body + ("…" if start + _SNIPPET < len(line) else "")
