"""Which outgoing files were PUBLIC when they were committed, and have no PUBLIC file behind them now."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lamina.core.flows.publish.repository import PublicRepository
from lamina.core.flows.sync.identity import note_id, statements
from lamina.core.layers.memory import Memory
from lamina.core.layers.note_places import shape_of
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.markdown import Markdown
from lamina.core.text.words import fold
from lamina.core.workspace import patterns


class _Version(NamedTuple):
    name: str
    id: str
    statements: frozenset[str]

    @classmethod
    def of(cls, name: str, page: Markdown) -> "_Version":
        return cls(name, note_id(name, page), statements(page))


class Standing:
    """A forgotten or SECRET note may leave no trace of its name, so a file passes only if it is found to be PUBLIC."""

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
        self._outgoing.append((commit, _Version.of(name, page)))

    def lapsed(self) -> Iterator[tuple[str, str]]:
        """Each one's commit and name. Without the project, none is known."""
        if self._project is None:
            return
        current = [*self._public.values(), *(each for _, each in self._outgoing if each.name in self._public)]
        published = self._repository.ever_published()

        @cache
        def names_in(commit: str) -> set[str]:
            return set(self._repository.git.names("ls-tree", "-r", "-z", "--name-only", commit))

        def is_renamed(commit: str, old: _Version) -> bool:
            heirs = (
                new for new in current if new.id == old.id or (old.statements and new.statements == old.statements)
            )
            return any(new.name not in names_in(commit) for new in heirs)  # what stood beside it is another note

        gone = [(commit, old) for commit, old in self._outgoing if old.name not in self._public]
        latest = {old.name: (commit, old) for commit, old in gone}
        renamed = {name for name, last in latest.items() if name not in self.withheld and is_renamed(*last)}
        for commit, (name, _, _) in gone:
            is_the_projects = name in self.withheld or name in published or patterns.layer_of(fold(name)) is not None
            if is_the_projects and name not in renamed:
                yield commit, name
