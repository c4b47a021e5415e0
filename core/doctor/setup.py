"""Checks the wiring to Claude Code, the inbox, and what a newer Lamina left in the data folder."""

from collections import defaultdict
from collections.abc import Iterator

from lamina.core.checks.finding import Finding, Fix, Severity
from lamina.core.connect import health
from lamina.core.connect.plan import stage_wiring, wired_in
from lamina.core.connect.state import connection, current_choices
from lamina.core.errors import UserError
from lamina.core.layers.draft import read_draft
from lamina.core.layers.inbox import inbox
from lamina.core.layers.memory import Memory
from lamina.core.workspace.storage import NewerFormat, load_record
from lamina.core.workspace.workspace import Workspace


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield findings for broken wiring, unreadable inbox files, and records in a newer format."""
    yield from _inbox_findings(memory)
    workspace = memory.workspace
    yield from _newer_format_findings(workspace)
    if connection(workspace) is None:
        if name := wired_in(workspace):
            message = "has Lamina's hooks, which do nothing until you connect: `lamina connect`, or Connect in the app"
            yield Finding("setup", Severity.NOTE, name, 1, message)
        return
    choices = current_choices(workspace)
    rewire = Fix("Write the wiring again", lambda staging: stage_wiring(staging, memory, choices))
    broken = defaultdict(list)
    for piece in health.check_wiring(workspace):
        if piece.problem:
            broken[piece.path, piece.problem].append(piece.name)
    for (path, problem), names in broken.items():
        events = ", ".join(names).replace(" hook", "")
        subject = f"Lamina's {names[0]}" if len(names) == 1 else f"each of Lamina's hooks ({events})"
        is_fixable = not problem.startswith(("cannot be read", "did not end", "is not set up"))
        severity = Severity.ERROR if names[0].endswith("hook") else Severity.WARNING
        yield Finding(
            "setup", severity, path, 1, f"{subject} {problem}", names[0], fixes=(rewire,) if is_fixable else ()
        )
    if name := health.switched_off_in(workspace):
        yield Finding("setup", Severity.WARNING, name, 1, "sets disableAllHooks, so Lamina's hooks never run", "off")
    for fault in health.recent_hook_faults(workspace):
        yield Finding("setup", Severity.WARNING, choices.settings, 1, fault.told, fault.event + fault.message)


def _newer_format_findings(workspace: Workspace) -> Iterator[Finding]:
    """Yield a finding for each record that a newer Lamina wrote, since the hooks skip these in silence."""
    for path in sorted(workspace.data.rglob("*.json")):
        try:
            load_record(path)
        except NewerFormat as error:
            message = str(error).removeprefix(f"{path} ")
            yield Finding("unreadable", Severity.ERROR, workspace.name_of(path), 1, message)


def _inbox_findings(memory: Memory) -> Iterator[Finding]:
    for notice in inbox(memory).notices:
        yield Finding(notice.check, Severity.WARNING, notice.path, notice.line, notice.message)
    for draft in inbox(memory).drafts:
        try:
            read_draft(draft.text, "it")
        except UserError as error:
            yield Finding("unreadable", Severity.WARNING, draft.name, 1, f"is not used: {error.message.rstrip('.')}")
