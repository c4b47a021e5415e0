"""Claude's distilled skill: each lesson that it drops, adds or rewords, to accept or not."""

from collections.abc import Callable, Sequence
from itertools import groupby

from lamina.core.messages import to_translate, tr
from lamina.core.privacy.credentials import mask
from lamina.core.skills.api import (
    DistilAnswer,
    Distilled,
    Edit,
    EditKind,
    check_distilled,
    plan_distil,
    read_distilled,
)
from lamina.core.text.display import one_line
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.list_screen import ListScreen, text_line
from lamina.tui.dialogs.tick_list import Ticking
from lamina.tui.keys.skills import DISTILLED
from lamina.tui.services import Services
from lamina.tui.skills.lesson_lines import lesson_lines
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine
from lamina.tui.widgets.rows import Row

_GROUPS = {
    (EditKind.DROPPED, True): to_translate("Dropped: kept unless ticked"),
    (EditKind.REWORDED, True): to_translate("Doubtful: kept unless ticked"),
    (EditKind.ADDED, True): to_translate("New: added only if ticked"),
    (EditKind.REWORDED, False): to_translate("Merged or reworded"),
}


def open_distilled(services: Services, answer: str | DistilAnswer, applied: Callable[[], object] | None = None) -> None:
    """Check Claude's answer against the skill whose lessons it cites, and show it."""

    def check() -> Distilled:
        read = read_distilled(answer, tr("What you pasted")) if isinstance(answer, str) else answer
        return check_distilled(services.fresh_memory(), None, read)

    def show(distilled: Distilled) -> None:
        services.push_screen(DistilledScreen(distilled), lambda done: applied() if done and applied else None)

    in_background(services.app, check, show)


class DistilledScreen(ListScreen[Edit], Ticking[Edit]):
    GROUPS = (DISTILLED, keys.LEAVING)

    def __init__(self, distilled: Distilled) -> None:
        super().__init__(tr("Claude's distilled skill"), tr("no lesson goes unless it is ticked"))
        self._distilled = distilled
        self.ticked = set(distilled.safe_edits)

    @property
    def tickable(self) -> list[Edit]:
        return self._distilled.edits

    def offers(self, action: str) -> bool:
        return bool(self.tickable) or action in ("go_on", "back")

    def on_mount(self) -> None:
        self.draw_rows()

    def describe(self, value: Edit) -> tuple[str, Sequence[DiffLine]]:
        lines = [text_line(mask(value.doubt), "warning"), text_line("")] if value.doubt else []
        for title, texts in (
            (tr("Claude's words"), value.new),
            (tr("The skill says"), [each.text for each in value.old]),
        ):
            if texts:
                lines += [text_line(title, "subheading"), *(line for text in texts for line in lesson_lines(text))]
        if value.times > 1:
            lines += [text_line(""), text_line(tr("This mistake was seen {times} times.", times=value.times), "muted")]
        return value.topic, lines

    def action_go_on(self) -> None:
        accepted = set(self.ticked)
        self.services.propose(lambda memory: plan_distil(memory, self._distilled, accepted), lambda: self.leave(True))

    def draw_rows(self) -> None:
        distilled, rows = self._distilled, list[Row[Edit]]()
        in_order = sorted(distilled.edits, key=lambda each: list(_GROUPS).index(_group_of(each)))
        for group, edits in groupby(in_order, _group_of):
            rows.append(Row(paint.text((tr(_GROUPS[group]), "warning" if group[1] else "subheading"))))
            for edit in edits:
                label = paint.text(self.tick_mark(edit), one_line(mask((edit.new or (edit.old[0].text,))[0])[:300]))
                rows.append(Row(label, edit, paint.muted(f"{len(edit.old)}→{len(edit.new)}" * (len(edit.old) > 1))))
        nothing = Row[Edit](paint.muted(tr("Every lesson keeps its words.")))
        ticked = tr("Accepted: {ticked} of {total}", ticked=len(self.ticked), total=len(distilled.edits))
        self.show_rows(rows or [nothing], ticked if rows else "")
        before = len(distilled.homes)
        state = tr(
            "Lessons: {before:,} now, {after:,} after this. Topics that move to references: {moved:,}.",
            before=before,
            after=before + sum(len(each.new) - len(each.old) for each in self.ticked),
            moved=len(distilled.references),
        )
        self.state.show(paint.muted(state))


def _group_of(edit: Edit) -> tuple[EditKind, bool]:
    return edit.kind, bool(edit.doubt)
