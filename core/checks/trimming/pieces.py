"""The pieces of the rules that can be taken out of every session's start, the least needed first."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lamina.core.checks.rules_cost import Loaded, imported_path, loaded_rules, loaded_tokens
from lamina.core.checks.trimming.shape import Need, Shape, shape_of
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.marks import generated_lines
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import imports_of
from lamina.core.layers.status.current import status_in_use
from lamina.core.messages import to_translate
from lamina.core.text.header_edits import listed
from lamina.core.text.markdown import Kind, Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.text.words import plain
from lamina.core.workspace.layer import Layer

IMPORT = Shape(to_translate("import"), Need.UNCLEAR)
UNSCOPED = Shape(to_translate("no `paths`"), Need.FOR_SOME_PATHS)
_FEWEST_TOKENS, _FEWEST_LINES = 80, 5
_WORTH_SPLITTING = 1_200
# A path to a document is further reading, and does not say what code the text is about.
_PATH = regex(r"(?<![\w/.:@-])(?:\./)?(?!docs?/)(\w(?:[\w.-]{0,80}/){1,12}+)(?![\w.-]*\.md\b)")
_SCOPES_OF_OTHER_TOOLS = ("globs", "scope", "applyto")
_EVERY_FILE = ("*", "**", "**/*", "**/*.*")
_MENTIONS_OF_A_FOLDER, _SHARE_OF_MENTIONS = 3, 0.8


class Piece(NamedTuple):
    """Lines of a rules file, or a file that the rules import."""

    title: str
    document: Document
    """The rules file that has the lines, or the import."""
    start: int
    stop: int
    tokens: int
    shape: Shape
    imported: Document | None = None

    @property
    def is_a_whole_rule_file(self) -> bool:
        page = self.document.page
        rest = (*page.lines[page.body_start : self.start], *page.lines[self.stop :])
        is_all = not self.imported and all(line.startswith(("#", "<!--", "---")) or not line.strip() for line in rest)
        is_all = is_all and "paths" not in page.meta
        return is_all and self.document.name.startswith(".claude/rules/")


def pieces_of_the_rules(memory: Memory, name: str | None = None) -> list[Piece]:
    """Return the pieces of all the rules that load at start, or of one file: reference text first, rules last."""
    loaded = loaded_rules(memory)
    documents = [memory.find(name)] if name else [each.document for each in loaded if each.importer is None]
    pieces = [
        piece
        for document in documents
        if document and _can_be_trimmed(memory, document)
        for piece in (*_sections(memory, document), *_imports(memory, document, loaded))
        if piece.tokens >= _FEWEST_TOKENS or piece.stop - piece.start >= _FEWEST_LINES
    ]
    return sorted(pieces, key=lambda piece: (piece.shape.need, -piece.tokens))


def likely_paths(memory: Memory, piece: Piece) -> str:
    """Return the globs that a piece's file states, or one for the folder that nearly all its paths are in, or ""."""
    if piece.shape is UNSCOPED:
        return _intended_scope(piece.document)
    text = "\n".join(piece.document.page.lines[piece.start : piece.stop])
    named = [folder for folder in _PATH.findall(text) if _is_a_folder(memory, folder.partition("/")[0])]
    counts = Counter(folder[: at + 1] for folder in named for at, letter in enumerate(folder) if letter == "/")
    enough = max(_MENTIONS_OF_A_FOLDER, _SHARE_OF_MENTIONS * len(named))
    shared = [folder for folder, count in counts.items() if count >= enough and _is_a_folder(memory, folder)]
    return f"{max(shared, key=len)}**" if shared else ""


def _intended_scope(document: Document) -> str:
    """Return the globs that a rule file has under a key that Claude Code ignores, such as Cursor's `globs`."""
    meta = document.page.meta
    stated = next((value for key in _SCOPES_OF_OTHER_TOOLS if "*" in (value := meta.get(key, ""))), "")
    is_for_all = meta.get("alwaysapply", "").lower() == "true" or any(each in _EVERY_FILE for each in listed(stated))
    return "" if is_for_all else stated


