"""The public API. Import it from `lamina`."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from lamina.core.changes.apply import apply, finish_interrupted_write
from lamina.core.changes.changeset import ChangeSet, FileDiff
from lamina.core.changes.conflict import Conflict
from lamina.core.changes.lock import locked
from lamina.core.changes.undo import plan_redo, plan_undo
from lamina.core.context.api import About, Context, build_context
from lamina.core.drafting.answer import read_answer
from lamina.core.errors import Notice, UserError
from lamina.core.layers.draft import Draft
from lamina.core.layers.held_back.changes import change_set_for
from lamina.core.layers.held_back.files import HeldBack
from lamina.core.layers.memory import Memory
from lamina.core.privacy.policy import exit_of_output
from lamina.core.projects.api import open_project
from lamina.core.search.hits import Hit
from lamina.core.search.index import Index
from lamina.core.search.scope import Scope
from lamina.core.search.searched_layers import searched_layer
from lamina.core.search.semantic import prepare_semantic_search
from lamina.core.sessions.library import Library
from lamina.core.workspace.recent import note_opened
from lamina.core.workspace.workspace import Workspace
from lamina.core.wrapup.api import JOURNAL_TAG, default_wrap_up, plan_wrap_up

__all__ = [
    "ChangeSet",
    "Conflict",
    "Context",
    "Draft",
    "FileDiff",
    "Hit",
    "Notice",
    "Project",
    "UserError",
    "open_workspace",
]


class Project:
    """An open workspace. Each call sees the files as they are then. Get one from `open_workspace`.

    In a process that an agent started, hits and diffs leave out restricted and personal text.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._index = Index(workspace)
        self._way = exit_of_output()  # what a call returns is printed nowhere, so only who started the process counts
        self._scopes = {every: Scope(self._index, everywhere=every, way=self._way) for every in (False, True)}
        self._last: Memory | None = None

    @property
    def root(self) -> Path:
        return self._workspace.root

    def search(
        self,
        query: str,
        *,
        layer: str | None = None,
        limit: int = 20,
        everywhere: bool = False,
        semantic: bool | None = None,
    ) -> list[Hit]:
        """The best passage of each matching file, best first.

        `everywhere` covers every workspace that Lamina has opened. `semantic=True` ranks by meaning too, and
        downloads the model if it is not there; None leaves that choice to the user's setting.
        """
        if limit < 1:
            raise UserError(f"The limit must be at least 1, not {limit}.")
        memory, scope, within = self._memory(), self._scopes[everywhere], searched_layer(layer) if layer else None
        scope.refresh(memory, layer=within)
        return scope.search(memory, query, within, limit, prepare_semantic_search(scope, memory, semantic)).hits

    def context(
        self,
        *,
        budget: int | None = None,
        audience: Literal["chat", "code"] = "chat",
        about: str | None = None,
        semantic: bool | None = None,
    ) -> Context:
        """The text that starts the next session, within `budget` estimated tokens, with the best passages `about`."""
        if audience not in ("chat", "code"):
            raise UserError(f"The audience must be 'chat' or 'code', not {audience!r}.")
        memory, scope = self._memory(), self._scopes[False]
        if not about:
            return build_context(memory, budget, audience)
        scope.refresh(memory, beside=False)
        return build_context(
            memory, budget, audience, about=About(about, self._index, prepare_semantic_search(scope, memory, semantic))
        )

    def plan_wrap_up(
        self, draft: Draft | str | None = None, *, accept: Sequence[str] = (), clear: bool = False
    ) -> ChangeSet:
        """Plan a wrap-up, and write nothing. `draft` may be Markdown; without one, it comes from sessions and git."""
        memory = self._memory()
        given = read_answer(draft, "The draft") if isinstance(draft, str) else draft
        plan = plan_wrap_up(memory, default_wrap_up(memory, given, accept, clear))
        return change_set_for(HeldBack(memory, self._way), plan)[0]

    def apply(self, change_set: ChangeSet) -> str | None:
        """Write all of it or none, and return its ID in the history; None if it changes nothing.

        Raises Conflict if a file changed since it was planned.
        """
        change_id = apply(self._workspace, change_set)
        if JOURNAL_TAG in change_set.tags:
            with suppress(OSError, UserError):  # the wrap-up itself has landed, and the next one copies these too
                Library(self._workspace).archive()
        return change_id

    def undo(self, change_id: str | None = None) -> ChangeSet:
        """Take back a change, by default the last. Later edits are kept, or Conflict is raised."""
        with locked(self._workspace):
            finish_interrupted_write(self._workspace)
            self.apply(change_set := plan_undo(self._workspace, change_id))
        return self._shown(change_set)

    def redo(self) -> ChangeSet:
        """Apply again the change that was undone last."""
        with locked(self._workspace):
            finish_interrupted_write(self._workspace)
            self.apply(change_set := plan_redo(self._workspace))
        return self._shown(change_set)

    def _shown(self, applied: ChangeSet) -> ChangeSet:
        """An applied change for the caller. If part of it is held back, it has the diffs and none of the bytes."""
        shown, private = change_set_for(HeldBack(self._memory(), self._way), applied)
        if private:
            vars(shown)["changes"] = ()
        return shown

    def _memory(self) -> Memory:
        self._last = Memory(self._workspace, self._last)
        return self._last


def open_workspace(path: str | os.PathLike[str] = ".") -> Project:
    """Open the workspace at or above `path`. This writes nothing there, except to settle a write that was killed."""
    workspace = open_project(Path(path))
    with suppress(UserError):  # looking must still work, and a write says what is wrong
        finish_interrupted_write(workspace)
    note_opened(workspace)
    return Project(workspace)
