"""Finding text that a reader cannot see: it is painted over, white on white, or not printed at all."""

import ctypes
from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import Any

import pypdfium2
from pypdfium2 import raw

from lamina.core.convert.pdfs.geometry import Box, Run, Shapes
from lamina.core.convert.pdfs.letters import Letters

_LONGEST_SIDE = 900  # dots


def unseen_text(page: pypdfium2.PdfPage, runs: Sequence[Run], shapes: Shapes, letters: Letters) -> set[int]:
    """Return the text objects without which a page looks the same. It is drawn only if some are suspect."""
    suspects = [*_painted_over(runs, shapes, letters), *_inkless(runs, shapes, letters)]
    if not suspects:
        return set()
    owners = [letters.owners(run) for run in suspects]
    objects = [ctypes.cast(owner, raw.FPDF_PAGEOBJECT) for owner in set[int]().union(*owners)]
    modes = list(map(raw.FPDFTextObj_GetTextRenderMode, objects))
    box, scale = Box(*page.get_bbox()), _LONGEST_SIDE / max(page.get_size())
    whole = page.render(scale, grayscale=True, draw_annots=False)
    for each in objects:
        raw.FPDFTextObj_SetTextRenderMode(each, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
    without = page.render(scale, grayscale=True, draw_annots=False)
    for each, mode in zip(objects, modes, strict=True):
        raw.FPDFTextObj_SetTextRenderMode(each, mode)
    seen, unseen = set[int](), set[int]()
    for run, its in zip(suspects, owners, strict=True):
        place = Box(run.left, run.y - 0.2 * run.size, run.right, run.y + 0.8 * run.size)
        is_unseen = run.is_upright and box.contains(place) and _dots(whole, place, box) == _dots(without, place, box)
        (unseen if is_unseen else seen).update(its)
    places = {ctypes.addressof(each.contents): _bounds(each) for each in shapes.texts} if unseen else {}
    return {owner for owner in unseen - seen if not _is_printed_again(owner, places)}


def _is_printed_again(owner: int, places: dict[int, Box]) -> bool:
    """True if another object has the same place. pdfium gives the text of only one, which may be the unseen one."""
    ours = places.get(owner)
    return ours is None or any(
        other != owner and ours.contains(its, 1.5) and its.contains(ours, 1.5) for other, its in places.items()
    )


def _bounds(each: Any) -> Box:
    sides = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(each, *sides)
    return Box(*(side.value for side in sides))


def _painted_over(runs: Sequence[Run], shapes: Shapes, letters: Letters) -> Iterator[Run]:
    """Yield the runs that were printed before a filled rectangle in the same place."""
    if not shapes.covers:
        return
    upwards = sorted(runs, key=lambda run: run.middle)
    heights = [run.middle for run in upwards]
    order = {ctypes.addressof(each.contents): place for place, each in enumerate(shapes.texts)}
    for box, earlier in shapes.covers:
        for run in upwards[bisect(heights, box.bottom) : bisect(heights, box.top)]:
            if box.holds(run) and order.get(letters.owner(run.start), earlier) < earlier:
                yield run


def _inkless(runs: Sequence[Run], shapes: Shapes, letters: Letters) -> Iterator[Run]:
    """Yield the runs that are white or invisible, with nothing behind them. On a picture, they may be its words."""
    blank = list(filter(letters.is_blank, runs))
    for run in blank if len(blank) <= len(runs) / 2 else ():  # a page in white type has lost its background
        if not any(box.holds(run) for box in shapes.panels) and not any(
            each.box.holds(run) for each in shapes.pictures
        ):
            yield run


def _dots(bitmap: Any, place: Box, page: Box) -> list[bytes]:
    """Return the rows of a page's grey picture that show one place."""
    scale, dots = bitmap.width / page.width, memoryview(bitmap.buffer).cast("B")
    left, right = (int((x - page.left) * scale) for x in (place.left, place.right))
    top, bottom = (int((page.top - y) * scale) for y in (place.top, place.bottom))
    return [bytes(dots[row * bitmap.stride :][left : right + 1]) for row in range(top, bottom + 1)]
