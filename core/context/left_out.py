"""Lists what a context leaves out, with paths, so that its reader can look it up."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from lamina.core import clock
from lamina.core.context.chunk import Chunk
from lamina.core.context.loaded import chat_rules
from lamina.core.context.status import Need
from lamina.core.layers.document import Document
from lamina.core.layers.journal.entries import entries
from lamina.core.layers.lessons.model import LessonShape
from lamina.core.layers.lessons.reading import lessons
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import imports_of
from lamina.core.layers.skill import skills
from lamina.core.layers.status.current import status_in_use
from lamina.core.privacy.credentials import mask
from lamina.core.text.dates.parse import days_ago
from lamina.core.text.tokens import estimate
from lamina.core.text.words import counted, plain, shorten
from lamina.core.workspace.layer import Layer

_TITLE = "## Not included\n\n"
_KINDS: dict[int, str] = {Need.STATE: "more state", Need.DECISIONS: "decisions", Need.DONE: "finished work"}
_HEADINGS_NAMED, _FILES_OF_A_FOLDER, _LESSONS_NAMED = 4, 3, 10


def left_out_section(memory: Memory, missing: Sequence[Chunk], for_code: bool, unread_entries: int, tokens: int) -> str:
    """Return the closing list in the fullest form that fits these tokens."""
    by_file: dict[Document, list[Chunk]] = {}
    for chunk in missing:
        by_file.setdefault(chunk.document, []).append(chunk)
    files = [(doc.name, _what_is_missing(memory, doc, chunks, for_code)) for doc, chunks in by_file.items()]
    files += [each for each in _never_sent(memory, for_code) if each[0] not in dict(files)]
    journal = [f"- {line}" for line in _earlier_entries(memory, unread_entries)]
    files = [(name, what) for name, what in files if not any(line.startswith(f"- {name}:") for line in journal)]
    forms = (_lines(files, _FILES_OF_A_FOLDER), _lines([(name, "") for name, _ in files], 1))
    for lines in ([mask(line, memory.harmless) for line in (*form, *journal)] for form in forms):
        if estimate(text := _TITLE + "\n".join(lines) + "\n") <= tokens:
            return text if lines else ""
    for count in range(min(len(lines), tokens // 4) - 1, 0, -1):
        if estimate(text := _TITLE + "\n".join([*lines[:count], f"- and {len(lines) - count} more"]) + "\n") <= tokens:
            return text
    return ""


def lesson_index(memory: Memory, missing: Sequence[Chunk], tokens: int) -> str:
    """Return the titles of lessons that did not fit whole, by file, as far as these tokens go."""
    starts = {(each.document, each.line): each for each in lessons(memory)}
    lines: dict[Document | None, list[str]] = {}
    for chunk in [each for each in missing if (each.document, each.line) in starts][:_LESSONS_NAMED]:
        title = starts[chunk.document, chunk.line].title
        # The chunk is what may be sent, so a title that was masked in it is not taken from the file.
        sent = plain(chunk.text.removeprefix("- "))
        title = shorten(
            title if title.rstrip("…") in sent else plain(chunk.text.removeprefix("- ").partition("\n")[0]), 90
        )
        if starts[chunk.document, chunk.line].shape is LessonShape.FILE:
            place, opening, line = None, "More, a file each:", f"- {chunk.document.name}: {title}"
        else:
            place, opening, line = (
                chunk.document,
                f"More in {chunk.document.name}, by line:",
                f"- {chunk.line}: {title}",
            )
        new = [line] if place in lines else [f"\n{opening}", line]
        if (tokens := tokens - estimate("\n".join([*new, ""]))) < 0:
            break
        lines.setdefault(place, []).extend(new)
    return "".join(f"{line}\n" for own in lines.values() for line in own)


def _lines(files: Sequence[tuple[str, str]], most_of_a_folder: int) -> list[str]:
    """Return a line for each file, or one for a whole folder where that has more than so many."""
    folders: dict[str, list[tuple[str, str]]] = {}
    with_a_count = [each for each in files if each[1][:1].isdigit()][:_FILES_OF_A_FOLDER]  # which are worth their line
    for name, what in files:
        folder = "" if (name, what) in with_a_count else "/".join(name.split("/")[:-1][:2])
        folders.setdefault(folder, []).append((name, what))
    lines = []
    for folder, own in folders.items():
        if folder and len(own) > max(most_of_a_folder, _FILES_OF_A_FOLDER):
            names = [name.removeprefix(f"{folder}/") or "its index" for name, _ in own]
            is_short = most_of_a_folder > 1 and len(names) <= 6
            lines.append(f"- {folder}/: {', '.join(names) if is_short else counted(len(names), 'file')}")
        else:
            lines += [f"- {name}: {what}" if what else f"- {name}" for name, what in own]
    return lines


def _what_is_missing(memory: Memory, document: Document, chunks: Sequence[Chunk], for_code: bool) -> str:
    """Describe the part of a file that is left out: by number and kind, or to a chat by its headings or title."""
    status, starts = status_in_use(memory), {each.line for each in lessons(memory) if each.document is document}
    count = sum(chunk.line in starts for chunk in chunks)
    if count == len(chunks) or (count and document.layer is not Layer.STATUS):
        return counted(count, "lesson")
    is_whole = chunks[0].text == document.page.text
    if document.layer is Layer.STATUS and status and document is not status.document and is_whole:
        day = next((each.day for each in memory.discovery.statuses if each.name == document.name), None)
        return "another status" + (f", from {days_ago(day, clock.today())}" if day else "")
    if for_code:
        return _kinds(chunks) if document.layer is Layer.STATUS and not is_whole else ""
    tops = (
        next((each for each in chunk.above if each[0] == "#" and document.name not in each), "") for chunk in chunks
    )
    headings = [shorten(plain(each.lstrip("# ")), 32) for each in dict.fromkeys(tops) if each]
    rest = f", and {len(headings) - _HEADINGS_NAMED} more" if len(headings) > _HEADINGS_NAMED else ""
    if headings:
        return f"more under {'; '.join(headings[:_HEADINGS_NAMED])}{rest}"
    return f"from line {chunks[0].line}" if chunks[0].line > 1 else shorten(document.title, 60)


def _kinds(chunks: Sequence[Chunk]) -> str:
    """Say what kinds of thing these pieces of a status are."""
    open_items = sum(each.need <= Need.PROBLEMS for each in chunks)
    needs = sorted({each.need for each in chunks if each.need > Need.PROBLEMS})
    kinds = dict.fromkeys(_KINDS.get(need, "background") for need in needs)
    return ", ".join([*([counted(open_items, "open item")] if open_items else []), *kinds])


def _never_sent(memory: Memory, for_code: bool) -> Iterator[tuple[str, str]]:
    """Yield the rules, imports and skills that the reader neither is given nor loads by itself."""
    given = chat_rules(memory)
    for document in memory.own_documents(Layer.RULES):
        is_named = document.name.lower().startswith(".claude/rules/") and not for_code
        if (document.owner or is_named) and document not in given and memory.for_claude(document, "") is not None:
            yield document.name, f"rules for {document.owner or 'some paths'}"
    for document in () if for_code else (each for each in given if memory.for_claude(each, "") is not None):
        for path in (Path(os.path.normpath(document.path.parent / name)) for _, name in imports_of(document)):
            if memory.workspace.holds(path) and memory.at(path) is None and os.path.isfile(path):
                yield memory.workspace.name_of(path), f"imported by {document.name}"
    for file in [skill.file for skill in skills(memory) if not skill.file.outside][: 0 if for_code else 1]:
        if memory.for_claude(memory.read(file), "") is not None:
            yield file.name, "a skill"


def _earlier_entries(memory: Memory, unread: int) -> Iterator[str]:
    if earlier := [entry for entry in entries(memory) if not entry.document.sensitivity.is_restricted][:-1]:
        last = earlier[-1]
        place = last.document.name if last.heading else last.document.name.rpartition("/")[0] + "/"
        count = counted(len(earlier) + unread, "earlier journal entry", "earlier journal entries")
        yield count if last.document.file.outside else f"{place}: {count}"
