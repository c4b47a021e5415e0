"""The search index: a cache that follows what is searched, and is rebuilt whenever it is in doubt.

Memory files, sessions, docs and commits each have a shard. Years of talk then neither hold up an edit to a note, nor
crowd it out.
"""

from typing import TYPE_CHECKING

from lamina.core.layers.docs import doc_files
from lamina.core.layers.memory import Memory
from lamina.core.pace import Progress
from lamina.core.search.commit_log import state_of_branches
from lamina.core.search.file_sync import FileSync
from lamina.core.search.searched_layers import Beside
from lamina.core.search.shard import Shard, View, remove_from_cache
from lamina.core.sessions.sources import state_of_sources
from lamina.core.workspace.file_cache import digest_of
from lamina.core.workspace.layer import MemoryFile
from lamina.core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from lamina.core.search.vectors import VectorStore
    from lamina.core.sessions.library import Library


# Raise this when the schema, the analysis or the masking changes.
_LAYOUT = 6
# Every look-up is repeated for each segment, so files get enough to put 50 MB in one. Only what is needed is taken.
_HEAP_FOR_FILES, _HEAP_FOR_TALK = 200_000_000, 40_000_000


class Index:
    """A workspace's search index: a shard each for its memory files, sessions (`talk`), docs and commits."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.files = Shard(workspace.cache / f"index-{_LAYOUT}-files", workspace.cache / "index.lock", _HEAP_FOR_FILES)
        self.talk = Shard(workspace.cache / f"index-{_LAYOUT}-talk", workspace.cache / "talk.lock", _HEAP_FOR_TALK)
        self.docs, self.commits = (
            Shard(workspace.cache / f"index-{_LAYOUT}-{name}", workspace.cache / f"{name}.lock", _HEAP_FOR_TALK)
            for name in Beside
        )
        self.vectors: dict[tuple[Shard, str], VectorStore] = {}
        """For each shard and model, once a semantic search has loaded them."""
        self._indexed: tuple[MemoryFile, ...] | None = None

    def views(self) -> list[tuple[Shard, View]]:
        """Return the shards that can be searched now, as far as `current` and `catch_up` have brought them."""
        files, talk = self.files.view, self.talk.view
        if files is None:
            return []
        docs, commits = self.docs.view, self.commits.view
        talk = talk if talk and talk.manifest.secret == files.manifest.secret else None
        commits = commits if commits and commits.manifest.tags_state == self._state_of_tags() else None
        every = (self.files, files), (self.talk, talk), (self.docs, docs), (self.commits, commits)
        return [(shard, view) for shard, view in every if view]

    def is_beside(self, shard: Shard) -> bool:
        """True for the shards that hold no memory: those of the docs and the commits."""
        return shard is self.docs or shard is self.commits

    def has(self, memory: Memory) -> bool:
        """True if the files that can be searched are exactly this memory's."""
        files = memory.discovery.files
        return self.files.view is not None and (self._indexed is files or self._indexed == files)

    def current(self, memory: Memory, progress: Progress | None = None, *, thorough: bool = False) -> View:
        """Bring the files' shard up to date, and return its view. `thorough` always wipes deleted text."""
        view = self.files.view
        if view and self._indexed is memory.discovery.files and not (thorough and view.manifest.lingering_since):
            return view
        with self.files.turn:
            sync, view = FileSync(memory, progress, thorough=thorough), self.files.view
            if view is None or sync.is_needed(view.manifest):
                view = self.files.saved()
            if view is None or sync.is_needed(view.manifest):
                before = view.manifest.secret if view else []
                view = self.files.update(sync.update, sync.is_spoilt)
                self._clean_up(view, sync.started_afresh, before)
            self.files.view, self._indexed = view, memory.discovery.files
            return view

    def catch_up(
        self,
        memory: Memory,
        library: "Library | None" = None,
        progress: Progress | None = None,
        seconds: float | None = None,
    ) -> bool:
        """Index the sessions that changed, for about `seconds` at most, and say whether that was all of them."""
        secret = self.current(memory).manifest.secret
        with self.talk.turn:
            state = state_of_sources(self.workspace)

            def is_current(view: View | None) -> bool:
                return view is not None and (view.manifest.sessions_state, view.manifest.secret) == (state, secret)

            if not is_current(self.talk.view):
                self.talk.view = self.talk.saved() or self.talk.view
            if is_current(self.talk.view) or (self.talk.view is None and not state):
                return True
            from lamina.core.search.session_sync import SessionSync
            from lamina.core.sessions.library import Library

            sync = SessionSync(memory, library or Library(self.workspace), state, secret, progress, seconds)
            self.talk.view = self.talk.update(sync.update, lambda saved: saved.secret != secret, or_as_it_is=True)
            return sync.is_complete

    def follow_project(self, memory: Memory, progress: Progress | None = None, *, thorough: bool = False) -> None:
        """Bring the docs and the commits up to date. Git is run only if something has changed."""
        self.current(memory, progress)
        with self.docs.turn:
            if files := doc_files(memory):
                sync, view = FileSync(memory, progress, thorough=thorough, docs=files), self.docs.view
                if view is None or sync.is_needed(view.manifest):
                    view = self.docs.saved()
                if view is None or sync.is_needed(view.manifest):
                    view = self.docs.update(sync.update, sync.is_spoilt)
                self.docs.view = view
            elif self.docs.view or self.docs.folder.exists():
                self.docs.discard()
        with self.commits.turn:
            if state := state_of_branches(self.workspace.root):
                self._follow_commits(memory, state)
            elif self.commits.view or self.commits.folder.exists():
                self.commits.discard()

    def reset(self) -> None:
        """Delete every shard after a search finds damage. The vectors are kept: they depend only on the text."""
        for shard in (self.files, self.talk, self.docs, self.commits):
            shard.discard()

    def discard(self) -> None:
        """Delete the sessions' shard and its vectors, so that no text of a forgotten session stays on disk."""
        self.talk.discard()
        self.vectors = {}
        for path in self.workspace.cache.glob("vectors-talk-*"):
            remove_from_cache(path)

    def _follow_commits(self, memory: Memory, state: str) -> None:
        wanted, view = (state, self._state_of_tags()), self.commits.view
        if view is None or (view.manifest.branches_state, view.manifest.tags_state) != wanted:
            view = self.commits.saved()
        if view is None or (view.manifest.branches_state, view.manifest.tags_state) != wanted:
            from lamina.core.search.commit_sync import CommitSync

            sync = CommitSync(memory, *wanted, list(self._restricted_files()))
            view = self.commits.update(sync.update, sync.is_spoilt)
        self.commits.view = view

    def _restricted_files(self) -> dict[str, str]:
        """Return the state of each memory file and doc that is tagged or personal, by name."""
        manifests = [view.manifest for view in (self.files.view, self.docs.view) if view]
        return {name: manifest.files[name] for manifest in manifests for name in manifest.restricted}

    def _state_of_tags(self) -> str:
        """Return a text that changes with any restricted file, since a commit's message may repeat one."""
        files, docs = self.files.view, self.docs.view
        if files is None:
            return ""
        key = "tags", docs and docs.serial
        if (state := files.remembered.get(key)) is None:
            state = files.remembered[key] = digest_of(self._restricted_files(), files.manifest.secret)
        return str(state)

    def _clean_up(self, files: View, started_afresh: bool, before: list[str]) -> None:
        """Take what has left the files' shard out of the rest of the cache too. `before` were SECRET."""
        cache = self.workspace.cache
        if (secret := files.manifest.secret) and (talk := self.talk.saved()) and talk.manifest.secret != secret:
            self.discard()  # a session may have read the file that is now SECRET
        if secret != before:  # and a commit may have changed it
            remove_from_cache(self.commits.folder)
        if not started_afresh:
            return
        for outdated in cache.glob("index-*"):
            if not outdated.name.startswith(f"index-{_LAYOUT}-"):
                remove_from_cache(outdated)
        for path in cache.glob("vectors-files-*.db"):
            from lamina.core.search.vector_file import VectorFile

            VectorFile(path).keep_only(files.digests())
