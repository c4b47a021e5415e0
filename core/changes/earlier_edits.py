"""Finding the versions of a file that Lamina's own changes turned into the present one."""

from functools import cached_property
from pathlib import Path

from lamina.core.changes.contents import digest_of
from lamina.core.changes.history import History
from lamina.core.workspace.storage import Record
from lamina.core.workspace.workspace import Workspace


class Edits:
    def __init__(self, workspace: Workspace) -> None:
        self._history = History(workspace)

    def leading_to(self, path: Path, content: bytes | None) -> list[str]:
        """Return the digests of a file's earlier versions, newest first, back to the last write that was not ours."""
        name, digest, found = self._history.portable(path), None if content is None else digest_of(content), []
        for is_undone, changes in self._history_entries:
            if (change := changes.get(name)) is None:
                continue
            if is_undone:
                found.append(change["after"])
                continue
            if change["after"] != digest:
                break
            if change["before"] is None and change["partner"] in changes:
                change = changes[name := change["partner"]]
            if (digest := change["before"]) is None:
                break
            found.append(digest)
        return [each for each in found if each]

    @cached_property
    def _history_entries(self) -> list[tuple[bool, dict[str, Record]]]:
        return [
            (record.get("undone_at") is not None, {change["path"]: change for change in record["changes"]})
            for _, record in self._history.records()
        ]
