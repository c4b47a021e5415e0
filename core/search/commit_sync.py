"""Bringing the index's commit messages up to date.

A message has no tag. It takes that of any file which its commit changed, or of which it repeats a line.
"""

from functools import cached_property

import tantivy

from lamina.core import clock
from lamina.core.layers.docs import is_personal
from lamina.core.layers.memory import Memory
from lamina.core.layers.repeated_lines import level_repeated_in
from lamina.core.layers.sessions import restricted_files
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.search.commit_log import Message, messages_of, newest_commits
from lamina.core.search.manifest import Manifest
from lamina.core.search.new_rows import commit_rows
from lamina.core.search.searched_layers import COMMIT_PREFIX
from lamina.core.sessions.file_tags import tag_of_file
from lamina.core.workspace.past_tags import tags_of_missing_files, with_hashed_name
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

# In a long history each new commit pushes the oldest out, which must not cost a rebuild.
_QUICK_TO_REBUILD = 1_000
_LINGER_SECONDS = 86_400


class CommitSync:
    """One update of the commits' shard. Only new commits are read."""

    def __init__(self, memory: Memory, state: str, tags_state: str, restricted: list[str]) -> None:
        """`restricted` names the memory files and docs that are tagged or personal."""
        self._memory, self._state, self._tags_state, self._restricted = memory, state, tags_state, restricted

    def is_spoilt(self, manifest: Manifest) -> bool:
        """True if the shard must be rebuilt: a tag has changed, or it is time to wipe a commit that is gone."""
        since, has_lost_one = manifest.lingering_since, not manifest.files.keys() <= self._wanted.keys()
        is_overdue = bool(since) and clock.now().timestamp() - since > _LINGER_SECONDS
        is_quick = len(self._wanted) <= _QUICK_TO_REBUILD
        return manifest.tags_state != self._tags_state or is_overdue or (has_lost_one and is_quick)

    def update(self, writer: tantivy.IndexWriter, manifest: Manifest) -> None:
        """Index the new commits, remove those that are gone, and record which of them are restricted."""
        new = [name.removeprefix(COMMIT_PREFIX) for name in self._wanted if name not in manifest.files]
        restricted = [name for name in manifest.restricted if name in self._wanted]
        for name in manifest.files.keys() - self._wanted.keys():
            writer.delete_documents_by_term("path", name)
            manifest.lingering_since = manifest.lingering_since or clock.now().timestamp()
        for message in messages_of(self._memory.root, new):
            name, level = COMMIT_PREFIX + message.sha, self._level_of(message)
            if manifest.rows:  # a writer that was killed may have added it without recording it
                writer.delete_documents_by_term("path", name)
            if level.is_restricted:
                restricted.append(name)
            for row in commit_rows(name, message.time, message.text) if level is not Sensitivity.SECRET else ():
                writer.add_document(row)
        manifest.files, manifest.restricted = self._wanted, restricted
        manifest.branches_state, manifest.tags_state = self._state, self._tags_state

    @cached_property
    def _wanted(self) -> dict[str, str]:
        return dict.fromkeys((COMMIT_PREFIX + sha for sha in newest_commits(self._memory.root)), "")

    @cached_property
    def _tags(self) -> dict[str, Sensitivity]:
        """The restricted files' tags, by name. That of a file which has left the project is hashed."""
        memory = self._memory
        if not self._restricted:
            return tags_of_missing_files(memory.workspace)
        tagged = {name: max(Sensitivity.PRIVATE, tag_of_file(memory.workspace, name)) for name in self._restricted}
        return tagged | restricted_files(memory)

    def _level_of(self, message: Message) -> Sensitivity:
        tags, levels = self._tags, [Sensitivity.INTERNAL]
        for name in message.files:
            if name.lower().endswith(MARKDOWN_SUFFIXES) and is_personal(name):
                levels.append(Sensitivity.PRIVATE)
            levels += [tags[key] for key in ((name, with_hashed_name(name)) if tags else ()) if key in tags]
        levels += [level for name, level in tags.items() if name in message.text]
        return max(*levels, level_repeated_in(self._memory, message.text)) if self._restricted else max(levels)