@once
def _is_a_folder(memory: Memory, name: str) -> bool:
    return "../" not in name and name != ".." and os.path.isdir(memory.root / name)


def _can_be_trimmed(memory: Memory, document: Document) -> bool:
    """False for a tagged file, since the new files would lack its tag, and for one that is not the project's own."""
    return document.layer is Layer.RULES and document in memory.open_documents(Layer.RULES)


def _sections(memory: Memory, document: Document) -> Iterator[Piece]:
    page, status = document.page, status_in_use(memory)
    fixed = generated_lines(page) | document.withheld
    if status and status.document is document:
        fixed |= set(range(status.start, status.stop))
    top = page.main_sections
    titled = next((each for each in page.sections[:1] if each not in top), None)
    opening = titled.body if titled else page.body_start
    is_one_piece = document.name.startswith(".claude/rules/") and not fixed and "paths" not in page.meta
    is_unscoped = is_one_piece and bool(_intended_scope(document))
    if is_unscoped or (is_one_piece and loaded_tokens(page) < 2 * _WORTH_SPLITTING):
        spans = [(document.title, opening, len(page.lines))]
    else:
        spans = [(document.title, opening, top[0].start if top else len(page.lines)), *_split(page, top, fixed)]
    for title, start, stop in spans:
        start, stop = _without_margins(page, start, min([stop, *(at for at in fixed if at >= start)]))
        if start < stop:
            shape = UNSCOPED if is_unscoped else shape_of(page, start, stop)
            if is_one_piece and len(spans) == 1 and shape.need is Need.REFERENCE:  # a rule, told in examples
                shape = shape._replace(need=Need.UNCLEAR)
            yield Piece(plain(title), document, start, stop, loaded_tokens(page, start, stop), shape)


def _split(page: Markdown, sections: Sequence[Section], fixed: set[int]) -> Iterator[tuple[str, int, int]]:
    """Yield each section's title and body. A large one comes as its subsections, if they differ in kind."""
    for section in sections:
        inner: list[Section] = []
        for each in page.sections_in(section.body, section.stop):
            if not inner or each.start >= inner[-1].stop:
                inner.append(each)
        needs = {shape_of(page, each.body, each.stop).need for each in inner}
        is_reference = Need.STANDING not in needs and shape_of(page, section.body, section.stop).need is Need.REFERENCE
        is_large = loaded_tokens(page, section.body, section.stop) > _WORTH_SPLITTING
        is_mixed = is_large and len(needs) > 1 and not is_reference
        if inner and (is_mixed or not fixed.isdisjoint(range(section.start, section.stop))):
            yield section.title, section.body, section.own_stop
            yield from _split(page, inner, fixed)
        else:
            yield section.title, section.body, section.stop


def _without_margins(page: Markdown, start: int, stop: int) -> tuple[int, int]:
    """Leave out blank lines and comments at both ends: a comment there may be another tool's marker."""
    while start < stop and (page.kinds[start] is Kind.COMMENT or not page.lines[start].strip()):
        start += 1
    while (stop := page.content_stop(start, stop)) > start and page.kinds[stop - 1] is Kind.COMMENT:
        stop -= 1
    return start, stop


def _imports(memory: Memory, document: Document, loaded: Sequence[Loaded]) -> Iterator[Piece]:
    """Yield a piece for each file that this one imports, with the cost of what that imports in turn."""

    def tokens_with_imports(each: Loaded) -> int:
        return each.tokens + sum(tokens_with_imports(other) for other in loaded if other.importer is each.document)

    for each in (each for each in loaded if each.importer is document):
        file = each.document
        line = next(at for at, name in imports_of(document) if imported_path(document, name) == file.path)
        need = shape_of(file.page, 0, len(file.page.lines)).need
        if file.layer in (Layer.STATUS, Layer.LEARNINGS, Layer.PERSONAL):  # these are of use only when read unasked
            need = max(need, Need.UNCLEAR)
        shape = IMPORT._replace(need=need if file.is_prose else Need.REFERENCE)
        yield Piece(f"@{file.name}", document, line - 1, line, tokens_with_imports(each), shape, file)
