"""An instinct as a row, and in full."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text

from lamina.core import clock
from lamina.core.instincts.api import Habit
from lamina.core.review.api import CONFIDENT, Cluster
from lamina.core.text.dates.parse import days_ago
from lamina.core.text.display import one_line
from lamina.core.text.words import counted
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine
from lamina.tui.widgets.inline import inline
from lamina.tui.widgets.rows import Row

_KINDS = {
    "correction": "A correction that you repeat",
    "fix": "A failure and its fix",
    "sequence": "One step with another",
    "preference": "A choice of tool",
    "file": "From a Homunculus file",
}


class Listed(NamedTuple):
    habit: Habit
    standing: str
    is_ready: bool
    may_be_shared: bool
    cluster: Cluster | None = None

    @property
    def kind(self) -> str:
        return _KINDS[self.habit.kind]


def domain_row(group: Sequence[Listed]) -> Row[Listed]:
    cluster = next((each.cluster for each in group if each.cluster), None)
    remark = f"  ◆ {len(cluster.habits)} ready to evolve into “{one_line(cluster.title)}”" if cluster else ""
    return Row(paint.text((one_line(group[0].habit.domain), "subheading"), (remark, "warning")))


def habit_row(listed: Listed, is_marked: bool) -> Row[Listed]:
    habit = listed.habit
    left = paint.text(
        ("● ", "accent") if is_marked else ("◆ " if listed.cluster else "  ", "warning"),
        (f"{habit.confidence:4.0%} ", "success" if habit.confidence >= CONFIDENT else "muted"),
        inline(one_line(habit.rule[:300])),
    )
    remark = listed.standing or ("elsewhere" if habit.is_foreign else "file" if habit.path else "")
    return Row(left, listed, paint.text((remark, "muted")))


def habit_details(listed: Listed) -> list[DiffLine]:
    habit, last = listed.habit, listed.habit.last_seen
    tally = [f"confirmed {counted(habit.confirmed, 'time')}"] if habit.kind != "file" else []
    if habit.contradicted:
        tally.append(f"contradicted {counted(habit.contradicted, 'time')}")
    tally += [f"last seen {days_ago(last, clock.today())}"] if last else []
    lines = [
        paint.text(inline(one_line(habit.trigger[:1].upper() + habit.trigger[1:300])), ":" if habit.trigger else ""),
        paint.text(("→ ", "key"), inline(one_line(habit.action[:1_000]))),
        paint.text(
            paint.bar(habit.confidence, "success" if habit.confidence >= CONFIDENT else "primary"),
            (f" {', '.join(tally)}", "muted"),
        ),
        *([paint.text((habit.path, "muted"))] if habit.path else []),
        *([paint.text(("◆ ", "warning"), f"Part of “{one_line(listed.cluster.title)}”")] if listed.cluster else []),
    ]
    seen = [
        DiffLine(
            paint.text(
                (f"{each.day or 'undated'} ", "muted"),
                ("" if each.confirms else "✗ ", "error"),
                inline(one_line(each.text[:400])),
            ),
            bullet=True,
        )
        for each in reversed(habit.evidence)
    ]
    return [*(DiffLine(line) for line in lines if line), *([DiffLine(Text())] if seen else []), *seen]
