"""Planning a change set. Each step sees the files as the steps before it left them; the disk is untouched."""

from dataclasses import replace
from pathlib import Path

from lamina.core.changes import disk
from lamina.core.changes.changeset import Change, ChangeSet
from lamina.core.errors import Check, Notice, UserError
from lamina.core.messages import tr
from lamina.core.text.decoding import decode
from lamina.core.text.markdown import Markdown
from lamina.core.text.oversize import excess
from lamina.core.workspace.workspace import Workspace


class Staging:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.tags: dict[str, list[str]] = {}
        self.trimmed: set[Path] = set()
        """Rules files that cost less after this plan, even where a link in place of an import makes them longer."""
        self._changes: dict[Path, Change] = {}
        self._reached: list[Path] = []
        self._warnings = list(workspace.config.notices)

    def start_from(self, path: Path, content: bytes | None) -> None:
        """Plan on a file as the user saw it earlier. If it has changed since, applying is a conflict."""
        self._changes[self.workspace.writable(path)] = Change(path, content, content)

    def reach(self, path: Path) -> None:
        """Allow this plan to write one of the few permitted places outside the workspace."""
        self._reached.append(path)

    def exists(self, path: Path) -> bool:
        """True if the file exists after the steps planned so far."""
        return self._change(path).after is not None

    def content(self, path: Path) -> bytes | None:
        """Return the file's bytes after the steps planned so far, or None."""
        return self._change(path).after

    def text(self, path: Path) -> str:
        """Return the file's planned text, empty if it is missing. Raises UserError if it cannot be edited safely."""
        content = self._change(path).after or b""
        decoded = decode(content)
        if beyond := excess(len(content), decoded.text):
            name = self.workspace.name_of(path)
            raise UserError(
                tr("{name} {beyond}, too large to edit.", name=name, beyond=beyond),
                hint=tr("Move part of it to another file first."),
            )
        if decoded.binary or decoded.encoding.encode(decoded.text) != content:
            name = self.workspace.name_of(path)
            raise UserError(
                tr("{name} {problem}, so it cannot be edited safely.", name=name, problem=decoded.problem),
                hint=tr("Repair it first."),
            )
        return decoded.text

    def page(self, path: Path) -> Markdown:
        """Return the file's planned text, parsed as Markdown."""
        return Markdown(self.text(path))

    def write(self, path: Path, text: str) -> None:
        """Plan to replace the file's text, keeping its encoding where possible."""
        encoding = decode(self._change(path).after or b"").encoding
        if not encoding.can_hold(text):
            message = tr(
                "is saved as {codec}, which lacks some of the new characters, so it becomes UTF-8", codec=encoding.codec
            )
            self.warn("unreadable", path, message)
        change = self._change(path)  # a file that is being moved stays a move
        self._stage(path, after=encoding.encode(text), mode=change.mode, partner=change.partner)

    def create(self, path: Path, content: bytes, mode: int | None = None) -> None:
        if self.exists(path):
            raise UserError(
                tr("{name} already exists, and Lamina will not overwrite it.", name=self.workspace.name_of(path))
            )
        self._stage(path, after=content, mode=mode)

    def put(self, path: Path, content: bytes, mode: int | None = None) -> None:
        """Make the file hold these bytes, whatever it holds now."""
        self._stage(path, after=content, mode=mode)

    def delete(self, path: Path) -> None:
        if path.is_symlink():
            self.write(path, "")  # deleting what it points to would leave it dangling
        else:
            self._stage(path, after=None, mode=disk.mode_of(path))

    def move(self, source: Path, target: Path) -> None:
        content, mode = self._change(source).after, disk.mode_of(source)
        if content is not None:
            self.create(target, content, mode)
            self._stage(target, after=content, mode=mode, partner=source)
            self._stage(source, after=None, mode=mode, partner=target)

    def free_path(self, path: Path) -> Path:
        """Return this path, or the same with a number added if it is taken."""
        candidate, number = path, 1
        while candidate.is_symlink() or candidate.is_dir() or self.exists(candidate):
            number += 1
            candidate = path.with_name(f"{path.stem}-{number}{path.suffix}")
        return candidate

    def created_in(self, folder: Path) -> list[Path]:
        planned = (change for change in self._changes.values() if change.before is None and change.after is not None)
        return [change.path for change in planned if change.path.parent == folder]

    def warn(self, check: Check, path: Path | None, message: str, line: int = 1) -> None:
        self._warnings.append(Notice(check, self.workspace.name_of(path) if path else "", line, message))

    def change_set(self, title: str) -> ChangeSet:
        """Return the planned changes as a change set."""
        changes = tuple(change for change in self._changes.values() if change.before != change.after)
        return ChangeSet(title, self.workspace.root, changes, tuple(dict.fromkeys(self._warnings)), self.tags)

    def _change(self, path: Path) -> Change:
        """Return the planned change to a file, reading the file on first use. Refuses a path outside the workspace."""
        real = self.workspace.writable(path)
        if self.workspace.is_beyond(path) and not any(map(path.is_relative_to, self._reached)):
            raise UserError(tr("{path} is outside the workspace, so Lamina will not touch it.", path=path))
        if real not in self._changes:
            content = disk.read(real, self.workspace.name_of(path))
            self._changes[real] = Change(path, content, content)
        return self._changes[real]

    def _stage(self, path: Path, *, after: bytes | None, mode: int | None = None, partner: Path | None = None) -> None:
        change = replace(self._change(path), after=after, mode=mode, partner=partner)
        self._changes[self.workspace.writable(path)] = change
