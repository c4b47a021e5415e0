"""Reading a PDF's lines with their places on the page. pdfium is not thread-safe, so only a worker imports this."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise

import pypdfium2
from pypdfium2 import raw

from lamina.core.convert.converted import Converted, Unconvertible
from lamina.core.convert.page_layout import PrintedLine, as_markdown

_LINE = re.compile(r"[^\r\n]+")
_COMMENT = re.compile(r" (?:#|//) ")
_WORD = re.compile(r"\S+")
_NARROW = re.compile(r"[iltfjrI.,:;'()\[\]|!/-]")
_WIDE = re.compile(r"[^\siltfjrI.,:;'()\[\]|!/-]")
_TOLERANCE = 0.03
_ENOUGH_TEXT = 12
_WIDEST_GAP = 80


def convert_pdf(path: str, part: int = 0, parts: int = 1) -> Converted:
    """One of so many equal runs of its pages."""
    try:
        with closing(pypdfium2.PdfDocument(path)) as document:
            numbers = range(len(document) * part // parts, len(document) * (part + 1) // parts)
            pages = [_page(document, index) for index in numbers]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unconvertible("it is encrypted; save a copy without the password") from None
        raise Unconvertible("it is a broken PDF") from None
    pictures = [index + 1 for index, (_, is_a_picture) in zip(numbers, pages, strict=True) if is_a_picture]
    return Converted([text for text, _ in pages], True, pictures)


def _page(document: pypdfium2.PdfDocument, index: int) -> tuple[str, bool]:
    with closing(document[index]) as page, closing(page.get_textpage()) as letters:
        text = letters.get_text_range()
        pictures = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]) if len(text.strip()) < _ENOUGH_TEXT else ()
        return as_markdown(list(_Ruler(letters, text).lines())), any(True for _ in pictures)


class _Ruler:
    """pdfium gives no indentation and one space for many, so both are measured."""

    def __init__(self, letters: pypdfium2.PdfTextPage, text: str) -> None:
        self._letters, self._text = letters.raw, text
        self._is_aligned = letters.count_chars() == len(text)
        self._box, self._x, self._y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()

    def lines(self) -> Iterator[PrintedLine]:
        for match in _LINE.finditer(self._text):
            if not (line := match[0].strip()):
                continue
            start = match.start() + match[0].index(line[0])
            width, height = self._measure(start)
            x, y = self._origin(start)
            code = _COMMENT.split(line, 1)[0] if "#" in line or "//" in line else line  # it may be in another font
            pitch = self._pitch(start, code, width)
            if pitch:
                spaced, pitch = self._spaced(start, code, x, pitch)
                line = spaced + line[len(code) :]
            lead = round((x - self._origin(match.start())[0]) / (height / 4)) if start > match.start() and height else 0
            yield PrintedLine(line, x, y, height, pitch, lead)

    def _pitch(self, start: int, line: str, width: float) -> float:
        """The width of each letter, if narrow and wide ones have the same; else 0."""
        if (
            not width
            or not line[0].isascii()
            or not (narrow := _NARROW.search(line))
            or not (wide := _WIDE.search(line))
        ):
            return 0
        for at in (narrow.start(), wide.start(), len(line) - 1, len(line) // 2):
            if at and line[at] != " " and abs(self._measure(start + at)[0] / width - 1) > _TOLERANCE:
                return 0
        return width

    def _spaced(self, start: int, line: str, left: float, width: float) -> tuple[str, float]:
        """With as many spaces as each gap holds. LaTeX listings spread letters, which pdfium takes for spaces."""
        if abs((self._origin(start + len(line) - 1)[0] - left) / width - len(line) + 1) < 0.1:
            return line, width
        words = [
            (word[0], self._origin(start + word.start())[0], self._origin(start + word.end() - 1)[0])
            for word in _WORD.finditer(line)
        ]
        longest, first, last = max(words, key=lambda word: len(word[0]))
        pitch = max(width, (last - first) / max(1, len(longest) - 1))
        spaced = words[0][0]
        for (_, _, end), (word, begin, _) in pairwise(words):
            gap = (begin - end) / pitch - 1
            spaced += " " * (min(_WIDEST_GAP, round(gap)) if gap > -1 else 1) + word
        return spaced, pitch

    def _measure(self, at: int) -> tuple[float, float]:
        box = self._box
        if not raw.FPDFText_GetLooseCharBox(self._letters, at if self._is_aligned else self._index(at), box):
            return 0, 0
        return box.right - box.left, box.top - box.bottom

    def _origin(self, at: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self._letters, at if self._is_aligned else self._index(at), self._x, self._y)
        return self._x.value, self._y.value

    def _index(self, at: int) -> int:
        units = len(self._text[:at].encode("utf-16-le", "replace")) // 2
        return int(raw.FPDFText_GetCharIndexFromTextIndex(self._letters, units))
