"""Reading a page's rules, panels and pictures from pdfium."""

from collections.abc import Iterator
from itertools import pairwise, repeat
from typing import Any

import pypdfium2
from pypdfium2 import raw

from lamina.core.convert.pdfs.geometry import Box, Picture, Shapes
from lamina.core.convert.pdfs.quick_calls import Answers, by_reference, quick

_page_object = quick(raw.FPDFPage_GetObject, raw.FPDF_PAGEOBJECT)
_kind = quick(raw.FPDFPageObj_GetType)
_bounds = quick(raw.FPDFPageObj_GetBounds)
_matrix = quick(raw.FPDFPageObj_GetMatrix)
_fill = quick(raw.FPDFPageObj_GetFillColor)
_draw_mode = quick(raw.FPDFPath_GetDrawMode)
_count_points = quick(raw.FPDFPath_CountSegments)
_segment = quick(raw.FPDFPath_GetPathSegment, raw.FPDF_PATHSEGMENT)
_segment_kind = quick(raw.FPDFPathSegment_GetType)
_point = quick(raw.FPDFPathSegment_GetPoint)

_FLOATS, _WHOLES = Answers("f", 6), Answers("I", 4)
_NOTES = (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_WIDGET)
_THICKEST_RULE = 3.2
_WIDEST_CORNER = 14
_MOST_POINTS = 1_000
_MOST_SHAPES = 6_000
_DEEPEST_FORM = 12

_Points = list[tuple[float, float]]


def read_shapes(page: pypdfium2.PdfPage) -> Shapes:
    """Return what is drawn on a page. With too much to sort, the whole page counts as one picture."""
    reader = _ShapeReader()
    objects = map(_page_object, repeat(by_reference(page.raw)), range(raw.FPDFPage_CountObjects(page.raw)))
    reader.read(objects, pypdfium2.PdfMatrix(), 0)
    if reader.seen > _MOST_SHAPES:
        return Shapes(pictures=[Picture(Box(*page.get_bbox()), reader.seen, False)])
    reader.shapes.pictures += _notes(page)
    return reader.shapes


def _notes(page: pypdfium2.PdfPage) -> Iterator[Picture]:
    """Yield what was written or drawn over the page afterwards, none of which is in its text."""
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        note, place = raw.FPDFPage_GetAnnot(page.raw, index), raw.FS_RECTF()
        if raw.FPDFAnnot_GetSubtype(note) in _NOTES and raw.FPDFAnnot_GetRect(note, place):
            yield Picture(Box(place.left, place.bottom, place.right, place.top), index, False)
        raw.FPDFPage_CloseAnnot(note)


class _ShapeReader:
    """Sorts a page's objects into `shapes`."""

    def __init__(self) -> None:
        self.shapes, self.seen = Shapes(), 0

    def read(self, objects: Iterator[Any], outer: pypdfium2.PdfMatrix, depth: int) -> None:
        """Sort these objects, which `outer` places on the page."""
        for each in objects:
            if (kind := _kind(each)) == raw.FPDF_PAGEOBJ_TEXT:
                continue
            self.seen += 1
            if self.seen > _MOST_SHAPES:
                return
            if kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
                inner = map(raw.FPDFFormObj_GetObject, repeat(each), range(raw.FPDFFormObj_CountObjects(each)))
                self.read(inner, self._placing(each, outer), depth + 1)
                continue
            _bounds(each, *_FLOATS.places[:4])
            box = Box(*(outer.on_rect(*_FLOATS.values[:4]) if depth else _FLOATS.values[:4]))
            if not all(abs(side) < 1e6 for side in box):
                continue
            if kind == raw.FPDF_PAGEOBJ_PATH:
                self._add_path(each, box, outer)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE and not self._add_rule(box):
                self.shapes.pictures.append(Picture(box, raw.FPDFImageObj_GetImageDataRaw(each, None, 0), True))

    def _placing(self, each: Any, outer: pypdfium2.PdfMatrix) -> pypdfium2.PdfMatrix:
        _matrix(each, _FLOATS.places[0])
        return pypdfium2.PdfMatrix(*_FLOATS.values).multiply(outer)

    def _add_rule(self, box: Box) -> bool:
        """Keep a box as a rule, and return True, if it is thin enough."""
        width, height = box.width, box.height
        if min(width, height) > _THICKEST_RULE:
            return False
        if max(width, height) > _THICKEST_RULE:
            (self.shapes.across if width > height else self.shapes.down).append(box)
        return True

    def _add_path(self, path: Any, box: Box, outer: pypdfium2.PdfMatrix) -> None:
        if self._add_rule(box):
            return
        _draw_mode(path, *_WHOLES.places[:2])
        is_stroked = bool(_WHOLES.values[1])
        if not is_stroked and self._is_blank(path):
            return
        count = _count_points(path)
        outlines = self._outlines(path, count, outer) if count <= _MOST_POINTS else []
        if not outlines or not all(_is_square(points) or _is_rounded(points) for points in outlines):
            self.shapes.pictures.append(Picture(box, count, False))
            return
        for points in outlines:
            if not self._add_rule(outline := _box_of(points)):
                self.shapes.panels.append(outline)
                for side in pairwise(points) if is_stroked else ():
                    self._add_rule(_box_of(list(side)))

    def _is_blank(self, path: Any) -> bool:
        """True if a path is filled with white, or with nothing."""
        return bool(_fill(path, *_WHOLES.places)) and (min(_WHOLES.values[:3]) > 250 or not _WHOLES.values[3])

    def _outlines(self, path: Any, count: int, outer: pypdfium2.PdfMatrix) -> list[_Points]:
        """Return the points of each unbroken line in a path."""
        placing, outlines = self._placing(path, outer), list[_Points]()
        for segment in map(_segment, repeat(path), range(count)):
            if not outlines or _segment_kind(segment) == raw.FPDF_SEGMENT_MOVETO:
                outlines.append([])
            _point(segment, _FLOATS.places[0], _FLOATS.places[1])
            outlines[-1].append(placing.on_point(_FLOATS.values[0], _FLOATS.values[1]))
        return outlines


def _box_of(points: _Points) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _is_square(points: _Points) -> bool:
    """True of a rule, or of the sides of a rectangle."""
    box = _box_of(points)
    return min(box.width, box.height) <= _THICKEST_RULE or (
        len(points) <= 6
        and all(abs(x - to_x) < 0.6 or abs(y - to_y) < 0.6 for (x, y), (to_x, to_y) in pairwise(points))
    )


def _is_rounded(points: _Points) -> bool:
    """True of a wide rectangle with rounded corners: every point is near a corner, and no long side slopes."""
    box = _box_of(points)
    return (
        len(points) > 6
        and box.width > 1.5 * _WIDEST_CORNER
        and all(min(x - box.left, box.right - x) < _WIDEST_CORNER for x, _ in points)
        and all(min(y - box.bottom, box.top - y) < _WIDEST_CORNER for _, y in points)
        and all(abs(y - to_y) < 0.6 for (x, y), (to_x, to_y) in pairwise(points) if abs(x - to_x) > _WIDEST_CORNER)
        and box.width > 1.5 * min(box.height, 4 * _WIDEST_CORNER)
    )
