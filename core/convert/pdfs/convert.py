"""Converting a PDF's pages to Markdown, and flagging those whose text may differ from the original."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from lamina.core.convert.converted import FIGURE, Converted, Unconvertible
from lamina.core.convert.ocr import read_scan
from lamina.core.convert.page_flags import PageFlag, Reason
from lamina.core.convert.pdfs.figures import figures, is_a_scan
from lamina.core.convert.pdfs.formulas import has_doubtful_maths
from lamina.core.convert.pdfs.geometry import Run
from lamina.core.convert.pdfs.hyphens import with_real_hyphens
from lamina.core.convert.pdfs.layout import Block, escaped, page_as_markdown
from lamina.core.convert.pdfs.lines import rows_of
from lamina.core.convert.pdfs.listings import has_spread_code
from lamina.core.convert.pdfs.margins import Margins
from lamina.core.convert.pdfs.page import Page, read_page
from lamina.core.convert.pdfs.tables import has_columns
from lamina.core.messages import tr

# A part loads the fonts again, and also reads the pages around it.
_SHORTEST_PART = 48


def convert_pdf(path: str, part: int = 0, parts: int = 1, advance: Callable[[float], None] | None = None) -> Converted:
    """Convert a PDF: all of it, or one of `parts` runs of its pages. `advance` is told the share that is done."""
    texts, flags = list[str](), list[PageFlag]()
    try:
        with closing(pypdfium2.PdfDocument(path)) as document:
            wanted = _pages_of_part(len(document), part, parts)
        for index, (text, reasons) in zip(wanted, convert_pages(path, wanted), strict=True):
            texts.append(text)
            flags += [PageFlag(index + 1, reason) for reason in reasons]
            if advance:
                advance(len(texts) / len(wanted))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unconvertible(tr("it is encrypted; save a copy without the password")) from None
        raise Unconvertible(tr("it is a broken PDF")) from None
    return Converted(texts, True, flags)


def convert_pages(path: str, indices: Iterable[int]) -> Iterator[tuple[str, list[Reason]]]:
    """Yield the Markdown of each of these pages, counted from 0, with the reasons to doubt it."""
    with closing(pypdfium2.PdfDocument(path)) as document:
        margins = Margins(lambda index: read_page(document, index), len(document))
        for index in indices:
            page = with_real_hyphens(margins.body_of(index), margins.pages_around(index))
            yield _convert_scan(page, path, index) if is_a_scan(page) else _convert_page(page)


def _pages_of_part(total: int, part: int, parts: int) -> range:
    parts = max(1, min(parts, total // _SHORTEST_PART))
    return range(total * part // parts, total * (part + 1) // parts) if part < parts else range(0)


def _convert_scan(page: Page, path: str, index: int) -> tuple[str, list[Reason]]:
    if page.has_hidden_text:
        return _convert_page(page)
    with closing(pypdfium2.PdfDocument(path)) as document:  # afresh, since measuring a page may turn it
        read = read_scan(document[index])
    if not read:
        return page_as_markdown([printed for _, printed in page.lines], []), ["scan"]
    return "\n".join(escaped(line.strip()) for line in read.split("\n")), ["ocr"]


def _convert_page(page: Page) -> tuple[str, list[Reason]]:
    drawn = [] if page.has_hidden_text else figures(page)
    inserts = [Block(table.markdown, table.box) for table in page.tables] + [Block(FIGURE, box) for box in drawn]
    text = page_as_markdown([printed for _, printed in page.lines], inserts)
    if page.has_hidden_text:
        return text, ["ocr"]
    rows = _rows_but_code(page)
    doubts: dict[Reason, bool] = {
        "maths": has_doubtful_maths(page, rows),
        "table": has_columns(rows) or not all(table.is_certain for table in page.tables) or _is_sideways(page),
        "figure": bool(drawn) or _has_highlighted_code(page),
        "symbols": "\ufffd" in text or has_spread_code(printed for _, printed in page.lines),
    }
    return text, [reason for reason, applies in doubts.items() if applies]


def _rows_but_code(page: Page) -> list[list[Run]]:
    """Return the rows of text outside tables, but for each that is one line of code, whose spacing the text keeps."""
    code = {line.runs[0].start: len(line.runs) for line, printed in page.lines if printed.pitch}
    rows = rows_of([run for line, _ in page.lines for run in line.runs])
    return [row for row in rows if code.get(row[0].start) != len(row)]


def _has_highlighted_code(page: Page) -> bool:
    """True if a whole line of code is highlighted, which a fence cannot show."""
    code = (line for line, printed in page.lines if printed.pitch and line.is_highlighted)
    return any(line.marked_text() == f"<mark>{line.text()}</mark>" for line in code)


def _is_sideways(page: Page) -> bool:
    """True if most of a page's text is turned, as that of a wide table is."""
    turned = sum(not line.runs[0].is_upright for line, _ in page.lines)
    return turned > max(5, len(page.lines) / 2)
