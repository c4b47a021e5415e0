"""Finding a course's units by a few words of their name and place, however they are accented or mistyped."""

from collections.abc import Sequence

from lamina.core.exercises.course import Unit
from lamina.core.text.regex import regex
from lamina.core.text.words import fold

_TERM = regex(r"\d+|[^\W\d_]+")
_SHORTEST_MISTYPED, _CLOSE_ENOUGH = 4, 75
_OWN_NAME_WEIGHT = 2


class Finder:
    """Ranks units against what is typed. Their words are prepared once."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self._units = [(unit, _terms(unit.name), _terms(unit.place)) for unit in units]
        self._vocabulary = {word for _, own, around in self._units for word in (*own, *around)}

    def find(self, typed: str) -> list[Unit]:
        """Return the units that match every typed word, the best first, and otherwise in the course's order."""
        wanted = [self._words_like(term) for term in _terms(typed)]
        scored = []
        for unit, own, around in self._units if wanted else ():
            scores = [
                max([0.0, *(like.get(w, 0) * _OWN_NAME_WEIGHT for w in own), *(like.get(w, 0) for w in around)])
                for like in wanted
            ]
            if all(scores):
                scored.append((sum(scores), unit))
        return [unit for _, unit in sorted(scored, key=lambda pair: -pair[0])]

    def _words_like(self, term: str) -> dict[str, float]:
        """Score the course's words for one that was typed. A number has to be the same number."""
        from rapidfuzz import fuzz

        if term.isdigit():
            return {term: 1}
        found = {w: 1 if w == term else 0.9 if w.startswith(term) else 0.6 for w in self._vocabulary if term in w}
        if found or len(term) < _SHORTEST_MISTYPED:
            return found
        ratios = {w: max(fuzz.ratio(term, w), fuzz.ratio(term, w[: len(term)])) for w in self._vocabulary}
        return {word: ratio / 200 for word, ratio in ratios.items() if ratio >= _CLOSE_ENOUGH}


def _terms(text: str) -> list[str]:
    return [term.lstrip("0") or "0" for term in _TERM.findall(fold(text))]
