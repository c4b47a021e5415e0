"""Finding what is ready to become permanent."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import unescape
from pathlib import Path
from typing import Literal, NamedTuple

from lamina.core.errors import UserError
from lamina.core.layers.document import Document
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.journal import Entry, entries
from lamina.core.layers.learnings import Lesson, lessons, split_tag
from lamina.core.layers.memory import Memory, once_per_memory
from lamina.core.layers.rules import rules_path
from lamina.core.layers.skill import skill_path
from lamina.core.text.editing import bullets
from lamina.core.text.headings import Topic
from lamina.core.text.words import counted, fingerprint, fold, words
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.records import REVIEW_RECORD, read_record

_RULES_TO_RECUR = 3
_RULES_AT_ONCE = 5


class Evidence(NamedTuple):
    path: str
    line: int
    text: str


class Candidate(NamedTuple):
    id: str
    reason: Literal["recurrence", "exercise"]
    rules: tuple[str, ...]
    target: str
    evidence: tuple[Evidence, ...]
    category: str = ""

    @property
    def text(self) -> str:
        return self.rules[0] if len(self.rules) == 1 else "\n".join(bullets(self.rules))

    @property
    def why(self) -> str:
        return counted(len(self.evidence), "rule") if self.reason == "recurrence" else "exercise"


def find_candidates(
    memory: Memory, session_lessons: Sequence[str] = (), journal: Path | None = None
) -> list[Candidate]:
    """`session_lessons` are those of an entry that is about to be written to `journal`."""
    found: list[Candidate] = []
    if active_exercise(memory):
        name = memory.workspace.name_of(journal) if journal else ""
        evidence = [Evidence(name, 1, text) for text in session_lessons]
        evidence += [
            Evidence(entry.document.name, item.start + 1, item.text)
            for entry in reversed(entries_of_the_exercise(memory))
            if not entry.document.sensitivity.is_restricted
            for item in entry.items[Topic.LEARNED]
        ]
        found += _from_the_exercise(memory, evidence)
    spoken_for = {fingerprint(rule) for candidate in found for rule in candidate.rules}
    return [*found, *_recurring(memory, spoken_for)]


def candidate_named(candidates: list[Candidate], name: str) -> Candidate:
    matching = [candidate for candidate in candidates if name and candidate.id.startswith(name)]
    if len(matching) != 1:
        problem = "More than one candidate starts with" if matching else "No candidate is called"
        raise UserError(f"{problem} {name!r}.", hint="`lamina review` lists them.")
    return matching[0]


def entries_of_the_exercise(memory: Memory) -> list[Entry]:
    exercise = active_exercise(memory)
    if exercise is None:
        return []
    loaded = exercise.loaded.replace(microsecond=0)
    return [
        entry
        for entry in entries(memory)
        if (entry.written >= loaded if entry.written else entry.date is not None and entry.date >= loaded.date())
    ]


def _from_the_exercise(memory: Memory, evidence: list[Evidence]) -> Iterator[Candidate]:
    by_lesson: dict[str, list[Evidence]] = defaultdict(list)
    for each in evidence:
        by_lesson[fingerprint(split_tag(each.text)[1])].append(each)
    for key, seen in by_lesson.items():
        category, text = split_tag(seen[0].text)
        if not _is_settled(memory, text):
            target = memory.workspace.name_of(skill_path(memory))
            yield Candidate(_id("exercise", key), "exercise", (text,), target, tuple(seen), category or "")


def _recurring(memory: Memory, spoken_for: set[str]) -> Iterator[Candidate]:
    by_file: dict[Document, dict[str, Lesson]] = defaultdict(dict)
    for lesson in lessons(memory):
        if not lesson.document.sensitivity.is_restricted:
            by_file[lesson.document].setdefault(lesson.key, lesson)
    for document, distinct in by_file.items():
        for group in _by_subject(list(distinct.values())):
            waiting = [each for each in group if each.key not in spoken_for and not _is_settled(memory, each.text)]
            if chosen := waiting[-_RULES_AT_ONCE:]:
                yield Candidate(
                    _id(document.name, *(lesson.key for lesson in chosen)),
                    "recurrence",
                    tuple(lesson.text for lesson in chosen),
                    memory.workspace.name_of(rules_path(memory)),
                    tuple(Evidence(document.name, lesson.line, lesson.text) for lesson in group),
                    chosen[-1].category,
                )


def _by_subject(distinct: list[Lesson]) -> list[list[Lesson]]:
    """A file's rules recur together, unless it is one list for many categories, each with rules enough."""
    by_category: dict[str, list[Lesson]] = defaultdict(list)
    for lesson in distinct:
        by_category[lesson.category.casefold()].append(lesson)
    groups = [group for group in by_category.values() if len(group) >= _RULES_TO_RECUR]
    return groups or ([distinct] if len(distinct) >= _RULES_TO_RECUR else [])


def _is_settled(memory: Memory, text: str) -> bool:
    """Whether a lesson was accepted or rejected, or a permanent layer already states it."""
    if (key := fingerprint(text)) in _reviewed(memory):
        return True
    # Comparing every item of a long skill would delay the first paint, and most files lack the words anyway.
    telltale = max(words(text), key=len, default="")
    return any(key in _stated(document) for document, folded in _permanent(memory) if telltale in folded)


@once_per_memory
def _reviewed(memory: Memory) -> frozenset[str]:
    try:
        record = read_record(memory.workspace, REVIEW_RECORD)
    except UserError:
        record = {}  # reported when the next verdict is recorded
    lists = (record[name] for name in ("accepted", "rejected") if isinstance(record.get(name), list))
    return frozenset(str(key) for keys in lists for key in keys)


@once_per_memory
def _permanent(memory: Memory) -> list[tuple[Document, str]]:
    skill = memory.find(memory.workspace.name_of(skill_path(memory)))
    documents = (*memory.own_documents(Layer.RULES), *memory.own_documents(Layer.FACTS), *filter(None, [skill]))
    return [(document, fold(unescape(document.page.text))) for document in documents]


@lru_cache(maxsize=256)
def _stated(document: Document) -> frozenset[str]:
    return frozenset(fingerprint(text) for text in (document.title, *(item.text for item in document.page.items())))


def _id(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "replace")).hexdigest()[:8]
