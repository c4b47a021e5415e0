"""From what was typed to what is looked for, and how much each part of it counts."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lamina.core import clock, limits
from lamina.core.search.analysis import is_cjk, name_parts, stems_of, terms
from lamina.core.search.exact import exact_form
from lamina.core.search.spelling import guesses_for
from lamina.core.search.syntax import Filters, Request
from lamina.core.search.vocabulary import Vocabulary
from lamina.core.search.word_forms import is_a_function_word, other_stems, related_stems, words_of_asking
from lamina.core.text.dates.periods import period_in
from lamina.core.text.regex import regex
from lamina.core.text.words import STOP_WORDS, fold

_COMPLETIONS = 7
_COMPLETIONS_OF_A_CHARACTER = 96
# What each of these counts for, against the word as it was typed.
_COMPLETION = 0.75
_SECOND_GUESS = 0.8
_RELATIVE = 0.55
_MINOR = 0.3
_NAMED_DATE = 1.5
# Things are often written down in the days after they happen.
_DAYS_AFTER, _JUST_AFTER = 7, 0.7
_CAMEL_CASE = regex(r"\b[A-Za-z]+[a-z][A-Z][A-Za-z]+\b|\b[A-Za-z]{2,}\d{2,}\b")


class Word(NamedTuple):
    """One word of a query, with its spelling guesses and the weighted stems to look for."""

    typed: str
    meant: str
    """What was typed, or the nearest known word if that is a typo."""
    weight: float = 0
    """Nothing for a stop word, which counts only beside its neighbours."""
    forms: dict[str, float] = {}
    """The stems that stand for it, each with its weight."""
    is_known: bool = True
    """False if neither it nor a word that starts with it is in the index."""
    guesses: tuple[str, ...] = ()
    is_minor: bool = False
    """It counts for little: a word of grammar or of a date."""

    @property
    def is_a_subject(self) -> bool:
        """True if a hit that lacks it matches only a part of the query."""
        return not self.is_minor and (bool(self.forms) or not self.is_known) and not is_cjk(self.typed)


class Question(NamedTuple):
    """A query ready to run: its weighted words, phrases, dates and filters."""

    text: str
    words: tuple[Word, ...]
    compounds: tuple[tuple[str, ...], ...]
    """Words typed as one thing, such as `read_csv` or `3.12.1`."""
    phrases: tuple[tuple[str, ...], ...]
    """Words in quotes, which a hit must have."""
    dates: tuple[tuple[list[str], float], ...]
    """The index's marks for the days that are named, and their weight."""
    filters: Filters
    exact: str = ""
    """The whole query, if it is an identifier or a run of words. What has just that comes first."""

    @property
    def telling(self) -> list[Word]:
        """The words that have stems to look for, which leaves out stop words and unknown ones."""
        return [word for word in self.words if word.forms]

    @property
    def literals(self) -> list[str]:
        """The parts typed with punctuation, as `--dry-run`. The index drops that, so they are checked on the text."""
        chunks = (fold(chunk).strip("\"'?!.,;()`¿¡") for chunk in self.text.split())
        return [chunk for chunk in chunks if not chunk.removesuffix("'s").isalnum() and any(map(str.isalnum, chunk))]

    def corrected(self, text: str, best_hit: Collection[str]) -> str | None:
        """Return the text with its typos fixed, or None if it has none. A guess in the best hit is preferred."""
        meant = {
            word.typed: next((guess for guess in word.guesses if guess in best_hit), None) or _as_in(best_hit, word)
            for word in self.words
            if word.guesses
        }
        if not meant:
            return None
        return re.sub(r"(?:[^\W_]|[\u0300-\u036f])+", lambda each: meant.get("".join(terms(each[0])), each[0]), text)


def _as_in(hit: Collection[str], word: Word) -> str:
    """Return a guess as a hit words it. One that was made from a stem need not be a word: "lowes" for "lower"."""
    stem = stems_of(word.meant)[0]
    alike = (each for each in hit if each[:2] == stem[:2] and stem in stems_of(each))
    return word.meant if word.meant.endswith(("ed", "ing")) else min(alike, default=word.meant)


