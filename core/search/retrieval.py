"""Asking one shard for its best passages, at a cost that hardly grows with its size.

The full query must score every row that has any of the words. Where those are many, a plain sum of the words, for
which tantivy can skip most rows, first picks the files, and the full query then scores only these.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice, pairwise

from tantivy import DocAddress, FieldType, Occur, Query

from lamina.core.search.analysis import STEMMED_LANGUAGES, stems
from lamina.core.search.exact import has_exactly
from lamina.core.search.layer_weights import Standing
from lamina.core.search.query import Question, Word
from lamina.core.search.rows import encodable
from lamina.core.search.schema import OPENING, SCHEMA, WEIGHT_SCALE
from lamina.core.search.shard import View
from lamina.core.search.syntax import Filters
from lamina.core.search.vocabulary import rarity

_NAME_WORTH = 0.45
_ADJACENT_WORTH = 0.2
_COMPOUND_WORTH = 1.0
_WHOLE_WORTH = 1.5
_ALL_WORDS_WORTH = 0.15
# Limits on the work for one keystroke, in rows visited.
_ALL_AT_ONCE = 25_000
_FOR_PICKING = 45_000
_FOR_ADJACENT = 2_500
_FOR_ALL_WORDS = 3_000
_FOR_WHOLE = 12_000
_FOR_FAVOURED = 20_000
_FOR_COMPOUNDS = 60_000
_LARGE = 250_000
"""From this many rows on, the limits for words that stand together grow with the root of the size."""
_CHECKED, _CHECKED_FOR_A_NAME, _EXACT = 40, 300, 8
"""How many rows are read to find the query exactly, and how many that have it are enough."""
_LIFT, _LEAST = 4_000, 0.01
"""Above any score. It keeps the exact rows among the best, and is taken off again."""
_FEW = 200
_PASSAGES = 100
_PASSAGES_PER_UNIT = 5
_SPARE = 3


Scored = tuple[float, int, DocAddress]
"""A score, the unit, and the row."""


class Retrieval:
    """Builds and runs the tantivy queries for one question on one shard."""

    def __init__(self, view: View, question: Question, required: Sequence[Query] = ()) -> None:
        self._view, self._question = view, question
        self._leeway = max(1.0, view.rows / _LARGE) ** 0.5
        self._words = list({word.meant: word for word in question.telling}.values())
        self._required = [*required, *_filter_queries(view, question.filters), *map(phrase_query, question.phrases)]
        self.exact = 0

    @cached_property
    def _is_in_stages(self) -> bool:
        """True if so many rows match that a cheap query must pick the files before the full one scores them."""
        visited = sum(self._view.count("stems", stem) for word in self._words for stem in word.forms)
        return visited > _ALL_AT_ONCE and not self._question.phrases

    @cached_property
    def _word_queries(self) -> list[Query]:
        return [self._word_query(word) for word in self._words]

    def best(self, units: int) -> list[Scored]:
        """Return the best passages of at least `units` files or exchanges, if as many match.

        The first `exact` of them have the query just as it was typed.
        """
        whole, runs, pairs = self._phrase_bonuses()
        bonuses = [*self._name_bonuses(), *runs, *self._all_words_bonus(), *self._date_bonuses()]
        view, with_the_run = self._view, self._rows_with_the_run(whole, units)
        exact = self._exact_among(with_the_run)
        digests = view.values("digest", exact) if exact else []
        lift = [Query.const_score_query(one_of("digest", digests), _LIFT)] if exact else []
        query = _any_of_queries([*self._word_queries, *bonuses, *whole, *pairs, *lift])
        enough = units
        if self._is_in_stages:
            picked = {*self._pick_units(bonuses, units), *view.values("unit", [*exact, *with_the_run[: units // 2]])}
            query, enough = _where(query, [one_of("unit", list(picked))]), min(units, len(picked))
        rows = self._top_rows(query, max(_PASSAGES, units * _PASSAGES_PER_UNIT), enough, weighted=True)
        found = [(score / WEIGHT_SCALE, unit, address) for score, unit, address in rows]
        lifted = [address for score, _, address in found if score >= _LIFT * Standing.SUPERSEDED.value] if exact else []
        for place, weight in enumerate(standing_weights(view, lifted) if lifted else ()):
            score, unit, address = found[place]
            found[place] = max(score - _LIFT * weight, _LEAST), unit, address
        self.exact = len(lifted)
        return found

    def newest(self, units: int) -> list[Scored]:
        """Return a row of each of the newest units that pass the filters, for a query of filters alone."""
        filters = self._question.filters
        query = self.allowed(Query.all_query() if filters.since or filters.before else mark_query(OPENING))
        wanted = units
        while True:
            hits = self._view.searcher.search(
                query, min(wanted, self._view.rows), count=False, order_by_field="day"
            ).hits
            own = self._view.values("unit", [address for _, address in hits])
            if len(hits) < wanted or len(set(own)) >= units:
                first = dict(zip(own[::-1], hits[::-1], strict=True))
                return [(float(day), unit, address) for unit, (day, address) in first.items()]
            wanted *= 8

    def allowed(self, query: Query) -> Query:
        """Restrict a query to the rows that pass the question's filters and have its quoted phrases."""
        return _where(query, self._required)

    def _rows_with_the_run(self, whole: list[Query], units: int) -> list[DocAddress]:
        """Return the best rows that have all the query's words in a row, in any of their forms."""
        question, view = self._question, self._view
        if question.exact and len(question.words) == 1:
            whole = [_unstemmed_word_query(question.words[0].typed)]
        if not whole or not (question.exact or self._is_in_stages):
            return []
        # The stems of `read_csv` are also those of "reading CSV", so there are more rows to look through.
        size = min(view.rows, max(units, _CHECKED if " " in question.exact else _CHECKED_FOR_A_NAME))
        hits = view.searcher.search(self.allowed(_any_of_queries(whole)), size, count=False, weight_by_field="weight")
        return [address for _, address in hits.hits]

    def _exact_among(self, rows: list[DocAddress]) -> list[DocAddress]:
        """Return the first few of these rows that have the query just as it was typed."""
        form, read = self._question.exact, self._view.read
        exact = (at for at in rows if has_exactly(read(at.segment_ord, at.doc).row.text, form))
        return list(islice(exact, _EXACT)) if form else []

    def _pick_units(self, bonuses: list[Query], units: int) -> list[int]:
        """Use cheap queries to choose the files or exchanges that the full query will score."""
        view = self._view
        forms = {stem: weight for word in self._words for stem, weight in word.forms.items()}
        present = [stem for stem in sorted(forms, key=forms.__getitem__, reverse=True) if view.count("stems", stem)]
        visited = accumulate(view.count("stems", stem) for stem in present)
        weightiest = [stem for stem, rows in zip(present, visited, strict=True) if rows <= _FOR_PICKING] or present[:1]
        for chosen in (weightiest, present):  # the commonest words are left out, unless too little is found then
            plain = _any_of_queries([self._stem_query(stem, forms[stem]) for stem in chosen])
            found = self._top_rows(plain, units + 15, units)
            if len(found) >= units or chosen == present:
                break
        if bonuses:
            found += self._top_rows(_any_of_queries(bonuses), units // 2 + 2, 0)
        if 0 < view.count("marks", Standing.FAVOURED.name) <= _FOR_FAVOURED:
            found += self._top_rows(_where(plain, [mark_query(Standing.FAVOURED.name)]), units // 2 + 1, 0)
        return list({unit for _, unit, _ in found})

    def _top_rows(self, query: Query, size: int, units: int, *, weighted: bool = False) -> list[Scored]:
        """Return the best `size` rows, and more until they span `units` units: one long file can fill the top."""
        view, query = self._view, self.allowed(query)
        asked = size * _SPARE if units and self._is_in_stages else size  # there, asking again costs the most
        while True:
            hits = view.searcher.search(
                query, min(asked, view.rows), count=False, weight_by_field="weight" if weighted else None
            ).hits
            own = view.values("unit", [address for _, address in hits[:size]])
            if len(seen := set(own)) < units:
                for unit in view.values("unit", [address for _, address in hits[size:]]):
                    own.append(unit)
                    seen.add(unit)
                    if len(seen) >= units:
                        break
            if len(hits) < asked or len(seen) >= units:
                return [(score, unit, address) for (score, address), unit in zip(hits, own, strict=False)]
            asked *= _SPARE

    def _word_query(self, word: Word) -> Query:
        """Return a query that scores a row by the best of a word's stems."""
        forms = [
            self._stem_query(stem, weight) for stem, weight in word.forms.items() if self._view.count("stems", stem)
        ]
        return forms[0] if len(forms) == 1 else Query.disjunction_max_query(forms) if forms else Query.empty_query()

    def _stem_query(self, stem: str, weight: float) -> Query:
        """Return a query for a stem with this weight, in place of tantivy's weight for its rarity in this shard."""
        return Query.boost_query(Query.term_query(SCHEMA, "stems", stem, "freq"), weight / self._rarity_in_shard(stem))

    def _rarity_in_shard(self, stem: str) -> float:
        whole = getattr(self._view, "whole", self._view)  # tantivy also counts the rows that a view leaves out
        return rarity(whole.count("stems", stem), whole.slots)

    def _name_bonuses(self) -> Iterator[Query]:
        """Yield queries that add score for a word in a file's title or name, less if many files have it there."""
        files = self._view.count("marks", OPENING)
        for word in self._words:
            named = [
                Query.const_score_query(
                    Query.term_query(SCHEMA, "name", stem, "basic"),
                    _NAME_WORTH * weight * rarity(count, files) / rarity(1, files),
                )
                for stem, weight in word.forms.items()
                if (count := self._view.count("name", stem))
            ]
            if named:
                yield Query.disjunction_max_query(named)

    def _phrase_bonuses(self) -> tuple[list[Query], list[Query], list[Query]]:
        """Return queries for words that stand together: all of them, those typed as one thing, and neighbours."""
        question = self._question
        meant = {word.typed: word for word in question.words}
        compounds = [[meant[each] for each in chunk if each in meant] for chunk in question.compounds]
        adjacent = [list(pair) for pair in pairwise(question.words) if pair[0].forms or pair[1].forms]
        # People often remember a run of words, stop words and all.
        whole = [list(question.words)] if len(question.text.split()) > 1 else []
        weights: dict[tuple[str, ...], float] = {}
        strong: set[tuple[str, ...]] = set()
        for groups, worth, left in (
            (compounds, _COMPOUND_WORTH, _FOR_COMPOUNDS),
            (whole, _WHOLE_WORTH, _FOR_WHOLE),
            (adjacent, _ADJACENT_WORTH, _FOR_ADJACENT),
        ):
            options = [
                (min(self._view.count("stems", stem) for stem in form), form, sum(word.weight for word in group))
                for group in groups
                if len(group) > 1
                for form in self._stem_sequences(group)
            ]
            for rows, form, weight in sorted(options):
                if rows and (form in weights or (left := left - rows / self._leeway) >= 0):
                    weights[form] = weights.get(form, 0) + worth * weight
            strong = strong if groups is adjacent else set(weights)
        phrases = {
            form: Query.boost_query(
                Query.phrase_query(SCHEMA, "stems", list(form)), weight / sum(map(self._rarity_in_shard, form))
            )
            for form, weight in weights.items()
        }
        every = {form for form in strong if len(form) == len(question.words)}
        return (
            [query for form, query in phrases.items() if form in every],
            [query for form, query in phrases.items() if form in strong - every],
            [query for form, query in phrases.items() if form not in strong],
        )

    def _stem_sequences(self, group: list[Word]) -> list[tuple[str, ...]]:
        """Return the words' stems in each language that the shard has all of them in. Half a word is completed."""
        forms = _stems_in_each_language([word.meant for word in group])
        present = [form for form in forms if all(self._view.count("stems", stem) for stem in form)]
        return present or [(*forms[0][:-1], stem) for stem in list(group[-1].forms)[:2]]

    def _all_words_bonus(self) -> Iterator[Query]:
        """Yield a bonus for rows with every word. Otherwise several partial matches could beat the full one."""
        rows = [sum(self._view.count("stems", stem) for stem in word.forms) for word in self._words]
        if len(rows) > 1 and 0 < min(rows) <= _FOR_ALL_WORDS * self._leeway:
            every = Query.boolean_query([(Occur.Must, query) for query in self._word_queries])
            yield Query.const_score_query(every, _ALL_WORDS_WORTH * sum(word.weight for word in self._words))

    def _date_bonuses(self) -> Iterator[Query]:
        for marks, weight in self._question.dates:
            yield Query.const_score_query(one_of("marks", marks), weight)


def phrase_query(words: Sequence[str]) -> Query:
    """Return a query for the rows that have these words in a row."""
    if len(words) == 1:  # a word alone in quotes is not taken in other forms, but a CJK character may start a pair
        return Query.all_query() if len(words[0]) == 1 and not words[0].isascii() else _unstemmed_word_query(words[0])
    return _any_of_queries([Query.phrase_query(SCHEMA, "stems", list(form)) for form in _stems_in_each_language(words)])


def standing_weights(view: View, addresses: list[DocAddress]) -> list[float]:
    """Return the factors that the scores of these rows were multiplied by."""
    return [math.log2(2 + weight) / WEIGHT_SCALE for weight in view.values("weight", addresses)]


def mark_query(name: str) -> Query:
    """Return a query for the rows with this mark: a layer, a standing, a date or OPENING."""
    return Query.term_query(SCHEMA, "marks", name, "basic")


def one_of(field: str, values: Sequence[str | int]) -> Query:
    """Return a query for rows whose field has any of the values. A set query pays only for many values."""
    if len(values) > _FEW:
        return Query.term_set_query(SCHEMA, field, values)
    return _any_of_queries([Query.term_query(SCHEMA, field, value, "basic") for value in values])


def without(query: Query) -> Query:
    """Return a query for every row that this one does not match."""
    return Query.boolean_query([(Occur.Must, Query.all_query()), (Occur.MustNot, query)])


def _unstemmed_word_query(word: str) -> Query:
    return Query.term_query(SCHEMA, "words", word, "basic")


def _stems_in_each_language(words: Sequence[str]) -> list[tuple[str, ...]]:
    return list(dict.fromkeys(tuple(stems(list(words), language)) for language in STEMMED_LANGUAGES))


def _filter_queries(view: View, filters: Filters) -> Iterator[Query]:
    if filters.layers is not None:
        yield _any_of_queries([mark_query(layer.value) for layer in filters.layers])
    if filters.since or filters.before:
        first, stop = (day and day.toordinal() for day in (filters.since, filters.before))
        yield Query.range_query(SCHEMA, "day", FieldType.Unsigned, first or 0, (stop or 10**7) - 1)
    if filters.paths:
        if filters.paths not in view.remembered:
            names = [encodable(name) for name in view.manifest.files if filters.has_path(name)]
            view.remembered[filters.paths] = one_of("path", names)
        yield view.remembered[filters.paths]


def _where(query: Query, conditions: Sequence[Query]) -> Query:
    """Restrict a query to the rows that meet all the conditions, without changing their scores."""
    if not conditions:
        return query
    return Query.boolean_query(
        [(Occur.Must, query), *((Occur.Must, Query.const_score_query(c, 0)) for c in conditions)]
    )


def _any_of_queries(queries: list[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])
