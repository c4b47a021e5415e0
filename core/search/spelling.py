"""Guessing which of the index's words a typo stands for."""

import string

from lamina.core.search.analysis import is_cjk, stems
from lamina.core.search.vocabulary import Vocabulary

_SHORTEST = 4
_TWO_EDITS_FROM = 8
_GUESSES = 3
# A slip after this many letters leaves them right, and the words that start with them are few enough to list.
_SURE_START = 3
# There is one way to drop or swap a letter, and there are many to hit a wrong one. So each of those is less likely.
_DROPPED_OR_SWAPPED = 30


def guesses_for(word: str, vocabulary: Vocabulary, *, unfinished: bool = False) -> tuple[str, ...]:
    """Return the indexed words that a typo may mean, likeliest first: one edit away, or two from eight letters on."""
    if len(word) < _SHORTEST or not word.isalpha() or is_cjk(word) or not vocabulary.views:
        return ()
    remembered = vocabulary.views[0].remembered
    if (key := (word, unfinished, *(view.serial for view in vocabulary.views))) not in remembered:
        early, late = _single_edits(word, vocabulary)
        found = (
            _count_indexed_edits(early, late, word, "words", vocabulary)
            or _count_edits_by_stem(early, late, word, vocabulary)
            or _count_distant_guesses(word, vocabulary, unfinished)
        )
        remembered[key] = tuple(
            sorted(found, key=lambda term: (-found[term] * _typo_likelihood(word, term), term))[:_GUESSES]
        )
    guesses: tuple[str, ...] = remembered[key]
    return guesses


def _single_edits(word: str, vocabulary: Vocabulary) -> tuple[set[str], set[str]]:
    """Return the strings one edit from a word: those that change its first letters, and the others."""
    letters = {*word, *(string.ascii_lowercase if word.isascii() else "".join(vocabulary.starting(word[0], 60)))}
    edits: tuple[set[str], set[str]] = (set(), set())
    for index in range(len(word) + 1):
        head, tail, own = word[:index], word[index:], edits[index >= _SURE_START]
        own.update([head + letter + rest for rest in (tail, tail[1:]) for letter in letters])
        own.update((head + tail[1:], head + tail[1::-1] + tail[2:]))
    return edits


def _count_indexed_edits(
    early: set[str], late: set[str], word: str, field: str, vocabulary: Vocabulary
) -> dict[str, int]:
    alike = vocabulary.starting(word[:_SURE_START], field=field)
    found = {term: alike[term] for term in late if term in alike}
    for view in vocabulary.views:
        for term in early - late:
            if count := view.searcher.doc_freq(field, term):
                found[term] = found.get(term, 0) + count
    return found


def _count_edits_by_stem(early: set[str], late: set[str], word: str, vocabulary: Vocabulary) -> dict[str, int]:
    """Count the rows for edits whose stem is indexed: `visitqd` is `visited` even if the text has only `visit`."""
    edits = [*early, *late] if word.isascii() and len(word) < 24 else []
    stem_of = dict(zip(edits, stems(edits, "en"), strict=True))
    own, others = ({stem_of[each] for each in group if each in stem_of} for group in (early, late))
    counts = _count_indexed_edits(own, others, word, "stems", vocabulary)
    # Of the edits with one stem, the one with the commonest kind of ending is the likeliest to be a word.
    found = sorted((edit for edit in edits if stem_of[edit] in counts), key=lambda edit: (_is_inflected(edit), edit))
    return {edit: counts[stem] for stem, edit in {stem_of[edit]: edit for edit in found}.items()}


def _is_inflected(word: str) -> bool:
    return word.endswith(("ed", "ing", "s"))


def _count_distant_guesses(word: str, vocabulary: Vocabulary, unfinished: bool) -> dict[str, int]:
    """Count the rows for indexed words two edits away, or one edit from the start of an unfinished word."""
    size = len(word)
    if size < (_SHORTEST + 1 if unfinished else _TWO_EDITS_FROM):
        return {}
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    def within(edits: int, texts: list[str]) -> list[int]:
        return [at for _, _, at in process.extract(word, texts, scorer=OSA.distance, score_cutoff=edits, limit=None)]

    alike = {**vocabulary.starting(word[:2]), **vocabulary.starting(word[1::-1])}
    terms = list(alike)
    near = within(2, terms) if size >= _TWO_EDITS_FROM else []
    if unfinished and not near:  # half a word, with a slip in it
        terms = [term for term in terms if len(term) > size]
        near = [at for length in (size, size + 1) for at in within(1, [term[:length] for term in terms])]
    return {terms[at]: alike[terms[at]] for at in near}


def _typo_likelihood(word: str, term: str) -> int:
    return _DROPPED_OR_SWAPPED if len(term) == len(word) + 1 or sorted(term) == sorted(word) else 1