def build_question(request: Request, vocabulary: Vocabulary) -> Question:
    """Turn a parsed query into a Question: weigh its words, guess at typos, and find its phrases and dates."""
    text = _CAMEL_CASE.sub(lambda name: _split_unknown_name(name[0], vocabulary), request.text)
    typed = terms(text)[: limits.QUERY_WORDS]
    phrases = tuple(tuple(found[: limits.QUERY_WORDS]) for phrase in request.phrases if (found := terms(phrase)))
    quoted = {word for phrase in phrases for word in phrase}
    asking = words_of_asking(text) - quoted
    if all(word in asking or word in STOP_WORDS for word in typed):  # then they are the subject
        asking = set()
    compounds = tuple(
        tuple(found[: limits.QUERY_WORDS])
        for chunk in text.split()[: limits.QUERY_WORDS]
        if len(found := terms(chunk)) > 1 and found[0] not in asking
    )
    dates, of_the_date = _named_dates(text, vocabulary)
    # `Ann's` is not a compound in which the `s` matters.
    joined = {word for compound in compounds if compound[1:] != ("s",) for word in compound}
    last = len(typed) - 1 if text.removesuffix("*")[-1:].isalnum() else -1
    is_plain = all(word in STOP_WORDS for word in typed)
    words = []
    for index, word in enumerate(typed):
        if word in asking or (word in STOP_WORDS and not (is_plain or word in joined | quoted)):
            words.append(Word(word, word))
        else:
            is_unfinished = index == last and (len(typed) == 1 or (len(word) > 1 and word not in STOP_WORDS))
            is_exact, is_date = word in quoted, word in of_the_date
            words.append(_weigh_word(word, vocabulary, is_unfinished=is_unfinished, is_exact=is_exact, is_date=is_date))
    # A date asks for the text of that day, and not for text that has the words "last week".
    exact = "" if dates or any(word.guesses for word in words) else exact_form(request.text)
    return Question(text, tuple(words), compounds, phrases, dates, request.filters, exact)


def _split_unknown_name(name: str, vocabulary: Vocabulary) -> str:
    """Split a name that the index lacks, so `loadUserPrefs` finds `load_user_prefs` and `ex007` finds `EX-007`."""
    whole = name.lower()
    if vocabulary.starting(whole, 1) or guesses_for(whole, vocabulary):
        return name
    return name_parts(name).replace(" ", "_")


def _named_dates(text: str, vocabulary: Vocabulary) -> tuple[tuple[tuple[list[str], float], ...], set[str]]:
    """Return weighted index marks for the date that a query names, and, if any row has that date, its words."""
    period = period_in(text, clock.today())
    if period is None:
        return (), set()
    own, after = period.marks(), period.days_after(_DAYS_AFTER).marks()
    counts = [sum(vocabulary.count("marks", mark) for mark in marks) for marks in (own, after)]
    weights = (_NAMED_DATE * vocabulary.rarity(counts[0]), _JUST_AFTER * vocabulary.rarity(sum(counts)))
    dates = tuple((marks, weight) for marks, weight, count in zip((own, after), weights, counts, strict=True) if count)
    return dates, set(terms(period.words)) if counts[0] else set()


def _weigh_word(typed: str, vocabulary: Vocabulary, *, is_unfinished: bool, is_exact: bool, is_date: bool) -> Word:
    """Build a Word: complete it or fix its spelling, and weigh each stem that can stand for it."""

    def count(stem: str) -> int:
        return vocabulary.count("stems", stem) or vocabulary.count("name", stem)

    is_in_the_index = any(map(count, _all_stems(typed))) or bool(vocabulary.count("words", typed))
    is_whole = is_in_the_index or (typed in STOP_WORDS and len(typed) > 1)
    is_character = len(typed) == 1 and is_cjk(typed)
    longer: list[str] = []
    # One or two letters say little of what is to come, and their completions are the costliest words to look for.
    if is_character or (not is_exact and ((is_unfinished and len(typed) > 1) or not is_whole)):
        limit = _COMPLETIONS_OF_A_CHARACTER if is_character else min(_COMPLETIONS, len(typed) + 1)
        found = vocabulary.starting(typed, limit)
        longer = [term for term in found if term != typed and term not in STOP_WORDS]
    guesses = (
        ()
        if is_whole or is_exact or (longer and is_unfinished)
        else guesses_for(typed, vocabulary, unfinished=is_unfinished)
    )
    meant = guesses[0] if guesses else typed
    is_known = is_whole or bool(longer)
    if guesses and meant in STOP_WORDS:
        return Word(typed, meant, is_known=is_known, is_minor=True)
    own = {stem: rows for stem in _all_stems(meant) if (rows := count(stem))}
    weight = vocabulary.rarity(sum(own.values()) or sum(count(stem) for term in longer for stem in stems_of(term)))
    is_minor = is_date or (is_a_function_word(meant) and not is_exact)
    share = _MINOR if is_minor else 1
    forms = dict.fromkeys(own, share * weight)
    for stem, worth in () if is_exact and not is_character else _alternatives(meant, longer, guesses[1:]):
        if stem not in forms and (rows := count(stem)):
            # However rare it is, it must not outrank the word as it was typed.
            forms[stem] = share * worth * min(weight, vocabulary.rarity(rows))
    return Word(typed, meant, share * weight, forms, is_known, guesses, is_minor)


def _all_stems(word: str) -> list[str]:
    """Return a word's stems. Its own English one is first: a large index uses that if it can afford only one."""
    return list(dict.fromkeys((*stems_of(word), *other_stems(word))))


def _alternatives(meant: str, longer: list[str], guesses: tuple[str, ...]) -> Iterator[tuple[str, float]]:
    """Yield (stem, worth) for a word's completions, its other spelling guesses and its related words."""
    yield from ((stem, _COMPLETION) for term in longer for stem in stems_of(term))
    yield from ((stem, _SECOND_GUESS) for term in guesses if term not in STOP_WORDS for stem in stems_of(term))
    yield from ((stem, _RELATIVE) for stem in related_stems(stems_of(meant)[0]))
