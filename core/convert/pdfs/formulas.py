"""Knowing when a page's maths cannot be trusted as lines of text."""

import re
from collections.abc import Sequence
from itertools import pairwise

from lamina.core.convert.pdfs.geometry import Box, Run
from lamina.core.convert.pdfs.page import Page

_MATHS_FONT = re.compile(
    r"math|cmmi|cmb?sy|cmex|ms[ab]m|symbol|mt-?extra|mtmi|mtsy|[tp]x(?:mi|sy|ex)|euclid|eu[fsr]m|rsfs"
)
# Tall brackets and large operators, and alphabets whose letters come out as plain ones.
_UNWRITABLE_FONT = re.compile(r"cmex|mathex|[tp]xex|mt-?extra|msbm|eu[fs]m|rsfs|esint|dsrom|bbm")
# These have no Latin letters. One from them stands for another sign: `≠` may come out as `6=`, and `α` as `a`.
_MISREAD = (
    (re.compile(r"cmb?sy|mathsymbols|[tp]xsy|msam"), re.compile(r"[!-)0-9:;?-Z^-z]")),
    (re.compile("^symbol"), re.compile("[A-Za-z]")),
)
_TWO_STOREYS = re.compile("[∑∏∐∫-∳√∛⋀-⋃⨀-⨆\u239b-\u23b7\u0338\u20d0-\u20ef¯ˆ]")
_NOT_MATHS = re.compile(r"[\s.,·•∙■-◿✓-➿∗*†‡§¶©®<>{}\\|/→⇒−\-\uf0b7\uf0a7\uf02d]")
_HEAVY = 12
_LONGEST_TERM = 6
_WORD = re.compile(r"[^\W\d]{3,}")
_FEWEST_WORDS = 4


def has_doubtful_maths(page: Page, rows: Sequence[Sequence[Run]]) -> bool:
    """True if a page has much maths, or any that takes more than a line: a fraction, a root, a sum or a matrix."""
    runs = page.runs
    if any(line.is_stacked for line, _ in page.lines) or _TWO_STOREYS.search("".join(run.text for run in runs)):
        return True
    if _is_shuffled(page, rows):
        return True
    fonts = {run.font for run in runs}
    if any(map(_UNWRITABLE_FONT.search, fonts)):
        return True
    maths = set(filter(_MATHS_FONT.search, fonts))
    signs = [(run.font, _NOT_MATHS.sub("", run.text)) for run in runs if run.font in maths]
    if sum(len(text) for _, text in signs) >= _HEAVY:
        return True
    if any(name.search(font) and letter.search(text) for font, text in signs for name, letter in _MISREAD):
        return True
    bars = (rule for rule in page.shapes.across if rule.width < page.box.width * 0.6)
    return any(_is_over_text(bar, runs) for bar in bars if not any(bar.touches(rule, 2) for rule in page.shapes.down))


def _is_shuffled(page: Page, rows: Sequence[Sequence[Run]]) -> bool:
    """True if signs that stand side by side were read apart. Some equation editors print one kind after another."""
    if all(len(row) == 1 for row in rows):
        return False
    line_of = {run.start: place for place, (line, _) in enumerate(page.lines) for run in line.runs}
    return any(
        run.left - last.right < 0.5 * run.size
        and line_of[last.start] != line_of[run.start]
        and min(len(last.text), len(run.text)) < _LONGEST_TERM
        and (last is not row[0] or any(map(str.isalnum, last.text)))  # a bullet may be printed at any time
        for row in rows
        for last, run in pairwise(row)
    )


def _is_over_text(bar: Box, runs: Sequence[Run]) -> bool:
    """True if text fits right under a rule, centred or with more above it, as in a fraction or a mean."""
    under = [run for run in runs if 0.4 * run.size < bar.top - run.y < 1.25 * run.size]
    under = [run for run in under if run.left < bar.right - 1 and bar.left + 1 < run.right]
    if not under:
        return False
    before, after = min(run.left for run in under) - bar.left, bar.right - max(run.right for run in under)
    if min(before, after) < -2:  # a bar over one letter of a run is nearer to it than the underline of the line above
        return bar.width < 2 * under[0].size and bar.bottom - under[0].y < 0.85 * under[0].size
    over = [run for run in runs if 0.2 * run.size < run.y - bar.top < 0.9 * run.size]
    over = [run for run in over if bar.left - 2 < run.left < run.right < bar.right + 2]
    if sum(len(_WORD.findall(run.text)) for run in under) < _FEWEST_WORDS:
        return _is_centred(under, bar) or bool(over)
    # Above a sentence, a rule is a divider or an underline, unless it is set like a fraction of words.
    level = (run for run in runs if abs(run.middle - bar.top) < 0.4 * run.size)
    is_in_a_line = any(0 < max(bar.left - run.right, run.left - bar.right) < 1.5 * run.size for run in level)
    return is_in_a_line or (bool(over) and _is_centred(over, bar) and _is_centred(under, bar))


def _is_centred(runs: Sequence[Run], bar: Box) -> bool:
    before, after = min(run.left for run in runs) - bar.left, bar.right - max(run.right for run in runs)
    return abs(before - after) < 0.4 * runs[0].size
