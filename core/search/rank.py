"""Searching: the best passage of each file, best file first."""

from collections import defaultdict
from dataclasses import dataclass

import tantivy

from lamina.core.layers.memory import Memory
from lamina.core.search.analysis import terms
from lamina.core.search.highlight import Highlighter, Span
from lamina.core.search.index import Index, Progress, is_index_failure
from lamina.core.search.query import to_query, understand
from lamina.core.text.regex import regex
from lamina.core.text.words import fold
from lamina.core.workspace.layer import Layer

# A file scores its best passage, plus half its second and a quarter of its third.
_PASSAGE_WEIGHTS = (1.0, 0.5, 0.25)
_LAYER_WEIGHTS = {Layer.EXERCISE: 1.05, Layer.FACTS: 1.05, Layer.JOURNAL: 0.98, Layer.ARCHIVE: 0.5}
_LITERAL_WEIGHT = 1.6
_PASSAGES_PER_HIT = 12
_SNIPPET = 160
_LEAD_IN = 24
_HEADING_OR_KEY = regex(r"#|[a-z_-]+: ")


@dataclass(frozen=True)
class Hit:
    layer: str
    path: str
    line: int
    title: str
    snippet: str
    text: str
    score: float


@dataclass(frozen=True)
class Results:
    hits: list[Hit]
    corrected: str | None
    highlight: Highlighter


def search(
    index: Index,
    memory: Memory,
    text: str,
    layer: Layer | None = None,
    limit: int = 20,
    progress: Progress | None = None,
) -> Results:
    try:
        return _search(index.current(memory, progress), text, layer, limit)
    except BaseException as error:
        if not is_index_failure(error):
            raise
        return _search(index.current(memory, progress, rebuild=True), text, layer, limit)


def _search(searcher: tantivy.Searcher, text: str, layer: Layer | None, limit: int) -> Results:
    question = understand(text, searcher)
    highlight = Highlighter(question)
    if not question.words or limit < 1 or not searcher.num_docs:
        return Results([], None, highlight)
    ranked = _best_files(searcher, to_query(question, layer), limit)
    rows = [(score, searcher.doc(address)) for score, address in ranked[: limit * 2 + 10]]
    literals = [fold(chunk).strip('"?.,') for chunk in text.split() if len(terms(chunk)) > 1]
    weighted = [(score * _weight(row, literals), row) for score, row in rows]
    weighted.sort(key=lambda pair: (-round(pair[0], 4), pair[1]["path"][0]))
    return Results([_hit(row, score, highlight) for score, row in weighted[:limit]], question.corrected, highlight)


def _weight(row: tantivy.Document, literals: list[str]) -> float:
    """The index drops punctuation, so `a:b` as typed is told from `a b` here."""
    text = fold(bytes(row["text"][0]).decode()) if literals else ""
    exact = any(literal in text for literal in literals)
    return _LAYER_WEIGHTS.get(Layer(row["layer"][0]), 1.0) * (_LITERAL_WEIGHT if exact else 1.0)


def _best_files(searcher: tantivy.Searcher, query: tantivy.Query, limit: int) -> list[tuple[float, tantivy.DocAddress]]:
    wanted = max(200, limit * _PASSAGES_PER_HIT)
    while True:  # one long file can fill a whole page of passages
        found = searcher.search(query, limit=min(wanted, searcher.num_docs), count=False).hits
        by_file: dict[object, list[tuple[float, tantivy.DocAddress]]] = defaultdict(list)
        for passage, file in zip(found, searcher.fast_field_values("file", [hit[1] for hit in found]), strict=True):
            by_file[file].append(passage)
        if len(by_file) >= limit or len(found) < wanted:
            break
        wanted *= 8
    scored = [
        (sum(w * hit[0] for w, hit in zip(_PASSAGE_WEIGHTS, hits, strict=False)), hits[0][1])
        for hits in by_file.values()
    ]
    return sorted(scored, key=lambda pair: -pair[0])


def _hit(row: tantivy.Document, score: float, highlight: Highlighter) -> Hit:
    text = bytes(row["text"][0]).decode()
    lines = [(line, highlight(line)) for line in text.split("\n")]
    best = max(range(len(lines)), key=lambda index: _merit(*lines[index]))
    snippet = _snippet(*lines[best])
    title = bytes(row["title"][0]).decode()
    return Hit(row["layer"][0], row["path"][0], row["line"][0] + best, title, snippet, text, round(score, 4))


def _merit(line: str, spans: list[Span]) -> tuple[int, bool]:
    says_something = any(character.isalnum() for character in line) and not _HEADING_OR_KEY.match(line)
    return len({fold(line[start:stop]) for start, stop in spans}), says_something


def _snippet(line: str, spans: list[Span]) -> str:
    start = 0
    if spans and spans[0][0] > _LEAD_IN * 2:
        start = line.find(" ", spans[0][0] - _LEAD_IN, spans[0][0]) + 1 or spans[0][0] - _LEAD_IN // 2
    body = line[start : start + _SNIPPET].strip()
    return ("…" if start else "") + body + ("…" if start + _SNIPPET < len(line) else "")
