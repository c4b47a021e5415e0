"""What each part of the context would say if there were no budget."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from lamina.core import clock
from lamina.core.context.chunk import BACKGROUND, DETAIL, LISTED_ONLY, SECONDARY, Chunk, document_chunks
from lamina.core.context.loaded import chat_rules, promoted_keys
from lamina.core.context.status import Need, only_for_resuming, ordered_chunks
from lamina.core.layers.document import Document
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.graph.memory_file import graph_files
from lamina.core.layers.journal.entries import entries
from lamina.core.layers.lessons.model import Lesson
from lamina.core.layers.lessons.reading import lessons, newest_distinct
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import title_repeats_the_text
from lamina.core.layers.notes.index import current_indexes
from lamina.core.layers.notes.places import is_a_page, is_an_index, notes
from lamina.core.layers.rules import project_md_document
from lamina.core.layers.status.current import Status, status_documents, status_in_use
from lamina.core.layers.superseded import without_superseded
from lamina.core.text.dates.parse import days_ago, find_date
from lamina.core.text.editing import bullets
from lamina.core.text.headings import Topic
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import join_lines
from lamina.core.text.tokens import estimate
from lamina.core.text.words import counted, shorten
from lamina.core.workspace.ages import commits_since
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.patterns import is_of_a_memory_bank
from lamina.core.workspace.status_choice import companion_of

LESSONS = "corrections"
_STILL_CURRENT = timedelta(7)
_SUBJECTS, _STEPS_OF_ANOTHER = 4, 6
_SHORT_LESSON_TOKENS, _SHORT_NOTE_BYTES, _FEW_NOTES = 80, 800, 12


@dataclass(frozen=True)
class ContextPart:
    """One section of the context, and how to get its text."""

    key: str
    title: str
    share: int
    """Its weight in the budget. What it does not need goes to the others."""
    chunks: Callable[[Memory, bool], Iterator[Chunk]]
    """Takes the memory, and whether the context is for Claude Code."""


def _project_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    # Claude Code loads the rules by itself; a chat has no other way to get them.
    status = status_in_use(memory)
    for document in dict.fromkeys(
        filter(None, [project_md_document(memory), *([] if for_code else chat_rules(memory))])
    ):
        elsewhere = range(status.start, status.stop) if status and status.document is document else ()
        yield from (
            each._replace(rank=SECONDARY * for_code)
            for each in _without_its_lessons(memory, document, document_chunks(document))
            if each.line - 1 not in elsewhere
        )


def _status_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    """Yield the status's age, then its text by need. From other live files come only the open items."""
    if (status := status_in_use(memory)) is None:
        return
    document = status.document
    own = list(_without_its_lessons(memory, document, iter(ordered_chunks(document, status.start, status.stop))))
    yield from [Chunk(document, _age_of(memory, status), rank=0.5, is_lamina_speaking=True)] if own else ()
    companion = memory.find(other.name) if (other := companion_of(memory.discovery.statuses)) else None
    files = dict.fromkeys([*status_documents(memory), *([companion] if companion else [])])
    has_steps = any(each.need == Need.NEXT for each in own)
    others = [
        chunk
        for each in files
        if each is not document and each.layer is not Layer.JOURNAL
        for chunk in _beside(memory, status, each, each is companion, for_code and has_steps)
    ]
    urgent = next((at for at, each in enumerate(own) if each.need > Need.PROBLEMS), len(own))
    steps, rest = ([each for each in others if (each.need <= Need.PROBLEMS) is wanted] for wanted in (True, False))
    # What the last session left open goes first, however long the list that it was added to.
    last = [
        entry.items for entry in entries(memory)[-1:] if entry.stamp and not entry.document.sensitivity.is_restricted
    ]
    newest = tuple(item.text for items in last for item in (*items[Topic.NEXT], *items[Topic.UNCLEAR]))
    own = [each._replace(rank=-1) if each.text.endswith(newest) and each.need < Need.DONE else each for each in own]
    own = only_for_resuming(own) if for_code else own
    rest = [each._replace(rank=LISTED_ONLY) if for_code else each for each in rest]
    yield from (*own[:urgent], *steps, *own[urgent:], *rest)


