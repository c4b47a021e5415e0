"""Marking the words that a highlighter has coloured, which often are an exercise's answers."""

from collections.abc import Sequence

from lamina.core.convert.pdfs.geometry import Box, Run
from lamina.core.convert.pdfs.letters import Letters

# In ems.
_TALLEST, _MOST_OVERHANG = 1.9, 0.7


def mark_highlights(runs: Sequence[Run], colours: Sequence[Box], letters: Letters) -> None:
    """Set `marked` on the runs under a patch of colour that fits their words, unlike the shading of a row."""
    covers: dict[int, list[Box]] = {}
    for box in colours:
        under = [run for run in runs if box.bottom < run.middle < box.top]
        under = [run for run in under if run.left < box.right - 1 and box.left + 1 < run.right and run.is_upright]
        if under and _fits(box, under):
            for run in under:
                covers.setdefault(run.start, []).append(box)
    for run in runs if covers else ():
        if boxes := covers.get(run.start):
            run.marked = _marked(run, boxes, letters)


def _fits(box: Box, runs: Sequence[Run]) -> bool:
    size = max(run.size for run in runs)
    overhang = max(min(run.left for run in runs) - box.left, box.right - max(run.right for run in runs))
    return box.height < _TALLEST * size and overhang < _MOST_OVERHANG * size


def _marked(run: Run, boxes: Sequence[Box], letters: Letters) -> str:
    """Return a run's text with `<mark>` around each stretch that is in one of the boxes."""
    text, is_open, gap = "", False, ""
    for at, letter in enumerate(run.text, run.start):
        if letter.isspace():
            gap += letter
            continue
        left, _, right, _ = letters.box(at)[:4]
        is_inside = any(box.left < (left + right) / 2 < box.right for box in boxes)
        text += "</mark>" * (is_open and not is_inside) + gap + "<mark>" * (is_inside and not is_open) + letter
        is_open, gap = is_inside, ""
    return text + "</mark>" * is_open
