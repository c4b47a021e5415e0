"""Telling why a file is gone: it moved, became SECRET, was deleted, or went with much else by accident."""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import cached_property
from posixpath import basename

from lamina.core.changes.history import History
from lamina.core.flows.sync.carried import PRIVATE, counterpart, path_of
from lamina.core.layers.memory import Memory
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text.decoding import decode
from lamina.core.text.markdown import Markdown
from lamina.core.text.words import fold
from lamina.core.workspace import patterns

_MANY, _A_WHOLE_LAYER = 5, 3


def level_of(name: str, content: bytes) -> Sensitivity:
    level = sensitivity_of(Markdown(decode(content).text))
    return max(level, Sensitivity.PRIVATE) if name.startswith(PRIVATE) and not level.is_restricted else level


def moves(base: Mapping[str, str], side: Mapping[str, str], other: Mapping[str, str]) -> dict[str, str]:
    """The new name of each file that `side` has moved: to or from the private folder, or with the same bytes."""
    new = {name: blob for name, blob in side.items() if name not in base and name not in other}
    by_blob = {blob: name for name, blob in new.items()}
    found = {}
    for name in sorted(base.keys() & other.keys() - side.keys()):
        target = counterpart(name) if counterpart(name) in new else by_blob.get(base[name])
        if target is not None and new.pop(target, ""):
            found[name] = target
    return found


class Departures:
    """Of files that were synced, and are no longer on this machine."""

    def __init__(self, memory: Memory, secret: Collection[str]) -> None:
        self._workspace, self._secret = memory.workspace, secret

    def became_secret(self, name: str) -> bool:
        if basename(name) in self._secret_names:
            return True
        return bool(self._secret) and self._removed_with.get(self._shown(name), set()) & self._secret_paths != set()

    def by_accident(self, gone: Collection[str], base: Collection[str], *, is_another_folder: bool) -> set[str]:
        """Those that look like the work of `git clean`, a checkout of an old branch or a fresh clone."""
        by_hand = {name for name in gone if self._shown(name) not in self._removed_with}
        if is_another_folder or (len(by_hand) >= _MANY and len(by_hand) * 2 > len(base)):
            return by_hand
        lost, synced = (Counter(patterns.layer_of(fold(name)) for name in names) for names in (by_hand, base))
        whole = {layer for layer, count in lost.items() if count >= _A_WHOLE_LAYER and count == synced[layer]}
        return {name for name in by_hand if patterns.layer_of(fold(name)) in whole}

    @cached_property
    def _secret_names(self) -> set[str]:
        return set(map(basename, self._secret))

    @cached_property
    def _secret_paths(self) -> set[str]:
        return set(map(self._shown, self._secret))

    @cached_property
    def _removed_with(self) -> dict[str, set[str]]:
        """For each file whose last change in Lamina removed it, the files that this change made."""
        history, found, seen = History(self._workspace), dict[str, set[str]](), set[str]()
        for entry in history.entries():
            now, then = ("before", "after") if entry.undone else ("after", "before")
            changes = dict(zip(entry.paths, history.record(entry.id)["changes"], strict=True))
            made = {path for path, change in changes.items() if change[then] is None}
            found |= {path: made for path, change in changes.items() if change[now] is None and path not in seen}
            seen |= changes.keys()
        return found

    def _shown(self, name: str) -> str:
        return self._workspace.name_of(path_of(self._workspace, name))
