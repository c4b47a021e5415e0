"""The files whose title or path a query abbreviates."""

from collections.abc import Iterator, Sequence

from tantivy import Occur, Query

from lamina.core.search import abbreviations
from lamina.core.search.found import Found, Source
from lamina.core.search.query import Question
from lamina.core.search.retrieval import Retrieval
from lamina.core.search.rows import SCHEMA
from lamina.core.search.standing import Standing

_LETTERS = range(2, 41)
_MAX_CHUNKS = 3
_CANDIDATES = 24


def as_abbreviation(question: Question) -> str:
    """The query's letters, or nothing if it reads as a sentence."""
    letters = abbreviations.letters_of(question.text)
    is_short = len(letters) in _LETTERS and len(question.text.split()) <= _MAX_CHUNKS
    return letters if is_short and not question.phrases else ""


def abbreviated(sources: Sequence[Source], question: Question, letters: str) -> Iterator[Found]:
    """Each file's first passage, scored from 0 to about 1."""
    pairs = abbreviations.pairs_of(letters)
    query = Query.boolean_query([(Occur.Must, Query.term_query(SCHEMA, "pairs", pair, "basic")) for pair in pairs])
    for source in sources:
        if source.is_talk:
            continue
        # BM25 puts the shortest names first, and an abbreviation says the most about those.
        allowed = Retrieval(source.view, question).allowed(query)
        addresses = [address for _, address in source.view.searcher.search(allowed, _CANDIDATES, count=False).hits]
        for address, unit in zip(addresses, source.view.values("unit", addresses), strict=True):
            found = Found(source, 0, unit, address)
            names = (found.row.title, abbreviations.label_of(found.row.path))
            if matches := [match for name in names if (match := abbreviations.match(letters, name))]:
                found.score = max(matches).quality * Standing[found.row.standing].value
                yield found
