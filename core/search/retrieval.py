"""Asking one shard for its best passages, at a cost that hardly grows with its size.

The full query must score every row that has any of the words. Where those are many, a plain sum of the words, for
which tantivy can skip most rows, first picks the files, and the full query then scores only these.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

from tantivy import DocAddress, FieldType, Occur, Query

from lamina.core.search.analysis import STEMMED_LANGUAGES, stems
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
_LONGEST_RUN = 12
_ALL_WORDS_WORTH = 0.3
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
_FEW = 200
_PASSAGES = 100
_PASSAGES_PER_UNIT = 5
_SPARE = 3


Scored = tuple[float, int, DocAddress]
"""A score, the unit, and the row."""


class Retrieval:
    def __init__(self, view: View, question: Question, required: Sequence[Query] = ()) -> None:
        self._view, self._question = view, question
        self._leeway = max(1.0, view.rows / _LARGE) ** 0.5
        self._words = list({word.meant: word for word in question.telling}.values())
        self._required = [*required, *_narrowing(view, question.filters), *map(phrase_query, question.phrases)]

    @cached_property
    def _is_in_stages(self) -> bool:
        visited = sum(self._view.count("stems", stem) for word in self._words for stem in word.forms)
        return visited > _ALL_AT_ONCE and not self._question.phrases

    @cached_property
    def _word_queries(self) -> list[Query]:
        return [self._word(word) for word in self._words]

    def best(self, units: int) -> list[Scored]:
        """The best passages of at least this many units, if as many match, the best first."""
        runs, pairs = self._phrases()
        bonuses = [*self._names(), *runs, *self._all_words(), *self._dates()]
        query, enough = _any([*self._word_queries, *bonuses, *pairs]), units
        if self._is_in_stages:
            picked = self._picked(bonuses, units)
            query, enough = _where(query, [one_of("unit", picked)]), min(units, len(picked))
        found = self._page(query, max(_PASSAGES, units * _PASSAGES_PER_UNIT), enough, weighted=True)
        return [(score / WEIGHT_SCALE, unit, address) for score, unit, address in found]

    def newest(self, units: int) -> list[Scored]:
        """For a query of filters alone."""
        filters = self._question.filters
        query = self.allowed(Query.all_query() if filters.since or filters.before else mark(OPENING))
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
        return _where(query, self._required)

    def _picked(self, bonuses: list[Query], units: int) -> list[int]:
        view = self._view
        forms = {stem: weight for word in self._words for stem, weight in word.forms.items()}
        present = [stem for stem in sorted(forms, key=forms.__getitem__, reverse=True) if view.count("stems", stem)]
        visited = accumulate(view.count("stems", stem) for stem in present)
        weightiest = [stem for stem, rows in zip(present, visited, strict=True) if rows <= _FOR_PICKING] or present[:1]
        for chosen in (weightiest, present):  # the commonest words are left out, unless too little is found then
            plain = _any([self._term(stem, forms[stem]) for stem in chosen])
            found = self._page(plain, units + 15, units)
            if len(found) >= units or chosen == present:
                break
        if bonuses:
            found += self._page(_any(bonuses), units // 2 + 2, 0)
        if 0 < view.count("marks", Standing.FAVOURED.name) <= _FOR_FAVOURED:
            found += self._page(_where(plain, [mark(Standing.FAVOURED.name)]), units // 2 + 1, 0)
        return list({unit for _, unit, _ in found})

    def _page(self, query: Query, size: int, units: int, *, weighted: bool = False) -> list[Scored]:
        """The best `size` rows, and as many more as it takes to have this many units: a long file can fill a page."""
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

    def _word(self, word: Word) -> Query:
        forms = [self._term(stem, weight) for stem, weight in word.forms.items() if self._view.count("stems", stem)]
        return forms[0] if len(forms) == 1 else Query.disjunction_max_query(forms) if forms else Query.empty_query()

    def _term(self, stem: str, weight: float) -> Query:
        """tantivy weighs a term by its rarity in this shard alone, which is taken out again."""
        return Query.boost_query(Query.term_query(SCHEMA, "stems", stem, "freq"), weight / self._rarity(stem))

    def _rarity(self, stem: str) -> float:
        whole = getattr(self._view, "whole", self._view)  # tantivy also counts the rows that a view leaves out
        return rarity(whole.count("stems", stem), whole.slots)

    def _names(self) -> Iterator[Query]:
        """A word in a file's title or name counts once more, unless many files have it there."""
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

    def _phrases(self) -> tuple[list[Query], list[Query]]:
        """Those that count for enough to bring a file in, and those that only settle the order."""
        question = self._question
        meant = {word.typed: word for word in question.words}
        compounds = [[meant[each] for each in chunk if each in meant] for chunk in question.compounds]
        adjacent = [list(pair) for pair in pairwise(question.words) if pair[0].forms or pair[1].forms]
        # People often remember a run of words, stop words and all.
        whole = [list(question.words)] if len(question.text.split()) > 1 and len(question.words) <= _LONGEST_RUN else []
        weights: dict[tuple[str, ...], float] = {}
        strong = 0
        for groups, worth, left in (
            (compounds, _COMPOUND_WORTH, _FOR_COMPOUNDS),
            (whole, _WHOLE_WORTH, _FOR_WHOLE),
            (adjacent, _ADJACENT_WORTH, _FOR_ADJACENT),
        ):
            options = [
                (min(self._view.count("stems", stem) for stem in form), form, sum(word.weight for word in group))
                for group in groups
                if len(group) > 1
                for form in self._spellings(group)
            ]
            for rows, form, weight in sorted(options):
                if rows and (form in weights or (left := left - rows / self._leeway) >= 0):
                    weights[form] = weights.get(form, 0) + worth * weight
            strong = strong if groups is adjacent else len(weights)
        phrases = [
            Query.boost_query(Query.phrase_query(SCHEMA, "stems", list(form)), weight / sum(map(self._rarity, form)))
            for form, weight in weights.items()
        ]
        return phrases[:strong], phrases[strong:]

    def _spellings(self, group: list[Word]) -> list[tuple[str, ...]]:
        """In each language that this shard has all of them in. Half a word stands for its likeliest end."""
        forms = _stemmed([word.meant for word in group])
        present = [form for form in forms if all(self._view.count("stems", stem) for stem in form)]
        return present or [(*forms[0][:-1], stem) for stem in list(group[-1].forms)[:2]]

    def _all_words(self) -> Iterator[Query]:
        """A sum of words lets several partial matches beat the one passage that has everything."""
        rows = [sum(self._view.count("stems", stem) for stem in word.forms) for word in self._words]
        if len(rows) > 1 and 0 < min(rows) <= _FOR_ALL_WORDS * self._leeway:
            every = Query.boolean_query([(Occur.Must, query) for query in self._word_queries])
            yield Query.const_score_query(every, _ALL_WORDS_WORTH * sum(word.weight for word in self._words))

    def _dates(self) -> Iterator[Query]:
        for marks, weight in self._question.dates:
            yield Query.const_score_query(one_of("marks", marks), weight)


