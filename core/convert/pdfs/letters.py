"""Reading a page's text from pdfium, with the place, size and font of each run of it."""

import ctypes
import math
import re
from array import array
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, groupby, pairwise, repeat
from operator import sub

import pypdfium2
from pypdfium2 import raw

from lamina.core.convert.exponents import raised
from lamina.core.convert.pdfs.geometry import Box, Run
from lamina.core.convert.pdfs.quick_calls import Answers, Pointer, by_reference, quick
from lamina.core.convert.pdfs.underscores import add_underscores

_unicode = quick(raw.FPDFText_GetUnicode, ctypes.c_uint)
_text_object = quick(raw.FPDFText_GetTextObject, Pointer)
_loose_box = quick(raw.FPDFText_GetLooseCharBox)
_tight_box = quick(raw.FPDFText_GetCharBox)
_origin = quick(raw.FPDFText_GetCharOrigin)
_matrix = quick(raw.FPDFText_GetMatrix)
_font_size = quick(raw.FPDFText_GetFontSize, ctypes.c_double)
_font = quick(raw.FPDFTextObj_GetFont, Pointer)
_render_mode = quick(raw.FPDFTextObj_GetTextRenderMode)
_fill = quick(raw.FPDFPageObj_GetFillColor)

_BATCH = 256
_BOXES, _FLOATS, _DOUBLES = Answers("f", 4 * _BATCH), Answers("f", 6), Answers("d", 4)
_COLOUR = Answers("I", 4)
_Style = tuple[float, float, str, bool]
"""A baseline, a size, a font, and whether the text is upright."""

_OVERLAP = 3
_WIDE_GAP = 0.75  # ems
_WORD = re.compile(r"([^ \r\n\t\xa0]+)")
_LAST_DIGIT = re.compile(r"[0-9](?<=\S[0-9])(?![0-9])")
_ACCENTS = dict(zip("´˜¨ˆ¯ˉ˙ˇ˘˚`", "\u0301\u0303\u0308\u0302\u0304\u0304\u0307\u030c\u0306\u030a\u0300", strict=True))
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_COMMENT = re.compile(r" (?:#|//) ")
_NARROW_LETTERS = "iltfjrI.,:;'()[]|!/-"
_NARROW, _WIDE = re.compile(f"[{re.escape(_NARROW_LETTERS)}]"), re.compile(rf"[^\s{re.escape(_NARROW_LETTERS)}]")
_TOLERANCE = 0.03
# A fixed-width letter's width, for its height.
_SLIMMEST, _WIDEST = 0.35, 0.95
_MOST_SPACES = 80
_FARTHEST_ACCENT = 70  # letters; pdfium may give an accent after the words that follow its letter
_SMALLEST_TYPE = 2.5
_AFTER_F = re.compile("[il]")
_SLIMMEST_LIGATURE = 0.33  # for its height
# How much wider than its last letter a ligature is.
_ONE_F, _TWO_FS = 1.7, 2.7


