"""Tells at once that a folder cannot belong to a connected project. The plugin asks at every start, everywhere."""

import os

from lamina.core.workspace.connection import CARD, ID_IN_FOLDER, ID_IN_GIT, connection_of, data_home, read_small

_SMALL_FILE = 10_000


def may_be_connected(folder: str, agent: str) -> bool:
    """True if a project that is connected to the agent has the path or the ID of this folder, or of one above it.

    That is no proof, since a copy has the ID too. But without it, opening the project is not worth its time.
    """
    places = _with_those_above(os.path.realpath(folder))
    id_files = []
    for top in list(places):
        if common := _repository_of_worktree(top):
            id_files.append(os.path.join(common, ID_IN_GIT))
            places += _with_those_above(os.path.dirname(common) + places[0].removeprefix(top))
    id_files += [os.path.join(place, name) for place in places for name in (f".git/{ID_IN_GIT}", ID_IN_FOLDER)]
    ids = [own_id for path in id_files if _is_a_small_file(path) and (own_id := read_small(path).get("id"))]
    registry = os.path.join(data_home(), "workspaces")
    for name in os.listdir(registry) if os.path.isdir(registry) else ():
        card = read_small(os.path.join(data := os.path.join(registry, name), CARD))
        if (card.get("id") in ids or card.get("path") in places) and connection_of(folder, data, agent):
            return True
    return False


def _is_a_small_file(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) < _SMALL_FILE


def _with_those_above(folder: str) -> list[str]:
    places = [folder]
    while (parent := os.path.dirname(places[-1])) != places[-1]:
        places.append(parent)
    return places


def _repository_of_worktree(top: str) -> str:
    """Return the shared git directory that a `.git` file leads to, or ""."""
    if not _is_a_small_file(link := os.path.join(top, ".git")):
        return ""
    try:
        with open(link, "rb") as file:
            named = os.fsdecode(file.read()).removeprefix("gitdir:").strip()
        own = os.path.realpath(os.path.join(top, named))
    except (OSError, ValueError):
        return ""
    parent = os.path.dirname(own)
    return os.path.dirname(parent) if os.path.basename(parent) == "worktrees" else own
