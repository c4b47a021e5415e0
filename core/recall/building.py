"""Makes the index. The hooks run this module as a process of its own, so that it holds up no prompt."""

import sys
from contextlib import closing
from pathlib import Path

from lamina.core.layers.global_lessons import global_lessons_file
from lamina.core.layers.global_origins import origins
from lamina.core.layers.memory import Memory
from lamina.core.privacy.credentials import mask
from lamina.core.recall.documents import outside_the_memory
from lamina.core.recall.index import Basis, RecallIndex, listing_of
from lamina.core.recall.sources import SOURCE_LAYERS, is_in_the_rules, recallables
from lamina.core.recall.stopping import stopped_keys
from lamina.core.recall.weighing import weigh
from lamina.core.workspace import git
from lamina.core.workspace.cache_names import RECALL_INDEX
from lamina.core.workspace.config import CONFIG_FILE
from lamina.core.workspace.file_cache import state_of
from lamina.core.workspace.ignoring import RULES_FILE
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.records import RECALL_RECORD
from lamina.core.workspace.storage import make_private_folder, store
from lamina.core.workspace.workspace import Workspace


def index_of(memory: Memory) -> RecallIndex:
    """Index what can be recalled now, in memory. What the rules say and what the user stopped is left out."""
    workspace, basis = memory.workspace, _basis_of(memory)
    stopped = stopped_keys(workspace)
    found = [each for each in recallables(memory) if each.key not in stopped and not is_in_the_rules(memory, each)]
    return RecallIndex.of(found, weigh(found), basis)


def update_index(root: Path) -> None:
    """Store a project's index, unless another process has just done so. With recall switched off, it is empty."""
    from filelock import FileLock

    place = Workspace.at(root)
    make_private_folder(place.cache)
    with FileLock(place.cache / "recall.lock", timeout=600):
        if stored := RecallIndex.at(str(place.cache / RECALL_INDEX)):
            with closing(stored):
                if stored.basis.is_current:
                    return
        settings = _states(_settings_of(place))  # before they are read, so that a change in between shows
        workspace = Workspace.at(root)
        if workspace.user_config.recall:
            index = index_of(Memory(workspace))
        else:
            index = RecallIndex.of([], {}, Basis(str(workspace.root), settings, {}, {}))
        with closing(index):
            # Text that was erased or restricted in the meantime must not be stored.
            if _states(_settings_of(place)) == settings and all(map(index.basis.is_unchanged, index.basis.files)):
                store(workspace.cache / RECALL_INDEX, index.content(), durable=False)


def _settings_of(workspace: Workspace) -> list[Path]:
    """Return the files in which the user says what is memory, and what may be recalled."""
    own = [workspace.root / CONFIG_FILE, workspace.root / RECALL_RECORD, workspace.allowed_list]
    return [workspace.homes.config_file, *own]


def _basis_of(memory: Memory) -> Basis:
    """Return the state of everything that the index depends on."""
    workspace, everywhere = memory.workspace, global_lessons_file(memory.workspace.homes)
    others = [document.file for document in outside_the_memory(memory)]
    watched = {*memory.discovery.folders, *(file.path.parent for file in others)}
    folders = {str(folder): listing_of(str(folder)) for folder in sorted(watched)}
    files = [*others, *(file for layer in (*SOURCE_LAYERS, Layer.PERSONAL) for file in memory.files(layer))]
    states = {workspace.homes.global_lessons.as_posix(): ""}
    states |= {f.name: f"{f.size} {f.modified_ns} {f.changed_ns}" for f in [*files, *filter(None, [everywhere])]}
    holding = {file.path.parent for file in files if not file.outside}
    above = {each for folder in holding for each in (folder, *folder.parents) if each.is_relative_to(memory.root)}
    # A tag on one rules file withholds the lines that another has copied from it.
    rules = [file.path for file in memory.files(Layer.RULES)]
    rules += origins(workspace.homes).values()  # and a tag on a global lesson's original withholds that
    ignoring = [Path(each) for each in git.ignore_settings(memory.root) if Path(each).name != "index"]
    settings = _states([*_settings_of(workspace), *rules, *ignoring, *(folder / RULES_FILE for folder in above)])
    return Basis(str(memory.root), settings, states, folders)


def _states(paths: list[Path]) -> dict[str, str]:
    return {str(path): state_of(path) for path in paths}


if __name__ == "__main__":
    try:
        update_index(Path(sys.argv[1]))
    except Exception as error:  # the next prompt's hook reads this from a file, and reports it
        sys.exit(" ".join(mask(f"{type(error).__name__}: {error}").split()))
