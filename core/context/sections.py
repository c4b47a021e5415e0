"""What each part of the context would say if there were no budget, most important first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lamina.core.convert.converted import fence_for
from lamina.core.layers.document import Document
from lamina.core.layers.draft import parts
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.graph.memory_file import graph_files
from lamina.core.layers.journal.entries import entries, is_newest_first
from lamina.core.layers.learnings import lessons, newest_distinct
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import title_repeats_the_text
from lamina.core.layers.notes.index import current_indexes
from lamina.core.layers.notes.places import is_a_page, is_an_index, notes
from lamina.core.layers.rules import agents_file, loaded_at_start, project_md_document, restricted_in_the_export
from lamina.core.layers.status.current import log_sections, status_documents
from lamina.core.layers.superseded import superseded_lines, without_superseded
from lamina.core.notes.relink import linking_to
from lamina.core.text.dates.parse import find_date
from lamina.core.text.editing import bullets
from lamina.core.text.headings import Topic, topic_of
from lamina.core.text.markdown import RULE, Kind, Markdown
from lamina.core.text.regex import regex
from lamina.core.text.splice import join_lines
from lamina.core.workspace.layer import Layer, MemoryFile

_INLINE_LABEL = regex(r"[\s>*-]*([^\W\d][\w ']{0,30})\**[:：]")
_TOPIC_ORDER: dict[Topic | None, int] = {Topic.STATE: 0, Topic.UNCLEAR: 1, Topic.DECISIONS: 2}


@dataclass(frozen=True)
class Chunk:
    """A piece of one file that the context can include or leave out."""

    document: Document
    text: str
    line: int = 1


@dataclass(frozen=True)
class ContextPart:
    """One section of the context, and how to get its text."""

    key: str
    title: str
    share: int
    """The percentage of the budget that is reserved for it. What it does not need goes to the others."""
    chunks: Callable[[Memory, bool], Iterator[Chunk]]
    """Takes the memory, and whether the context is for Claude Code."""


def _project_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    # Claude Code loads the rules by itself; a chat has no other way to get them.
    for document in filter(None, [project_md_document(memory), *([] if for_code else loaded_at_start(memory))]):
        hidden = restricted_in_the_export(memory) if document.name == agents_file(memory) else ()
        for start, stop in _section_spans(document.page):
            yield Chunk(
                document, _clean_text(document.page, [i for i in range(start, stop) if i not in hidden]), start + 1
            )


def _chunks_of_status_files(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    """Yield the status's chunks, next steps first. A memory bank spreads it over the files of one folder."""
    known = status_documents(memory)
    beside = [each for each in known[1:] if each.path.parent == known[0].path.parent and not find_date(each.name)]
    chunks = [list(_chunks_of_one_status(document)) for document in (*known[:1], *beside)]
    yield from (own[0] for own in chunks)
    yield from (chunk for own in chunks for chunk in own[1:])


def _chunks_of_one_status(document: Document) -> Iterator[Chunk]:
    """Yield a status file's next steps, then the rest: a state by topic, a log from its newest section."""
    page = document.page
    opening, *spans = _section_spans(page)
    if log := log_sections(page):
        spans = spans if is_newest_first(log) else spans[::-1]
        dated = {section.start for section in log}
        recent = next(span for span in spans if span[0] in dated)
        spans = [*spans, opening]
    else:
        recent = (0, len(page.lines))
        topics = {section.start: topic_of(section.title) for section in page.main_sections}
        spans = [opening, *sorted(spans, key=lambda span: _TOPIC_ORDER.get(topics[span[0]], len(_TOPIC_ORDER)))]
    steps = _next_steps(page, *recent)
    yield Chunk(document, _clean_text(page, sorted(steps)), min(steps, default=0) + 1)
    for start, stop in spans:
        rest = [index for index in range(start, stop) if index not in steps]
        yield Chunk(document, _clean_text(page, rest), next(iter(rest), start) + 1)


def _next_steps(page: Markdown, start: int, stop: int) -> set[int]:
    """Return the lines that say what comes next, without the steps that are ticked off."""
    lines: set[int] = set()
    for part in parts(page, start, stop):
        end = part.stop
        if part.topic is Topic.NEXT and page.kinds[part.start] is Kind.TEXT:  # a bold label lasts until the next one
            end = next((index for index in range(part.body, end) if page.lines[index].startswith("**")), end)
        items = list(page.items(part.body, end))
        if part.topic is Topic.NEXT:
            if waiting := [item for item in items if not item.checked]:
                lines |= {*range(part.start, part.body), *(i for item in waiting for i in range(item.start, item.stop))}
            continue
        for item in items:
            for index in range(item.start, item.stop):
                label = _INLINE_LABEL.match(page.lines[index])
                if label and page.kinds[index] is Kind.TEXT and topic_of(label[1]) is Topic.NEXT and not item.checked:
                    lines |= set(range(index, item.stop))
    return lines


def _exercise_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    exercise = active_exercise(memory)
    for document in exercise.documents if exercise else ():
        if document.is_prose:
            yield Chunk(document, f"### {document.name}\n\n{_clean_text(document.page, None, under=3)}")
        elif not document.binary:
            fence = fence_for(document.page.text)
            code = "\n".join(document.page.lines)
            yield Chunk(document, f"### {document.name}\n\n{fence}{document.path.suffix[1:]}\n{code}\n{fence}")


