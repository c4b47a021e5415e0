"""The links of a text, and a file or an entity shown with its backlinks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lamina.core.layers.document import Document
from lamina.core.layers.graph.building import graph_of
from lamina.core.layers.graph.model import LISTS, Node
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.link_targets import names, steps_of
from lamina.core.layers.notes.places import is_a_page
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
    graph, end = graph_of(memory), len(document.page.lines)
    node, extra = graph.of_file(document.name), []

    def add(title: str, blocks: list[Block]) -> None:
        extra.extend([Block(Form.BLANK, end, end, ""), Block(Form.LABEL, end, end, title), *blocks] if blocks else [])

    if node:
        add("In the graph file", [Block(Form.TEXT, end, end, line) for line in bullets(node.observations)])
        backlinks = [
            Block(
                Form.TEXT,
                end,
                end,
                one_line(" · ".join(filter(None, (graph.nodes[edge.source].title, kind_in_words(edge.kind))))),
                link=edge.path,
                link_line=edge.line,
            )
            for edge in graph.arriving(node.id)
        ]
        add("Linked from", backlinks)
    return Reading.of(document, extra)


def previewed(memory: Memory, document: Document) -> Reading:
    """A note's header is said in one line, which leaves a small preview room for the note."""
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
    if node.file is None:
        places = [(edge.path, edge.line) for edge in graph_of(memory).touching(node.id)]
        return wanted(memory, node.id, places, GRAPH.key("write"))
    if not node.is_entity:
        return previewed(memory, memory.read(node.file))
    return _made_up(
        [f"# {one_line(node.title)}", f"{one_line(node.type)}, in `{node.path}`", "", *bullets(node.observations)]
    )


def wanted(memory: Memory, name: str, places: Sequence[tuple[str, int]], key: str) -> Reading:
    lines = [f"# {one_line(name)}", f"There is no such note yet. **{key}** writes it.", "", "## Asked for in"]
    for path, line in places[:_QUOTED]:
        document = memory.find(path)
        said = "".join(document.page.lines[line - 1 : line]).strip(" -*>|") if document else ""
        where = document.path.name if document and document.file.private else path
        lines += [f"`{where}:{line}`", f"> {shorten(said, 300)}", ""]
    return _made_up(lines)


def _made_up(lines: list[str]) -> Reading:
    reading = Reading(Markdown(join_lines(lines)))
    reading.identity = lines[0]
    return reading


class ResolvedLink(NamedTuple):
    line: int
    kind: str
    node: Node


def links_of(memory: Memory, reading: Reading) -> Iterator[ResolvedLink]:
    known, graph, source = names(memory), graph_of(memory), reading.document.file if reading.document else None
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
