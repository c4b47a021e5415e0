"""Reports stored data whose project is gone, and which may be this project's."""

from collections.abc import Iterator

from lamina.core.checks.finding import Finding, Severity
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.projects.listing import attachable

ORPHAN = "stored data "
"""Such a finding's subject is this, and then the data's ID."""


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for each set of stored data that could be attached to this project."""
    workspace = memory.workspace
    try:
        workspace.place.require_writable()
    except UserError as error:
        yield Finding("setup", Severity.WARNING, ".git", 1, str(error), "worktree")
    for each in attachable(workspace):
        if not each.missing:
            told = tr(
                "This is a copy of {root}, without its {contents}. To copy those too",
                root=each.root,
                contents=each.contents,
            )
        elif each.private_notes or each.sessions or each.syncs or each.root.name == workspace.root.name:
            told = tr(
                "Lamina has {contents} for a project that is no longer at {root}. If that is this one",
                contents=each.contents,
                root=each.root,
            )
        else:
            continue
        yield Finding("setup", Severity.NOTE, ".", 1, f"{told}: `lamina workspaces attach {each.id}`", ORPHAN + each.id)
