"""Finding a file from some letters of its title or path, as `sctut` for `socratic-tutor`.

The letters come in order, and each word that gives any gives its first: `pfl` abbreviates `pitfalls`, and `tfl` does
not. That rule is what keeps chance matches out, and what lets the index find candidates without reading every name.
"""

from functools import lru_cache
from typing import NamedTuple

from lamina.core.text.regex import regex
from lamina.core.text.words import fold
from lamina.core.workspace.layer import is_outside

_WORD = regex(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")
_SKIPPABLE = "aeiou0"
_MAX_WORDS = 14
_SKIP_COST = 0.08


class Match(NamedTuple):
    """How well some letters abbreviate a name, and where in the name they are."""

    quality: float
    """Up to 1, for whole words with none left out between them."""
    positions: tuple[int, ...]


def names_of(path: str, title: str) -> tuple[str, str, str]:
    """Return the three names that a file can be found by: its own (a skill's folder), its title and its path's end."""
    parts = path.removesuffix(".md").split("/")[-3 if is_outside(path) else -5 :]
    return parts[-2] if parts[-1] == "SKILL" and len(parts) > 1 else parts[-1], title, "/".join(parts)


def letters_of(typed: str) -> str:
    """Return the letters and digits of a query, without case, accents or a final `.md`."""
    return "".join(filter(str.isalnum, fold(typed.strip().removesuffix(".md"))))


def pairs_of(letters: str) -> set[str]:
    """Return every two adjacent letters."""
    return {letters[index : index + 2] for index in range(len(letters) - 1)}


def pairs_in(name: str) -> set[str]:
    """Return every two letters that can follow each other in an abbreviation of this name."""
    pairs: set[str] = set()
    earlier: set[str] = set()
    for _, word in _words_with_offsets(name):
        pairs |= _ordered_letter_pairs(word)
        pairs.update([letter + word[start] for start in _first_letter_offsets(word) for letter in earlier])
        earlier.update(word)
    return pairs


def match(letters: str, name: str) -> Match | None:
    """Return the best way to read the letters as an abbreviation of the name, or None if there is none."""
    # For each number of letters used up: the cost so far, the length of the words used, and where the letters are.
    ways: dict[int, tuple[float, int, tuple[int, ...]]] = {0: (0, 0, ())}
    for offset, word in _words_with_offsets(name):
        for used, (cost, length, positions) in sorted(ways.items(), reverse=True):
            if used == len(letters):
                continue
            if used:
                ways[used] = (cost + _SKIP_COST, length, positions)
            at = next((start for start in _first_letter_offsets(word) if word[start] == letters[used]), -1)
            while at >= 0:
                used, positions = used + 1, (*positions, offset + at)
                way = (cost, length + len(word), positions)
                ways[used] = min(ways.get(used, way), way)
                at = word.find(letters[used], at + 1) if used < len(letters) else -1
    if not letters or len(letters) not in ways:
        return None
    cost, length, positions = ways[len(letters)]
    of_the_name = length / sum(len(word) for _, word in _words_with_offsets(name))
    return Match(max(0.1, 0.5 + 0.35 * len(letters) / length + 0.15 * of_the_name - cost), positions)


@lru_cache(maxsize=4_096)
def _words_with_offsets(name: str) -> list[tuple[int, str]]:
    found = ((each.start(), fold(each[0])[:24]) for each in _WORD.finditer(name))
    return [each for each in found if each[1]][:_MAX_WORDS]


def _first_letter_offsets(word: str) -> tuple[int, ...]:
    """Return where a word's abbreviation may start. People drop a first vowel, and the zero of `03`."""
    return (0, 1) if word[0] in _SKIPPABLE and len(word) > 1 else (0,)


@lru_cache(maxsize=4_096)
def _ordered_letter_pairs(word: str) -> set[str]:
    return {first + second for index, first in enumerate(word, 1) for second in word[index:]}
