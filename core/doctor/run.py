"""The doctor: auditing every layer, and planning the fixes."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.finding import Finding, Fix, Severity
from lamina.core.checks.gate import checked_change_set
from lamina.core.doctor import (
    auto_memory,
    budgets,
    duplicates,
    graph,
    ignored_files,
    indexes,
    judged,
    links,
    merge_conflicts,
    missing_files,
    notices,
    registry,
    secrets,
    sensitivity,
    setup,
    staleness,
    superseded,
    unattached_data,
)
from lamina.core.doctor.dependencies import drift
from lamina.core.doctor.dismissals import dismissed, stage_dismissal
from lamina.core.errors import UserError, by_id
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.pace import Progress
from lamina.core.workspace.workspace import Workspace

_Audit = Callable[[Memory], Iterable[Finding]]
_AUDITS: tuple[_Audit, ...] = (
    secrets.audit,
    merge_conflicts.audit,
    budgets.audit,
    duplicates.audit,
    judged.audit,
    superseded.audit,
    sensitivity.audit,
    drift.audit,
    links.audit,
    indexes.audit,
    registry.audit,
    missing_files.audit,
    graph.audit,
    staleness.audit,
    setup.audit,
    auto_memory.audit,
    unattached_data.audit,
)


def examine(
    memory: Memory, progress: Progress | None = None, reopen: Callable[[Workspace], Workspace] = Workspace.reloaded
) -> list[Finding]:
    """Run every check and return the findings, dismissed ones too: conflicts first, and then the gravest.

    `reopen` reads the settings as they were read for `memory`.
    """
    found: dict[str, Finding] = {}
    audits: tuple[_Audit, ...] = (ignored_files.audit, partial(notices.audit, reopen=reopen), *_AUDITS)
    for done, audit in enumerate(audits, 1):
        for finding in audit(memory):
            found.setdefault(finding.id, finding)
        if progress:
            progress(done, len(audits))
    return sorted(found.values(), key=lambda each: (each.check != "conflict", list(Severity).index(each.severity)))


def open_findings(memory: Memory) -> list[Finding]:
    """Return the findings that the user has not dismissed."""
    silenced = dismissed(memory)
    return [finding for finding in examine(memory) if finding.id not in silenced]


def finding_named(findings: Sequence[Finding], name: str) -> Finding:
    return by_id(name, ((finding.id, finding) for finding in findings), tr("finding"), "doctor")


def automatic_fixes(findings: Sequence[Finding]) -> list[Fix]:
    """Return the fixes that need no decision from the user, in the order in which to apply them."""
    # What else was found in a file with marks is about text that the merge changes, so it waits for the next look.
    unmerged = {finding.path for finding in findings if (finding.check, finding.subject) == ("conflict", "marks")}
    findings = [
        finding
        for finding in findings
        if finding.check == "conflict" or unmerged.isdisjoint([finding.path, *(each.path for each in finding.related)])
    ]
    # A file is trimmed as it was read, so that comes before any other edit to it.
    ordered = sorted(findings, key=lambda finding: finding.check != "budget")
    return [fix for finding in ordered for fix in finding.fixes[:1] if fix.automatic]


def plan_fixes(memory: Memory, fixes: Sequence[Fix]) -> ChangeSet:
    staging = Staging(memory.workspace)
    for fix in fixes:
        try:
            fix.stage(staging)
        except UserError as error:
            if len(fixes) == 1:
                raise
            staging.warn("setup", None, tr("“{title}” is left out. {error}", title=fix.title, error=error))
    return checked_change_set(
        staging,
        memory,
        fixes[0].title if len(fixes) == 1 else tr_count("Fix {count:,} finding", "Fix {count:,} findings", len(fixes)),
    )


def plan_automatic_fixes(memory: Memory) -> ChangeSet:
    return plan_fixes(memory, automatic_fixes(open_findings(memory)))


def plan_dismissal(memory: Memory, findings: Sequence[Finding], *, bring_back: bool = False) -> ChangeSet:
    staging = Staging(memory.workspace)
    stage_dismissal(staging, findings, bring_back=bring_back)
    if bring_back:
        title = tr_count("Bring back {count:,} finding", "Bring back {count:,} findings", len(findings))
    else:
        title = tr_count("Dismiss {count:,} finding", "Dismiss {count:,} findings", len(findings))
    return checked_change_set(staging, memory, title)