class Letters:
    """A page's letters. Each call to pdfium is slow, so only the ends of words are measured."""

    def __init__(self, page: pypdfium2.PdfTextPage) -> None:
        self._page = by_reference(page.raw)
        self.text: str = page.get_text_range()
        if len(self.text) != (count := page.count_chars()):  # offsets must be pdfium's own
            codes = map(_unicode, repeat(self._page), range(count))
            self.text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
        self._fonts: dict[int, str] = {}

    def runs(self, rules: Sequence[Box], unseen: Collection[int] = ()) -> list[Run]:
        """Return the page's text in reading order, cut wherever the font or the baseline changes, and at wide gaps.

        Some of the horizontal `rules` may be underscores. The text objects in `unseen` are left out.
        """
        pieces = self._mended_pieces(unseen)
        add_underscores(pieces, rules)
        runs = pieces[:1]
        for piece in pieces[1:]:
            last = runs[-1]
            gap = piece.left - last.right
            if (piece.y, piece.size, piece.font, piece.is_upright) != (last.y, last.size, last.font, last.is_upright):
                runs.append(piece)
            elif piece.is_upright and not -_OVERLAP < gap < _WIDE_GAP * piece.size:
                if gap < 0:
                    _drop_overprinted_word(runs, piece.text, piece.left)
                runs.append(piece)
            else:
                last.text += piece.before + piece.text
                last.right = piece.right
        return runs

    def owner(self, at: int) -> int:
        """Return the text object that a letter is in."""
        return int(_text_object(self._page, at) or 0)

    def owners(self, run: Run) -> set[int]:
        return {self.owner(at) for at in range(run.start, run.start + len(run.text))} - {0}

    def is_blank(self, run: Run) -> bool:
        """True of text that is white, clear or invisible."""
        owner = Pointer(_text_object(self._page, run.start))
        if _render_mode(owner) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            return True
        red, green, blue, opacity = _COLOUR.values if _fill(owner, *_COLOUR.places) else (0, 0, 0, 1)
        return not opacity or red == green == blue == 255

    def is_invisible(self, run: Run) -> bool:
        """True of the text that OCR software lays over a scan."""
        return bool(_render_mode(Pointer(_text_object(self._page, run.start))) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)

    def box(self, at: int) -> Sequence[float]:
        """Return a letter's left, top, right and bottom. They are valid only until the next call."""
        _loose_box(self._page, at, _FLOATS.places[0])
        return _FLOATS.values

    def as_code(self, start: int, line: str) -> tuple[str, float]:
        """Return a line in a fixed-width font with all its spaces, and a letter's width: 0 in other fonts."""
        left, top, right, bottom = self.box(start)[:4]
        width, height = right - left, top - bottom
        code = _COMMENT.split(line, 1)[0] if "#" in line or "//" in line else line  # a comment may be in another font
        if not (_SLIMMEST * height < width < _WIDEST * height and self._is_fixed_width(start, code, width)):
            return line, 0.0
        spaced, pitch = self._restore_spaces(start, code, left, width)
        return spaced + line[len(code) :], pitch

    def _mended_pieces(self, unseen: Collection[int]) -> list[Run]:
        pieces: list[Run] = []
        text, end = self.text, 0
        mended = self._mended_letters()
        letters = list(text) if mended else []
        for at, letter in mended.items():
            letters[at] = letter
        for start, last, left, right, style in self._pieces():
            said = "".join(letters[start : last + 1]) if mended else text[start : last + 1]
            if not said:  # an accent that has joined its letter
                continue
            before, end = text[end:start], last + 1
            if before.strip():  # the spaces beside such an accent are pdfium's guess
                before = " " * bool(pieces and left - pieces[-1].right > 0.1 * style[1])
            if not (unseen and self.owner(start) in unseen):
                pieces.append(Run(said, start, before, left, right, *style))
        return pieces

    def _pieces(self) -> Iterator[tuple[int, int, float, float, _Style]]:
        """Yield the first and last offset, left, right and style of each text object, cut at its wide gaps."""
        starts, lasts, firsts = self._words()
        lefts, rights = self._boxes(starts)[0::4], self._boxes(lasts)[2::4]
        gaps = list(map(sub, lefts[1:], rights))
        for (first, owner), (end, _) in pairwise([*firsts, (len(starts), 0)]):
            style = self._style(starts[first], owner)
            if end - first > 1 and style[3] and max(gaps[first : end - 1]) >= (widest := _WIDE_GAP * style[1]):
                for word in [word for word in range(first, end - 1) if gaps[word] >= widest]:
                    yield starts[first], lasts[word], lefts[first], rights[word], style
                    first = word + 1
            yield starts[first], lasts[end - 1], lefts[first], rights[end - 1], style

    def _words(self) -> tuple[list[int], list[int], list[tuple[int, int]]]:
        """Return the offsets of each word's first and last letter, and each text object with its first word.

        A word is cut where the text object changes. An object's letters are all in a row, so few need asking about.
        """
        offsets = [0, *accumulate(map(len, _WORD.split(self.text)))]
        whole_starts, ends = offsets[1:-1:2], offsets[2::2]
        starts, firsts, done = list[int](), list[tuple[int, int]](), 0
        cut_ends: list[int] = []
        for owner, words in groupby(map(_text_object, repeat(self._page), whole_starts)):
            first, done = done, done + len(list(words))
            firsts.append((len(starts), owner))
            starts += whole_starts[first:done]
            cut_ends += ends[first:done]
            if _text_object(self._page, (end := cut_ends[-1]) - 1) != owner:
                for at in range(starts[-1] + 1, end):
                    if (other := _text_object(self._page, at)) != firsts[-1][1]:
                        firsts.append((len(starts), other))
                        starts.append(at)
                        cut_ends.insert(-1, at)
        return starts, [end - 1 for end in cut_ends], firsts

    def _boxes(self, offsets: Sequence[int]) -> Sequence[float]:
        """Return the left, top, right and bottom of each of these letters, end to end."""
        boxes = array("f")
        for first in range(0, len(offsets), _BATCH):
            batch = offsets[first : first + _BATCH]
            deque(map(_loose_box, repeat(self._page), batch, _BOXES.places[::4]), 0)
            boxes += _BOXES.values[: 4 * len(batch)]
        return boxes

    def _style(self, at: int, owner: int) -> _Style:
        _matrix(self._page, at, _FLOATS.places[0])
        along, slope, _, scale, _, y = _FLOATS.values
        is_upright = along > 0 and abs(slope) < 0.05 * along
        size = abs(_font_size(self._page, at) * (scale if is_upright else math.hypot(along, slope)))
        if not size >= _SMALLEST_TYPE:  # a font of bitmaps has a scale of its own
            box = self.box(at)
            size = max(_SMALLEST_TYPE, 1.3 * (box[1] - box[3]))
        return round(y, 1), size, self._name_of(_font(Pointer(owner))), is_upright

    def _baseline(self, at: int) -> float:
        _origin(self._page, at, _DOUBLES.places[0], _DOUBLES.places[1])
        return _DOUBLES.values[1]

    def _name_of(self, font: int) -> str:
        if font not in self._fonts:
            name = ctypes.create_string_buffer(200)
            raw.FPDFFont_GetBaseFontName(ctypes.cast(font, raw.FPDF_FONT), name, len(name))
            self._fonts[font] = name.value.decode("latin-1").rpartition("+")[2].lower()
        return self._fonts[font]

    def _ink(self, at: int) -> list[float]:
        """Return the left, right, bottom and top of what a letter prints."""
        _tight_box(self._page, at, *_DOUBLES.places)
        return _DOUBLES.values.tolist()

    def _mended_letters(self) -> dict[int, str]:
        """Return {offset: text} for the letters that pdfium gives wrongly.

        TeX prints an accent as a letter of its own, and some fonts have exponents that say they are plain digits.
        """
        mended = dict(self._ligatures())
        for accent in _ACCENT.finditer(self.text):
            if (under := self._letter_under(accent.start())) is not None:
                letter = mended.get(under, self.text[under]).replace("ı", "i")
                mended |= {accent.start(): "", under: letter + _ACCENTS[accent[0]]}
        for digit in _LAST_DIGIT.finditer(self.text):
            at = digit.start()
            while at and self.text[at].isdigit() and self._is_a_small_digit(at):
                mended[at], at = raised(self.text[at]), at - 1
        return mended

    def _ligatures(self) -> Iterator[tuple[int, str]]:
        """Yield each `fi` or `fl` that its font names by the last letter only. It is far wider than that letter."""
        if "fi" in self.text or "\ufb01" in self.text:
            return
        places = [match.start() for match in _AFTER_F.finditer(self.text)]
        boxes = self._boxes(places)
        widths, heights = map(sub, boxes[2::4], boxes[0::4]), map(sub, boxes[1::4], boxes[3::4])
        shapes = {at: width / height for at, width, height in zip(places, widths, heights, strict=True) if height}
        wide = [at for at, shape in shapes.items() if shape > _SLIMMEST_LIGATURE]
        if len(wide) in (0, len(shapes)):
            return
        kinds = {at: (self.text[at], _font(Pointer(self.owner(at)))) for at in shapes}
        usual = {kinds[at]: shape for at, shape in shapes.items() if 0 < shape <= _SLIMMEST_LIGATURE}
        for at in wide:
            times = shapes[at] / usual.get(kinds[at], math.inf)
            # The letters of a ligature that is named in full share one box.
            if times > _ONE_F and self._style(at, self.owner(at))[3] and self._ink(at) != self._ink(at - 1):
                yield at, ("ff" if times > _TWO_FS else "f") + self.text[at]

    def _is_a_small_digit(self, at: int) -> bool:
        _, _, bottom, top = self._ink(at)
        if not bottom - self._baseline(at) > 0.45 * (top - bottom) > 0:
            return False
        return self._style(at, _text_object(self._page, at))[3]

    def _letter_under(self, accent: int) -> int | None:
        left, right, _, top = self._ink(accent)
        reach = 1 if self.text[accent] == "`" else _FARTHEST_ACCENT  # in code it is no accent, and is common
        for at in (accent + way * step for step in range(1, reach + 1) for way in (1, -1)):
            if 0 <= at < len(self.text) and self.text[at].isalpha() and self.text[at] not in _ACCENTS:
                box = self.box(at)
                if box[0] < (left + right) / 2 < box[2] and box[3] + 0.6 * (box[1] - box[3]) < top < box[1] + 0.5 * (
                    box[1] - box[3]
                ):
                    return at
        return None

    def _is_fixed_width(self, start: int, line: str, width: float) -> bool:
        """True if narrow letters are as wide as the others. Most lines fail at the first letter that is measured."""
        is_narrow = line[0] in _NARROW_LETTERS
        if not line[0].isascii() or not (unlike := (_WIDE if is_narrow else _NARROW).search(line)):
            return False
        for at in (unlike.start(), len(line) // 2, len(line) - 1):
            if line[at] != " ":
                box = self.box(start + at)
                if abs((box[2] - box[0]) / width - 1) > _TOLERANCE:
                    return False
        return True

    def _is_mostly_proportional(self, start: int, line: str, width: float) -> bool:
        """True of prose that only starts with a word of code: many of its letters have another width."""
        boxes = self._boxes([start + at for at, letter in enumerate(line) if letter.isascii() and letter.isalpha()])
        widths = list(map(sub, boxes[2::4], boxes[0::4]))
        return sum(abs(each / width - 1) > _TOLERANCE for each in widths) > len(widths) / 3

    def _restore_spaces(self, start: int, line: str, left: float, width: float) -> tuple[str, float]:
        """Return a line of code with as many spaces as each gap holds, and the width of one letter."""
        if abs((self.box(start + len(line) - 1)[0] - left) / width - len(line) + 1) < 0.1:
            return line, width
        words = [
            (word[0], self.box(start + word.start())[0], self.box(start + word.end() - 1)[0])
            for word in _WORD.finditer(line)
        ]
        longest, first, last = max(words, key=lambda word: len(word[0]))
        pitch = max(width, (last - first) / max(1, len(longest) - 1))
        spaced = words[0][0]
        for (_, _, end), (word, begin, _) in pairwise(words):
            gap = (begin - end) / pitch - 1
            spaced += " " * (min(_MOST_SPACES, round(gap)) if gap > -1 else 1) + word
        if len(_WORD.findall(spaced)) < len(words) and self._is_mostly_proportional(start, line, width):
            return line, 0.0
        return spaced, pitch


def _drop_overprinted_word(runs: list[Run], said: str, left: float) -> None:
    """Take the last word off the runs if the next text starts with it, on top of it. Some printers repeat words so."""
    rest, _, word = (last := runs[-1]).text.rpartition(" ")
    if len(word) > 2 and said.startswith(word) and last.right - left < len(word) * last.size:
        last.text, last.right = rest, left - 0.25 * last.size
        if not rest:
            runs.pop()
