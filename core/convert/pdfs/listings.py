"""Noticing code whose letters are spread out to fill columns, as LaTeX's listings package prints it.

In an ordinary font, the gaps inside its words cannot be told from spaces, and its underscores are lost.
"""

import re
from collections.abc import Iterable

from lamina.core.convert.pdfs.layout import PrintedLine

_SPREAD_BRACKET = re.compile(r"[(\[] [A-Za-z]|[A-Za-z] [)\]]|[A-Za-z]\(\S*\) ;$")
_SPLIT_WORD = re.compile(r"\b(?:i f|i n t|f o r|(?:[a-z] ){3}[a-z])\b")
_STATEMENT = re.compile(r"(?:[;{}]|\) ?:|[-−]>)$|\w ?[-−+]?= ?\w.*[)\]]$")
_FEWEST_LINES = 2
_LONGEST_LINE = 200


def has_spread_code(lines: Iterable[PrintedLine]) -> bool:
    """True if several lines read as statements, with spaces inside their words or brackets."""
    texts = (line.text for line in lines if not line.pitch and len(line.text) <= _LONGEST_LINE)
    spread = (text for text in texts if _SPREAD_BRACKET.search(text) or _SPLIT_WORD.search(text))
    return sum(bool(_STATEMENT.search(text)) for text in spread) >= _FEWEST_LINES
