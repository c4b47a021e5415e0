"""Lamina keeps a project's memory for Claude small, true and findable.

    import lamina

    project = lamina.open_workspace(".")
    print(project.context().text)

Only the names exported here are public.
"""

TYPE_CHECKING = False  # not from `typing`, which a hook has no time to import

if TYPE_CHECKING:
    from lamina.api import (
        ChangeSet,
        Conflict,
        Context,
        Draft,
        FileDiff,
        Hit,
        Notice,
        Project,
        UserError,
        open_workspace,
    )

__all__ = [
    "ChangeSet",
    "Conflict",
    "Context",
    "Draft",
    "FileDiff",
    "Hit",
    "Notice",
    "Project",
    "UserError",
    "open_workspace",
]


def __getattr__(name: str) -> object:
    # Lazy, because every command imports this package and most need only a little of it.
    if name in __all__:
        from lamina import api

        return getattr(api, name)
    raise AttributeError(f"module 'lamina' has no attribute {name!r}")