def _beside(memory: Memory, status: Status, other: Document, is_live: bool, briefly: bool) -> Iterator[Chunk]:
    """Yield another status file. It is sent only if it is live, or as recent and beside it, as in a memory bank."""
    day = next((each.day for each in memory.discovery.statuses if each.name == other.name), date.min)
    is_beside = other.path.parent == status.document.path.parent and not find_date(other.name)
    if not (is_live or is_beside) or day < status.day - _STILL_CURRENT:
        yield Chunk(other, other.page.text, rank=LISTED_ONLY, need=Need.PAST)
        return
    chunks = _without_its_lessons(memory, other, iter(ordered_chunks(other, 0, len(other.page.lines))))
    for position, chunk in enumerate(chunks):
        rank = chunk.rank + 2.1 if chunk.rank <= Need.PROBLEMS else max(chunk.rank, Need.DONE)
        is_spare = briefly and (position >= _STEPS_OF_ANOTHER or rank >= Need.DONE)
        yield chunk._replace(
            rank=LISTED_ONLY if is_spare else rank, above=_under(f"### From {other.name}", chunk.above)
        )


def _under(heading: str, above: tuple[str, ...]) -> tuple[str, ...]:
    return heading, *(f"#{each}" if each.startswith("#") and not each.startswith("######") else each for each in above)


def _age_of(memory: Memory, status: Status) -> str:
    """Say when the status was last changed, and what has been committed since."""
    text = f"Last updated {status.day} ({days_ago(status.day, clock.today())})."
    count, subjects = commits_since(memory.workspace, status.commit, _SUBJECTS) if status.commit else (0, [])
    latest = "".join(f"\n- {shorten(subject, 90)}" for subject in subjects)
    return (
        f"{text} {counted(count, 'commit')} since then{', the latest first' * (count > 1)}:{latest}" if count else text
    )


def _exercise_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    from lamina.core.convert.converted import fence_for

    exercise = active_exercise(memory)
    for position, document in enumerate(exercise.documents if exercise else ()):
        heading, fence = (f"### {document.name}",), fence_for(document.page.text)
        if document.is_prose:
            yield from (each._replace(rank=min(1, position)) for each in document_chunks(document, above=heading))
        elif not document.binary:
            code = "\n".join(document.page.lines)
            yield Chunk(document, f"{fence}{document.path.suffix[1:]}\n{code}\n{fence}", 1, heading, 1)


def lessons_to_send(memory: Memory) -> list[Lesson]:
    """Return the lessons that the next session should have: corrections first, and then the newest."""
    # Restricted files first lose their say, so that a public twin of a private lesson is not hidden behind it.
    found = newest_distinct([each for each in lessons(memory) if not each.document.sensitivity.is_restricted])
    promoted = promoted_keys(memory) if found else frozenset()
    found = [
        each for each in found if each.document.layer is not Layer.SKILL and not (each.is_raw and each.key in promoted)
    ]
    return sorted(found, key=lambda each: (each.is_archived, each.correction is None))


def _lesson_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    for document in memory.documents(Layer.NOTES):
        if _is_feedback(document) and document.is_current:
            summary = document.page.meta.get("description") or next((item.text for item in document.page.items()), "")
            yield Chunk(document, _as_list([f"{summary} ({document.name})"]))
    has_had_a_story = False
    for lesson in lessons_to_send(memory):
        # One in an old report or a retired list is only pointed at.
        is_aside = lesson.is_archived or (for_code and memory.is_only_read(lesson.document))
        text = _as_list([lesson.item])
        # Short ones and the newest story get more room, but an old one never takes the place of a newer.
        is_a_story = estimate(text) > _SHORT_LESSON_TOKENS
        rank = 0 if lesson.correction is not None and not is_a_story else DETAIL if has_had_a_story else SECONDARY
        has_had_a_story |= is_a_story and not is_aside
        yield Chunk(lesson.document, text, lesson.line, rank=LISTED_ONLY if is_aside else rank * for_code)


def _fact_and_note_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    """Yield the facts and notes. Claude Code can open a file, so it is only told of long ones and other tools'."""
    facts = [doc for doc in memory.documents(Layer.FACTS) if doc.is_current and not doc.describes_its_folder]
    indexes = set(map(memory.workspace.name_of, current_indexes(memory)))
    pages = [doc for doc in memory.documents(Layer.NOTES) if is_a_page(doc.file) and doc.name not in indexes]
    pages = [document for document in pages if document.is_current and not _is_feedback(document)]
    # A README only says how the notes are kept.
    pages.sort(key=lambda note: (note.path.name.lower() != "memory.md", note.describes_its_folder))
    for document in (*facts, *pages):
        is_long = document.file.size > 2 * memory.workspace.config.budgets.facts_bytes and not is_an_index(document)
        is_background = is_long or memory.is_only_read(document) or is_of_a_memory_bank(document.name)
        is_a_topic = document.layer is Layer.NOTES and document.path.name.lower() != "memory.md"
        is_indexed = is_a_topic and (document.file.size > _SHORT_NOTE_BYTES or len(pages) > _FEW_NOTES)
        if for_code and (is_background or is_indexed or document.name.startswith(".claude/agent-memory/")):
            yield Chunk(document, document.page.text, rank=LISTED_ONLY)
            continue
        has_a_title = document.page.sections or title_repeats_the_text(document.title, document.page)
        page = _without_restricted_entries(memory, document, document.page)
        chunks = document_chunks(document, page, () if has_a_title else (f"### {document.title}",))
        yield from (
            each._replace(rank=BACKGROUND * is_background) for each in _without_its_lessons(memory, document, chunks)
        )
    for document, contents in graph_files(memory).items():
        said = [f"{each.name}: {'; '.join(each.added)}" for each in contents.entities if each.added and not each.source]
        yield from (Chunk(document, _as_list([each]), above=(f"### {document.name}",)) for each in said)


