"""What each part of the context would say if there were no budget."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from lamina.core.context.chunk import (
    BACKGROUND,
    DETAIL,
    LISTED_ONLY,
    SECONDARY,
    Chunk,
    document_chunks,
    without_its_lessons,
)
from lamina.core.context.loaded import chat_rules, is_in_the_rules, promoted_keys
from lamina.core.context.progress import last_entry_chunks, status_chunks
from lamina.core.context.status import has_an_open_box, is_ticked
from lamina.core.layers.document import Document
from lamina.core.layers.exercise import active_exercise, exercise_record
from lamina.core.layers.graph.memory_file import graph_files
from lamina.core.layers.lessons.model import Lesson
from lamina.core.layers.lessons.reading import lessons, newest_distinct
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import title_repeats_the_text
from lamina.core.layers.notes.index import current_indexes
from lamina.core.layers.notes.places import is_a_page, is_an_index, is_own_index, notes
from lamina.core.layers.rules import project_md_document
from lamina.core.layers.status.current import status_in_use
from lamina.core.layers.superseded import without_superseded
from lamina.core.messages import to_translate
from lamina.core.text.editing import bullets
from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex
from lamina.core.text.splice import join_lines
from lamina.core.text.tokens import estimate
from lamina.core.text.words import count_words
from lamina.core.workspace.evidence import is_a_template, is_named_for_faults
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.patterns import is_of_a_memory_bank

LESSONS = "corrections"
_SHORT_TOKENS, _SHORT_NOTE_BYTES, _FEW_NOTES = 80, 800, 12
# Claude Code gets so many tokens of so many of the newest lessons, and no long story.
_LESSON_TOKENS, _NEWEST_LESSONS, _LONG_STORY = 240, 8, 200
_PROSE_OF_AN_INDEX, _WORDS_OF_A_MAXIM = 160, 14
_SUMMARY = regex(r"(?<=\.md\)) — .*")


class ContextPart(NamedTuple):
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
            for each in without_its_lessons(memory, document, document_chunks(document))
            if each.line - 1 not in elsewhere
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
    if exercise and exercise.originals:
        from lamina.core.checks.originals import confirmed_originals

        for document, each in exercise.originals:
            if each in confirmed_originals(memory) and (for_code or each.file in exercise_record(memory).uploaded):
                name = document.name if for_code else document.path.name
                yield Chunk(document, f"- `{name}` has the flagged pages as printed, in this order: {each.pages}.")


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
            rank = LISTED_ONLY if for_code and _belongs_to_a_subagent(document) else 0
            yield Chunk(document, _as_list([f"{summary} ({document.name})"]), rank=rank)
    # Without a status, the lessons are most of what there is to tell.
    times = 1 if status_in_use(memory) else 2
    room, places = _LESSON_TOKENS * times, _NEWEST_LESSONS * times
    found = lessons_to_send(memory)
    can_choose = len(found) > _NEWEST_LESSONS and not all(map(_is_a_maxim, found))
    for lesson in found:
        text = _as_list([lesson.item])
        tokens, rank = estimate(text), LISTED_ONLY
        # One in an old report, a log of faults or a retired list is only pointed at.
        is_a_report = memory.is_only_read(lesson.document) or (times == 1 and is_named_for_faults(lesson.document.name))
        is_minor = is_a_report or _belongs_to_a_subagent(lesson.document) or (can_choose and _is_a_maxim(lesson))
        is_aside = for_code and (is_minor or is_in_the_rules(memory, lesson))
        if not (lesson.is_archived or is_aside):
            if not for_code or (lesson.correction is not None and tokens <= _SHORT_TOKENS):
                rank = 0
            elif (places := places - 1) >= 0 and tokens <= _LONG_STORY * times and (room := room - tokens) >= 0:
                rank = SECONDARY
        yield Chunk(lesson.document, text, lesson.line, rank=rank)


def _is_a_maxim(lesson: Lesson) -> bool:
    """True for a few words with no date and no name from the code, which say little away from their page."""
    is_bare = lesson.date is None and lesson.correction is None and "`" not in lesson.text
    return is_bare and count_words(lesson.text) <= _WORDS_OF_A_MAXIM


def _belongs_to_a_subagent(document: Document) -> bool:
    return document.name.startswith(".claude/agent-memory/")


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
        # Beside a status, a note without a header is mostly some tool's register.
        is_a_register = not document.page.meta and status_in_use(memory)
        is_indexed = is_a_topic and (document.file.size > _SHORT_NOTE_BYTES or len(pages) > _FEW_NOTES or is_a_register)
        is_not_ours = _belongs_to_a_subagent(document) or is_a_template(document.name)
        if for_code and (is_background or is_indexed or is_not_ours):
            yield Chunk(document, document.page.text, rank=LISTED_ONLY)
            continue
        has_a_title = document.page.sections or title_repeats_the_text(document.title, document.page)
        page = _without_restricted_entries(memory, document, document.page)
        chunks = document_chunks(document, page, () if has_a_title else (f"### {document.title}",))
        yield from (
            each._replace(rank=BACKGROUND * is_background) for each in without_its_lessons(memory, document, chunks)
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
        if not for_code:
            yield from chunks
        elif _belongs_to_a_subagent(document):
            yield from (each._replace(rank=LISTED_ONLY) for each in chunks)
        elif memory.at(path):
            # One that its owner keeps goes as it is: an added entry would seem to be the owner's word.
            is_the_owners = not is_own_index(document) and path.name.lower() != "memory.md"
            written = [each for each in chunks if each.text.partition("\n")[0] in document.page.text]
            yield from _entries(written, 0) if is_the_owners else _entries(chunks, _PROSE_OF_AN_INDEX)
        else:
            # One that nobody keeps has no order, so the start of a long one says little. Nor do a note's first words.
            rank = DETAIL if len(chunks) <= 2 * _FEW_NOTES else LISTED_ONLY
            is_described = any("description" in each.page.meta for each in notes(memory))
            for chunk in chunks:
                yield chunk._replace(text=chunk.text if is_described else _SUMMARY.sub("", chunk.text), rank=rank)


def _entries(index: list[Chunk], room: int) -> Iterator[Chunk]:
    """Keep an index's entries, and so many tokens of its other text."""
    for chunk in index:
        first = chunk.text.partition("\n")[0]
        is_an_entry = any(each in first for each in ("](", "[[", ".md")) and not has_an_open_box(first)
        is_sent = is_an_entry or (not is_ticked(first) and (room := room - estimate(chunk.text)) >= 0)
        yield chunk._replace(rank=SECONDARY if is_sent else LISTED_ONLY)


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


def _personal_file_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    for document in memory.documents(Layer.PERSONAL):
        if document.path.name.lower() in ("claude.local.md", "claude.md", "memory.md"):
            yield from document_chunks(document)


PARTS = (
    ContextPart("bootstrap", to_translate("Project"), 14, _project_chunks),
    ContextPart("status", to_translate("Status"), 48, status_chunks),
    ContextPart("exercise", to_translate("Exercise"), 20, _exercise_chunks),
    ContextPart(LESSONS, to_translate("Corrections and lessons"), 22, _lesson_chunks),
    ContextPart("index", to_translate("Index of notes"), 8, _index_chunks),
    ContextPart("facts", to_translate("Facts and notes"), 14, _fact_and_note_chunks),
    ContextPart("journal", to_translate("Last journal entry"), 10, last_entry_chunks),
    ContextPart("personal", to_translate("Personal"), 10, _personal_file_chunks),
)


def _as_list(texts: list[str]) -> str:
    return without_superseded("\n".join(bullets(texts)))


def _is_feedback(document: Document) -> bool:
    return document.page.meta.get("type", "").lower() == "feedback"
