"""Reads TOML, with a cause that a person can act on when it fails."""

import tomllib
from typing import Any

from lamina.core import limits
from lamina.core.messages import to_translate, tr
from lamina.core.text.regex import regex
from lamina.core.text.splice import join_lines, split_lines

_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
# tomllib's memory grows with the square of the number of parts in a key.
_DEEP_KEY = regex(rf"(?m)^[ \t\[]*+(?:{_PART}[ \t]*+\.[ \t]*+){{{limits.DATA_DEPTH}}}")
_AT_LINE = regex(r"at line (\d+)")
_PASTED = {
    "\xa0": to_translate("a no-break space"),
    "“": to_translate("curly quotes"),
    "”": to_translate("curly quotes"),
    "```": to_translate("a Markdown code fence"),
}


def parse_toml(text: str) -> dict[str, Any]:
    """Parse TOML with any line ends, or raise ValueError."""
    lines = split_lines(text)
    source = join_lines(lines)
    if _DEEP_KEY.search(source):
        raise ValueError(tr("a key is nested over {data_depth} levels deep", data_depth=limits.DATA_DEPTH))
    try:
        return tomllib.loads(source)
    except RecursionError:
        raise ValueError(tr("it is nested too deeply")) from None
    except tomllib.TOMLDecodeError as error:
        number = int(at[1]) if (at := _AT_LINE.search(str(error))) else len(lines)
        line = "".join(lines[number - 1 : number])
        if culprit := next((name for mark, name in _PASTED.items() if mark in line), None):
            raise ValueError(tr("{error}; that line has {culprit}", error=error, culprit=tr(culprit))) from None
        raise
