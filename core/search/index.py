"""The search index: a cache that follows the files and the sessions, and is rebuilt whenever it is in doubt.

Each of the two has a shard of its own. Years of talk then neither hold up an edit to a note, nor crowd it out.
"""

from typing import TYPE_CHECKING

from lamina.core.layers.memory import Memory
from lamina.core.pace import Progress
from lamina.core.search.file_sync import FileSync
from lamina.core.search.shard import Shard, View, remove_from_cache
from lamina.core.sessions.sources import state_of_sources
from lamina.core.workspace.layer import MemoryFile
from lamina.core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from lamina.core.search.vectors import VectorStore
    from lamina.core.sessions.library import Library


# Raise this when the schema, the analysis or the masking changes.
_LAYOUT = 5
# Every look-up is repeated for each segment, so files get enough to put 50 MB in one. Only what is needed is taken.
_HEAP_FOR_FILES, _HEAP_FOR_TALK = 200_000_000, 40_000_000


class Index:
    """A workspace's search index: one shard for its files, and one (`talk`) for its sessions."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.files = Shard(workspace.cache / f"index-{_LAYOUT}-files", workspace.cache / "index.lock", _HEAP_FOR_FILES)
        self.talk = Shard(workspace.cache / f"index-{_LAYOUT}-talk", workspace.cache / "talk.lock", _HEAP_FOR_TALK)
        self.vectors: dict[tuple[Shard, str], VectorStore] = {}
        """For each shard and model, once a semantic search has loaded them."""
        self._indexed: tuple[MemoryFile, ...] | None = None

    def views(self) -> list[tuple[Shard, View]]:
        """Return the shards that can be searched now, as far as `current` and `catch_up` have brought them."""
        files, talk = self.files.view, self.talk.view
        if files is None:
            return []
        is_safe = talk is not None and talk.manifest.secret == files.manifest.secret
        return [(self.files, files), *([(self.talk, talk)] if talk and is_safe else [])]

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
                view = self.files.update(sync.update, sync.is_spoilt)
                self._clean_up(view, sync.started_afresh)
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

    def reset(self) -> None:
        """Delete both shards after a search finds damage. The vectors are kept: they depend only on the text."""
        self.files.discard()
        self.talk.discard()

    def discard(self) -> None:
        """Delete the sessions' shard and its vectors, so that no text of a forgotten session stays on disk."""
        self.talk.discard()
        self.vectors = {}
        for path in self.workspace.cache.glob("vectors-talk-*"):
            remove_from_cache(path)

    def _clean_up(self, files: View, started_afresh: bool) -> None:
        """Take what has left the files' shard out of the rest of the cache too."""
        cache = self.workspace.cache
        if (secret := files.manifest.secret) and (talk := self.talk.saved()) and talk.manifest.secret != secret:
            self.discard()  # a session may have read the file that is now SECRET
        if not started_afresh:
            return
        for outdated in cache.glob("index-*"):
            if not outdated.name.startswith(f"index-{_LAYOUT}-"):
                remove_from_cache(outdated)
        for path in cache.glob("vectors-files-*.db"):
            from lamina.core.search.vector_file import VectorFile

            VectorFile(path).keep_only(files.digests())
