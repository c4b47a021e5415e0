import sys

import click

from lamina.cli import completers
from lamina.cli.audience import held_back_from
from lamina.cli.common import current_workspace
from lamina.cli.declaring import CliGroup
from lamina.cli.flags import reads
from lamina.cli.judging import asks_a_model
from lamina.cli.output import emit, masked, note, note_held_back, say, say_json, say_table, styled
from lamina.cli.progress import working
from lamina.cli.writing import Approval, write, writes
from lamina.core.changes.changeset import ChangeSet
from lamina.core.checks.finding import Finding, Severity, count_by_severity
from lamina.core.checks.make_room import plan_making_room
from lamina.core.checks.trimming.moves import Place
from lamina.core.doctor.api import (
    Charge,
    Sample,
    automatic_fixes,
    by_kind,
    charges_at_start,
    dismissed,
    examine,
    finding_named,
    memory_cost_trend,
    plan_automatic_fixes,
    plan_dismissal,
    plan_fixes,
    redact_finding,
)
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.sync.api import git_steps
from lamina.core.text.charts import change, sparkline
from lamina.core.text.display import one_line
from lamina.core.text.tokens import compact
from lamina.core.workspace.workspace import Workspace
from lamina.tui.settings.preferences import with_settings_notices

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}
_TREND_DAYS = 20


@click.group("doctor", cls=CliGroup, invoke_without_command=True)
@click.option("--fix", is_flag=True, help="Fix all that takes no judgement, as one change.")
@click.option("--strict", is_flag=True, help="Exit 1 on a warning too.")
@click.option("--dismissed", "show_dismissed", is_flag=True, help="List the dismissed findings instead.")
@writes
@asks_a_model
def command(approval: Approval, fix: bool, strict: bool, show_dismissed: bool) -> None:
    """Say what Claude pays at every start, and audit every layer. Exits 1 if there is an error.

    $ lamina doctor
    $ lamina doctor --fix
    $ lamina doctor --strict --json
    """
    if click.get_current_context().invoked_subcommand:
        return
    if fix:
        write(approval, plan_automatic_fixes)
    memory = _memory_with_config_faults(current_workspace())
    with working(tr("Examining")) as progress:
        silenced = dismissed(memory)
        findings = [
            each for each in examine(memory, progress, with_settings_notices) if (each.id in silenced) == show_dismissed
        ]
        held = held_back_from(memory)
        concerned = {name for each in findings for name in (each.path, *(e.path for e in each.related))}
        findings = [redact_finding(held, each) for each in findings]
        charges = [] if approval.as_json or fix or show_dismissed else charges_at_start(memory)
    if charges:
        note(_what_claude_pays(charges))
    note_held_back((sum(map(held.text_of, concerned)), "file"))
    if not approval.as_json:
        _print_findings(findings)
    elif not fix:
        say_json([_finding_as_json(finding) for finding in findings])
    failing = (Severity.ERROR, Severity.WARNING) if strict else (Severity.ERROR,)
    if not show_dismissed and any(finding.severity in failing for finding in findings):
        raise SystemExit(1)


@command.command("fix")
@click.argument("name", metavar="ID")
@click.argument("number", metavar="[N]", type=click.IntRange(min=1), required=False)
@writes
def fix_one(approval: Approval, name: str, number: int | None) -> None:
    """Fix one finding. Where it has several fixes, N chooses. `lamina doctor` ends each line with its ID.

    $ lamina doctor fix bc1ec809 1
    """

    def plan(memory: Memory) -> ChangeSet:
        finding = finding_named(
            examine(_memory_with_config_faults(memory.workspace), None, with_settings_notices), name
        )
        fixes, shown = finding.fixes, redact_finding(held_back_from(memory, sys.stdout, sys.stderr), finding).fixes
        if not fixes:
            raise UserError(tr("Lamina has no safe fix for this finding."), hint=tr("Edit the file, or dismiss it."))
        if (number is None and len(fixes) > 1) or (number or 1) > len(fixes):
            choices = "".join(f"\n  {position}  {fix.title}" for position, fix in enumerate(shown, 1))
            raise UserError(tr("Choose a fix by its number:{choices}", choices=choices))
        return plan_fixes(memory, [fixes[(number or 1) - 1]])

    if write(approval, plan) and (steps := git_steps(Memory(current_workspace()))):
        note(tr("The memory is merged, but git does not know yet. {steps}.", steps=steps))


