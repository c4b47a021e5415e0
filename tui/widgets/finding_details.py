"""A finding in full: what is wrong, the lines that show it, and what its fix would change."""

from rich.text import Text

from lamina.core.checks.finding import Finding, Severity
from lamina.core.doctor.api import plan_fixes
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.credentials import mask
from lamina.core.text.display import one_line
from lamina.core.workspace.records import DISMISSED_RECORD
from lamina.tui.keys.doctor import DOCTOR
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine, brief_lines
from lamina.tui.widgets.inline import inline

SEVERITY_MARKS = {Severity.ERROR: ("✗", "error"), Severity.WARNING: ("!", "warning"), Severity.NOTE: ("·", "muted")}

_AROUND = 2
_ABOUT_A_LINE = ("frontmatter", "secret", "ghost", "drift", "link", "superseded", "conflict")


def finding_details(memory: Memory, finding: Finding) -> list[DiffLine]:
    """Return the lines that explain a finding and preview its fix. Call it in background work."""
    parts = (
        [_headline(finding)],
        _related_lines(memory, finding) or _excerpt_lines(memory, finding),
        _fix_lines(memory, finding),
    )
    return [line for part in filter(None, parts) for line in (*part, DiffLine(Text()))][:-1]


def _headline(finding: Finding) -> DiffLine:
    if finding.check == "contradiction" and not finding.is_a_models:  # the lines below say the rest
        return DiffLine(
            paint.text((tr("These cannot all hold"), "heading"), f": {finding.message.rpartition(': ')[2]}.")
        )
    return DiffLine(paint.text((one_line(finding.path), "heading"), f"\n{one_line(finding.message)}."))


def _related_lines(memory: Memory, finding: Finding) -> list[DiffLine]:
    places = (
        (each.text[:400], f"  {each.path}:{each.line}" if memory.has(each.path) else "") for each in finding.related
    )
    return [DiffLine(paint.text(inline(one_line(text)), (place, "muted")), bullet=True) for text, place in places]


def _excerpt_lines(memory: Memory, finding: Finding) -> list[DiffLine]:
    document = memory.find(finding.path)
    if document is None or (finding.line == 1 and finding.check not in _ABOUT_A_LINE):
        return []
    lines = list(enumerate(mask("\n".join(document.page.lines)).split("\n"), 1))
    shown = []
    for number, line in lines[max(0, finding.line - 1 - _AROUND) : finding.line + _AROUND]:
        mark, style = ("▸", "") if number == finding.line else (" ", "muted")
        shown.append(DiffLine(paint.text((f"{mark}{number:>4} ", "muted"), (line[:300], style)), remark=Text(" ")))
    return shown


def _fix_lines(memory: Memory, finding: Finding) -> list[DiffLine]:
    if not finding.fixes:
        return []
    first, others = finding.fixes[0], len(finding.fixes) - 1
    choice = (
        tr_count(", or one of {count:,} other way", ", or one of {count:,} other ways", others)
        if others > 1
        else tr(", or the other way") * others
    )
    title = DiffLine(
        paint.text((f"{DOCTOR.key('fix')} ", "key"), (one_line(first.title), "subheading"), (choice, "muted"))
    )
    try:
        return [title, *brief_lines(plan_fixes(memory, [first]), leaving_out=DISMISSED_RECORD)]
    except UserError as error:
        return [title, DiffLine(paint.text((str(error), "error")))]
