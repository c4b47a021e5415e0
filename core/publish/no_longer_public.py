"""Which outgoing files were PUBLIC when they were committed, and have no PUBLIC file behind them now."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import NamedTuple

from lamina.core.changes import disk
from lamina.core.changes.contents import Damaged
from lamina.core.changes.earlier_edits import Edits
from lamina.core.changes.history import History
from lamina.core.changes.removals import Removals
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.identity import note_id, page_of, statements
from lamina.core.layers.notes.places import shape_of
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.publish.redact import LEFT_OUT
from lamina.core.publish.repository import PublicRepository
from lamina.core.text.markdown import Markdown
from lamina.core.text.words import coverage, fold
from lamina.core.workspace import patterns


class _Version(NamedTuple):
    """One version of a note, reduced to what identifies it."""

    name: str
    id: str
    statements: frozenset[str]
    states_its_id: bool
    created: str

    @classmethod
    def of(cls, name: str, page: Markdown) -> "_Version":
        """Return the version that this page holds."""
        return cls(name, note_id(name, page), statements(page), "id" in page.meta, page.meta.get("created", ""))

    def lives_on_in(self, later: "_Version") -> bool:
        """True if the later version is the same note, by its ID or by most of its lines, allowing for redactions."""
        if self.states_its_id and later.states_its_id and self.id == later.id:
            return True
        said = "\n".join(later.statements)
        lost = [line for line in self.statements - later.statements if any(p not in said for p in line.split(LEFT_OUT))]
        return not lost or len(lost) * 2 < len(self.statements)

    def shares_words_with(self, later: "_Version") -> bool:
        """True if the later text has at least half of this one's words, as an edit leaves and another note does not."""
        return coverage(" ".join(self.statements).replace(LEFT_OUT, ""), " ".join(later.statements)) >= 0.5


class PublicVersions:
    """Checks outgoing files against those that are PUBLIC now.

    A forgotten or SECRET note may leave no trace of its name, so a file passes only if it is found to be PUBLIC.
    """

    def __init__(self, project: Memory | None, repository: PublicRepository) -> None:
        self._project, self._repository = project, repository
        self._outgoing: list[tuple[str, _Version]] = []
        documents = [(shape_of(project.workspace, doc.file), doc) for doc in project.documents()] if project else []
        self._public = {
            name: _Version.of(name, doc.page) for name, doc in documents if doc.sensitivity is Sensitivity.PUBLIC
        }
        self.withheld = {name for name, _ in documents} - self._public.keys()
        """The names of the project's files that are not PUBLIC."""

    def add(self, commit: str, name: str, page: Markdown) -> None:
        """Record an outgoing file that is tagged PUBLIC in this commit."""
        self._outgoing.append((commit, _Version.of(name, page)))

    def lapsed(self) -> Iterator[tuple[str, str]]:
        """Yield (commit, path) for outgoing files that are no longer PUBLIC. Without the project, yield none."""
        if self._project is None:
            return
        still_public = set(self._versions_of_public_notes(self._project))
        current = [*self._public.values(), *(each for commit, each in self._outgoing if (commit, each) in still_public)]
        published = self._repository.ever_published()

        @cache
        def names_in(commit: str) -> set[str]:
            return set(self._repository.git.names("ls-tree", "-r", "-z", "--name-only", commit))

        def is_renamed(commit: str, old: _Version) -> bool:
            heirs = (
                new for new in current if new.id == old.id or (old.statements and new.statements == old.statements)
            )
            return any(new.name not in names_in(commit) for new in heirs)  # what stood beside it is another note

        gone = [(commit, old) for commit, old in self._outgoing if (commit, old) not in still_public]
        latest = {old.name: (commit, old) for commit, old in gone}
        renamed = {name for name, last in latest.items() if name not in self.withheld and is_renamed(*last)}
        known = {*self.withheld, *self._public, *published}
        for commit, old in gone:
            if (old.name in known or patterns.layer_of(fold(old.name)) is not None) and old.name not in renamed:
                yield commit, old.name

    def _versions_of_public_notes(self, project: Memory) -> Iterator[tuple[str, _Version]]:
        """Yield the outgoing versions of the files that are PUBLIC now, but not of an earlier note of the same name."""
        removals, removed = Removals(project.workspace), self._repository.ever_removed()
        later = dict(self._public)
        for commit, old in reversed(self._outgoing):
            if (new := later.pop(old.name, None)) is None:
                continue
            was_vacated = old.name in removed or removals.has_ever(project.workspace.locate(old.name))
            may_be_another = was_vacated or (old.created and new.created and old.created != new.created)
            edited = () if may_be_another else chain([new], self._before_edits(project, old.name))
            if old.lives_on_in(new) or any(map(old.shares_words_with, edited)):
                later[old.name] = old
                yield commit, old

    def _before_edits(self, project: Memory, name: str) -> Iterator[_Version]:
        """Yield the versions that changes made in Lamina turned into the present file."""
        workspace = project.workspace
        path = workspace.locate(name)
        for digest in Edits(workspace).leading_to(path, disk.read(path, name)):
            with suppress(Damaged):
                yield _Version.of(name, page_of(History(workspace).contents.fetch(digest) or b""))
