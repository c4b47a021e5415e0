"""Finds, restricts and removes what the archive keeps of a note's earlier versions."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes import disk, erasing
from lamina.core.changes.staging import Staging
from lamina.core.layers.archive import add_to_archive
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.identity import note_id, page_of
from lamina.core.layers.superseded import RECORD_NAME
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text.display import one_line
from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex
from lamina.core.text.splice import remove_lines
from lamina.core.workspace.layer import Layer

_RETIRED = regex(r"Retired from (.+)")
_SUPERSEDED = regex(r"\d{4}-\d\d-\d\d: (.+)")
_IN_A_DATA_FOLDER = regex(r".*?/workspaces/[^/]+/private/(.+)")
_OLD_TEXT, _NEW_TEXT = regex(r"- \[SUPERSEDED [\d-]+\] (.+)"), regex(r"  - Replaced by: (.+)")


class ArchivedPassage(NamedTuple):
    """The lines of an archive file that came from one source."""

    source: str
    start: int
    stop: int
    is_the_file: bool


class EarlierVersions:
    """The archive's passages from one note, under every name that the note has had."""

    def __init__(self, memory: Memory, path: Path, pages: Iterable[Markdown]) -> None:
        self._memory, self._path, self._own = memory, path, memory.workspace.name_in_the_project(path)
        pages = list(pages)
        known = map(memory.workspace.name_in_the_project, erasing.paths_of(memory.workspace, path))
        self._stems = {note_id(self._own, page) for page in pages}
        self.names = {self._own, *(name for name in known if not self._is_another_file(name))}
        self._records = {
            file.path: page_of(disk.read(file.path, file.name) or b"")
            for file in memory.discovery.files
            if file.layer is Layer.ARCHIVE and (file.path.parent.name == "retired" or RECORD_NAME in file.path.stem)
        }
        self._follow_replacements({one_line(" ".join(page.lines[page.body_start :])) for page in pages})

    @classmethod
    def of(cls, memory: Memory, path: Path) -> "EarlierVersions":
        """Find the earlier versions of the note at this path."""
        return cls(memory, path, [page_of(disk.read(path, path.name) or b"")])

    def texts(self) -> list[str]:
        """Return what the earlier versions said, a line at a time, without the archive's own words."""
        found: list[str] = []
        for page in self._records.values():
            for passage in self._own_passages_in(page):
                lines = page.lines[passage.start : passage.stop]
                said = (match[1] for line in lines if (match := _OLD_TEXT.fullmatch(line)))
                found += [line for line in lines if not line.startswith("#")] if passage.is_the_file else said
        return found

    def restrict(self, staging: Staging, level: Sensitivity) -> None:
        """Plan to move the earlier versions to the private archive, from every file that is more open than `level`."""
        for path in (path for path, page in self._records.items() if sensitivity_of(page) < level):
            page = staging.page(path) if self._own_passages_in(self._records[path]) else Markdown("")
            for passage in self._own_passages_in(page):
                lines = page.lines[passage.start : passage.stop]
                if passage.is_the_file:
                    name = f"retired/{path.stem.removesuffix(f'-{sensitivity_of(page).name.lower()}')}"
                    add_to_archive(staging, name, f"Retired from {passage.source}", level, lines, self._path)
                else:
                    add_to_archive(staging, RECORD_NAME, "Superseded", level, lines, self._path)
            self._remove_from_archive_file(staging, path)

    def remove(self, staging: Staging) -> None:
        """Plan to remove the earlier versions from the archive."""
        for path in self._records:
            self._remove_from_archive_file(staging, path)

    def without(self, text: str) -> str | None:
        """Return an archive file's text without the earlier versions, or None if it was nothing else."""
        for passage in reversed(self._own_passages_in(Markdown(text))):
            if passage.is_the_file:
                return None
            text = remove_lines(text, passage.start, passage.stop)
        return text

    def _remove_from_archive_file(self, staging: Staging, path: Path) -> None:
        if self._own_passages_in(self._records[path]) and staging.exists(path):
            if (text := self.without(staging.text(path))) is None:
                staging.delete(path)
            else:
                staging.write(path, text)

    def _own_passages_in(self, page: Markdown) -> list[ArchivedPassage]:
        return [each for each in _archived_passages(page) if self._is_a_name_of_this_note(_project_name(each.source))]

    def _is_a_name_of_this_note(self, name: str) -> bool:
        stem = posixpath.splitext(posixpath.basename(name))[0]
        return name in self.names or (stem in self._stems and not self._is_another_file(name))

    def _is_another_file(self, name: str) -> bool:
        """True if a different file has this name now."""
        workspace = self._memory.workspace
        places = (workspace.locate(name), workspace.private_notes / name)
        return name != self._own and any(map(os.path.lexists, places))

    def _follow_replacements(self, texts: set[str]) -> None:
        """Add former names that the undo history lacks, by following the archive's "Replaced by" lines."""
        passages = [(page, each) for page in self._records.values() for each in _archived_passages(page)]
        for page, passage in reversed(passages):
            name, lines = _project_name(passage.source), page.lines[passage.start : passage.stop]
            old, new = ({m[1] for line in lines if (m := form.fullmatch(line))} for form in (_OLD_TEXT, _NEW_TEXT))
            is_beside = posixpath.dirname(name) in map(posixpath.dirname, self.names)
            if self._is_a_name_of_this_note(name) or (new & texts and is_beside and not self._is_another_file(name)):
                self.names.add(name)
                texts |= old


def _archived_passages(page: Markdown) -> Iterator[ArchivedPassage]:
    title = page.sections[0] if page.sections else None
    if title and (retired := _RETIRED.fullmatch(page.lines[title.start].removeprefix("# "))):
        yield ArchivedPassage(retired[1], title.body + 1, len(page.lines), True)
        return
    for section in page.sections:
        if section.level == 2 and (match := _SUPERSEDED.fullmatch(page.lines[section.start].removeprefix("## "))):
            yield ArchivedPassage(match[1], section.start, page.content_stop(section.start, section.stop), False)


def _project_name(name: str) -> str:
    """Return a source's name in the project. A private note is recorded by its full path, on whichever machine."""
    inner = _IN_A_DATA_FOLDER.fullmatch(name)
    return inner[1] if inner else name
