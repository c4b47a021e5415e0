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
_NOTES = (
    *(raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_WIDGET),
    *(raw.FPDF_ANNOT_CIRCLE, raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_STRIKEOUT),
)
_BRIGHT, _VIVID = 180, 50  # a highlighter's strongest channel, and its lead over the weakest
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
    _add_notes(page, reader.shapes)
    return reader.shapes


def _add_notes(page: pypdfium2.PdfPage, shapes: Shapes) -> None:
    """Add what was written, drawn or highlighted on the page afterwards, none of which is in its text."""
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        note, place, quad = raw.FPDFPage_GetAnnot(page.raw, index), raw.FS_RECTF(), raw.FS_QUADPOINTSF()
        if (kind := raw.FPDFAnnot_GetSubtype(note)) in _NOTES and raw.FPDFAnnot_GetRect(note, place):
            shapes.pictures.append(Picture(Box(place.left, place.bottom, place.right, place.top), index, False))
        elif kind == raw.FPDF_ANNOT_HIGHLIGHT:
            for line in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, line, quad)
                shapes.colours.append(_box_of([(quad.x1, quad.y1), (quad.x2, quad.y2), (quad.x3, quad.y3)]))
        raw.FPDFPage_CloseAnnot(note)


class _ShapeReader:
    """Sorts a page's objects into `shapes`."""

    def __init__(self) -> None:
        self.shapes, self.seen = Shapes(), 0

    def read(self, objects: Iterator[Any], outer: pypdfium2.PdfMatrix, depth: int) -> None:
        """Sort these objects, which `outer` places on the page."""
        for each in objects:
            if (kind := _kind(each)) == raw.FPDF_PAGEOBJ_TEXT:
                self.shapes.texts.append(each)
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
        is_filled, is_stroked = map(bool, _WHOLES.values[:2])
        *colour, opacity = _WHOLES.values if _fill(path, *_WHOLES.places) else (0, 0, 0, 1)
        count = _count_points(path)
        if is_filled and opacity == 255 and count <= 5 and self.shapes.texts:
            self.shapes.covers.append((box, len(self.shapes.texts)))
        if not is_stroked and (min(colour) > 250 or not opacity):
            return
        is_coloured = is_filled and max(colour) >= max(_BRIGHT, min(colour) + _VIVID)
        outlines = self._outlines(path, count, outer) if count <= _MOST_POINTS else []
        if not outlines or not all(_is_square(points) or _is_rounded(points) for points in outlines):
            self.shapes.pictures.append(Picture(box, count, False))
            return
        for points in outlines:
            if not self._add_rule(outline := _box_of(points)):
                self.shapes.panels.append(outline)
                self.shapes.colours += [outline] * is_coloured
                for side in pairwise(points) if is_stroked else ():
                    self._add_rule(_box_of(list(side)))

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
