"""Weighs each term of each recallable and of each file by BM25, once, when the index is made."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from lamina.core.recall.model import PASSAGE, Recallable, Weights
from lamina.core.recall.terms import telling_terms
from lamina.core.search.analysis import is_cjk
from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex

# A term that only one text has, once, weighs about 1. `python -m benchmarks.recall` measures a change to these.
_OF_A_PASSAGE = 0.6
"""Plans and manuals describe the project, in the words that any prompt about it has."""
_ONLY_IN_CODE = 0.5
"""A block of code names many things that the words around it are not about."""
_TITLE = 1.5
_SATURATION = 2
_USUAL_TEXT, _TEXT_DAMPING = 50, 0.4
_USUAL_FILE, _FILE_DAMPING = 400, 0.75
_UNSEEN = 10
"""Rarity is judged as if there were this many more texts, so that in a handful a word of two is still rare."""
_BOLD_OPENING = regex(r"\*\*(.+?)\*\*")


def weigh(found: Sequence[Recallable]) -> dict[str, Weights]:
    """Work out what each term adds to the score of each recallable, and of each file."""
    counts = [telling_terms(each.text) for each in found]
    texts, uses = len(found) + _UNSEEN, Counter(term for own in counts for term in own)
    # The pairs of letters in a script without spaces overlap, so each is half a term.
    rarity = {term: math.log(texts / times, texts) / (2 if is_cjk(term) else 1) for term, times in uses.items()}
    weights = {term: Weights({}, {}) for term in uses}
    files: dict[int, Counter[str]] = defaultdict(Counter)
    for number, (each, own) in enumerate(zip(found, counts, strict=True)):
        files[each.file_number].update(own)
        title = telling_terms(bold[1] if (bold := _BOLD_OPENING.match(each.text)) else each.title)
        prose = own if (words := _without_code_blocks(each.text)) == each.text else telling_terms(words)
        share = _OF_A_PASSAGE if each.kind == PASSAGE else 1
        for term, weight in _bm25(own, _USUAL_TEXT, _TEXT_DAMPING).items():
            bonus = _TITLE / math.sqrt(max(2, len(title))) if term in title else 0
            in_the_body = weight if term in prose else weight * _ONLY_IN_CODE
            weights[term].in_texts[number] = (in_the_body + bonus) * rarity[term] * share
    for file, own in files.items():
        for term, weight in _bm25(own, _USUAL_FILE, _FILE_DAMPING).items():
            weights[term].in_files[file] = weight * rarity[term]
    return weights


def _without_code_blocks(text: str) -> str:
    page = Markdown(text)
    return "\n".join(line for at, line in enumerate(page.lines) if not page.is_fenced(at))


def _bm25(counts: Counter[str], usual: int, damping: float) -> dict[str, float]:
    """Weigh a text's terms: each repeat adds less, and all count for less in a text that is longer than usual."""
    half = _SATURATION * (1 - damping + damping * counts.total() / usual)
    return {term: times * (_SATURATION + 1) / (times + half) for term, times in counts.items()}
