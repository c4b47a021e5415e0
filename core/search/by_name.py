"""The files whose title or path a query abbreviates."""

from collections.abc import Iterator, Sequence

from tantivy import Occur, Query

from lamina.core.search import abbreviations
from lamina.core.search.found import Found, Source
from lamina.core.search.layer_weights import Standing
from lamina.core.search.query import Question
from lamina.core.search.retrieval import Retrieval
from lamina.core.search.schema import PAIRS, SCHEMA

_LETTERS = range(2, 41)
_MAX_CHUNKS = 3
_CANDIDATES = 12
_WORTH = (1.0, 0.92, 0.85)
"""Of a match in the name, the title and the path."""


def as_abbreviation(question: Question) -> str:
    """Return the query's letters to try as an abbreviation, or "" if it reads as a sentence."""
    letters = abbreviations.letters_of(question.text)
    is_short = len(letters) in _LETTERS and len(question.text.split()) <= _MAX_CHUNKS
    return letters if is_short and not question.phrases else ""


def files_abbreviated_by(sources: Sequence[Source], question: Question, letters: str) -> Iterator[Found]:
    """Yield the first passage of each file whose name the letters abbreviate, scored from 0 to about 1."""
    pairs = abbreviations.pairs_of(letters)
    in_each = [
        Query.boolean_query([(Occur.Must, Query.term_query(SCHEMA, field, pair, "basic")) for pair in pairs])
        for field in PAIRS
    ]
    for source in (source for source in sources if source.has_files):
        view, retrieval = source.view, Retrieval(source.view, question)
        # BM25 puts the shortest names first, and an abbreviation says the most about those.
        pages = [view.searcher.search(retrieval.allowed(query), _CANDIDATES, count=False).hits for query in in_each]
        hits = [(kind, address) for kind, page in enumerate(pages) for _, address in page]
        best: dict[int, Found] = {}
        for (kind, address), unit in zip(hits, view.values("unit", [address for _, address in hits]), strict=True):
            found = best.setdefault(unit, Found(source, 0, unit, address))
            if match := abbreviations.match(letters, abbreviations.names_of(found.row.path, found.row.title)[kind]):
                found.score = max(found.score, match.quality * _WORTH[kind] * Standing[found.row.standing].value ** 0.5)
        yield from (found for found in best.values() if found.score)
