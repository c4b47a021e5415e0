"""What the memory already says about something that is about to be stored."""

from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from lamina.core.checks.compare.relation import Relation, keywords_of, relation, subject_of
from lamina.core.checks.compare.terms import sentences
from lamina.core.checks.statements import Statement, stated_in_the_status, statements
from lamina.core.errors import Notice
from lamina.core.layers.caching import once
from lamina.core.layers.memory import Memory
from lamina.core.privacy.credentials import mask
from lamina.core.text.words import fingerprint, plain, shorten
from lamina.core.workspace.layer import Layer

_COMPARED = 200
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
        said = f"“{shorten(plain(mask(self.stored.text)), 120)}”"
        message = {
            "duplicate": f"already says {said}",
            "similar": f"says something similar, {said}: {self.relation.reason}",
            "contradiction": f"says {said}, which the new text contradicts with {self.relation.reason}",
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
    partly = Relation("similar", "part of the new text says the same", 1)
    return [clash._replace(relation=partly) if clash.check == "duplicate" else clash for clash in clashes]


def _relation_to_stored(sentence: str, stored: Statement) -> Relation | None:
    if fingerprint(sentence) == fingerprint(stored.text) and not stored.meaning.startswith("never "):
        return Relation("duplicate", "the same statement", 1)
    return None if stored.is_an_example else relation(sentence, stored.meaning)


def _is_in_scope(stored: Statement, layer: Layer | None, restricted: bool) -> bool:
    """True if the statement may be compared: personal text only with personal, and restricted with restricted."""
    document = stored.document
    if document.sensitivity.is_restricted != restricted or (document.file.outside and not document.file.private):
        return False
    return (document.layer is Layer.PERSONAL) == (layer is Layer.PERSONAL)


def _statements_sharing_words(memory: Memory, sentence: str) -> list[Statement]:
    known, postings = _all_statements(memory), _statement_indexes_by_word(memory)
    shared: Counter[int] = Counter()
    for word in _lookup_keys(sentence):
        for index in postings.get(word, ()):
            shared[index] += 1 + 100 // len(postings[word])
    return [known[index] for index, _ in shared.most_common(_COMPARED)]


@once
def _all_statements(memory: Memory) -> list[Statement]:
    return [*statements(memory), *stated_in_the_status(memory)]


@once
def _statement_indexes_by_word(memory: Memory) -> dict[str, list[int]]:
    postings: dict[str, list[int]] = defaultdict(list)
    for index, statement in enumerate(_all_statements(memory)):
        for word in _lookup_keys(statement.text):
            postings[word].append(index)
    return postings


def _lookup_keys(sentence: str) -> list[str]:
    return sorted({*keywords_of(sentence), *subject_of(sentence), fingerprint(sentence)})
