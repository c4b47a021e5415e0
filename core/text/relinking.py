"""Keeps references right when files get new names."""

import posixpath
import re
import unicodedata
from collections.abc import Mapping
from urllib.parse import unquote

from lamina.core.text.regex import regex

# People write `[a](My notes (2).md)`, though Markdown wants it escaped.
_REFERENCE = regex(
    r"\]\(<(?P<wrapped>[^<>\n#]+)|\]\((?P<link>(?:[^()\n#\"]|\([^()\n]*\))+?)(?<!\s)(?=\s*[#)]|\s+[\"'])"
    r"|(?<!`)`(?P<code>[^`\n]+)`(?!`)"
    r"|^ {0,3}\[[^\]\n]+\]: *<?(?P<defined>[^\n<>#\"]+?)(?=>|#|(?<!\s)(?:\s+\"|\s*$))"
    r"|\[\[(?P<wiki>[^\[\]|#\n]+)",
    re.MULTILINE,
)


def relink(text: str, old_place: str, new_place: str, renamed: Mapping[str, str], *, only_links: bool = False) -> str:
    """Return a file's text with its references updated for renamed files and for its own move.

    All names start at one folder. With `only_links`, names in code and in running text stay: an exercise may be about
    reading `input.txt`.
    """
    names = {_to_nfc(old): new for old, new in renamed.items() if old != new}
    old_folder, new_folder = posixpath.dirname(old_place), posixpath.dirname(new_place) or "."
    stems = {_file_stem(old): _file_stem(new) for old, new in names.items()}

    def rewrite_reference(match: re.Match[str]) -> str:
        kind = match.lastgroup or ""
        written = _to_nfc(unquote(match[kind].strip()).replace("\\(", "(").replace("\\)", ")"))
        beside = posixpath.normpath(posixpath.join(_to_nfc(old_folder), written))
        if only_links and kind in ("code", "wiki"):
            new = None
        elif written.endswith("/") and beside in names:
            new = f"{posixpath.relpath(names[beside], new_folder)}/"
        elif kind == "wiki":
            new = stems.get(written)
        elif beside in names:
            new = posixpath.relpath(names[beside], new_folder)
        else:
            new = names.get(written.removeprefix("./"))
        start, stop = (at - match.start() for at in match.span(kind))
        return match[0][:start] + new + match[0][stop:] if new else match[0]

    text = _REFERENCE.sub(rewrite_reference, text) if names else text
    for old, new in () if only_links else renamed.items():  # a path in running text
        if "/" in old and old != new and old in text:
            text = re.sub(rf"(?<![\w/.-]){re.escape(old)}(?![\w/-]|\.\w)", new.replace("\\", r"\\"), text)
    return text


def _to_nfc(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _file_stem(name: str) -> str:
    return posixpath.splitext(posixpath.basename(name))[0]