def _correction_and_lesson_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    # Restricted files first lose their say, so that a public twin of a private lesson is not hidden behind it.
    open_lessons = [lesson for lesson in lessons(memory) if not lesson.document.sensitivity.is_restricted]
    found = newest_distinct(open_lessons)
    for lesson in found:
        if lesson.correction is not None:
            text = f"{lesson.text} (instead: {lesson.correction})" if lesson.correction else lesson.text
            yield Chunk(lesson.document, _as_bullet_list([text]), lesson.line)
    for document in memory.documents(Layer.NOTES):
        if _is_feedback(document) and document.is_current:
            summary = document.page.meta.get("description") or next((item.text for item in document.page.items()), "")
            yield Chunk(document, _as_bullet_list([f"{summary} ({document.name})"]))
    for lesson in found:
        if lesson.correction is None:
            yield Chunk(lesson.document, _as_bullet_list([lesson.text]), lesson.line)


def _fact_and_note_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    facts = [doc for doc in memory.documents(Layer.FACTS) if doc.is_current and not doc.describes_its_folder]
    indexes = set(map(memory.workspace.name_of, current_indexes(memory)))
    pages = [doc for doc in memory.documents(Layer.NOTES) if is_a_page(doc.file) and doc.name not in indexes]
    pages = [document for document in pages if document.is_current and not _is_feedback(document)]
    # A README only says how the notes are kept.
    pages.sort(key=lambda note: (note.path.name.lower() != "memory.md", note.describes_its_folder))
    for document in (*facts, *pages):
        has_a_title = document.page.sections or title_repeats_the_text(document.title, document.page)
        if text := _clean_text(_without_restricted_entries(memory, document, document.page), None):
            yield Chunk(document, ("" if has_a_title else f"### {document.title}\n\n") + text)
    for document, contents in graph_files(memory).items():
        said = [f"{each.name}: {'; '.join(each.added)}" for each in contents.entities if each.added and not each.source]
        yield Chunk(document, _as_bullet_list(said))


def _index_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    """Yield each notes index as it would be if it were up to date, so without a note just tagged by hand."""
    for path, (text, _) in sorted(current_indexes(memory).items()):
        unwritten = MemoryFile(Layer.NOTES, path, f"{memory.workspace.name_of(path.parent)}/", 0, 0, 0)
        document = memory.at(path) or Document(unwritten)
        yield Chunk(document, _clean_text(_without_restricted_entries(memory, document, Markdown(text)), None))


def _without_restricted_entries(memory: Memory, document: Document, page: Markdown) -> Markdown:
    """Return an index without its lines about restricted notes, which one kept by hand may still have."""
    hidden = [note for note in notes(memory) if note.sensitivity.is_restricted] if is_an_index(document) else []
    lines = {
        document.page.lines[at - 1] for note in hidden for doc, at, _ in linking_to(memory, note) if doc is document
    }
    return Markdown(join_lines([line for line in page.lines if line not in lines])) if lines else page


def _last_entry_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    for entry in [entry for entry in entries(memory) if not entry.document.sensitivity.is_restricted][-1:]:
        yield Chunk(entry.document, _clean_text(entry.document.page, range(entry.start, entry.stop)), entry.start + 1)


def _personal_file_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    for document in memory.documents(Layer.PERSONAL):
        if document.path.name.lower() in ("claude.local.md", "claude.md", "memory.md"):
            yield Chunk(document, _clean_text(document.page, None))


PARTS = (
    ContextPart("bootstrap", "Project", 14, _project_chunks),
    ContextPart("status", "Status", 30, _chunks_of_status_files),
    ContextPart("exercise", "Exercise", 20, _exercise_chunks),
    ContextPart("corrections", "Corrections and lessons", 12, _correction_and_lesson_chunks),
    ContextPart("index", "Index of notes", 8, _index_chunks),
    ContextPart("facts", "Facts and notes", 14, _fact_and_note_chunks),
    ContextPart("journal", "Last journal entry", 10, _last_entry_chunks),
    ContextPart("personal", "Personal", 10, _personal_file_chunks),
)


def _as_bullet_list(texts: list[str]) -> str:
    return without_superseded("\n".join(bullets(texts)))


def _is_feedback(document: Document) -> bool:
    return document.page.meta.get("type", "").lower() == "feedback"


def _section_spans(page: Markdown) -> list[tuple[int, int]]:
    starts = [section.start for section in page.main_sections]
    return list(zip([0, *starts], [*starts, len(page.lines)], strict=True))


def _clean_text(page: Markdown, indexes: range | list[int] | None, under: int = 2) -> str:
    """Return these lines without headers, comments or superseded text, and with headings below the part's own."""
    superseded = superseded_lines(page)
    chosen = [index for index in (range(len(page.lines)) if indexes is None else indexes) if index not in superseded]
    sections = {each.start: each for each in page.sections_in(chosen[0], chosen[-1] + 1)} if chosen else {}
    top = min((sections[index].level for index in chosen if index in sections), default=1)
    lines: list[str] = []
    has_content = False
    for index in chosen:
        line, kind = page.lines[index], page.kinds[index]
        if section := sections.get(index):
            if lines and lines[-1]:
                lines.append("")
            lines.append(f"{'#' * min(6, section.level - top + under + 1)} {section.title}")
            has_content |= len(section.title.split()) > 3 and indexes is None
        elif kind in (Kind.CODE, Kind.FENCE) or (kind is Kind.TEXT and line.strip(" \t*-") and not RULE.match(line)):
            lines.append(line.rstrip())
            has_content = True
        elif lines and lines[-1]:
            lines.append("")
    return "\n".join(lines).strip("\n") if has_content else ""
