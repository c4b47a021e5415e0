"""The three lists of the notes screen."""

import posixpath
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from rich.text import Text

from lamina.core.checks.budget import Meter
from lamina.core.layers.document import Document
from lamina.core.layers.graph.building import graph_of
from lamina.core.layers.graph.model import LISTS
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.index import current_indexes
from lamina.core.layers.notes.places import is_a_page, is_an_index, is_untagged, misplaced, shape_of, stated_tag
from lamina.core.layers.registry import registry
from lamina.core.layers.registry_sources import Registered
from lamina.core.limits import INDEX_BYTES, INDEX_LINES
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.notes.api import ToDo, to_dos
from lamina.core.privacy.credentials import mask
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.decoding import size_of
from lamina.core.text.display import one_line
from lamina.tui.keys.notes import NOTES
from lamina.tui.widgets import paint
from lamina.tui.widgets.rows import Row, hint

Item = Document | ToDo | Registered
_KIND_TITLES = {
    "skill": to_translate("Skills"),
    "tool": to_translate("Tools"),
    "persona": to_translate("Personas"),
    "note": to_translate("Notes"),
}


class Lists(NamedTuple):
    rows: tuple[list[Row[Item]], ...]
    labels: list[str]
    meter: Text


def notes_screen_lists(memory: Memory) -> Lists:
    """Build the rows and tab labels of the notes, the to-dos and the registry, and the index's gauge."""
    wanted, entries = to_dos(memory), registry(memory).entries
    pages = [memory.read(file) for file in memory.discovery.files if is_a_page(file)]
    counts = {
        tr("Notes"): sum(not is_an_index(page) for page in pages),
        tr("To do"): len(wanted),
        tr("Registry"): len(entries),
    }
    rows = (
        _note_rows(memory, pages)
        or [
            hint(
                tr("No notes yet. {} writes one, and {} imports a vector store's."), *map(NOTES.key, ("new", "import"))
            )
        ],
        [_to_do_row(each) for each in wanted] or [hint(tr("A [[link]] to a note that is not written yet shows here."))],
        _registry_rows(memory, entries) or [hint(tr("Skills, tools, personas and notes show here, each with its ID."))],
    )
    return Lists(
        rows, [f"{name} {count or ''}".strip() for name, count in counts.items()], _index_gauge_or_hint(memory)
    )


def identity(item: Item) -> object:
    """Return what identifies an item from one refresh to the next."""
    return item.name if isinstance(item, Document | ToDo) else (item.id, item.path)


def _note_rows(memory: Memory, pages: list[Document]) -> list[Row[Item]]:
    def folder_label(page: Document) -> str:
        return posixpath.dirname(shape_of(memory.workspace, page.file))

    graph, rows = graph_of(memory), list[Row[Item]]()
    pages.sort(key=lambda page: (folder_label(page), not is_an_index(page), page.title.casefold()))
    for name, own in groupby(pages, key=folder_label):
        rows.append(Row(paint.text((f"{one_line(name) or '.'}/", "subheading"))))
        for page in own:
            node = graph.of_file(page.name)
            links = sum(edge.kind != LISTS for edge in graph.touching(node.id)) if node else 0
            style = "muted" if is_an_index(page) or not page.is_current else ""
            title = paint.text(" ", (one_line(mask(page.title, memory.harmless)), style))
            rows.append(
                Row(title, page, paint.text(_tag_label(memory, page), (f" ⇄ {links}" if links else "", "muted")))
            )
    return rows


def _tag_label(memory: Memory, page: Document) -> tuple[str, str]:
    if misplaced(memory.workspace, page):
        return tr("⚠ {name}: {key} moves it", name=stated_tag(page).name, key=NOTES.key("retag")), "warning"
    if not page.is_current and not page.sensitivity.is_restricted:
        return one_line(page.page.meta["status"]).lower(), "muted"
    if is_untagged(page) and not page.file.private:
        return "" if is_an_index(page) else tr("untagged"), "muted"
    styles = {Sensitivity.INTERNAL: "", Sensitivity.PUBLIC: "success"}
    style = styles.get(page.sensitivity, "secondary")
    return page.sensitivity.name if style else "", style


def _to_do_row(wanted: ToDo) -> Row[Item]:
    why = (
        tr_count("{count:,} link", "{count:,} links", len(wanted.places)) if wanted.reason == "link" else wanted.reason
    )
    return Row(paint.text(("☐ ", "warning"), one_line(wanted.name)), wanted, paint.muted(why))


def _registry_rows(memory: Memory, entries: list[Registered]) -> list[Row[Item]]:
    known, rows = registry(memory), list[Row[Item]]()
    unknown = [each for each in known.citations if not known.find(each.id)]
    cited = Counter(known.find(each.id) for each in known.citations)
    if unknown:
        rows.append(Row(paint.text((tr("Cited, but no such ID; the doctor suggests the nearest"), "error"))))
    for each in unknown:
        entry = Registered(each.id, each.kind, each.document.name, each.line)
        rows.append(Row(paint.text((" ✗ ", "error"), one_line(each.id)), entry, paint.muted(each.key)))
    for kind, own in groupby(entries, key=lambda entry: entry.kind):
        rows.append(Row(paint.text((tr(_KIND_TITLES[kind]), "subheading"))))
        for entry in own:
            citations = paint.muted(tr("cited {cited}×", cited=cited[entry]) if cited[entry] else "")
            rows.append(Row(paint.text(" ", one_line(entry.id)), entry, citations))
    return rows


def _index_gauge_or_hint(memory: Memory) -> Text:
    indexes = {path: each for path, each in current_indexes(memory).items() if each[0]}
    if not indexes:
        return Text()
    written = {path: memory.at(path) for path in indexes}
    if any(document is None or document.page.text != indexes[path][0] for path, document in written.items()):
        effect = tr(" updates the index") if any(written.values()) else tr(" writes an index")
        return paint.text((NOTES.key("index"), "key"), (effect, "muted"))
    text, left_out = max(indexes.values(), key=lambda each: len(each[0]))
    meters = (Meter(text.count("\n"), INDEX_LINES, "lines"), Meter(size_of(text), INDEX_BYTES, "bytes"))
    label = tr("{number:,} not listed · index ", number=len(left_out)) if left_out else tr("index") + " "
    return paint.text((label, "muted"), paint.gauge(max(meters, key=lambda meter: meter.share)))
