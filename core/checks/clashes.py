"""What the memory already says about something that is about to be stored."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from lamina.core.checks.compare import Relation, relation
from lamina.core.checks.statements import STATING, Statement, stated_in_the_status, statements, statements_of
from lamina.core.errors import Notice
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.pace import paced
from lamina.core.privacy.credentials import mask
from lamina.core.text.sentences import sentences
from lamina.core.text.words import fingerprint, fold, keywords, plain, shorten
from lamina.core.workspace.layer import Layer, MemoryFile

_NOTES_COMPARED = 30
_ORDER = ("contradiction", "duplicate", "similar")


class Clash(NamedTuple):
    """A stored statement that new text repeats, resembles or contradicts."""

    relation: Relation
    stored: Statement
    sentence: str
    """The part of the new text that it concerns."""

    @property
    def check(self) -> str:
        """The kind of clash: "duplicate", "similar" or "contradiction"."""
        return self.relation.check

    @property
    def notice(self) -> Notice:
        said = tr("“{text}”", text=shorten(plain(mask(self.stored.text)), 120))
        message = {
            "duplicate": tr("already says {said}", said=said),
            "similar": tr("says something similar, {said}: {reason}", said=said, reason=self.relation.reason),
            "contradiction": tr(
                "says {said}, which the new text contradicts with {reason}", said=said, reason=tr(self.relation.reason)
            ),
        }[self.check]
        return Notice(self.relation.check, self.stored.document.name, self.stored.line, message)


def find_clashes(
    memory: Memory,
    text: str,
    layer: Layer | None,
    *,
    restricted: bool = False,
    own_lessons: Collection[str] = (),
    within: Path | None = None,
) -> list[Clash]:
    """Return the stored statements that new text for `layer` repeats or contradicts, the most serious first.

    `own_lessons` are the keys of the lessons being promoted. With `within`, only that file is compared.
    """
    parts = sentences(text)
    found: dict[Statement, Clash] = {}
    for sentence in parts:
        for stored in _statements_sharing_words(memory, sentence):
            is_in_scope = stored.document.path == within if within else _is_in_scope(stored, layer, restricted)
            if is_in_scope and (related := _relation_to_stored(sentence, stored)):
                # A lesson or a status that says the same is the evidence for a permanent text, not its rival.
                is_passing = (stored.lesson and layer is not Layer.LEARNINGS) or stored.document.layer is Layer.STATUS
                is_evidence = is_passing and related.check != "contradiction"
                is_a_detail = related.check == "similar" and len(sentence) * 2 < len(text)
                if not is_evidence and not is_a_detail and not (stored.lesson and stored.lesson.key in own_lessons):
                    found.setdefault(stored, Clash(related, stored, sentence))
    clashes = sorted(found.values(), key=lambda clash: (_ORDER.index(clash.check), -clash.relation.overlap))
    if {clash.sentence for clash in clashes if clash.check == "duplicate"} == set(parts):
        return [clash for clash in clashes if clash.check != "similar"]
    partly = Relation("similar", tr("part of the new text says the same"), 1)
    return [clash._replace(relation=partly) if clash.check == "duplicate" else clash for clash in clashes]


def _relation_to_stored(sentence: str, stored: Statement) -> Relation | None:
    if fingerprint(sentence) == fingerprint(stored.text) and not stored.meaning.startswith("never "):
        return Relation("duplicate", tr("the same statement"), 1)
    return None if stored.is_an_example else relation(sentence, stored.meaning)


def _is_in_scope(stored: Statement, layer: Layer | None, restricted: bool) -> bool:
    """True if the statement may be compared: personal text only with personal, and restricted with restricted."""
    document = stored.document
    if document.sensitivity.is_restricted != restricted or (document.file.outside and not document.file.private):
        return False
    return (document.layer is Layer.PERSONAL) == (layer is Layer.PERSONAL)


def _statements_sharing_words(memory: Memory, sentence: str) -> list[Statement]:
    """Return the statements that have half of a sentence's keywords. Of the notes, only the likeliest are parsed."""
    own = keywords(sentence)
    notes = sorted(_folded_notes(memory), key=lambda note: (-sum(map(note[1].__contains__, own)), len(note[1])))
    known = [
        *statements(memory, tuple(layer for layer in STATING if layer is not Layer.NOTES)),
        *stated_in_the_status(memory),
        *(each for file, _ in notes[:_NOTES_COMPARED] for each in statements_of(memory, file)),
    ]
    return [each for each in known if 2 * len(own & keywords(each.meaning)) >= len(own) - 1]


@once
def _folded_notes(memory: Memory) -> list[tuple[MemoryFile, str]]:
    """Return each note's text to look for words in. The parsed notes, which take far more room, are not kept."""
    return [(file, fold(Document(file).page.text)) for file in paced(memory.files(Layer.NOTES))]
