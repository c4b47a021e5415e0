"""One page of a PDF as it was measured, before it is compared with its neighbours."""

from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from statistics import median

import pypdfium2

from lamina.core.convert.pdfs.geometry import Box, Run, Shapes
from lamina.core.convert.pdfs.highlights import mark_highlights
from lamina.core.convert.pdfs.layout import PrintedLine
from lamina.core.convert.pdfs.letters import Letters
from lamina.core.convert.pdfs.lines import Line, join_runs
from lamina.core.convert.pdfs.shapes import read_shapes
from lamina.core.convert.pdfs.tables import Table, ruled_tables
from lamina.core.convert.pdfs.unseen import unseen_text

_SMALLER = 0.9
_FEWEST_NUMBERED = 3


@dataclass
class Page:
    """A page's text, tables and shapes."""

    box: Box
    lines: list[tuple[Line, PrintedLine]]
    """The text outside its tables, in reading order."""
    tables: list[Table]
    shapes: Shapes
    has_hidden_text: bool
    """True if most of its text is invisible."""
    spelling: str
    """All its text in lower case, with U+FFFE for a hyphen at a line's end."""

    @cached_property
    def runs(self) -> list[Run]:
        return [run for line, _ in self.lines for run in line.runs] + [r for table in self.tables for r in table.runs]


def read_page(document: pypdfium2.PdfDocument, index: int) -> Page:
    with closing(document[index]) as page:
        box = _turn_upright(page)
        with closing(page.get_textpage()) as text:
            letters, shapes = Letters(text), read_shapes(page)
            runs = letters.runs(shapes.across)
            if unseen := unseen_text(page, runs, shapes, letters):
                runs = letters.runs(shapes.across, unseen)
            mark_highlights(runs, shapes.colours, letters)
            tables = ruled_tables(shapes, runs)
            tabled = {run.start for table in tables for run in table.runs}
            lines = join_runs([run for run in runs if run.start not in tabled] if tabled else runs)
            hidden = sum(map(letters.is_invisible, runs)) if shapes.pictures else 0
            listing = _numbered_code(lines, letters)
            printed = [(line, listing.get(line) or _measured(line, letters)) for line in lines]
    return Page(box, printed, tables, shapes, hidden > len(runs) / 2, letters.text.lower().replace("\x02", "\ufffe"))


def _turn_upright(page: pypdfium2.PdfPage) -> Box:
    """Turn a page's objects, in memory, as a viewer turns the page. Return its box."""
    if not (angle := page.get_rotation()):
        return Box(*page.get_bbox())
    turn = pypdfium2.PdfMatrix().rotate(angle)
    for each in page.get_objects(max_depth=1):
        each.transform(turn)
    box = Box(*turn.on_rect(*page.get_bbox()))
    page.set_rotation(0)
    return box


def _numbered_code(lines: list[Line], letters: Letters) -> dict[Line, PrintedLine]:
    """Measure the lines of fixed-width code that have a small number in the margin, each without that number."""
    numbered = {}
    for line in lines:
        number, *code = line.runs
        is_small = code and number.size < _SMALLER * code[0].size
        if is_small and number.text.isdigit() and not any(line.levels) and len(rest := join_runs(code)) == 1:
            numbered[line] = _measured(rest[0], letters)._replace(number=number.text)
    pitches = [each.pitch for each in numbered.values() if each.pitch]
    if len(pitches) < max(_FEWEST_NUMBERED, len(numbered) / 2):
        return {}
    pitch = median(pitches)
    # A line with no narrow letter cannot be measured alone, and shows by being as wide as its letters would make it.
    return {
        line: each._replace(pitch=each.pitch or pitch)
        for line, each in numbered.items()
        if each.pitch or abs(line.runs[-1].right - each.x - len(each.text) * pitch) < pitch / 2
    }


def _measured(line: Line, letters: Letters) -> PrintedLine:
    first, text, pitch = line.runs[0], line.text(), 0.0
    if letters.text.startswith(text, first.start):
        text, pitch = letters.as_code(first.start, text)
    elif "_" in text:  # it may be drawn, and so missing from pdfium's text
        pitch = letters.as_code(first.start, letters.text[first.start :][: len(text)].partition("\r")[0])[1]
    if not pitch and line.is_highlighted:
        text = line.marked_text()
    main = line.runs[line.levels.index(0)]
    _, top, _, bottom = letters.box(main.start)[:4]
    spaces = len(first.before.rpartition("\n")[2]) if "\n" in first.before or first.start == len(first.before) else 0
    height = max(top - bottom, 1)
    lead = round((first.left - letters.box(first.start - spaces)[0]) / (height / 4)) if spaces else 0
    return PrintedLine(text, first.left, main.y, height, pitch, lead)
