"""Makes the index's rows from files, exchanges and commits. A search that has nothing to index does not load it."""

import zlib
from collections.abc import Callable, Collection, Iterator
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING

import tantivy

from lamina.core.layers.document import Document
from lamina.core.layers.graph.memory_file import dumped, parse
from lamina.core.layers.notes.link_targets import other_names, steps_of
from lamina.core.layers.notes.places import is_a_page, is_an_index, is_own_index
from lamina.core.privacy.credentials import mask
from lamina.core.search.abbreviations import names_of, pairs_in
from lamina.core.search.analysis import for_stemming, prepare_for_tokenizer
from lamina.core.search.layer_weights import Standing, standing_of, standing_of_file
from lamina.core.search.passages import Passage, passages, slice_exchange
from lamina.core.search.rows import digest, encodable, exchange_unit
from lamina.core.search.schema import EVERY_ROW, IS, OPENING, PAIRS, TO, WEIGHT_SCALE
from lamina.core.search.searched_layers import SESSION_PREFIX, Beside, SearchedLayer
from lamina.core.text.dates.parse import find_date, parse_moment
from lamina.core.text.language import detect, looks_spanish
from lamina.core.text.links import links_in
from lamina.core.text.regex import regex
from lamina.core.text.wikilinks import wikilinks_in
from lamina.core.workspace.layer import Layer, MemoryFile

if TYPE_CHECKING:
    from lamina.core.sessions.model import Exchange

_LANGUAGE_SAMPLE = 2_000
_SPANISH_LETTER = regex("[áíóúñ¿¡]|[aiou]\u0301|n\u0303")
_MOST_LINKS = 200
_LONGEST_PATH = 3
_LONGEST_SUBJECT = 120


def file_rows(
    document: Document,
    corrections: Collection[int],
    last_changed: Callable[[MemoryFile], date],
    *,
    is_a_doc: bool = False,
) -> Iterator[tantivy.Document]:
    """Yield an index row for each passage of a file, with credentials masked. The first also has names and links."""
    page, title, path = document.page, encodable(mask(document.title)).replace("\t", " "), encodable(document.name)
    masked = mask("\n".join(searched_lines(document)))
    unit, of_file = digest(path.encode()), standing_of_file(document, is_a_doc=is_a_doc)
    layer = Beside.DOCS if is_a_doc else document.layer
    of_most = detect(masked[:_LANGUAGE_SAMPLE]) or ("es" if _SPANISH_LETTER.search(masked[:_LANGUAGE_SAMPLE]) else "en")
    stated = find_date(document.name[-60:] if not document.file.outside else "") or document.stated_date
    of_the_file = stated or last_changed(document.file)
    cut = list(passages(page, masked.split("\n") if page.lines else [])) or [Passage(1, "", title)]
    for position, passage in enumerate(cut):
        own_heading = passage.text.lstrip("# \t").startswith(passage.heading)
        searched = prepare_for_tokenizer(
            passage.text if own_heading else f"{passage.heading}\n{passage.text}", for_index=True
        )
        standing, day = standing_of(passage, of_file, corrections), passage.day or stated
        is_spanish = looks_spanish(passage.text) or (of_most == "es" and " the " not in passage.text)
        language = "es" if is_spanish else "en"
        row = _new_row(path, unit, passage.line, passage.text, searched, language)
        _add_metadata(row, layer, standing, day, day or of_the_file, f"{title}\t{passage.heading}", position)
        if position == 0:
            folder = document.path.parent.name if document.path.stem == "SKILL" else ""
            name = prepare_for_tokenizer(f"{title} {encodable(document.path.stem)} {encodable(folder)}", for_index=True)
            row.add_text("words", name)
            if not is_a_doc and (terms := link_terms(document)):
                row.add_text("links", encodable(" ".join(term for term in terms if mask(term) == term)))
            row.add_text("name", for_stemming(name, of_most))
            for field, each in zip(PAIRS, names_of(path, title), strict=True):
                row.add_text(field, " ".join(pairs_in(each)))
        yield row


def exchange_rows(session_id: str, number: int, exchange: "Exchange") -> Iterator[tantivy.Document]:
    """Yield an exchange's index rows: numbered slices of its text, so that a hit can rejoin it word for word."""
    text, path, unit = exchange.text, SESSION_PREFIX + session_id, exchange_unit(session_id, number)
    language = "es" if looks_spanish(text) else "en"
    day = moment.date() if (moment := exchange.moment) else None
    # The same exchange in a resumed or forked session has the same key.
    about = f"{number}\t{exchange.line}\t{exchange.time}\t{exchange.id}/{zlib.crc32(exchange.prompt.encode())}"
    for position, piece in enumerate(slice_exchange(text)):
        searched = piece if position else f"{piece}\n{' '.join(exchange.files[:20])}"
        row = _new_row(path, unit, position, piece, prepare_for_tokenizer(searched, for_index=True), language)
        _add_metadata(row, Layer.SESSIONS, Standing.TALK, day, day or date.min, about, position)
        yield row


