"""Chooses what goes with one prompt, within the limits."""

from collections.abc import Collection, Set

from lamina.core.recall.index import RecallIndex
from lamina.core.recall.model import Recallable
from lamina.core.recall.phrases import is_among, phrases
from lamina.core.recall.ranking import bearing
from lamina.core.recall.wording import PROMPT_CHARACTERS, message

MOST = 3


def choose(
    index: RecallIndex,
    prompt: str,
    known: Set[int] = frozenset(),
    given: Collection[str] = (),
    room: int = PROMPT_CHARACTERS,
    folder: str = "",
) -> list[Recallable]:
    """Return what bears most on a prompt, without the `known` phrases and the keys that were `given` before.

    Only the best three are looked at, so that asking again does not bring ever weaker ones.
    """
    chosen: list[Recallable] = []
    for each in bearing(index, prompt)[:MOST]:
        is_new = each.key not in given and not is_among(each.text, known)
        fits = len(message([*chosen, each], folder)) <= min(room, PROMPT_CHARACTERS)
        if is_new and fits and index.basis.is_unchanged(each.name):  # a file that has changed may have been tagged
            chosen.append(each)
            known = known | phrases(each.text)
    return chosen
