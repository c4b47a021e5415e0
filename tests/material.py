"""Course material for tests and benchmarks: real PDFs, Word files and notebooks, written by hand."""

import io
import json
import zipfile
import zlib
from xml.sax.saxutils import escape

_PICTURE = b"q 200 0 0 200 100 400 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q"


def pdf(*pages, code_font="Courier", encrypted=False, bookmarks=(), first_numbered=1):
    """A page is a text, in which a line that starts with `|` is code. None is a page that is only a picture.

    Bytes are drawn as they are. A bookmark is (title, page). The pages before `first_numbered` have Roman numbers.
    """
    first_mark = 6 + 2 * len(pages)
    labels = b"/PageLabels << /Nums [0 << /S /r >> %d << /S /D >>] >>" % (first_numbered - 1) * (first_numbered > 1)
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R /Outlines %d 0 R %s >>" % (first_mark - 1, labels),
        b"<< /Type /Pages /Count %d /Kids [%s] >>"
        % (len(pages), b" ".join(b"%d 0 R" % (5 + 2 * number) for number in range(len(pages)))),
        *(
            b"<< /Type /Font /Subtype /Type1 /BaseFont /%s /Encoding /WinAnsiEncoding >>" % font.encode()
            for font in ("Helvetica", code_font)
        ),
    ]
    for page in pages:
        stream = zlib.compress(_PICTURE if page is None else page if isinstance(page, bytes) else _printed(page))
        objects += [
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents %d 0 R "
            b"/Resources << /Font << /F1 3 0 R /F2 4 0 R /F3 << /Type /Font /Subtype /Type1 /BaseFont /Symbol >> >> >> >>"
            % (len(objects) + 2),
            b"<< /Length %d /Filter /FlateDecode >>\nstream\n%s\nendstream" % (len(stream), stream),
        ]
    objects.append(b"<< /First %d 0 R >>" % first_mark)
    for number, (title, page) in enumerate(bookmarks, first_mark + 1):
        objects.append(b"<< /Title (%s) /Dest [%d 0 R /Fit] /Next %d 0 R >>" % (title.encode(), 3 + 2 * page, number))
    content, offsets = b"%PDF-1.4\n", []
    for number, body in enumerate(objects, 1):
        offsets.append(len(content))
        content += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O (%s) /U (%s) >> /ID [(a) (a)]" % (b"o" * 32, b"u" * 32)
    table = b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1) + b"".join(
        b"%010d 00000 n \n" % at for at in offsets
    )
    trailer = b"trailer\n<< /Size %d /Root 1 0 R %s >>\n" % (len(objects) + 1, lock * encrypted)
    return content + table + trailer + b"startxref\n%d\n%%%%EOF\n" % len(content)


def _printed(page):
    return b"".join(
        text_at(60, 790 - 14 * row, line.removeprefix("|"), font=1 + line.startswith("|"))
        for row, line in enumerate(page.split("\n"))
    )


def text_at(x, y, text, size=11, font=1):
    """The fonts are 1 for prose, 2 for code and 3 for symbols."""
    said = text.encode("cp1252", "replace").replace(b"\\", b"\\\\").replace(b"(", b"\\(").replace(b")", b"\\)")
    return b"BT /F%d %g Tf %g %g Td (%s) Tj ET\n" % (font, size, x, y, said)


def scan_of(page):
    """A page that is a picture of another."""
    import pypdfium2

    bitmap = pypdfium2.PdfDocument(pdf(page))[0].render(2, grayscale=True)
    dots = zlib.compress(bytes(bitmap.buffer)).hex().encode()
    image = b"/W %d /H %d /BPC 8 /CS /G /F [/AHx /Fl]" % (bitmap.stride, bitmap.height)
    return b"q 595 0 0 842 0 0 cm BI %s ID %s> EI Q\n" % (image, dots)


def word(*paragraphs, markup=""):
    """Each is a text, or a style's or a font's name with a text. `markup` ends every one."""

    def paragraph(kind, text):
        style = f'<w:pPr><w:pStyle w:val="{kind}"/></w:pPr>' if kind.startswith("Heading") else ""
        font = f'<w:rPr><w:rFonts w:ascii="{kind}"/></w:rPr>' if kind and not style else ""
        return f'<w:p>{style}<w:r>{font}<w:t xml:space="preserve">{escape(text)}</w:t></w:r>{markup}</w:p>'

    body = "".join(paragraph(*(("", each) if isinstance(each, str) else each)) for each in paragraphs)
    buffer, namespace = io.BytesIO(), "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>')
    return buffer.getvalue()


def notebook(*cells):
    return json.dumps({"nbformat": 4, "metadata": {}, "cells": cells})
