"""Telling why a file is gone: it became SECRET, was deleted, or went with much else by accident."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping
from posixpath import basename

from lamina.core.changes.removals import Removals
from lamina.core.layers.memory import Memory
from lamina.core.layers.shareable import PRIVATE, path_of, personal_place_of
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of_text
from lamina.core.text.decoding import decode
from lamina.core.text.words import fold
from lamina.core.workspace import patterns
from lamina.core.workspace.layer import Layer

_MANY, _A_WHOLE_LAYER = 5, 3


def synced_file_sensitivity(name: str, content: bytes) -> Sensitivity:
    """Return a file's sensitivity: its tag, but at least PRIVATE in the private folder."""
    level = sensitivity_of_text(decode(content).text)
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
        own = set(filter(personal_place_of, base))
        # One of the user's own places moves when a project does, so losing all of it is suspect however small it is.
        in_places = _in_emptied_groups(by_hand & own, own, personal_place_of, at_least=1)
        return in_places | _in_emptied_groups(by_hand - own, {*base} - own, _layer_of, at_least=_A_WHOLE_LAYER)


def _in_emptied_groups(gone: set[str], base: set[str], group_of: Callable[[str], Hashable], at_least: int) -> set[str]:
    """Return the missing files whose group had at least so many, and has none left."""
    lost, had = Counter(map(group_of, gone)), Counter(map(group_of, base))
    return {name for name in gone if lost[group_of(name)] == had[group_of(name)] >= at_least}


def _layer_of(name: str) -> Layer | None:
    return patterns.layer_of(fold(name))