@command.command("dismiss")
@click.argument("names", metavar="ID...", nargs=-1, required=True)
@click.option("--undo", "bring_back", is_flag=True, help="Have it reported again.")
@writes
def dismiss(approval: Approval, names: tuple[str, ...], bring_back: bool) -> None:
    """Never report a finding again. The record travels with the project.

    $ lamina doctor dismiss bc1ec809
    $ lamina doctor dismiss bc1ec809 --undo
    """

    def plan(memory: Memory) -> ChangeSet:
        findings = examine(_memory_with_config_faults(memory.workspace), None, with_settings_notices)
        return plan_dismissal(memory, [finding_named(findings, name) for name in names], bring_back=bring_back)

    write(approval, plan)


@command.command("make-room")
@click.argument("name", metavar="FILE", shell_complete=completers.memory_files)
@click.argument("section", required=False)
@click.option("--to", "place", type=click.Choice(["doc", "rule", "skill"]), help="Where a section of the rules goes.")
@click.option("--paths", default="", metavar="GLOBS", help="The files that a path-scoped rule is for.")
@writes
def make_room(approval: Approval, name: str, section: str | None, place: str | None, paths: str) -> None:
    """Move a section out of a file, and leave a pointer: by default the longest, or of the rules the least needed.

    $ lamina doctor make-room CLAUDE.md Style --dry-run
    $ lamina doctor make-room CLAUDE.md Style --to rule --paths "src/**" --dry-run
    $ lamina doctor make-room CLAUDE.md
    """

    def plan(memory: Memory) -> ChangeSet:
        file = memory.workspace.name_of(memory.workspace.locate(name))
        return plan_making_room(memory, file, section, Place(place) if place else None, paths)

    write(approval, plan)


@command.command("overview")
@reads
def overview(as_json: bool) -> None:
    """Show what each layer costs at the start of a session, and the trend.

    $ lamina doctor overview
    """
    with working(tr("Measuring")):
        memory = Memory(current_workspace())
        samples, charges = memory_cost_trend(memory), [] if as_json else charges_at_start(memory)
    if as_json:
        say_json([each._asdict() | {"day": str(each.day), "ratio": each.ratio} for each in samples])
    else:
        say(_what_claude_pays(charges), bold=True)
        _print_token_overview(samples)


def _memory_with_config_faults(workspace: Workspace) -> Memory:
    """Return the memory with the config's key and theme faults added, which only the app can detect."""
    return Memory(with_settings_notices(workspace))


def _finding_as_json(finding: Finding) -> dict[str, object]:
    return {
        **{name: getattr(finding, name) for name in ("check", "severity", "path", "line", "message", "id")},
        "related": [{"path": place.path, "line": place.line} for place in finding.related],
        "fixes": [{"title": fix.title, "automatic": fix.automatic} for fix in finding.fixes],
    }


def _print_findings(findings: list[Finding]) -> None:
    for each in findings:
        place = styled(f"{one_line(each.path)}:{each.line}:", bold=True)
        tag = styled(f"[{each.check} {each.id}]", dim=True)
        message = one_line(masked(each.message, sys.stdout))
        emit(f"{place} {styled(each.severity.label, fg=_COLOURS[each.severity])}: {message} {tag}")
    summary = count_by_severity(findings) or tr("Nothing found")
    automatic, others = len(automatic_fixes(findings)), sum(bool(finding.fixes) for finding in findings)
    note(
        f"{summary}."
        + (tr(" --fix fixes {automatic}.", automatic=automatic) if automatic else "")
        + (tr(" `lamina doctor fix ID` can fix {others}.", others=others - automatic) if others > automatic else "")
    )


def _what_claude_pays(charges: list[Charge]) -> str:
    if not charges:
        return tr("Claude loads nothing at the start.")
    kinds = ", ".join(f"{tr(kind)} {tokens:,}" for kind, tokens in by_kind(charges))
    return tr(
        "Claude pays about {sum:,} tokens at every start: {kinds}.",
        sum=sum(each.tokens for each in charges),
        kinds=kinds,
    )


def _print_token_overview(samples: list[Sample]) -> None:
    samples = samples[-_TREND_DAYS:]
    first, now = samples[0], samples[-1]
    since = tr(", {total} since {day}", total=change(first.total, now.total), day=first.day) if samples[1:] else ""
    say(tr("By layer, with the whole context and no cut: about {total:,} tokens{since}", total=now.total, since=since))
    say_table(
        [
            [
                f"  {tr(layer)}",
                compact(cost),
                f"{'▰' * max(1, round(20 * cost / max(now.tokens.values()))):▱<20}",
                sparkline([each.tokens.get(layer, 0) for each in samples], _TREND_DAYS) if samples[1:] else "",
            ]
            for layer, cost in now.tokens.items()
        ],
        right=[1],
    )
    if now.ratio is not None:
        say(
            tr(
                "  {journal_words:,} journal words to {status_words:,} status words: {ratio:.1f} to 1",
                journal_words=now.journal_words,
                status_words=now.status_words,
                ratio=now.ratio,
            )
        )
