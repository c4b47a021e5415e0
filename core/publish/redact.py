"""Taking out of a public file all that names one that is not: links, index lines, titles, paths and folders."""

import posixpath
import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from lamina.core.publish.private_names import PrivateNames
from lamina.core.text.markdown import BULLET, Kind, Markdown
from lamina.core.text.regex import regex
from lamina.core.text.splice import lines_with_ends

LEFT_OUT = "(unpublished)"
_MARK = "\ue000"
"""Stands for what was taken out, until it is known what becomes of its line."""

_LABEL = r"(?:[^\[\]]|\[[^\[\]]*+\]){0,1000}+"
_WIKILINK = regex(r"!?\[\[([^\[\]]{1,400})\]\]")
_LINKS = (
    regex(rf"""!?\[{_LABEL}\]\(\s*+<?((?:[^()<>\n]|\([^()\n]*\))*?)(?!(?<=\s)\s)>?(?:\s++["'(][^\n]*?["')])?\s*+\)"""),
    regex(r"""(?is)<a\s(?:(?!<a\s)[^>])*?href\s*=\s*["']?([^"'\s>]+)[^>]*>(?:.{0,1000}?</a>)?"""),
    regex(r"""(?i)<\w++\s(?:(?!<\w++\s)[^>])*?src\s*=\s*["']?([^"'\s>]+)[^>]*>"""),
    regex(r"(?<!\S)@((?:[\w.~-]+/)*[\w.-]+\.md)\b"),
)
_DEFINITION = regex(r"(?m)^ {0,3}\[([^\]^][^\]]*)\]:[ \t]*<?([^\s>]+)>?(?:[ \t]+[\"'(].*)?[ \t]*(?=\r?$)")
_ON_THE_WEB = regex(r"(?i)(?!file:|obsidian:|vscode:)(?:[a-z][\w+.-]+:|//|www\.)")
_REST_OF_A_PATH = regex(rf"(?:(?<![\w.~%:/-])(?:[\w.~%:-]*+/)++)?{_MARK}(?:/[\w.%{_MARK}-]*)*(?:\.\w{{1,8}}\b)?")
_CODE_SPAN = regex(r"(?<!`)(`++)(?:(?!\1).)++\1")
_LEADS_ITS_LINE = regex(
    rf"(?:\s*(?:[-*+•]|\d+[.)])\s++(?:\[.\]\s++)?|\s*\||#+\s)[^\w{_MARK}|]*{_MARK}|[\W_]*{_MARK}[\W_]*$"
)
_KEY = regex(r"\s*[\w.-]+\s*:")
_FIXED_KEYS = regex(r"(?i)\s*(?:sensitivity|layer|type|created|status|doc_size)\s*:\s*+[\"']?[\w-]*[\"']?\s*$")
_POINTING_KEYS = regex(
    r"(?i)(\s*(?:supersedes|superseded.by|related|parent|see.also|depends.on|links?|source)\s*:)(.*)"
)
_INDEXES = ("index", "memory", "readme")


class RedactedText(NamedTuple):
    """A file's text after redaction."""

    text: str
    lines: list[int]
    """Those of the original that were changed or dropped, from 1."""


def redact_public_text(text: str, name: str, names: PrivateNames) -> RedactedText:
    """Redact a public file: take out every link to, and mention of, a file that is not published."""
    page, original = Markdown(text), lines_with_ends(text)
    marked = _without_links(original, page, posixpath.dirname(name), names)
    marked = _without_mentions(marked, page, names)
    touched = [index for index, line in enumerate(marked) if line != original[index]]
    is_index = posixpath.basename(name).partition(".")[0].lower() in _INDEXES
    dropped = _lines_to_drop(marked, touched, page, is_index)
    for index in touched:
        marked[index] = re.sub(f"{_MARK}+", LEFT_OUT, marked[index])
    kept = "".join(line for index, line in enumerate(marked) if index not in dropped)
    return RedactedText(kept, sorted(index + 1 for index in {*touched, *dropped} if original[index].strip()))