def phrase_query(words: Sequence[str]) -> Query:
    if len(words) == 1:  # a word alone in quotes is not taken in other forms, but a CJK character may start a pair
        return Query.all_query() if len(words[0]) == 1 and not words[0].isascii() else _word_as_it_is(words[0])
    return _any([Query.phrase_query(SCHEMA, "stems", list(form)) for form in _stemmed(words)])


def standing_weights(view: View, addresses: list[DocAddress]) -> list[float]:
    """What the scores of these rows were multiplied by."""
    return [math.log2(2 + weight) / WEIGHT_SCALE for weight in view.values("weight", addresses)]


def mark(name: str) -> Query:
    return Query.term_query(SCHEMA, "marks", name, "basic")


def one_of(field: str, values: Sequence[str | int]) -> Query:
    """A set query builds an automaton for each segment, which pays only for many values."""
    if len(values) > _FEW:
        return Query.term_set_query(SCHEMA, field, values)
    return _any([Query.term_query(SCHEMA, field, value, "basic") for value in values])


def without(query: Query) -> Query:
    return Query.boolean_query([(Occur.Must, Query.all_query()), (Occur.MustNot, query)])


def _word_as_it_is(word: str) -> Query:
    return Query.term_query(SCHEMA, "words", word, "basic")


def _stemmed(words: Sequence[str]) -> list[tuple[str, ...]]:
    return list(dict.fromkeys(tuple(stems(list(words), language)) for language in STEMMED_LANGUAGES))


def _narrowing(view: View, filters: Filters) -> Iterator[Query]:
    if filters.layers is not None:
        yield _any([mark(layer.value) for layer in filters.layers])
    if filters.since or filters.before:
        first, stop = (day and day.toordinal() for day in (filters.since, filters.before))
        yield Query.range_query(SCHEMA, "day", FieldType.Unsigned, first or 0, (stop or 10**7) - 1)
    if filters.paths:
        if filters.paths not in view.remembered:
            names = [encodable(name) for name in view.manifest.files if filters.has_path(name)]
            view.remembered[filters.paths] = one_of("path", names)
        yield view.remembered[filters.paths]


def _where(query: Query, conditions: Sequence[Query]) -> Query:
    if not conditions:
        return query
    return Query.boolean_query(
        [(Occur.Must, query), *((Occur.Must, Query.const_score_query(c, 0)) for c in conditions)]
    )


def _any(queries: list[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])
