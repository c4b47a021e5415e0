"""Telling which of a course's files an exercise came from, when its record does not say."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lamina.core.convert.collect import markdown_name, title_from_name
from lamina.core.convert.pdf_pages import page_count
from lamina.core.exercises.queue import paths_once_queued
from lamina.core.exercises.sources import source_id
from lamina.core.layers.document import Document
from lamina.core.layers.exercise import Shelved, Source, active_exercise, exercise_record
from lamina.core.layers.memory import Memory
from lamina.core.text.decoding import decode
from lamina.core.text.page_ranges import as_ranges
from lamina.core.text.regex import regex
from lamina.core.text.safe_names import safe_part

_PAGE = regex(r"(?m)^## Page (\d{1,6})$")


def with_sources(memory: Memory, past: Shelved, files: Collection[Path]) -> Shelved:
    """Return an exercise with the files that it was made from. One that could be either of two is left out."""
    if past.sources:
        return past
    by_name: dict[str, list[Path]] = defaultdict(list)
    for path in files:
        by_name[safe_part(markdown_name(path.name))].append(path)
    namesakes = {document: by_name[document.path.name] for document in _documents_of(memory, past)}
    places = set(_places_of(memory, past, namesakes))
    found = []
    for document, paths in namesakes.items():
        pages = list(map(int, _PAGE.findall(document.page.text)))
        placed = [path for path in paths if any(map(path.is_relative_to, places))]
        if len(likely := placed or (paths if pages else [])) == 1:
            count = page_count(likely[0]) if pages else 0
            found.append(Source(source_id(memory.workspace, likely[0]), as_ranges(pages) if count else "", count))
    return replace(past, sources=tuple(found))


def _documents_of(memory: Memory, past: Shelved) -> Sequence[Document]:
    if past.shelf:
        return memory.shelved(past.shelf)
    return exercise.documents if (exercise := active_exercise(memory)) else ()


def _places_of(memory: Memory, past: Shelved, namesakes: dict[Document, list[Path]]) -> Iterator[Path]:
    """Yield where an exercise was: what was queued, what its title names, and the folder of a file that it copied."""
    yield from paths_once_queued(memory, past.queued if past.shelf else exercise_record(memory).queued)
    for document, paths in namesakes.items():
        yield from (each for path in paths for each in (path, *path.parents) if title_from_name(each) == past.title)
        if len(copied := [path for path in paths if _is_copied_in(document, path)]) == 1:
            yield copied[0].parent


def _is_copied_in(document: Document, path: Path) -> bool:
    with suppress(OSError):
        is_about_as_long = path.stat().st_size <= 4 * document.file.size
        return is_about_as_long and decode(path.read_bytes()).text.split() == document.page.text.split()
    return False