def _without_links(lines: list[str], page: Markdown, folder: str, names: PrivateNames) -> list[str]:
    """Blank each link to an unpublished file, label and all. In code, only what is surely a link counts."""
    text = "".join(lines)

    def blank_if_unpublished(match: re.Match[str], is_wiki: bool = False) -> str:
        target = match[match.lastindex or 0]
        if names.is_public_note(target) if is_wiki else _is_public_or_web_link(target, folder, names):
            return match[0]
        starts = _line_starts(match.string)
        index = bisect_right(starts, match.start()) - 1
        spans = () if index in page.long_lines else _CODE_SPAN.finditer(match.string, starts[index], starts[index + 1])
        in_code = page.is_fenced(index) or any(span.start() < match.start() < span.end() for span in spans)
        return match[0] if in_code and not names.is_hidden_note(target) else _blank_match(match)

    for label, target in _DEFINITION.findall(text):
        if not _is_public_or_web_link(target, folder, names) and re.search(r"[./]", target):
            uses = (
                rf"(?i)!?\[{_LABEL}\]\[{re.escape(label)}\]|(?<!\[)\[{re.escape(label)}\](?:\[\]|:.*[^\r\n]|(?![(\]]))"
            )
            text = re.sub(uses, _blank_match, text)
    text = _WIKILINK.sub(lambda match: blank_if_unpublished(match, True), text)
    for link in _LINKS:
        text = link.sub(blank_if_unpublished, text)
    return lines_with_ends(text)


@lru_cache(maxsize=1)
def _line_starts(text: str) -> list[int]:
    return list(accumulate(map(len, lines_with_ends(text)), initial=0))


def _without_mentions(lines: list[str], page: Markdown, names: PrivateNames) -> list[str]:
    """Blank the titles, names and paths of unpublished files, in the header and in the text."""
    fixed: dict[int, str] = {}
    key = ""
    for index in (index for header in page.headers for index in range(header.start + 1, header.stop - 1)):
        line = lines[index]
        key = line if _KEY.match(line) else key
        if _FIXED_KEYS.match(line):
            fixed[index] = line
        elif _POINTING_KEYS.match(key):
            values = re.split(r"[,\[\]]", line.partition(":")[2] if line == key else line.strip().lstrip("-"))
            for value in (value.strip("\"' \t\r\n") for value in values):
                lines[index] = lines[index].replace(value, _MARK) if names.is_hidden_note(value) else lines[index]
    text = "".join(lines)
    if mentions := names.mentions_in(text):
        lines = lines_with_ends(mentions.sub(_blank_match, text))
    return [
        fixed.get(index) or (_REST_OF_A_PATH.sub(_MARK, line) if _MARK in line else line)
        for index, line in enumerate(lines)
    ]


def _lines_to_drop(lines: list[str], touched: list[int], page: Markdown, is_index: bool) -> set[int]:
    """Return the lines to remove whole: entries about unpublished files, and index sections that this empties."""
    dropped: set[int] = set()
    for index in touched:
        kind, line = page.kinds[index], lines[index]
        is_entry = _LEADS_ITS_LINE.match(line) or (is_index and (BULLET.match(line) or line.lstrip().startswith("|")))
        if kind is Kind.TEXT and (is_entry or (is_index and _has_no_adjacent_text(lines, index))):
            item = next(page.items(index), None) if BULLET.match(line) else None
            dropped.update(range(index, item.stop if item else index + 1))
    for section in reversed(page.sections if is_index and touched else []):
        body = [index for index in range(section.body, section.stop) if lines[index].strip()]
        is_emptied = body and dropped.issuperset(body)  # its heading may name their folder
        if section.level > 1 and (
            is_emptied or (_LEADS_ITS_LINE.match(lines[section.start]) and not _has_links(lines, body))
        ):
            dropped.update(range(section.start, section.stop))
    return dropped


def _has_no_adjacent_text(lines: list[str], index: int) -> bool:
    return not any(line.strip() for line in (*lines[max(0, index - 1) : index], *lines[index + 1 : index + 2]))


def _has_links(lines: list[str], indexes: list[int]) -> bool:
    return any("](" in lines[index] or "[[" in lines[index] for index in indexes)


def _is_public_or_web_link(target: str, folder: str, names: PrivateNames) -> bool:
    return bool(_ON_THE_WEB.match(target)) or names.is_public_path(target.strip(), folder)


def _blank_match(match: re.Match[str]) -> str:
    """Return the placeholder for a match, with its line ends, so that each line keeps its number."""
    return _MARK + "".join(end + _MARK for end in re.findall(r"\r\n|\r|\n", match[0]))
