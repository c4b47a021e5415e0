"""Keeps an outdated statement below the one that took its place, however well it matches."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from lamina.core.search.found import Found
from lamina.core.search.layer_weights import Standing
from lamina.core.search.query import Question
from lamina.core.search.searched_layers import Beside
from lamina.core.text.words import keywords
from lamina.core.workspace.layer import Layer

_STATING = (Layer.FACTS, Layer.NOTES, Layer.LEARNINGS, Layer.RULES, Layer.PERSONAL)
_COMPARED = 10
_SHARED_WORDS, _SHARE_OF_WORDS = 3, 0.6


def successors_among(ranked: Sequence[Found], days: Mapping[Found, int], question: Question) -> dict[Found, Found]:
    """Map each outdated passage among the best to the one that it must follow.

    That is a later wording of its statement. Text marked as superseded otherwise follows the best current file.
    """
    files = [each for each in ranked[: _COMPARED * 2] if each.source.has_files][:_COMPARED]
    marked = [each for each in files if each.row.standing == Standing.SUPERSEDED.name]
    current = [each for each in files if each not in marked and each.row.layer not in (Layer.ARCHIVE, Beside.DOCS)]
    stating = [each for each in current if each.row.layer in _STATING]
    if not marked and len({days[each] for each in stating}) < 2:
        return {}
    asked = keywords(" ".join(word.meant for word in question.words))
    said = {each: max(_lines(each), key=lambda line: len(line & asked)) for each in (current if marked else stating)}
    found: dict[Found, Found] = {}
    for old in marked if current else ():
        lines = _lines(old)
        found[old] = next((new for new in current if any(_are_alike(line, said[new]) for line in lines)), current[0])
    for old in stating:
        later = (new for new in stating if days[new] > days[old] and _are_alike(said[old], said[new]))
        # A query with a word that only the older one has asks for that one.
        later = (new for new in later if said[old] != said[new] and said[old] & asked <= said[new])
        if newest := max(later, key=days.__getitem__, default=None):
            found[old] = newest
    return found


def after_their_successors(ordered: Iterable[Found], successors: Mapping[Found, Found]) -> Iterator[Found]:
    """Yield the passages in order, except that a successor moves up to just above what it replaced."""
    given: dict[object, float] = {}
    for found in ordered:
        chain, score = [found], found.score
        while chain[-1] in successors:
            chain.append(successors[chain[-1]])
        for each in reversed(chain):
            is_new = each.identity not in given
            each.score = given.setdefault(each.identity, score)
            if is_new:
                yield each


def _lines(found: Found) -> list[frozenset[str]]:
    """Return the words of each line, without a header's keys and dates."""
    text = found.row.text
    body = text.partition("\n---")[2] if text.startswith("---\n") else text
    return [keywords(line[:1_000]) for line in (body if body.strip() else found.row.title).split("\n")]


def _are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(one & other)
    return shared >= _SHARED_WORDS and shared >= _SHARE_OF_WORDS * max(len(one), len(other))
