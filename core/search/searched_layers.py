"""The layers that a search can be narrowed to: those of the memory, and two beside it."""

from enum import StrEnum

from lamina.core.errors import UserError
from lamina.core.messages import to_translate, tr
from lamina.core.workspace.layer import Layer

SESSION_PREFIX, COMMIT_PREFIX = "session:", "commit:"


class Beside(StrEnum):
    """What is searched, though it is not memory."""

    DOCS = to_translate("docs")
    COMMITS = to_translate("commits")


SearchedLayer = Layer | Beside
SEARCHED_LAYERS: tuple[SearchedLayer, ...] = (*Layer, *Beside)


def searched_layer(name: str) -> SearchedLayer:
    """Return the layer with this name, or raise a UserError that lists the layers."""
    for layer in SEARCHED_LAYERS:
        if layer == name.lower():
            return layer
    raise UserError(
        tr("There is no layer called {name!r}.", name=name),
        hint=tr("Use one of: {searched_layers}.", searched_layers=", ".join(SEARCHED_LAYERS)),
    )
