"""From a page's printed lines to Markdown: paragraphs, headings, and code with its indentation."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from lamina.core.convert.converted import fenced
from lamina.core.convert.pdfs.geometry import Box

_PARAGRAPH_GAP = 1.25
_HEADING_SIZE = 1.18
_LONGEST_HEADING = 100
_LONGEST_CODE_LINE = 300
_DEEPEST = 60
_FULL_LINE = 30
_OPENS_A_BLOCK = re.compile(
    r"(?:(?:async )?def \w+\(.*|class \w+(?:\(.*\))?|for \S.* in .+|(?:if|while) .*[=<>(\[_].*|try):$|.*[)=] ?\{$"
)
_MARKUP = re.compile(r"#|```|~~~|<!--|(?:-{3,}|={3,})$")
_LEADERS = re.compile(r"(?: ?\.){5,} ?")
_BREAK = re.compile("-?[\x02\ufffe\xad](.?)")
# A TeX font without a map to Unicode gives its ligatures as control characters.
_LIGATURES = dict(
    zip("\x0b\x0c\x0e\x0f\x1b\x1c\x1d\x1e\x1f", ("ff", "fi", "ffi", "ffl", "ff", "fi", "fl", "ffi", "ffl"), strict=True)
)
_LIGATURE = re.compile(f"[{''.join(_LIGATURES)}](?:(?=[a-zá-ú])|(?<=[a-z]{{2}}.))")
UNREADABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ue000-\uf8ff\ud800-\udfff\ufffd\uffff]")
"""Characters that stand for a symbol which the font does not name."""
_BULLET = re.compile(f"^{UNREADABLE.pattern}(?= |$)")
_TIDY = str.maketrans(
    {
        **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
        **{0xA0: " ", 0xF020: " ", 0xF0B7: "•", 0xF0A7: "•"},
    }
)
_UNTIDY = re.compile(f"[\\xa0\\xad\\u0300-\\u036f\\ufb00-\\ufb06\\ufffe]|{UNREADABLE.pattern}")


class PrintedLine(NamedTuple):
    """One line of a PDF page, with its position and size."""

    text: str
    x: float
    y: float
    height: float
    pitch: float
    """The width of each letter in a fixed-width font; otherwise 0."""
    lead: int = 0
    """How many spaces were printed before it."""
    number: str = ""
    """The line number in the margin beside a line of code."""


class Block(NamedTuple):
    """Finished Markdown, such as a table, and the part of the page that it stands for."""

    markdown: str
    box: Box


def page_as_markdown(lines: Sequence[PrintedLine], inserts: Sequence[Block]) -> str:
    """Turn a page's printed lines into Markdown paragraphs, headings and code, with the inserts in their places."""
    heights = sorted(line.height for line in lines if not line.pitch and len(line.text) > _FULL_LINE)
    heights = heights or sorted(line.height for line in lines if not line.pitch)
    steps = sorted(step for above, line in pairwise(lines) if (step := above.y - line.y) > 2)
    size, step = heights[len(heights) // 2] if heights else 0, steps[len(steps) // 3] if steps else 0
    blocks: list[str] = []
    done = 0
    places = sorted((_place_of(insert.box, lines), -insert.box.top, insert.markdown) for insert in inserts)
    for place, _, markdown in (*places, (len(lines), 0, "")):
        stretch, done = lines[done:place], place
        for is_code, run in groupby(zip(which_lines_are_code(stretch), stretch, strict=True), lambda pair: pair[0]):
            members = [line for _, line in run]
            blocks += [_as_fenced_code(members)] if is_code else _paragraphs_and_headings(members, size, step)
        blocks.append(markdown)
    return "\n\n".join(filter(None, blocks))


def _place_of(box: Box, lines: Sequence[PrintedLine]) -> int:
    """Return how many lines come before something: it follows the nearest line above it."""
    above = [(line.y, -place) for place, line in enumerate(lines, 1) if line.y > box.top - 2 and line.x < box.right]
    return -min(above)[1] if above else 0


def which_lines_are_code(lines: Sequence[PrintedLine]) -> list[bool]:
    """Say of each line whether it is code, by its font or by the lines around it."""
    marks = [bool(line.pitch) or not line.text.strip("{}()[]; ") for line in lines]
    margin = None
    for at, line in enumerate(lines):
        # Slides often set code in an ordinary font. It then shows by what opens a block and what stands under it.
        if margin is not None and (line.x > margin + 1 or line.text.startswith(("}", "else", "elif ", "except"))):
            marks[at] = True
        elif not line.pitch and at + 1 < len(lines) and lines[at + 1].x > line.x + 1 and _opens_a_code_block(line.text):
            marks[at], margin = True, line.x
        else:
            margin = None
    # A line such as `}` has too few letters to measure, and a comment may be in another font.
    marks.append(False)  # stands for the line before the first, and after the last
    for at in (*range(len(lines)), *reversed(range(len(lines)))) if any(marks) else ():
        if not marks[at] and (marks[at - 1] or marks[at + 1]):
            marks[at] = _continues_code(lines[at], [lines[near] for near in (at - 1, at + 1) if marks[near]])
    return marks[:-1]


def _opens_a_code_block(text: str) -> bool:
    return len(text) <= _LONGEST_CODE_LINE and bool(_OPENS_A_BLOCK.match(text))


def _continues_code(line: PrintedLine, code: list[PrintedLine]) -> bool:
    """True if a line in an unknown font belongs to the lines of code next to it."""
    if len(code) == 2 and line.x > min(each.x for each in code) + 1 and code[0].y - code[1].y < 3 * code[0].height:
        return True
    if line.x < min(each.x for each in code) - 8 * max(each.pitch for each in code) - 1:
        return False
    if all(abs(each.y - line.y) > 2.5 * each.height for each in code):
        return False
    same_size = any(abs(each.height - line.height) < 0.02 * each.height for each in code if each.pitch)
    is_a_fragment = same_size and len(line.text) < 12 and (line.text[-1] != "." or not line.text.strip("."))
    return is_a_fragment or line.text.startswith(("#", "//"))


def _as_fenced_code(lines: list[PrintedLine]) -> str:
    """Return lines as fenced code, with the indentation and blank lines that their positions show."""
    margin = min(line.x for line in lines)
    pitch = max(line.pitch for line in lines)
    if not pitch:  # four spaces for the smallest step
        pitch = min((line.x - margin for line in lines if line.x > margin + 1), default=4) / 4
    rows, gutter = [], max(len(line.number) for line in lines)
    for above, line in pairwise([lines[0], *lines]):
        if above.y - line.y > 1.7 * max(line.height, above.height):
            rows.append("")
        text = line.text if line.pitch else line.text.replace("<mark>", "").replace("</mark>", "")
        number = f"{line.number:>{gutter}} " if gutter else ""
        rows.append(number + " " * min(_DEEPEST, round((line.x - margin) / pitch)) + clean_text(text))
    return fenced("\n".join(rows))


def _paragraphs_and_headings(lines: list[PrintedLine], size: float, step: float) -> Iterator[str]:
    paragraph: list[str] = []
    above, margin = None, math.inf
    for line in lines:
        text = clean_text(line.text)
        if ". . ." in text or "....." in text:
            text = _LEADERS.sub(" … ", text)
        is_a_heading = (
            line.height > _HEADING_SIZE * size and len(text) <= _LONGEST_HEADING and _looks_like_a_title(text)
        )
        gap = abs(above.y - line.y) - step * _PARAGRAPH_GAP if above else 0
        if paragraph and above and (is_a_heading or (gap > 0 and gap > step * _count_hyphen_breaks(above.text))):
            yield "\n".join(paragraph)
            paragraph = []
        if is_a_heading:
            yield f"### {text}"
        elif text.startswith(("•", "▪", "◦", "▶", "●")):
            margin = min(margin, line.x)
            paragraph.append(f"{'  ' if line.x > margin + line.height / 2 else ''}- {text[1:].lstrip()}")
        elif text:
            text = escaped(text)
            paragraph.append(" " * min(line.lead, _DEEPEST) + text if line.lead > 1 else text)
        above = line
    if paragraph:
        yield "\n".join(paragraph)


def escaped(line: str) -> str:
    """Return a line of a page's text so that it cannot pass for a heading, a fence or a comment."""
    return f"\\{line}" if _MARKUP.match(line) else line


def _count_hyphen_breaks(text: str) -> int:
    """Count the hyphenated line breaks in a text. At each, pdfium has joined two printed lines."""
    return text.count("\ufffe") + text.count("\x02")


def _looks_like_a_title(text: str) -> bool:
    return (
        len(text) > 2 and (text[0].isdigit() or (text[0].isalpha() and not text[0].islower())) and text[-1] not in ".,;"
    )


def _rejoin_hyphenated(match: re.Match[str]) -> str:
    """Rejoin a word split at a line's end. A real hyphen stays, as does one before a capital or in an address."""
    is_an_address = "/" in match.string[: match.start()].rpartition(" ")[2]
    is_one_word = match[0][0] != "-" and match[1].islower() and not is_an_address
    return match[1] if is_one_word else f"-{match[1]}"


def clean_text(text: str) -> str:
    """Rejoin hyphenated words, attach accents, expand ligatures, and put `�` for what cannot be read."""
    if (text.isascii() and text.isprintable()) or not _UNTIDY.search(text):
        return text
    text = _BREAK.sub(_rejoin_hyphenated, text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    text = _LIGATURE.sub(lambda match: _LIGATURES[match[0]], text).translate(_TIDY)
    return unicodedata.normalize("NFC", UNREADABLE.sub("\ufffd", _BULLET.sub("•", text)))
