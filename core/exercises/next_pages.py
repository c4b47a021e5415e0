"""Going through a long PDF a few pages at a time: where the last exercise stopped, and how much fits now."""

from itertools import accumulate, takewhile

from lamina.core.convert.collect import Piece
from lamina.core.layers.exercise import exercise_record, shelf_folder
from lamina.core.layers.memory import Memory
from lamina.core.text.regex import regex
from lamina.core.text.tokens import estimate

_PAGE_HEADING = regex(r"(?m)^## Page (\d{1,6})$")


def last_page_worked_on(memory: Memory, piece: Piece) -> int:
    """Return the last page of this file that the latest cleared exercise with it had, or 0."""
    for past in reversed(exercise_record(memory).archived):
        if document := memory.at(shelf_folder(memory, past.shelf) / piece.name):
            return max(map(int, _PAGE_HEADING.findall(document.page.text)), default=0)
    return 0


def pages_that_fit(piece: Piece, after: int, tokens: int) -> range:
    """Return the next pages that fit in this many tokens: at least one. Past the last page, start over."""
    count = len(piece.converted.pages)
    first = after + 1 if after < count else 1
    totals = accumulate(estimate(piece.converted.text({number})) + 1 for number in range(first, count + 1))
    return range(first, first + max(1, len(list(takewhile(lambda total: total <= tokens, totals)))))
