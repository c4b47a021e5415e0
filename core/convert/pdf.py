"""Reading a PDF's lines with their places on the page. pdfium is not thread-safe, so only a worker imports this."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from typing import Any

import pypdfium2
from pypdfium2 import raw

from lamina.core.convert.converted import Converted, Unconvertible
from lamina.core.convert.page_flags import PageFlag
from lamina.core.convert.page_layout import PrintedLine, page_as_markdown

_COMMENT = re.compile(r" (?:#|//) ")
_WORD = re.compile(r"\S+")
_NARROW_LETTERS = "iltfjrI.,:;'()[]|!/-"
_NARROW, _WIDE = re.compile(f"[{re.escape(_NARROW_LETTERS)}]"), re.compile(rf"[^\s{re.escape(_NARROW_LETTERS)}]")
_TOLERANCE = 0.03
# A fixed-width letter's width, for its height.
_SLIMMEST, _WIDEST = 0.35, 0.95
_ENOUGH_TEXT = 12
_WIDEST_GAP = 80


def convert_pdf(path: str, part: int = 0, parts: int = 1) -> Converted:
    """Convert a PDF to Markdown: all of it, or one of `parts` equal runs of its pages."""
    try:
        with closing(pypdfium2.PdfDocument(path)) as document:
            numbers = range(len(document) * part // parts, len(document) * (part + 1) // parts)
            pages = [_convert_page(document, index) for index in numbers]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unconvertible("it is encrypted; save a copy without the password") from None
        raise Unconvertible("it is a broken PDF") from None
    flags = [PageFlag(index + 1, "scan") for index, (_, is_a_scan) in zip(numbers, pages, strict=True) if is_a_scan]
    return Converted([text for text, _ in pages], True, flags)


def _convert_page(document: pypdfium2.PdfDocument, index: int) -> tuple[str, bool]:
    """Return a page's Markdown, and whether it is only a picture."""
    with closing(document[index]) as page, closing(page.get_textpage()) as letters:
        text = letters.get_text_range()
        pictures = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]) if len(text.strip()) < _ENOUGH_TEXT else ()
        return page_as_markdown(list(_LineMeasurer(letters, text).lines())), any(True for _ in pictures)


class _LineMeasurer:
    """Measures a page's indentation and spacing, which pdfium does not give. Each call to pdfium is slow."""

    def __init__(self, letters: pypdfium2.PdfTextPage, text: str) -> None:
        self._letters, self._text = letters.raw, text
        self._is_aligned = letters.count_chars() == len(text)
        self._box = raw.FS_RECTF()
        self._into = ctypes.byref(self._box)

    def lines(self) -> Iterator[PrintedLine]:
        """Yield the page's non-blank lines, each with its position, size and letter width."""
        position = 0
        for printed in self._text.split("\n"):
            begin, position = position, position + len(printed) + 1
            if not (line := printed.strip()):
                continue
            start = begin + printed.index(line[0])
            box = self._letter_box(start)
            x, y = box.left, box.bottom
            width, height = box.right - x, box.top - y
            code = _COMMENT.split(line, 1)[0] if "#" in line or "//" in line else line  # it may be in another font
            pitch = 0.0
            if _SLIMMEST * height < width < _WIDEST * height and self._is_fixed_width(start, code, width):
                spaced, pitch = self._restore_spaces(start, code, x, width)
                line = spaced + line[len(code) :]
            lead = round((x - self._letter_box(begin).left) / (height / 4)) if start > begin and height else 0
            yield PrintedLine(line, x, y, height, pitch, lead)

    def _is_fixed_width(self, start: int, line: str, width: float) -> bool:
        """True if narrow letters are as wide as the others. Most lines fail at the first letter that is measured."""
        is_narrow = line[0] in _NARROW_LETTERS
        if not line[0].isascii() or not (unlike := (_WIDE if is_narrow else _NARROW).search(line)):
            return False
        for at in (unlike.start(), len(line) // 2, len(line) - 1):
            if line[at] != " ":
                box = self._letter_box(start + at)
                if abs((box.right - box.left) / width - 1) > _TOLERANCE:
                    return False
        return True

    def _restore_spaces(self, start: int, line: str, left: float, width: float) -> tuple[str, float]:
        """Return a line of code with as many spaces as each gap holds, and the width of one letter."""
        if abs((self._letter_box(start + len(line) - 1).left - left) / width - len(line) + 1) < 0.1:
            return line, width
        words = [
            (word[0], self._letter_box(start + word.start()).left, self._letter_box(start + word.end() - 1).left)
            for word in _WORD.finditer(line)
        ]
        longest, first, last = max(words, key=lambda word: len(word[0]))
        pitch = max(width, (last - first) / max(1, len(longest) - 1))
        spaced = words[0][0]
        for (_, _, end), (word, begin, _) in pairwise(words):
            gap = (begin - end) / pitch - 1
            spaced += " " * (min(_WIDEST_GAP, round(gap)) if gap > -1 else 1) + word
        return spaced, pitch

    def _letter_box(self, at: int) -> Any:
        """Return a letter's bounding box, which is valid only until the next call."""
        raw.FPDFText_GetLooseCharBox(self._letters, at if self._is_aligned else self._pdfium_index(at), self._into)
        return self._box

    def _pdfium_index(self, at: int) -> int:
        """Convert an offset in the text to pdfium's index of that character."""
        units = len(self._text[:at].encode("utf-16-le", "replace")) // 2
        return int(raw.FPDFText_GetCharIndexFromTextIndex(self._letters, units))