def commit_rows(name: str, time: str, message: str) -> Iterator[tantivy.Document]:
    """Yield a commit message's index rows, with credentials masked, as numbered slices."""
    text, unit = mask(message), digest(name.encode())
    language = "es" if looks_spanish(text) else "en"
    day = moment.astimezone().date() if (moment := parse_moment(time)) else None
    subject = text.partition("\n")[0][:_LONGEST_SUBJECT].replace("\t", " ")
    for position, piece in enumerate(slice_exchange(text)):
        row = _new_row(name, unit, position, piece, prepare_for_tokenizer(piece, for_index=True), language)
        _add_metadata(row, Beside.COMMITS, Standing.COMMIT, day, day or date.min, f"{subject}\t{time}", position)
        yield row


def _new_row(path: str, unit: int, line: int, shown: str, searched: str, language: str) -> tantivy.Document:
    row, content = tantivy.Document(), shown.encode("utf-8", "replace")
    row.add_text("path", path)
    row.add_text("words", searched)
    row.add_text("stems", for_stemming(searched, language))
    row.add_bytes("text", content)
    row.add_unsigned("line", line)
    row.add_unsigned("unit", unit)
    row.add_unsigned("digest", digest(content))
    return row


def _add_metadata(
    row: tantivy.Document,
    layer: SearchedLayer,
    standing: Standing,
    stated: date | None,
    day: date,
    about: str,
    position: int,
) -> None:
    """Add a row's marks, day and weight. Only a `stated` date is ranked on; `day`, for filters, may be git's."""
    marks, kind, weight = _metadata_for(layer, standing, stated)
    row.add_text("marks", marks if position else f"{marks} {OPENING}")
    row.add_bytes("about", (kind + about).encode("utf-8", "replace"))
    row.add_unsigned("day", day.toordinal())
    row.add_float("weight", weight)


@lru_cache(maxsize=256)
def _metadata_for(layer: SearchedLayer, standing: Standing, day: date | None) -> tuple[str, str, float]:
    """Return the marks, the start of `about` and the weight for rows of this layer, standing and date."""
    dates = f" {day} {day:%Y-%m} {day:--%m-%d} {day:--%m}" if day else ""
    return (
        f"{EVERY_ROW} {layer} {standing.name}{dates}",
        f"{layer}\t{standing.name}\t",
        2 ** (standing.value * WEIGHT_SCALE) - 2,
    )


def link_terms(document: Document) -> list[str]:
    """Return index terms for a note's names and a file's links. An index page gets none: it links to everything."""
    is_note, page = is_a_page(document.file), document.page
    if document.layer is Layer.ARCHIVE or (is_note and is_an_index(document)) or not document.is_current:
        return []
    targets = [link.target for link in wikilinks_in(page)]
    targets += [link.name for link in links_in(page) if link.name.endswith(".md")] if is_note else []
    names = [steps_of(document.name)[-size:] for size in range(1, _LONGEST_PATH + 1)] if is_note else []
    names += map(steps_of, filter(None, other_names(document))) if is_note else ()
    terms = [_link_term(IS, name) for name in names]
    terms += [_link_term(TO, steps_of(target)) for target in targets[:_MOST_LINKS]]
    return list(dict.fromkeys(terms))


def searched_lines(document: Document) -> list[str]:
    """Return a file's lines, blanking what Lamina copied into it from the notes, which would compete with them."""
    lines = document.page.lines
    if document.layer is not Layer.NOTES:
        return lines
    if is_own_index(document):
        return ["" if line.startswith(("- [", "- …", "<!-- lamina:")) else line for line in lines]
    if is_a_page(document.file):
        return lines
    contents = parse(lines)
    copied = {each.line: "" for each in set(contents.relations) - set(contents.added_relations)}
    for each in (each for each in contents.entities if each.source):
        copied[each.line] = dumped(each._replace(source=None, exported=()).record) if each.added else ""
    return [copied.get(number, line) for number, line in enumerate(lines, 1)]


def _link_term(prefix: str, steps: tuple[str, ...]) -> str:
    return prefix + "".join("/".join([step for step in steps if step.strip(".")][-_LONGEST_PATH:]).split())
