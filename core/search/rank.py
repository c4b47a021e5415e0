"""Searching: the best passage of each file or exchange, best first."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from tantivy import Query

from lamina.core.messages import tr
from lamina.core.search.by_name import as_abbreviation, files_abbreviated_by
from lamina.core.search.deduplicate import spread_duplicates
from lamina.core.search.exact import has_exactly
from lamina.core.search.found import Found, Source
from lamina.core.search.highlight import Highlighter
from lamina.core.search.hits import Hit, hit_of
from lamina.core.search.index import Index
from lamina.core.search.layer_weights import Standing
from lamina.core.search.query import Question, build_question
from lamina.core.search.related import related_to
from lamina.core.search.retrieval import Retrieval
from lamina.core.search.searched_layers import Beside, SearchedLayer
from lamina.core.search.shard import is_index_failure
from lamina.core.search.successors import after_their_successors, successors_among
from lamina.core.search.syntax import Filters, Request, parse
from lamina.core.search.vocabulary import Vocabulary
from lamina.core.text.words import fold
from lamina.core.workspace.layer import Layer

if TYPE_CHECKING:
    from lamina.core.search.meaning import SemanticRanker

T = TypeVar("T")

# A file scores its best passage and a share of the next two. Talk repeats itself, so there that counts for less.
_PASSAGE_SHARES = (1.0, 0.3, 0.15)
_TALK_SHARES = (1.0, 0.15)
_AS_TYPED = 1.6
_CHECKED = 20
_TIES_FROM = 100_000
"""Scores that are equal to one part in this many are a tie."""
_WITH_RELATED = 3
_MOST_RELATED = 5
_ABBREVIATION = 3.0
_ABBREVIATION_OF_A_WORD = 0.3


class Results(NamedTuple):
    hits: list[Hit]
    corrected: str | None
    highlight: Highlighter
    remarks: tuple[str, ...] = ()
    """How the query was read, where that is not as it was typed."""

    def shortfall(self, hit: Hit) -> str:
        """Say which of the query's words a hit lacks, and which of those nothing has. Empty if it has them all."""
        lacking = self.highlight.lacking_in(f"{hit.path if hit.is_of_a_file else ''}\n{hit.title}\n{hit.text}")
        here = ", ".join(f"“{word.typed}”" for word in lacking if word.is_known)
        anywhere = ", ".join(f"“{word.typed}”" for word in lacking if not word.is_known)
        parts = (here and tr("lacks {here}", here=here), anywhere and tr("nothing has {anywhere}", anywhere=anywhere))
        return "; ".join(filter(None, parts))


class MatchEvidence(NamedTuple):
    """The passages that match a query, with how the query was read."""

    question: Question
    passages: list[Found]
    remarks: tuple[str, ...]


def retry_after_repair(attempt: Callable[[], T], repair: Callable[[], object]) -> T:
    """Run `attempt`. If it finds the index damaged, call `repair` and run it once more."""
    try:
        return attempt()
    except BaseException as error:
        if not is_index_failure(error):
            raise
        repair()
        return attempt()


