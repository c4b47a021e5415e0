"""The pieces of the memory that a model may be shown, each with an ID that changes with its text."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from lamina.core.checks.statements import Statement, statements_of
from lamina.core.drafting.exchanges import quotable_exchanges
from lamina.core.errors import UserError
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.journal.entries import JournalEntry, entries
from lamina.core.layers.lessons.model import Lesson
from lamina.core.layers.lessons.reading import lessons
from lamina.core.layers.memory import Memory
from lamina.core.layers.repeated_lines import level_repeated_in
from lamina.core.layers.sessions import restricted_files
from lamina.core.layers.skill import skill_path
from lamina.core.layers.status.current import current_status, log_sections
from lamina.core.privacy.credentials import mask
from lamina.core.review.candidates.from_journals import lessons_of, session_of
from lamina.core.review.candidates.model import Evidence, candidate_id
from lamina.core.search.searched_layers import COMMIT_PREFIX, SESSION_PREFIX
from lamina.core.sessions.library import Library, Listed
from lamina.core.text.heading_hints import Hint, hint_of
from lamina.core.text.headings import Topic
from lamina.core.text.words import end_of, keywords, shorten
from lamina.core.workspace import git
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.past_tags import with_hashed_name

_LAYERS = (Layer.LEARNINGS, Layer.RULES, Layer.FACTS, Layer.STATUS, Layer.JOURNAL, Layer.SKILL, Layer.NOTES)
_PASSING = (Hint.NEXT, Hint.DONE, Hint.SOLVED, Hint.ARCHIVE, Hint.GUIDE, Hint.REFERENCE)
_LESSON_CHARACTERS, _CHARACTERS = 1_500, 600
_MOST_PASSAGES, _RECENT_ENTRIES, _COMMITS, _SESSIONS, _EXCHANGES = 20_000, 5, 40, 40, 300


class SentPassage(NamedTuple):
    """A lesson, a sentence of a permanent layer, a line of the journal, an exchange or a commit."""

    kind: str
    """One of lesson, journal, session and commit, or the layer of a sentence."""
    evidence: Evidence
    text: str
    """As the model sees it: masked, on one line, and shortened."""
    under: str = ""
    statement: Statement | None = None
    """Set if it says how things are, so that a fix can take it out."""

    @property
    def id(self) -> str:
        return candidate_id(self.evidence.path, self.evidence.session, self.evidence.text, self.text)

    @property
    def is_permanent(self) -> bool:
        """True if it is in the rules, the facts or a skill."""
        return self.statement is not None and self.statement.document.layer in (Layer.RULES, Layer.FACTS, Layer.SKILL)


def all_passages(memory: Memory, *, with_imported_chats: bool) -> list[SentPassage]:
    """Return what Claude may read of the memory, the latest sessions and the latest commits."""
    listing = Library(memory.workspace).listing(limit=_SESSIONS)
    held = [each for each in listing if with_imported_chats or each.summary.origin == "claude-code"]
    found = [*_of_sessions(memory, held)][-_EXCHANGES:] + _of_commits(memory, "HEAD", _COMMITS)
    for file in (file for layer in _LAYERS for file in memory.files(layer)):
        found += _of_a_file(memory, memory.read(file)) if len(found) < _MOST_PASSAGES else []
    return list({each.id: each for each in found if len(keywords(each.text)) > 1}.values())


@once
def passages_at(memory: Memory, path: str) -> dict[str, SentPassage]:
    """Return, by ID, what a file, a session or a commit says now. One that is gone or restricted says nothing."""
    found: Iterable[SentPassage] = ()
    if path.startswith(COMMIT_PREFIX):
        found = _of_commits(memory, path.removeprefix(COMMIT_PREFIX), 1)
    elif path.startswith(SESSION_PREFIX):
        try:
            found = list(_of_sessions(memory, [Library(memory.workspace).find(path.removeprefix(SESSION_PREFIX))]))
        except UserError:
            return {}
    elif document := memory.find(path):
        found = _of_a_file(memory, document)
    return {each.id: each for each in found}


def _of_a_file(memory: Memory, document: Document) -> list[SentPassage]:
    if document.file.outside or document.layer not in _LAYERS or memory.for_claude(document, "") is None:
        return []
    if document.layer is Layer.JOURNAL:
        return [each for entry in _entries_by_file(memory).get(document, ()) for each in _of_an_entry(memory, entry)]
    if document.layer is Layer.SKILL and document.path != skill_path(memory):
        return []  # other skills are mostly installed, and not this project's memory
    found, own = [], _lessons_by_file(memory).get(document, ())
    lines = {line for lesson in own for line in range(lesson.line, lesson.stop + 1)}
    for lesson in (each for each in own if not each.is_closed):
        evidence = Evidence(document.name, lesson.line, lesson.rule, lesson.date, "", lesson.correction is not None)
        statement = Statement(document, lesson.rule, lesson.line - 1, lesson.line, lesson=lesson)
        found.append(SentPassage("lesson", evidence, _shown(memory, lesson.text, _LESSON_CHARACTERS), "", statement))
    # Text that was not read as a lesson goes too, so that a verdict does not depend on how a file is laid out.
    said = statements_of(memory, document.file)
    if document.layer is Layer.STATUS:
        is_live = document is current_status(memory) and not log_sections(document.page)
        said = tuple(each for each in said if is_live and hint_of(each.under) not in _PASSING)
    kind = "lesson" if document.layer is Layer.LEARNINGS else str(document.layer)
    return found + [
        SentPassage(kind, Evidence(document.name, e.line, e.text), _shown(memory, e.text), e.under, e)
        for e in said
        if e.line not in lines
    ]


@once
def _lessons_by_file(memory: Memory) -> dict[Document, list[Lesson]]:
    return {document: list(own) for document, own in groupby(lessons(memory), lambda each: each.document)}


@once
def _entries_by_file(memory: Memory) -> dict[Document, list[JournalEntry]]:
    found: dict[Document, list[JournalEntry]] = {}
    for entry in entries(memory):
        found.setdefault(entry.document, []).append(entry)
    return found


def _of_an_entry(memory: Memory, entry: JournalEntry) -> Iterator[SentPassage]:
    """Yield an entry's lessons and decisions, and of a recent one also its work, which may have overturned a fact."""
    is_recent = any(entry is each for each in entries(memory)[-_RECENT_ENTRIES:])
    items = [*entry.items[Topic.DECISIONS], *(entry.items[Topic.SHIPPED] if is_recent else ())]
    others = (Evidence(entry.document.name, i.start + 1, i.text, entry.date, session_of(entry)) for i in items)
    return (SentPassage("journal", each, _shown(memory, each.text)) for each in (*lessons_of(entry), *others))


