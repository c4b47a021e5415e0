"""From what was typed to what is looked for. No input is a syntax error."""

import re
import string
from dataclasses import dataclass

import tantivy
from tantivy import Occur, Query

from lamina.core.search.analysis import CJK_RUN, STEMMED_LANGUAGES, stems, terms
from lamina.core.search.rows import SCHEMA
from lamina.core.text.words import STOP_WORDS
from lamina.core.workspace.layer import Layer

_MAX_WORDS = 48
_COMPLETIONS = 12
_NAME_BOOST = 0.6
_COMPLETION_BOOST = 0.75
_ADJACENT_BOOST = 0.2
_COMPOUND_BOOST = 1.5
_STOP_WORD_BOOST = 0.05


@dataclass(frozen=True)
class Word:
    typed: str
    meant: str
    """What was typed, or the nearest known word if that is a typo."""
    completions: tuple[str, ...] = ()

    @property
    def stems(self) -> set[str]:
        return _stems_of(self.meant)


@dataclass(frozen=True)
class Question:
    words: tuple[Word, ...]
    compounds: tuple[tuple[str, ...], ...]
    """Words typed as one thing, such as `read_csv`, `3.12.1` or a quoted phrase."""

    @property
    def corrected(self) -> str | None:
        if all(word.typed == word.meant for word in self.words):
            return None
        return " ".join(word.meant for word in self.words)

    @property
    def telling(self) -> list[Word]:
        """Without stop words, unless there is nothing else."""
        joined = {word for compound in self.compounds for word in compound}
        telling = [w for w in self.words if w.meant not in STOP_WORDS or w.completions or w.typed in joined]
        return telling or list(self.words)


def understand(text: str, searcher: tantivy.Searcher) -> Question:
    typed = terms(text[:2000])[:_MAX_WORDS]
    still_typing = text[-1:].isalnum()
    words = [
        _word(word, searcher, last=still_typing and index == len(typed) - 1, alone=len(typed) == 1)
        for index, word in enumerate(typed)
    ]
    chunks = (terms(chunk) for chunk in re.findall(r'"[^"]+"|\S+', text[:2000]))
    return Question(tuple(words), tuple(tuple(chunk[:_MAX_WORDS]) for chunk in chunks if len(chunk) > 1))


def to_query(question: Question, layers: list[Layer]) -> Query:
    telling = question.telling
    matching = _any([_word_query(word) for word in telling])
    bonuses = [Query.boost_query(_phrase(chunk), _COMPOUND_BOOST) for chunk in question.compounds]
    for first, second in zip(question.words, question.words[1:], strict=False):
        if first in telling or second in telling:
            bonuses.append(Query.boost_query(_phrase((first.meant, second.meant)), _ADJACENT_BOOST))
    bonuses += [Query.boost_query(_term("words", word.meant), _STOP_WORD_BOOST) for word in question.words]
    clauses = [(Occur.Must, matching), *((Occur.Should, bonus) for bonus in bonuses)]
    within = Query.term_set_query(SCHEMA, "layer", [layer.value for layer in layers])
    clauses.append((Occur.Must, Query.const_score_query(within, 0)))
    return Query.boolean_query(clauses)


def _word(word: str, searcher: tantivy.Searcher, *, last: bool, alone: bool) -> Word:
    known = word in STOP_WORDS or any(searcher.doc_freq("stems", stem) for stem in _stems_of(word))
    one_character = len(word) == 1 and bool(CJK_RUN.match(word))
    completions: tuple[str, ...] = ()
    if one_character or not known or (last and (alone or word not in STOP_WORDS)):
        limit = _COMPLETIONS * (8 if one_character else 1)
        completions = tuple(term for term, _ in searcher.terms_with_prefix("words", word, limit=limit) if term != word)
    if known or searcher.doc_freq("words", word) or (completions and last):
        return Word(word, word, completions)
    return Word(word, _nearest(word, searcher) or word, completions)


def _nearest(word: str, searcher: tantivy.Searcher) -> str | None:
    """One edit away, or two from eight letters on; ties go to the commoner word."""
    if len(word) < 4 or not word.isalpha() or CJK_RUN.match(word):
        return None
    letters = set(string.ascii_lowercase) | set(word)
    splits = [(word[:index], word[index:]) for index in range(len(word) + 1)]
    nearby = {head + tail[1:] for head, tail in splits} | {head + tail[1::-1] + tail[2:] for head, tail in splits}
    nearby |= {head + letter + tail[skip:] for head, tail in splits for letter in letters for skip in (0, 1)}
    found = [(count, term) for term in nearby if (count := searcher.doc_freq("words", term))]
    if not found:
        from rapidfuzz.distance import OSA

        alike = searcher.terms_with_prefix("words", word[:2]) + searcher.terms_with_prefix("words", word[1::-1])
        found = [
            (count, term) for term, count in alike if len(word) > 7 and OSA.distance(word, term, score_cutoff=2) < 3
        ]
        found = found or [(count, term) for term, count in alike if _nearly_starts(term, word)]
    return max(found)[1] if found else None


def _nearly_starts(term: str, word: str) -> bool:
    """Half a word, with a slip in it."""
    from rapidfuzz.distance import OSA

    return len(word) > 4 and any(OSA.distance(word, term[: len(word) + more]) < 2 for more in (0, 1))


def _word_query(word: Word) -> Query:
    def best_in(field: str) -> Query:
        exact = [_term(field, stem) for stem in word.stems]
        longer = {stem for completion in word.completions for stem in _stems_of(completion)} - word.stems
        # A rare completion must not outrank the word as it was typed.
        boost = _COMPLETION_BOOST if word.typed == word.meant else _COMPLETION_BOOST / 2
        return Query.disjunction_max_query([*exact, *(Query.boost_query(_term(field, stem), boost) for stem in longer)])

    return _any([best_in("stems"), Query.boost_query(best_in("name"), _NAME_BOOST)])


def _phrase(words: tuple[str, ...]) -> Query:
    forms = {tuple(stems(list(words), language)) for language in STEMMED_LANGUAGES}
    return Query.disjunction_max_query([Query.phrase_query(SCHEMA, "stems", list(form)) for form in forms])


def _stems_of(word: str) -> set[str]:
    return {stem for language in STEMMED_LANGUAGES for stem in stems([word], language)}


def _term(field: str, term: str) -> Query:
    return Query.term_query(SCHEMA, field, term, "basic" if field == "words" else "freq")


def _any(queries: list[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])
