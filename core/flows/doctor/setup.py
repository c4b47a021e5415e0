"""The wiring to Claude Code, and the inbox."""

from collections import defaultdict
from collections.abc import Iterator

from lamina.core.errors import UserError
from lamina.core.flows.connect import health
from lamina.core.flows.connect.state import connection, current_choices
from lamina.core.flows.doctor.finding import Finding, Severity
from lamina.core.layers.draft import read_draft
from lamina.core.layers.inbox import inbox
from lamina.core.layers.memory import Memory

_MEND = "`lamina connect`, or C in the app, writes it again"


def audit(memory: Memory) -> Iterator[Finding]:
    yield from _of_the_inbox(memory)
    workspace = memory.workspace
    if connection(workspace) is None:
        return
    broken = defaultdict(list)
    for piece in health.pieces(workspace):
        if piece.problem:
            broken[piece.path, piece.problem].append(piece.name)
    for (path, problem), names in broken.items():
        events = ", ".join(names).replace(" hook", "")
        subject = f"Lamina's {names[0]}" if len(names) == 1 else f"each of Lamina's hooks ({events})"
        severity = Severity.ERROR if names[0].endswith("hook") else Severity.WARNING
        yield Finding("setup", severity, path, 1, f"{subject} {problem}. {_MEND}", names[0])
    if name := health.switched_off_in(workspace):
        yield Finding("setup", Severity.WARNING, name, 1, "sets disableAllHooks, so Lamina's hooks never run", "off")
    path = current_choices(workspace).settings
    for fault in health.faults(workspace):
        yield Finding("setup", Severity.WARNING, path, 1, fault.told, fault.event + fault.message)


def _of_the_inbox(memory: Memory) -> Iterator[Finding]:
    for notice in inbox(memory).notices:
        yield Finding(notice.check, Severity.WARNING, notice.path, notice.line, notice.message)
    for draft in inbox(memory).drafts:
        try:
            read_draft(draft.text, "it")
        except UserError as error:
            yield Finding("unreadable", Severity.WARNING, draft.name, 1, f"is not used: {error.message.rstrip('.')}")
