"""What the index holds of notes and links: `is:NAME` for each name of a note, and `to:NAME` for each link."""

from lamina.core.layers.document import Document
from lamina.core.layers.graph.memory_file import dumped, parse
from lamina.core.layers.notes.link_targets import other_names, steps_of
from lamina.core.layers.notes.places import is_a_page, is_an_index, is_own_index
from lamina.core.search.schema import IS, TO
from lamina.core.text.links import links_in
from lamina.core.text.wikilinks import wikilinks_in
from lamina.core.workspace.layer import Layer

_MOST_LINKS = 200
_LONGEST_PATH = 3


def link_terms(document: Document) -> list[str]:
    """An index links to everything, so its links say nothing."""
    is_note, page = is_a_page(document.file), document.page
    if document.layer is Layer.ARCHIVE or (is_note and is_an_index(document)) or not document.is_current:
        return []
    targets = [link.target for link in wikilinks_in(page)]
    targets += [link.name for link in links_in(page) if link.name.endswith(".md")] if is_note else []
    names = [steps_of(document.name)[-size:] for size in range(1, _LONGEST_PATH + 1)] if is_note else []
    names += map(steps_of, filter(None, other_names(document))) if is_note else ()
    terms = [_term(IS, name) for name in names]
    terms += [_term(TO, steps_of(target)) for target in targets[:_MOST_LINKS]]
    return list(dict.fromkeys(terms))


def searched_lines(document: Document) -> list[str]:
    """The file's lines, less what Lamina copied into it from the notes, which would compete with them."""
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


def _term(prefix: str, steps: tuple[str, ...]) -> str:
    return prefix + "".join("/".join([step for step in steps if step.strip(".")][-_LONGEST_PATH:]).split())
