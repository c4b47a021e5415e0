"""Adds or removes one value in a JSON text, leaving every other character as it was."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from lamina.core.text.regex import regex
from lamina.core.text.splice import line_end

Route = Sequence[str | int]
"""The keys and indexes that lead from the top to a value."""

_SPACE = regex(r"[ \t\r\n]*")
_INDENT = regex(r"\n([ \t]+)\S")
_decode = json.JSONDecoder().raw_decode


class _Child(NamedTuple):
    name: str | int
    start: int
    value: int
    stop: int


def with_value(text: str, route: Route, value: object, key: str | None = None) -> str:
    """Append to the array at `route`, or under `key` to the object there, in the layout of its neighbours."""
    opening = _offset_of_value(text, route)
    children, closing = _children(text, opening)
    indent = _INDENT.search(text)
    step, end = indent[1] if indent else "  ", line_end(text)
    label = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
    if children:
        gap = text[len(text[: children[-1].start].rstrip()) : children[-1].start]
        start, stop, before, after = children[-1].stop, children[-1].stop, f",{gap or ' '}", ""
    else:
        line = text[text.rfind("\n", 0, opening) + 1 :]
        margin = end + line[: len(line) - len(line.lstrip(" \t"))]
        gap, after = (margin + step, margin) if indent or not route else ("", "")
        start, stop, before = opening + 1, closing, gap
    written = json.dumps(value, ensure_ascii=False, indent=step if "\n" in gap else None)
    margin = end + gap.rpartition("\n")[2]
    return text[:start] + before + label + written.replace("\n", margin) + after + text[stop:]


def with_other_value(text: str, route: Route, value: object) -> str:
    """Replace the value at `route`, where it stands."""
    start = _offset_of_value(text, route)
    return text[:start] + json.dumps(value, ensure_ascii=False) + text[json.JSONDecoder().raw_decode(text, start)[1] :]


def without_value(text: str, route: Route) -> str:
    """Remove the value at `route` from a JSON text."""
    opening = _offset_of_value(text, route[:-1])
    children, closing = _children(text, opening)
    at = _index_of_child(children, route[-1])
    if len(children) == 1:
        return text[: opening + 1] + text[closing:]
    if at:
        return text[: children[at - 1].stop] + text[children[at].stop :]
    return text[: children[0].start] + text[children[1].start :]


def _offset_of_value(text: str, route: Route) -> int:
    """Return the offset of the value at `route`."""
    at = _skip_whitespace(text, 0)
    for name in route:
        children, _ = _children(text, at)
        at = children[_index_of_child(children, name)].value
    return at


def _index_of_child(children: list[_Child], name: str | int) -> int:
    """Return the index of the child with this name. Of a repeated key it is the last, which parsers take."""
    return max(index for index, child in enumerate(children) if child.name == name)


def _children(text: str, opening: int) -> tuple[list[_Child], int]:
    """Return what a JSON object or array holds, and the offset where it closes."""
    children: list[_Child] = []
    at = _skip_whitespace(text, opening + 1)
    while text[at] not in "]}":
        name: str | int = len(children)
        value = at
        if text[opening] == "{":
            name, after_key = _decode(text, at)
            value = _skip_whitespace(text, _skip_whitespace(text, after_key) + 1)
        children.append(_Child(name, at, value, _decode(text, value)[1]))
        at = _skip_whitespace(text, children[-1].stop)
        at = _skip_whitespace(text, at + 1) if text[at] == "," else at
    return children, at


def _skip_whitespace(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at
