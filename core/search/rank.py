"""Searching: the best passage of each file or session block, best first."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import tantivy

from lamina.core.layers.memory import Memory
from lamina.core.search.analysis import terms
from lamina.core.search.highlight import Highlighter, Span
from lamina.core.search.index import Index, Progress, View, is_index_failure
from lamina.core.search.query import to_query, understand
from lamina.core.search.rows import SCHEMA, SESSION_PREFIX
from lamina.core.text.regex import regex
from lamina.core.text.words import fold
from lamina.core.workspace.layer import Layer

# A file scores its best passage, plus half its second and a quarter of its third. Talk repeats itself, so in a
# session that counts for less.
_PASSAGE_WEIGHTS = (1.0, 0.5, 0.25)
_TALK_WEIGHTS = (1.0, 0.15)
_LAYER_WEIGHTS = {
    Layer.EXERCISE: 1.05,
    Layer.FACTS: 1.05,
    Layer.JOURNAL: 0.98,
    Layer.SESSIONS: 0.62,
    Layer.ARCHIVE: 0.5,
}
_LITERAL_WEIGHT = 1.6
_PASSAGES_PER_HIT = 12
_SNIPPET = 160
_LEAD_IN = 24
_HEADING_OR_KEY = regex(r"#|[a-z_-]+: ")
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


class Results(NamedTuple):
    hits: list[Hit]
    corrected: str | None
    highlight: Highlighter


class _Found(NamedTuple):
    score: float
    unit: int
    row: tantivy.Document


def search(
    index: Index,
    memory: Memory,
    text: str,
    layer: Layer | None = None,
    limit: int = 20,
    progress: Progress | None = None,
    *,
    wait_for_sessions: bool = True,
) -> Results:
    """The app passes `wait_for_sessions=False`, and indexes them in the background."""

    def attempt() -> Results:
        if wait_for_sessions and layer in (None, Layer.SESSIONS):
            index.catch_up(memory, progress=progress)
        return _search(index.current(memory, progress), text, layer, limit)

    try:
        return attempt()
    except BaseException as error:
        if not is_index_failure(error):
            raise
        index.discard()
        return attempt()


def _search(view: View, text: str, layer: Layer | None, limit: int) -> Results:
    question = understand(text, view.searcher)
    highlight = Highlighter(question)
    if not question.words or limit < 1 or not view.searcher.num_docs:
        return Results([], None, highlight)
    # Sessions are asked for apart, or years of talk would push every note out of the passages that are looked at.
    layers: list[list[Layer]] = (
        [[layer]] if layer else [[each for each in Layer if each is not Layer.SESSIONS], [Layer.SESSIONS]]
    )
    literals = [fold(chunk).strip('"?.,') for chunk in text.split() if len(terms(chunk)) > 1]
    found = [
        each._replace(score=each.score * _weight(each.row, literals))
        for group in layers
        for each in _best(
            view.searcher,
            to_query(question, group),
            limit,
            _TALK_WEIGHTS if group == [Layer.SESSIONS] else _PASSAGE_WEIGHTS,
        )
    ]
    found.sort(key=lambda each: (-round(each.score, 4), each.row["path"][0]))
    return Results(
        [_hit(view, each, highlight) for each in islice(_without_repeats(found), limit)], question.corrected, highlight
    )


def _best(searcher: tantivy.Searcher, query: tantivy.Query, limit: int, weights: tuple[float, ...]) -> list[_Found]:
    wanted = max(200, limit * _PASSAGES_PER_HIT)
    while True:  # one long file can fill a whole page of passages
        hits = searcher.search(query, limit=min(wanted, searcher.num_docs), count=False).hits
        by_unit: dict[int, list[tuple[float, tantivy.DocAddress]]] = defaultdict(list)
        for passage, unit in zip(hits, searcher.fast_field_values("unit", [hit[1] for hit in hits]), strict=True):
            by_unit[int(unit or 0)].append(passage)
        if len(by_unit) >= limit or len(hits) < wanted:
            break
        wanted *= 8
    scores = {unit: sum(w * hit[0] for w, hit in zip(weights, own, strict=False)) for unit, own in by_unit.items()}
    best = sorted(scores, key=scores.__getitem__, reverse=True)[: limit * 2 + 10]
    return [_Found(scores[unit], unit, searcher.doc(by_unit[unit][0][1])) for unit in best]


def _weight(row: tantivy.Document, literals: list[str]) -> float:
    """The index drops punctuation, so `a:b` as typed is told from `a b` here."""
    text = fold(_stored(row, "text")) if literals else ""
    exact = any(literal in text for literal in literals)
    return _LAYER_WEIGHTS.get(Layer(row["layer"][0]), 1.0) * (_LITERAL_WEIGHT if exact else 1.0)


def _without_repeats(found: list[_Found]) -> Iterator[_Found]:
    """A resumed or forked session starts with a copy of the one before it."""
    seen = set()
    for each in found:
        key = _stored(each.row, "about").rpartition("\t")[2] or each.unit
        if key not in seen:
            seen.add(key)
            yield each


def _hit(view: View, found: _Found, highlight: Highlighter) -> Hit:
    row, text, score = found.row, _stored(found.row, "text"), round(found.score, 4)
    lines = [(line, highlight(line)) for line in text.split("\n")]
    best = max(range(len(lines)), key=lambda index: _merit(*lines[index]))
    snippet = _snippet(*lines[best])
    if not (about := _stored(row, "about")):
        return Hit(row["layer"][0], row["path"][0], row["line"][0] + best, _stored(row, "title"), snippet, text, score)
    number, line, time, _ = about.split("\t", 3)
    session = row["path"][0].removeprefix(SESSION_PREFIX)
    title, path = view.manifest.session(session)[:2]
    return Hit(
        row["layer"][0],
        path,
        int(line),
        title,
        snippet,
        _whole_block(view, found.unit),
        score,
        session,
        int(number) + 1,
        time,
    )


def _whole_block(view: View, unit: int) -> str:
    hits = view.searcher.search(
        tantivy.Query.term_query(SCHEMA, "unit", unit), limit=min(_LONGEST_BLOCK, view.searcher.num_docs), count=False
    ).hits
    rows = sorted((view.searcher.doc(address) for _, address in hits), key=lambda row: int(row["line"][0]))
    return "".join(_stored(row, "text") for row in rows)


def _stored(row: tantivy.Document, field: str) -> str:
    return bytes(row.get_first(field) or b"").decode()


def _merit(line: str, spans: list[Span]) -> tuple[int, bool, bool]:
    says_something = any(character.isalnum() for character in line) and not _HEADING_OR_KEY.match(line)
    return len({fold(line[start:stop]) for start, stop in spans}), says_something, len(line.split()) > 3


def _snippet(line: str, spans: list[Span]) -> str:
    start = 0
    if spans and spans[0][0] > _LEAD_IN * 2:
        start = line.find(" ", spans[0][0] - _LEAD_IN, spans[0][0]) + 1 or spans[0][0] - _LEAD_IN // 2
    body = line[start : start + _SNIPPET].strip()
    return ("…" if start else "") + body + ("…" if start + _SNIPPET < len(line) else "")
