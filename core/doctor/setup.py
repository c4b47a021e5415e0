"""Checks the wiring to Claude Code, the inbox, and what a newer Lamina left in the data folder."""

from collections import defaultdict
from collections.abc import Iterator

from lamina.core.checks.finding import Finding, Fix, Severity
from lamina.core.connect import health, plugin
from lamina.core.connect.codex import codex_problem
from lamina.core.connect.plan import stage_wiring
from lamina.core.connect.project_wiring import wired_in
from lamina.core.connect.state import connection, current_choices
from lamina.core.drafting.answer import read_answer
from lamina.core.errors import UserError
from lamina.core.layers.inbox import inbox
from lamina.core.layers.memory import Memory
from lamina.core.messages import in_english, tr
from lamina.core.workspace.connection import CODEX
from lamina.core.workspace.storage import NewerFormat, load_record
from lamina.core.workspace.workspace import Workspace


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield findings for broken wiring, unreadable inbox files, and records in a newer format."""
    yield from _inbox_findings(memory)
    workspace = memory.workspace
    yield from _newer_format_findings(workspace)
    if connection(workspace, CODEX) and (problem := codex_problem(workspace)):
        yield Finding("setup", Severity.WARNING, (workspace.homes.codex / "hooks.json").as_posix(), 1, problem)
    if connection(workspace) is None:
        if name := wired_in(workspace):
            message = tr(
                "has Lamina's hooks, which do nothing until you connect: `lamina connect`, or Connect in the app"
            )
            yield Finding("setup", Severity.NOTE, name, 1, message)
        return
    yield from _wiring_findings(workspace)


def _wiring_findings(workspace: Workspace) -> Iterator[Finding]:
    choices, place = current_choices(workspace), plugin.folder(workspace).as_posix()
    install = Fix(tr("Install the plugin"), lambda staging: stage_wiring(staging, choices))
    failing = defaultdict(list)
    for part in health.check_wiring(workspace):
        if part.problem and part.is_hook:
            failing[part.problem].append(part.name)
        elif part.problem:
            severity = Severity.NOTE if health.works_without_the_plugin(workspace) else Severity.ERROR
            fixes = (install,) if part.is_fixable else ()
            yield Finding(
                "setup",
                severity,
                place,
                1,
                tr("Lamina's plugin {problem}", problem=part.problem),
                part.name,
                fixes=fixes,
            )
    for problem, events in failing.items():
        subject = (
            tr("Lamina's {events} hook", events=events[0])
            if len(events) == 1
            else tr("each of Lamina's hooks ({events})", events=", ".join(events))
        )
        yield Finding("setup", Severity.ERROR, place, 1, f"{subject} {problem}", f"{events[0]} hook")
    switches = health.switched_off(workspace)
    for (name, how), (_, english) in zip(switches, in_english(health.switched_off, workspace), strict=False):
        yield Finding("setup", Severity.WARNING, name, 1, how, english)
    for fault in health.recent_hook_faults(workspace):
        yield Finding("setup", Severity.WARNING, place, 1, fault.told, fault.event + fault.message)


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
            read_answer(draft.text, tr("it"))
        except UserError as error:
            yield Finding(
                "unreadable",
                Severity.WARNING,
                draft.name,
                1,
                tr("is not used: {message}", message=error.message.rstrip(".")),
            )
