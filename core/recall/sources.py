"""Gathers what can be recalled, as the privacy rules let Claude have it."""

from collections.abc import Iterator
from itertools import chain

from lamina.core.context.build import without_credentials
from lamina.core.context.loaded import loaded_by_claude_code
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.global_origins import has_a_restricted_origin, origins
from lamina.core.layers.lessons.reading import lessons, newest_distinct
from lamina.core.layers.memory import Memory
from lamina.core.layers.superseded import without_superseded
from lamina.core.pace import checkpoint, paced
from lamina.core.recall.model import GLOBAL_LESSON, LESSON, Recallable
from lamina.core.recall.phrases import is_among, phrases
from lamina.core.recall.pieces import Piece, global_pieces, is_loaded, pieces_besides_lessons
from lamina.core.text.display import printable
from lamina.core.text.words import count_words, fingerprint, plain, shorten
from lamina.core.workspace.layer import Layer

SOURCE_LAYERS = (Layer.LEARNINGS, Layer.FACTS, Layer.NOTES, Layer.JOURNAL, Layer.STATUS, Layer.SKILL, Layer.RULES)
_KEPT_BY_A_PERSON = (Layer.FACTS, Layer.SKILL, Layer.RULES)
_FEWEST_WORDS = 4
_TITLE_CHARACTERS = 120


def recallables(memory: Memory) -> list[Recallable]:
    """Return everything that Claude may be given, once each: no restricted or superseded text, and no credential."""
    found, seen = [], set[str]()
    known = origins(memory.workspace.homes)
    everywhere = (each for each in global_lessons(memory) if not has_a_restricted_origin(known, each.text))
    for each in paced([*_of_the_project(memory), *everywhere]):
        if seen.isdisjoint(keys := (each.key, fingerprint(each.text))):
            found.append(each)
            seen.update(keys)
    return found


def global_lessons(memory: Memory) -> list[Recallable]:
    """Return the global lessons, those that this project has too included."""
    return list(_released(memory, global_pieces(memory)))


def is_in_the_rules(memory: Memory, recallable: Recallable) -> bool:
    """True if Claude Code loads its file by itself, at the start or for some paths, or the same words at the start."""
    return is_loaded(memory, recallable.name) or is_among(recallable.text, _phrases_of_the_rules(memory))


@once
def _of_the_project(memory: Memory) -> list[Recallable]:
    return list(_released(memory, chain(_lessons(memory), pieces_besides_lessons(memory))))


@once
def _phrases_of_the_rules(memory: Memory) -> set[int]:
    loaded = filter(None, map(memory.find, loaded_by_claude_code(memory)))
    return {each for document in loaded for each in phrases(document.page.text)}


def _released(memory: Memory, pieces: Iterator[Piece]) -> Iterator[Recallable]:
    """Yield the pieces as Claude may have them."""
    for piece in pieces:
        checkpoint()
        document = piece.document
        if not document.is_current or memory.for_claude(document, "") is None:
            continue
        text, title = (_masked(memory, document, each) for each in (without_superseded(piece.text), piece.title))
        if count_words(text) >= _FEWEST_WORDS:
            is_kept = document.layer in _KEPT_BY_A_PERSON and not memory.is_only_read(document)
            yield Recallable(
                piece.key or fingerprint(text),
                piece.kind,
                title or shorten(plain(text[:1000]), _TITLE_CHARACTERS),
                text,
                document.name,
                piece.line,
                piece.stop,
                piece.day.isoformat() if piece.day else "",
                is_kept or piece.kind == GLOBAL_LESSON,
            )


def _masked(memory: Memory, document: Document, text: str) -> str:
    return printable(memory.for_claude(document, _masker(memory, document)(text)) or "") if text else ""


_masker = once(without_credentials)


def _lessons(memory: Memory) -> Iterator[Piece]:
    # A restricted twin must not hide a lesson that may be sent.
    allowed = [each for each in lessons(memory) if not each.document.sensitivity.is_restricted]
    for each in newest_distinct(allowed):
        if not each.is_archived:
            # A title that was cut short may end in half a credential, which nothing would know.
            rule, text = (_masked(memory, each.document, part) for part in (each.rule, each.text))
            title = each._replace(rule=rule, text=text).title
            yield Piece(LESSON, each.document, each.item, each.line, each.stop, title, each.key, each.date)
