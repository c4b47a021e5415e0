"""The links of a text, and a file or an entity shown with its backlinks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lamina.core.layers.document import Document
from lamina.core.layers.graph.building import graph_of
from lamina.core.layers.graph.model import LISTS, Node
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.link_targets import link_targets_of, steps_of
from lamina.core.layers.notes.places import is_a_page
from lamina.core.messages import tr
from lamina.core.text.display import one_line
from lamina.core.text.editing import bullets
from lamina.core.text.links import links_in
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import join_lines
from lamina.core.text.wikilinks import PLAIN, wikilinks_in
from lamina.core.text.words import shorten
from lamina.tui.keys.notes import GRAPH
from lamina.tui.widgets.blocks import Block, Form
from lamina.tui.widgets.document_view import Reading

_QUOTED = 20
_PLAIN_KEYS = ("type", "sensitivity", "created", "description")
_ELSEWHERE = ("title", "name", "layer", "metadata")


def with_backlinks(memory: Memory, document: Document) -> Reading:
    """Return a document ready to show, with the files that link to it listed at its end."""
    graph, end = graph_of(memory), len(document.page.lines)
    node, extra = graph.of_file(document.name), []

    def add_section(title: str, blocks: list[Block]) -> None:
        extra.extend([Block(Form.BLANK, end, end, ""), Block(Form.LABEL, end, end, title), *blocks] if blocks else [])

    if node:
        add_section(tr("In the graph file"), [Block(Form.TEXT, end, end, line) for line in bullets(node.observations)])
        backlinks = []
        for edge in graph.arriving(node.id):
            label = one_line(" · ".join(filter(None, (graph.nodes[edge.source].title, kind_in_words(edge.kind)))))
            backlinks.append(Block(Form.TEXT, end, end, label, link=edge.path, link_line=edge.line))
        add_section(tr("Linked from"), backlinks)
    return Reading.of(document, extra)


def preview_reading(memory: Memory, document: Document) -> Reading:
    """Return a document for a small preview, with its backlinks, and a note's header cut to one line."""
    reading, page = with_backlinks(memory, document), document.page
    if page.body_start and is_a_page(document.file):
        said = [
            value if key in _PLAIN_KEYS else f"{key} {value}"
            for key, value in page.meta.items()
            if key not in _ELSEWHERE
        ]
        notices = [block for block in reading.formatted if block.stop == 0]
        rest = [block for block in reading.formatted if block.start >= page.body_start]
        brief = [Block(Form.QUIET, 0, page.body_start, shorten(one_line(" · ".join(said)), 300))] if said else []
        reading.formatted = [*notices, *brief, *rest]
        reading.headings = [index for index, block in enumerate(reading.formatted) if block.form is Form.HEADING]
    return reading


def reading_of(memory: Memory, node: Node) -> Reading:
    """Return the preview of a graph node: a file, an entity, or a note that is not written yet."""
    if node.file is None:
        places = [(edge.path, edge.line) for edge in graph_of(memory).touching(node.id)]
        return unwritten_note_page(memory, node.id, places, GRAPH.key("write"))
    if not node.is_entity:
        return preview_reading(memory, memory.read(node.file))
    return _reading_from_lines(
        [
            f"# {one_line(node.title)}",
            tr("{type}, in `{path}`", type=one_line(node.type), path=node.path),
            "",
            *bullets(node.observations),
        ]
    )


def unwritten_note_page(memory: Memory, name: str, places: Sequence[tuple[str, int]], key: str) -> Reading:
    """Return the page for a note that is not written yet, quoting the lines that link to it."""
    lines = [
        f"# {one_line(name)}",
        tr("There is no such note yet. **{key}** writes it.", key=key),
        "",
        tr("## Asked for in"),
    ]
    for path, line in places[:_QUOTED]:
        document = memory.find(path)
        said = "".join(document.page.lines[line - 1 : line]).strip(" -*>|") if document else ""
        where = document.path.name if document and document.file.private else path
        lines += [f"`{where}:{line}`", f"> {shorten(said, 300)}", ""]
    return _reading_from_lines(lines)


def _reading_from_lines(lines: list[str]) -> Reading:
    reading = Reading(Markdown(join_lines(lines)))
    reading.identity = lines[0]
    return reading


class ResolvedLink(NamedTuple):
    line: int
    kind: str
    node: Node


def links_of(memory: Memory, reading: Reading) -> Iterator[ResolvedLink]:
    """Yield each link of a text in line order, with the node that it leads to."""
    known, graph, source = (
        link_targets_of(memory),
        graph_of(memory),
        reading.document.file if reading.document else None,
    )
    entities = {steps_of(node.id): node for node in graph.nodes.values() if node.is_entity}
    ends = [
        (link.line, link.kind, known.resolve(link.target, source), link.target) for link in wikilinks_in(reading.page)
    ]
    ends += [(link.line, PLAIN, known.at(link.name, source), "") for link in links_in(reading.page) if source]
    for line, kind, file, target in sorted(ends, key=lambda end: end[0]):
        if file:
            yield ResolvedLink(
                line, kind, graph.of_file(file.name) or Node(file.name, memory.read(file).title, "", file)
            )
        elif target:
            yield ResolvedLink(line, kind, entities.get(steps_of(target)) or Node(target, target))


def kind_in_words(kind: str) -> str:
    return "" if kind in (PLAIN, LISTS) else kind.replace("_", " ")