def search_indexes(
    indexes: Sequence[Index],
    text: str,
    layer: SearchedLayer | None,
    limit: int,
    meaning: "SemanticRanker | None" = None,
) -> Results:
    """Search the indexes as they are, and return ranked hits. The first index is the current workspace's."""
    request = parse(text)
    request = request._replace(filters=request.filters.within(layer))
    sources = _shards_to_search(_every_shard(indexes, beside=True), request.filters)
    if not any(map(str.isalnum, request.text)):
        question = build_question(request, Vocabulary([]))
        listed = _newest(sources, question, limit) if parse(text).filters != Filters() and limit > 0 else []
        highlight = Highlighter(question)
        return Results([hit_of(each, highlight, indexes[0]) for each in listed], None, highlight)
    question, passages, remarks = passages_for(indexes, request, max(1, limit), meaning, beside=True)
    units, letters = _best_per_unit(passages), as_abbreviation(question)
    by_words = set(units)
    _put_exact_first(list(units.values()), question, limit)
    if letters and (worth := _worth_as_abbreviation(question, units, limit)):
        for found in files_abbreviated_by(sources, question, letters):
            score, found.score = found.score * worth, 0
            units.setdefault((found.source.shard, found.unit), found).score += score
    ranked = sorted(units.values(), key=lambda each: -each.score)[: limit * 2 + 20]
    _boost_literal_matches(ranked, question)
    best, highlight = list(islice(_in_order(ranked, question), max(0, limit))), Highlighter(question, letters)
    is_by_words = bool(best) and (best[0].source.shard, best[0].unit) in by_words
    hits = [hit_of(each, highlight, indexes[0]) for each in best]
    hits = _with_related_notes(hits, best, request.filters, limit, highlight, indexes[0])
    corrected = question.corrected(request.typed, best[0].words) if is_by_words else None
    return Results(hits, corrected, highlight, remarks)


def passages_for(
    indexes: Sequence[Index],
    request: Request,
    units: int,
    meaning: "SemanticRanker | None",
    required: Sequence[Query] = (),
    *,
    beside: bool = False,
) -> MatchEvidence:
    """Return the best passages of about `units` files and exchanges, in no order. `beside` adds docs and commits."""
    every = _every_shard(indexes, beside=beside)
    sources = _shards_to_search(every, request.filters)
    # Every shard has its say in what is a typo, so that a filter does not turn a real word into another.
    vocabulary = Vocabulary([source.view for source in every])
    question, remarks = build_question(request, vocabulary), request.remarks
    passages = _keyword_matches(sources, question, units, required)
    if not passages and question.phrases and len(question.words) > sum(map(len, question.phrases)):
        # A question may quote from memory. Quotes alone ask for that text or nothing.
        question = build_question(request._replace(phrases=()), vocabulary)
        passages = _keyword_matches(sources, question, units, required)
        if passages:
            remarks += (tr("Nothing has that exact phrase, so its words are searched apart."),)
    if meaning and question.words:
        passages = meaning.blend(sources, question, passages, units, required)
    return MatchEvidence(question, passages, remarks)


def _with_related_notes(
    hits: list[Hit], best: list[Found], filters: Filters, limit: int, highlight: Highlighter, home: Index
) -> list[Hit]:
    """Return the hits followed by the notes linked with the best few, as far as the limit leaves room."""
    may_add = filters in (Filters(), Filters(frozenset({Layer.NOTES})))
    listed, added = {hit.path for hit in hits}, []
    for place, (hit, found) in enumerate(zip(hits[:_WITH_RELATED], best, strict=False)):
        related = [hit_of(each, highlight, home) for each in related_to(found)]
        hits[place] = hit._replace(related=tuple(each.path for each in related))
        # What a private note matched must not show through the open notes beside it.
        is_open = not found.is_outside
        added += [
            each._replace(related_to=hit.path) for each in related if may_add and is_open and each.path not in listed
        ]
        listed |= {each.path for each in added}
    return [*hits, *added[: min(_MOST_RELATED, limit - len(hits))]]


def _every_shard(indexes: Sequence[Index], *, beside: bool) -> list[Source]:
    every = (Source(index, shard, view) for index in indexes for shard, view in index.views() if view.rows)
    return [source for source in every if beside or not source.is_beside]


def _shards_to_search(every: list[Source], filters: Filters) -> list[Source]:
    """Return the shards in which something could pass the filters."""

    def may_pass(source: Source) -> bool:
        if filters.paths and not source.has_files:
            return False
        if filters.layers is None or source.shard is source.index.files:
            return True
        own = Layer.SESSIONS if source.is_talk else Beside.DOCS if source.has_files else Beside.COMMITS
        return own in filters.layers

    return list(filter(may_pass, every))


