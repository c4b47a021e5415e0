"""Deciding whether a command or a script searches by meaning too, and getting ready for it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.pace import Progress
from lamina.core.search.rank import retry_after_repair
from lamina.core.search.scope import Scope
from lamina.core.workspace.workspace import Workspace

if TYPE_CHECKING:
    from lamina.core.search.meaning import SemanticRanker

# The setting applies to every search, so none of them may be held up for long.
_SECONDS_UNASKED = 3

Tell = Callable[[str], object]


def load_semantic_ranker(
    workspace: Workspace, asked: bool | None, tell: Tell = lambda _: None
) -> "SemanticRanker | None":
    """Return the semantic ranker, or None to search by keyword only.

    `asked` is None where the setting decides. Only asking downloads the model, and only asking can fail.
    """
    settings = workspace.user_config.search
    if not (settings.semantic if asked is None else asked):
        return None
    from lamina.core.search.meaning import SemanticRanker
    from lamina.core.search.model_files import download_model, needs_download

    try:
        if needs_download(workspace) and asked:
            tell(tr("Downloading {model} from huggingface.co. This happens once.", model=settings.model))
            download_model(workspace)
        return SemanticRanker(workspace)
    except UserError as error:
        if asked:
            raise
        tell(tr("{error} Searching by keyword only.", error=error))
        return None


def build_vectors(
    meaning: "SemanticRanker", scope: Scope, memory: Memory, asked: bool | None, progress: Progress | None = None
) -> int:
    """Make the missing vectors, for a few seconds only unless `asked`, and return how many passages are left."""
    seconds = None if asked else _SECONDS_UNASKED
    return retry_after_repair(lambda: meaning.build(scope.indexes, progress, seconds), lambda: scope.rebuild(memory))


def prepare_semantic_search(scope: Scope, memory: Memory, asked: bool | None = None) -> "SemanticRanker | None":
    """Return the semantic ranker with its vectors built, or None if it is off. It shows no progress."""
    if meaning := load_semantic_ranker(memory.workspace, asked):
        build_vectors(meaning, scope, memory, asked)
    return meaning
