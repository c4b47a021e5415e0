"""Decides what bears on a prompt: BM25 for each recallable, weighed by how well its whole file matches."""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from lamina.core.recall.everyday_words import EVERYDAY_WORDS
from lamina.core.recall.index import RecallIndex
from lamina.core.recall.model import PASSAGE, Recallable, Weights
from lamina.core.search.analysis import is_cjk, stems, terms
from lamina.core.text.regex import regex
from lamina.core.text.words import STOP_WORDS

# A term that only one text has, once, weighs about 1. `python -m benchmarks.recall` measures a change to these.
_ENOUGH = 1.45
_NEAR_THE_BEST = 0.9
_OF_A_PASSAGE = 0.6
"""Plans and manuals describe the project, in the words that any prompt about it has."""
_TITLE = 1.5
_SATURATION = 2
_USUAL_TEXT, _TEXT_DAMPING = 50, 0.4
_USUAL_FILE, _FILE_DAMPING = 400, 0.75
_MOST_TERMS = 8
"""Only so many shared terms count, the weightiest, so that a pasted log cannot match by many weak ones."""
_SHORTEST_PROMPT = 4
"""Added to a prompt's length, by which a score is lowered: the longer it is, the more it shares by chance."""
_UNSEEN = 10
"""Rarity is judged as if there were this many more texts, so that in a handful a word of two is still rare."""
_CANDIDATES = 30
_HALF_READ = 3_000
_ADDRESS = regex(r"https?://\S+")
_BOLD_OPENING = regex(r"\*\*(.+?)\*\*")


def weigh(found: Sequence[Recallable]) -> dict[str, Weights]:
    """Work out what each term adds to the score of each recallable, and of each file."""
    counts = [_terms_of(each.text) for each in found]
    texts, uses = len(found) + _UNSEEN, Counter(term for own in counts for term in own)
    # The pairs of letters in a script without spaces overlap, so each is half a term.
    rarity = {term: math.log(texts / times, texts) / (2 if is_cjk(term) else 1) for term, times in uses.items()}
    weights = {term: Weights({}, {}) for term in uses}
    files: dict[int, Counter[str]] = defaultdict(Counter)
    for number, (each, own) in enumerate(zip(found, counts, strict=True)):
        files[_file_of(each)].update(own)
        title = _terms_of(bold[1] if (bold := _BOLD_OPENING.match(each.text)) else each.title)
        share = _OF_A_PASSAGE if each.kind == PASSAGE else 1
        for term, weight in _bm25(own, _USUAL_TEXT, _TEXT_DAMPING).items():
            bonus = _TITLE / math.sqrt(max(2, len(title))) if term in title else 0
            weights[term].in_texts[number] = (weight + bonus) * rarity[term] * share
    for file, own in files.items():
        for term, weight in _bm25(own, _USUAL_FILE, _FILE_DAMPING).items():
            weights[term].in_files[file] = weight * rarity[term]
    return weights


def scored(index: RecallIndex, prompt: str) -> list[tuple[float, Recallable]]:
    """Return the best matches for a prompt with their scores, the best first. One shared term is never a match."""
    asked = _terms_of(prompt)
    known = index.weights(asked)
    texts, files = _summed(each.in_texts for each in known), _summed(each.in_files for each in known)
    shared = Counter(number for each in known for number in each.in_texts)
    numbers = sorted((number for number in texts if shared[number] > 1), key=lambda n: (-texts[n], n))[:_CANDIDATES]
    best_file, chance = max(files.values(), default=0), math.cbrt(_SHORTEST_PROMPT + len(asked))
    matches = []
    for number in numbers:
        found = index.recallable(number)
        evidence = sum(sorted(each.in_texts.get(number, 0) for each in known)[-_MOST_TERMS:])
        matches.append((evidence * math.sqrt(files[_file_of(found)] / best_file) / chance, found))
    return sorted(matches, key=lambda match: -match[0])


def bearing(index: RecallIndex, prompt: str) -> list[Recallable]:
    """Return the matches that are good enough to bring, and nearly as good as the best."""
    matches = scored(index, prompt)
    return [each for score, each in matches if score >= max(_ENOUGH, _NEAR_THE_BEST * matches[0][0])]


def _terms_of(text: str) -> Counter[str]:
    """Count the stems that can tell what a text is about. Of a long one, the start and the end are read."""
    read = text if len(text) <= 2 * _HALF_READ else f"{text[:_HALF_READ]} {text[-_HALF_READ:]}"
    words = [each for each in terms(_ADDRESS.sub(" ", read), for_index=True) if each not in STOP_WORDS]
    return Counter(stem for stem in stems(words, "en") if len(stem) > 1 and stem not in _everyday_stems())


def _bm25(counts: Counter[str], usual: int, damping: float) -> dict[str, float]:
    """Weigh a text's terms: each repeat adds less, and all count for less in a text that is longer than usual."""
    half = _SATURATION * (1 - damping + damping * counts.total() / usual)
    return {term: times * (_SATURATION + 1) / (times + half) for term, times in counts.items()}


def _summed(weights: Iterable[dict[int, float]]) -> dict[int, float]:
    sums: dict[int, float] = defaultdict(float)
    for each in weights:
        for number, weight in each.items():
            sums[number] += weight
    return sums


def _file_of(recallable: Recallable) -> int:
    return zlib.crc32(recallable.name.encode("utf-8", "replace"))


@cache
def _everyday_stems() -> frozenset[str]:
    return frozenset(stems(EVERYDAY_WORDS, "en"))