def _keyword_matches(sources: list[Source], question: Question, units: int, required: Sequence[Query]) -> list[Found]:
    passages = []
    for source in sources:
        retrieval = Retrieval(source.view, question, required)
        own = [Found(source, *each) for each in retrieval.best(units)]
        for found in own[: retrieval.exact]:
            found.is_exact = True
        passages += own
    return passages


def _newest(sources: list[Source], question: Question, limit: int) -> list[Found]:
    """Return the newest files and exchanges that pass the filters, for a query without words."""
    listed = [Found(source, *each) for source in sources for each in Retrieval(source.view, question).newest(limit)]
    distinct = {each.identity: each for each in listed}.values()
    newest = sorted(distinct, key=lambda each: (each.score, each.row.path), reverse=True)[:limit]
    for each in newest:
        each.score = 0  # there was nothing to match
    return newest


def _best_per_unit(passages: list[Found]) -> dict[tuple[object, int], Found]:
    """Return the best passage of each file or exchange, with a share of its next best added to its score.

    A passage that has the query exactly is shown in place of a better one that does not.
    """
    best: dict[tuple[object, int], Found] = {}
    counted: dict[tuple[object, int], int] = {}
    for found in sorted(passages, key=lambda each: -each.score):
        key, shares = (found.source.shard, found.unit), _TALK_SHARES if found.source.is_talk else _PASSAGE_SHARES
        place = counted[key] = counted.get(key, -1) + 1
        if place == 0:
            best[key] = found
            continue
        if place < len(shares):
            best[key].score += shares[place] * found.score
        if found.is_exact and not best[key].is_exact:
            found.score, best[key] = best[key].score, found
    return best


def _put_exact_first(units: list[Found], question: Question, limit: int) -> None:
    """Raise what has the identifier or the run of words as typed, in its text or its name, above all the rest."""
    if not any(found.is_exact for found in units):
        return
    units = sorted(units, key=lambda each: -each.score)
    for found in (found for found in units[: max(limit, _CHECKED)] if not found.is_exact):
        row = found.row
        named = f"{row.path} | {row.title} | {row.heading} | " if found.source.has_files else ""
        found.is_exact = has_exactly(named + row.text, question.exact)
    exact = [found for found in units if found.is_exact and found.row.standing != Standing.SUPERSEDED.name]
    best_other = next((found.score for found in units if found not in exact), 0)
    for found in exact:
        found.score += best_other


def _worth_as_abbreviation(question: Question, units: dict[tuple[object, int], Found], limit: int) -> float:
    """Return the factor for abbreviation matches: high if the query is no word or is like a path, else low or 0."""
    scores = [each.score for each in units.values()] or [1]
    is_alone = len(question.words) == 1
    has_no_word = any(not word.is_known and (is_alone or not word.guesses) for word in question.words)
    if has_no_word or "/" in question.text or question.text.endswith(".md"):
        return _ABBREVIATION * max(scores)
    return _ABBREVIATION_OF_A_WORD * min(scores) if len(units) < limit else 0


def _boost_literal_matches(ranked: list[Found], question: Question) -> None:
    """Raise the scores of passages that have the query's punctuated parts exactly as typed."""
    literals = question.literals
    for found in ranked if literals else ():
        text = fold(found.row.text)
        share = sum(len(literal) for literal in literals if literal in text) / len("".join(question.text.split()))
        found.score *= 1 + (_AS_TYPED - 1) * min(1, share)


def _in_order(ranked: list[Found], question: Question) -> Iterator[Found]:
    """Yield the best first, with near-duplicates spread out and what is outdated below its successor."""
    days: dict[Found, int] = {}
    for source in {found.source for found in ranked}:
        own = [found for found in ranked if found.source is source]
        days.update(zip(own, source.view.values("day", [found.address for found in own]), strict=True))
    # Ties go to the newer passage, then by unit, so the order of indexing does not matter.
    ranked = sorted(ranked, key=lambda each: (-round(each.score * _TIES_FROM), -days[each], each.unit))
    return after_their_successors(spread_duplicates(ranked), successors_among(ranked, days, question))
