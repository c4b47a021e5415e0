"""Finding, restricting and removing what the archive keeps of a note's earlier versions."""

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
    """The archive names each text's source. A note has had several names if it was renamed, moved or superseded."""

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
        return cls(memory, path, [page_of(disk.read(path, path.name) or b"")])

    def texts(self) -> list[str]:
        """What the earlier versions said, a line at a time, without the archive's own words."""
        found: list[str] = []
        for page in self._records.values():
            for passage in self._in(page):
                lines = page.lines[passage.start : passage.stop]
                said = (match[1] for line in lines if (match := _OLD_TEXT.fullmatch(line)))
                found += [line for line in lines if not line.startswith("#")] if passage.is_the_file else said
        return found

    def restrict(self, staging: Staging, level: Sensitivity) -> None:
        """Move them to the private archive, from every file that is more open than `level`."""
        for path in (path for path, page in self._records.items() if sensitivity_of(page) < level):
            page = staging.page(path) if self._in(self._records[path]) else Markdown("")
            for passage in self._in(page):
                lines = page.lines[passage.start : passage.stop]
                if passage.is_the_file:
                    name = f"retired/{path.stem.removesuffix(f'-{sensitivity_of(page).name.lower()}')}"
                    add_to_archive(staging, name, f"Retired from {passage.source}", level, lines, self._path)
                else:
                    add_to_archive(staging, RECORD_NAME, "Superseded", level, lines, self._path)
            self._remove_from(staging, path)

    def remove(self, staging: Staging) -> None:
        for path in self._records:
            self._remove_from(staging, path)

    def without(self, text: str) -> str | None:
        """An archive file's text without them. None if the file was nothing else."""
        for passage in reversed(self._in(Markdown(text))):
            if passage.is_the_file:
                return None
            text = remove_lines(text, passage.start, passage.stop)
        return text

    def _remove_from(self, staging: Staging, path: Path) -> None:
        if self._in(self._records[path]) and staging.exists(path):
            if (text := self.without(staging.text(path))) is None:
                staging.delete(path)
            else:
                staging.write(path, text)

    def _in(self, page: Markdown) -> list[ArchivedPassage]:
        return [each for each in _passages(page) if self._is_the_notes(_in_the_project(each.source))]

    def _is_the_notes(self, name: str) -> bool:
        stem = posixpath.splitext(posixpath.basename(name))[0]
        return name in self.names or (stem in self._stems and not self._is_another_file(name))

    def _is_another_file(self, name: str) -> bool:
        workspace = self._memory.workspace
        places = (workspace.locate(name), workspace.private_notes / name)
        return name != self._own and any(map(os.path.lexists, places))

    def _follow_replacements(self, texts: set[str]) -> None:
        """Learn the names that the undo history lacks: the record quotes the text that replaced each old one."""
        passages = [(page, each) for page in self._records.values() for each in _passages(page)]
        for page, passage in reversed(passages):
            name, lines = _in_the_project(passage.source), page.lines[passage.start : passage.stop]
            old, new = ({m[1] for line in lines if (m := form.fullmatch(line))} for form in (_OLD_TEXT, _NEW_TEXT))
            is_beside = posixpath.dirname(name) in map(posixpath.dirname, self.names)
            if self._is_the_notes(name) or (new & texts and is_beside and not self._is_another_file(name)):
                self.names.add(name)
                texts |= old


def _passages(page: Markdown) -> Iterator[ArchivedPassage]:
    title = page.sections[0] if page.sections else None
    if title and (retired := _RETIRED.fullmatch(page.lines[title.start].removeprefix("# "))):
        yield ArchivedPassage(retired[1], title.body + 1, len(page.lines), True)
        return
    for section in page.sections:
        if section.level == 2 and (match := _SUPERSEDED.fullmatch(page.lines[section.start].removeprefix("## "))):
            yield ArchivedPassage(match[1], section.start, page.content_stop(section.start, section.stop), False)


def _in_the_project(name: str) -> str:
    """A private note is recorded by its full path, in whichever machine's data folder."""
    inner = _IN_A_DATA_FOLDER.fullmatch(name)
    return inner[1] if inner else name
