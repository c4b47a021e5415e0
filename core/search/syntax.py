"""Taking filters and quoted phrases out of a query. No input is a syntax error."""

import re
from datetime import date
from fnmatch import fnmatchcase
from typing import NamedTuple

from lamina.core import clock, limits
from lamina.core.messages import tr
from lamina.core.search.analysis import terms
from lamina.core.search.searched_layers import SEARCHED_LAYERS, SearchedLayer
from lamina.core.text.regex import regex
from lamina.core.text.words import fold

_FILTER = regex(r'(?i)"[^"]*"|(?<!\S)(layer|since|before|path):(?:"([^"]*)"?|(\S*))')
_QUOTED = regex(r'"([^"]+)"')
_CURLY_QUOTES = str.maketrans("“”„«»", '"""""')


class Filters(NamedTuple):
    """A query's `layer:`, `since:`, `before:` and `path:` filters."""

    layers: frozenset[SearchedLayer] | None = None
    since: date | None = None
    before: date | None = None
    paths: tuple[str, ...] = ()

    def within(self, layer: SearchedLayer | None) -> "Filters":
        """Return the filters narrowed to one layer, if one is given."""
        if layer is None:
            return self
        return self._replace(layers=frozenset({layer} if self.layers is None else self.layers & {layer}))

    def has_path(self, name: str) -> bool:
        """True if a `path:` filter matches the name, as any part of it or as a pattern with `*` and `?`."""
        name = fold(name)
        return any(part in name or ({"*", "?"} & set(part) and fnmatchcase(name, f"*{part}")) for part in self.paths)


class Request(NamedTuple):
    """A query as typed, split into its text, quoted phrases and filters."""

    typed: str
    text: str
    """Without the filters."""
    phrases: tuple[str, ...]
    filters: Filters
    remarks: tuple[str, ...]
    """About what was left out: the end of a long query, or a filter that was not understood and is not all there is."""


def parse(typed: str) -> Request:
    """Split a typed query into text, quoted phrases and filters, with remarks on anything left out."""
    is_cut = len(typed) > limits.QUERY_CHARACTERS
    typed = typed[: limits.QUERY_CHARACTERS].encode("utf-8", "replace").decode()
    filters, remarks = Filters(), []

    def take_filter(match: re.Match[str]) -> str:
        """Record one `key:value` filter, and return the text to leave in its place."""
        nonlocal filters
        if match[1] is None:
            return match[0]
        key, value = match[1].lower(), match[2] or match[3]
        if value and (narrowed := _with_filter(filters, key, value)) is None:
            remarks.append(
                tr("layer: takes a layer's name, not “{value}”.", value=value)
                if key == "layer"
                else tr("{key}: takes a date, as 2026-03-01 or 2w, not “{value}”.", key=key, value=value)
            )
            return match[0] if match[0] == typed.strip() else " "
        filters = narrowed if value and narrowed else filters
        return " "

    text = typed.translate(_CURLY_QUOTES)
    text = _FILTER.sub(take_filter, text) if ":" in text else text
    if len(text) > limits.QUERY_WORDS and len(terms(text)) > limits.QUERY_WORDS:
        remarks.append(
            tr("The query has over {query_words} words; only that many are searched.", query_words=limits.QUERY_WORDS)
        )
    elif is_cut:
        remarks.append(
            tr(
                "The query has over {query_characters:,} characters; only that many are searched.",
                query_characters=limits.QUERY_CHARACTERS,
            )
        )
    return Request(typed, text, tuple(_QUOTED.findall(text)) if '"' in text else (), filters, tuple(remarks))


def _with_filter(filters: Filters, key: str, value: str) -> Filters | None:
    """Return the filters with one more, or None if its value is not understood."""
    if key == "path":
        return filters._replace(paths=(*filters.paths, fold(value).replace("\\", "/").removeprefix("./")))
    if key == "layer":
        # The start of a name will do, so that the hits stay put while it is typed.
        named = [
            {layer for layer in SEARCHED_LAYERS if layer.startswith(name)} for name in value.lower().split(",") if name
        ]
        return filters._replace(layers=frozenset(filters.layers or ()).union(*named)) if named and all(named) else None
    from lamina.core.text.dates.periods import first_day

    day = first_day(value, clock.today())
    return None if day is None else filters._replace(since=day) if key == "since" else filters._replace(before=day)
