"""Bringing the index's files up to date. Only those that changed are read."""

import zlib
from collections.abc import Callable, Sequence
from datetime import date
from functools import cache

import tantivy

from lamina.core import clock
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.pace import Progress
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.search.layer_weights import correction_lines
from lamina.core.search.manifest import Manifest
from lamina.core.search.rows import encodable
from lamina.core.workspace.ages import last_changed, whole_pasts_of
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.past_tags import note_tags, tags_of_missing_files

# Deleted text is no longer found, but it stays in tantivy's files until they are written afresh. That is done at once
# where it takes about a second, and otherwise when the app is open, or after a day.
_QUICK_TO_REBUILD = 4_000_000
_LINGER_SECONDS = 86_400


class FileSync:
    """One update of a shard to match the files on disk: the memory's, or else these `docs`."""

    def __init__(
        self, memory: Memory, progress: Progress | None, *, thorough: bool, docs: Sequence[MemoryFile] | None = None
    ) -> None:
        self._memory, self._progress, self._thorough = memory, progress, thorough
        self._files, self._are_docs = memory.discovery.files if docs is None else docs, docs is not None
        self._wanted = {
            file.name: f"{file.layer} {file.size} {file.modified_ns} {file.changed_ns}" for file in self._files
        }
        # AGENTS.md may hold a copy of any rule, which is withheld once that rule is restricted.
        rules = [] if self._are_docs else [file.name for file in memory.files(Layer.RULES)]
        state = zlib.crc32(ascii([self._wanted[name] for name in rules]).encode())
        self._wanted |= {name: f"{self._wanted[name]} {state}" for name in rules}
        self.started_afresh = False

    def is_needed(self, manifest: Manifest) -> bool:
        """True if a file has changed since it was indexed, or deleted text is due to be wiped."""
        return manifest.files != self._wanted or self._is_wipe_due(manifest)

    def is_spoilt(self, manifest: Manifest) -> bool:
        """True if the shard must be rebuilt to wipe the text of a file that was deleted, edited or tagged SECRET."""
        if self._is_wipe_due(manifest):
            return True
        is_outdated = any(self._wanted.get(name) != state for name, state in manifest.files.items())
        if is_outdated and (self._thorough or self._total_file_size() <= _QUICK_TO_REBUILD):
            return True
        known = (file for file in self._changed_files(manifest) if file.name in manifest.files)
        return any(file.name not in manifest.secret and Document(file).is_secret for file in known)

    def update(self, writer: tantivy.IndexWriter, manifest: Manifest) -> None:
        """Index the changed files, remove the deleted ones, and record both in the manifest."""
        from lamina.core.search.new_rows import file_rows

        changed, deleted = self._changed_files(manifest), manifest.files.keys() - self._wanted.keys()
        self.started_afresh, known = not manifest.rows, set(manifest.files)
        # New files too: a writer that was killed may have added them without recording it.
        stale = set() if self.started_afresh else deleted | {file.name for file in changed}
        secret = [name for name in manifest.secret if name in self._wanted and name not in stale]
        restricted = [name for name in manifest.restricted if name in self._wanted and name not in stale]
        tags, day_of = {}, _dater(self._memory, changed)
        for name in stale:
            writer.delete_documents_by_term("path", encodable(name))
        for done, file in enumerate(changed, 1):
            # `memory.read` would keep every file in memory.
            document = self._memory.read(file) if file.layer is Layer.RULES else Document(file)
            tags[file.path] = document.sensitivity
            if document.is_secret:
                secret.append(file.name)
            if document.sensitivity.is_restricted or file.layer is Layer.PERSONAL:
                restricted.append(file.name)
            corrections = correction_lines(self._memory).get(file.name, ()) if file.layer is Layer.LEARNINGS else ()
            for row in file_rows(document, corrections, day_of, is_a_doc=self._are_docs):
                writer.add_document(row)
            if self._progress:
                self._progress(done, len(changed))
        note_tags(self._memory.workspace, tags)
        secret += [
            name for name, tag in tags_of_missing_files(self._memory.workspace).items() if tag is Sensitivity.SECRET
        ]
        manifest.files, manifest.secret, manifest.restricted = self._wanted, sorted(secret), sorted(restricted)
        if stale & known:
            manifest.lingering_since = manifest.lingering_since or clock.now().timestamp()

    def _changed_files(self, manifest: Manifest) -> list[MemoryFile]:
        return [each for each in self._files if manifest.files.get(each.name) != self._wanted[each.name]]

    def _is_wipe_due(self, manifest: Manifest) -> bool:
        """True if deleted text is still in the shard's own files, and it is time to wipe it."""
        since = manifest.lingering_since
        return bool(since) and (self._thorough or clock.now().timestamp() - since > _LINGER_SECONDS)

    def _total_file_size(self) -> int:
        return sum(file.size for file in self._files)


def _dater(memory: Memory, files: Sequence[MemoryFile]) -> Callable[[MemoryFile], date]:
    """Return a function that says when one of these files was last changed. Git is asked once, when first needed."""
    pasts = cache(lambda: whole_pasts_of(memory.root, [file.name for file in files if not file.outside]))
    return lambda file: last_changed(file.path, None if file.outside else pasts().get(file.name), None)
