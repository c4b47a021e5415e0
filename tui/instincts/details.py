"""An instinct as a row, and in full."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text

from lamina.core import clock
from lamina.core.instincts.api import Instinct
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.review.api import CONFIDENT, Cluster
from lamina.core.text.dates.parse import days_ago
from lamina.core.text.display import one_line
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine
from lamina.tui.widgets.inline import inline
from lamina.tui.widgets.rows import Row

_KINDS = {
    "correction": to_translate("A correction that you repeat"),
    "fix": to_translate("A failure and its fix"),
    "sequence": to_translate("One step with another"),
    "preference": to_translate("A choice of tool"),
    "file": to_translate("From a Homunculus file"),
}


class ListedInstinct(NamedTuple):
    """An instinct with its review standing and its cluster."""

    instinct: Instinct
    standing: str
    is_ready: bool
    may_be_shared: bool
    cluster: Cluster | None = None

    @property
    def kind(self) -> str:
        return tr(_KINDS[self.instinct.kind])


def domain_row(group: Sequence[ListedInstinct]) -> Row[ListedInstinct]:
    """Return the heading row of one domain's instincts."""
    cluster = next((each.cluster for each in group if each.cluster), None)
    remark = (
        tr("  ◆ {number} ready to turn into “{title}”", number=len(cluster.instincts), title=one_line(cluster.title))
        if cluster
        else ""
    )
    return Row(paint.text((one_line(tr(group[0].instinct.domain)), "subheading"), (remark, "warning")))


def instinct_row(listed: ListedInstinct, is_marked: bool) -> Row[ListedInstinct]:
    instinct = listed.instinct
    mark = ("● ", "accent") if is_marked else ("◆ " if listed.cluster else "  ", "warning")
    confidence = (f"{instinct.confidence:4.0%} ", "success" if instinct.confidence >= CONFIDENT else "muted")
    left = paint.text(mark, confidence, inline(one_line(instinct.rule[:300])))
    remark = tr(listed.standing) or (tr("elsewhere") if instinct.is_foreign else tr("file") if instinct.path else "")
    return Row(left, listed, paint.muted(remark))


def instinct_details(listed: ListedInstinct) -> list[DiffLine]:
    instinct, last = listed.instinct, listed.instinct.last_seen
    counts = (
        [tr_count("confirmed {count:,} time", "confirmed {count:,} times", instinct.confirmed)]
        if instinct.kind != "file"
        else []
    )
    if instinct.contradicted:
        counts.append(tr_count("contradicted {count:,} time", "contradicted {count:,} times", instinct.contradicted))
    counts += [tr("last seen {last}", last=days_ago(last, clock.today()))] if last else []
    lines = [
        paint.text(
            inline(one_line(instinct.trigger[:1].upper() + instinct.trigger[1:300])), ":" if instinct.trigger else ""
        ),
        paint.text(("→ ", "key"), inline(one_line(instinct.action[:1_000]))),
        paint.text(
            paint.bar(instinct.confidence, "success" if instinct.confidence >= CONFIDENT else "primary"),
            (f" {', '.join(counts)}", "muted"),
        ),
        *([paint.muted(instinct.path)] if instinct.path else []),
        *(
            [paint.text(("◆ ", "warning"), tr("Part of “{title}”", title=one_line(listed.cluster.title)))]
            if listed.cluster
            else []
        ),
    ]
    seen = []
    for each in reversed(instinct.evidence):
        lead = paint.text((f"{each.day or tr('undated')} ", "muted"), ("" if each.confirms else "✗ ", "error"))
        seen.append(DiffLine(paint.text(lead, inline(one_line(each.text[:400]))), bullet=True))
    return [*(DiffLine(line) for line in lines if line), *([DiffLine(Text())] if seen else []), *seen]