def _of_sessions(memory: Memory, listing: list[Listed]) -> Iterator[SentPassage]:
    """Yield each prompt of these sessions with the end of its reply, oldest first."""
    library = Library(memory.workspace)
    sessions = (library.session(each) for each in reversed(listing) if not each.summary.is_scripted)
    for each in (each for each in quotable_exchanges(memory, sessions) if each.block.is_prompt):
        block = each.block
        prompt, reply = _shown(memory, block.prompt), end_of(mask("".join(block.replies[-1:])), _CHARACTERS)
        day = block.last_moment.date() if block.last_moment else None
        evidence = Evidence(f"{SESSION_PREFIX}{each.session}", each.number, prompt, day, each.session)
        yield SentPassage("session", evidence, f"User: {prompt} Claude: {' '.join(reply.split())}")


def _of_commits(memory: Memory, tip: str, most: int) -> list[SentPassage]:
    """Return the latest commits' subjects, except of those that changed a restricted file or repeat a line of one."""
    restricted, found = _restricted_names(memory), []
    for commit in git.commits(memory.root, limit=most, tip=tip):
        names = [*commit.files, *map(with_hashed_name, commit.files if restricted else ())]
        if restricted.isdisjoint(names) and not level_repeated_in(memory, commit.subject).is_restricted:
            text = _shown(memory, commit.subject)
            found.append(
                SentPassage("commit", Evidence(f"{COMMIT_PREFIX}{commit.sha}", 1, text, commit.time.date()), text)
            )
    return found


@once
def _restricted_names(memory: Memory) -> frozenset[str]:
    return frozenset(restricted_files(memory))


def _shown(memory: Memory, text: str, most: int = _CHARACTERS) -> str:
    return shorten(" ".join(mask(text[:20_000], memory.harmless).split()), most)
