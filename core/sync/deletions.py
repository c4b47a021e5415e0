"""Telling why a file is gone: it became SECRET, was deleted, or went with much else by accident."""

from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from posixpath import basename

from lamina.core.changes.removals import Removals
from lamina.core.layers.memory import Memory
from lamina.core.layers.shareable import PERSONAL, PRIVATE, path_of
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text.decoding import decode
from lamina.core.text.markdown import Markdown
from lamina.core.text.words import fold
from lamina.core.workspace import patterns
from lamina.core.workspace.layer import Layer

_MANY, _A_WHOLE_LAYER = 5, 3


def synced_file_sensitivity(name: str, content: bytes) -> Sensitivity:
    """Return a file's sensitivity: its tag, but at least PRIVATE in the private folder."""
    level = sensitivity_of(Markdown(decode(content).text))
    return max(level, Sensitivity.PRIVATE) if name.startswith(PRIVATE) and not level.is_restricted else level


class Deletions:
    """Works out why files that were synced are no longer on this machine."""

    def __init__(self, memory: Memory, withheld: Mapping[str, Sensitivity]) -> None:
        """Take the memory, and the files here whose tag keeps them off the remote."""
        self._workspace, self._removals = memory.workspace, Removals(memory.workspace)
        self._withheld = withheld

    def tag_it_left_with(self, name: str) -> Sensitivity | None:
        """Return the tag of the withheld file that this missing one was moved to, or None."""
        path = path_of(self._workspace, name)
        for level in sorted(set(self._withheld.values()), reverse=True):
            names = [each for each, tag in self._withheld.items() if tag is level]
            paths = (path_of(self._workspace, each) for each in names)
            if basename(name) in map(basename, names) or self._removals.leads_to(path, paths):
                return level
        return None

    def accidental(self, gone: Collection[str], base: Collection[str], *, is_another_folder: bool) -> set[str]:
        """Return the missing files that look like the work of `git clean` or a fresh clone."""
        by_hand = {name for name in gone if not self._removals.has(path_of(self._workspace, name))}
        if is_another_folder or (len(by_hand) >= _MANY and len(by_hand) * 2 > len(base)):
            return by_hand
        lost, synced = (Counter(map(_group_of, names)) for names in (by_hand, base))
        whole = {group for group, count in lost.items() if count == synced[group]}
        whole = {group for group in whole if isinstance(group, Path) or lost[group] >= _A_WHOLE_LAYER}
        return {name for name in by_hand if _group_of(name) in whole}


def _group_of(name: str) -> Layer | Path | None:
    """Return a file's layer, or which of the user's own places it is in. Such a place moves when a project does."""
    return Path(*Path(name).parts[:3]) if name.startswith(PERSONAL) else patterns.layer_of(fold(name))