def _index_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    """Yield each notes index as it would be if it were up to date, so without a note just tagged by hand."""
    for path, (text, _) in sorted(current_indexes(memory).items()):
        unwritten = MemoryFile(Layer.NOTES, path, f"{memory.workspace.name_of(path.parent)}/", 0, 0, 0)
        document = memory.at(path) or Document(unwritten)
        chunks = list(document_chunks(document, _without_restricted_entries(memory, document, Markdown(text))))
        # An index that nobody keeps has no order, so the start of a long one says little.
        rank = SECONDARY if memory.at(path) else DETAIL if len(chunks) <= 2 * _FEW_NOTES else LISTED_ONLY
        yield from (each._replace(rank=rank * for_code) for each in chunks)


def _without_restricted_entries(memory: Memory, document: Document, page: Markdown) -> Markdown:
    """Return an index without its lines about restricted notes, which one kept by hand may still have."""
    hidden = [note for note in notes(memory) if note.sensitivity.is_restricted] if is_an_index(document) else []
    if not hidden:
        return page
    from lamina.core.notes.relink import linking_to

    lines = {
        document.page.lines[at - 1] for note in hidden for doc, at, _ in linking_to(memory, note) if doc is document
    }
    return Markdown(join_lines([line for line in page.lines if line not in lines])) if lines else page


def _last_entry_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    """Yield the journal's last entry, unless the status is much newer."""
    status = status_in_use(memory)
    for entry in [entry for entry in entries(memory) if not entry.document.sensitivity.is_restricted][-1:]:
        is_outdated = status and entry.date and entry.date < status.day - _STILL_CURRENT
        heading = entry.heading.body if entry.heading else entry.start
        chunks = ordered_chunks(entry.document, heading, entry.stop)
        if for_code and not entry.stamp:
            is_covered = status and entry.date and entry.date < status.day
            chunks = [
                each._replace(rank=LISTED_ONLY) if is_covered and each.need > Need.PROBLEMS else each
                for each in only_for_resuming(chunks)
            ]
        for chunk in chunks:
            # What the last session did is news, even though it is finished.
            is_news = chunk.need <= Need.DONE and chunk.rank < LISTED_ONLY
            rank = LISTED_ONLY if is_outdated else min(chunk.rank, BACKGROUND) if is_news else chunk.rank
            yield chunk._replace(above=_under(f"### {entry.title}", chunk.above), rank=rank)


def _personal_file_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    for document in memory.documents(Layer.PERSONAL):
        if document.path.name.lower() in ("claude.local.md", "claude.md", "memory.md"):
            yield from document_chunks(document)


PARTS = (
    ContextPart("bootstrap", "Project", 14, _project_chunks),
    ContextPart("status", "Status", 48, _status_chunks),
    ContextPart("exercise", "Exercise", 20, _exercise_chunks),
    ContextPart(LESSONS, "Corrections and lessons", 22, _lesson_chunks),
    ContextPart("index", "Index of notes", 8, _index_chunks),
    ContextPart("facts", "Facts and notes", 14, _fact_and_note_chunks),
    ContextPart("journal", "Last journal entry", 10, _last_entry_chunks),
    ContextPart("personal", "Personal", 10, _personal_file_chunks),
)


def _without_its_lessons(memory: Memory, document: Document, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """Leave out a document's lessons, which have a part of their own."""
    lines = {line for each in lessons(memory) if each.document is document for line in range(each.line, each.stop + 1)}
    return (chunk for chunk in chunks if chunk.line not in lines)


def _as_list(texts: list[str]) -> str:
    return without_superseded("\n".join(bullets(texts)))


def _is_feedback(document: Document) -> bool:
    return document.page.meta.get("type", "").lower() == "feedback"
