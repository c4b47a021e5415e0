"""The notes that a hit links to, or is linked from. The index holds the links, so no file is read."""

from collections.abc import Iterator
from typing import NamedTuple

from tantivy import DocAddress, Occur, Query

from lamina.core.search.found import Found
from lamina.core.search.retrieval import mark_query, one_of
from lamina.core.search.schema import IS, OPENING, SCHEMA, TO
from lamina.core.search.shard import View
from lamina.core.workspace.layer import Layer

_EACH_WAY = 5
_NAMESAKES = 20


class _Linked(NamedTuple):
    """A note's opening row, with its link terms."""

    path: str
    terms: list[str]
    address: DocAddress


def related_to(found: Found) -> list[Found]:
    """Return the opening passages, unscored, of the notes that a match links to, then of those that link to it."""
    view = found.source.view
    if found.source.is_talk or found.source.is_beside or not view.starting("links", TO, 1):
        return []
    if (key := ("related", found.unit)) not in view.remembered:
        addresses = list(_linked_note_addresses(view, found.unit))
        view.remembered[key] = dict(zip(view.values("unit", addresses) if addresses else (), addresses, strict=True))
    return [Found(found.source, 0, unit, at) for unit, at in view.remembered[key].items() if unit != found.unit]


def _linked_note_addresses(view: View, unit: int) -> Iterator[DocAddress]:
    opening = [(Occur.Must, Query.term_query(SCHEMA, "unit", unit)), (Occur.Must, mark_query(OPENING))]
    for own in _newest_rows(view, Query.boolean_query(opening), 1):
        targets = (_resolve_link(view, term, own.path) for term in own.terms if term.startswith(TO))
        yield from [each.address for each in targets if each][:_EACH_WAY]
        names = (TO + term.removeprefix(IS) for term in own.terms if term.startswith(IS))
        calls = [term for term in names if view.count("links", term)]
        linking = [(Occur.Must, one_of("links", calls)), (Occur.Must, mark_query(Layer.NOTES))]
        for other in _newest_rows(view, Query.boolean_query(linking), _EACH_WAY) if calls else ():
            meant = (_resolve_link(view, term, other.path) for term in calls if term in other.terms)
            if any(each and each.path == own.path for each in meant):
                yield other.address


def _resolve_link(view: View, link: str, source: str) -> _Linked | None:
    """Return the note that a link names, if any. Of several with one name, take the nearest to `source`."""
    name = IS + link.removeprefix(TO)
    if (key := ("named", name)) not in view.remembered:
        view.remembered[key] = (
            _newest_rows(view, one_of("links", [name]), _NAMESAKES) if view.count("links", name) else []
        )
    named: list[_Linked] = view.remembered[key]
    if len(named) < 2:
        return next(iter(named), None)
    above = _folders_above(source)
    return max(named, key=lambda each: len(above & _folders_above(each.path)))


def _folders_above(path: str) -> set[str]:
    return {path[:at] for at, letter in enumerate(path) if letter == "/"}


def _newest_rows(view: View, query: Query, limit: int) -> list[_Linked]:
    """Return the rows that match a query, with their link terms, the newest first."""
    hits = view.searcher.search(query, limit, count=False, order_by_field="day").hits
    rows = ((view.searcher.doc(address).to_dict(), address) for _, address in hits)
    return [_Linked(row["path"][0], " ".join(row.get("links", ())).split(), address) for row, address in rows]
