"""Deciding on candidates: each with its evidence, its target and the change that accepting it would make."""

from dataclasses import asdict, dataclass

from rich.text import Text
from textual.app import ComposeResult
from textual.message import Message
from textual.widget import Widget

from lamina.core.errors import UserError
from lamina.core.flows.candidates import Candidate
from lamina.core.flows.consolidate import Verdict, plan_review, possible_targets, target_of
from lamina.core.text.display import one_line
from lamina.core.workspace.records import REVIEW_RECORD
from lamina.core.workspace.storage import Record
from lamina.tui import commands
from lamina.tui.background import app_of, in_background
from lamina.tui.commands.writing import CANDIDATES
from lamina.tui.screens.picker import Option, Picker
from lamina.tui.screens.prompt import Prompt
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine, DiffView, diff_lines
from lamina.tui.widgets.inline import inline
from lamina.tui.widgets.rows import Row, RowList

_MARKS = {None: ("○ later ", "muted"), True: ("✓ accept", "success"), False: ("✗ reject", "error")}
_EVIDENCE_SHOWN = 6


@dataclass
class Decision:
    """`accepted` is None while the candidate is left for later."""

    accepted: bool | None = None
    text: str | None = None
    target: str | None = None


class CandidateList(Widget):
    GROUPS = (CANDIDATES,)
    BINDINGS = commands.bindings(*GROUPS)

    class Changed(Message):
        pass

    def __init__(self) -> None:
        super().__init__(classes="split")
        self.rows = RowList[Candidate](classes="box minor")
        self.rows.border_title = paint.title("Candidates")
        self._detail = DiffView(classes="box major")
        self._detail.border_title = paint.title("Evidence and change")
        self.candidates: list[Candidate] = []
        self._decisions: dict[str, Decision] = {}
        self._footnote = ""

    @property
    def verdicts(self) -> list[Verdict]:
        decided = [each for each in self.candidates if self._decision(each).accepted is not None]
        return [self._verdict(each, bool(self._decision(each).accepted)) for each in decided]

    @property
    def saved(self) -> Record:
        return {name: asdict(decision) for name, decision in self._decisions.items() if decision != Decision()}

    def restore(self, saved: Record) -> None:
        self._decisions = {name: Decision(**decision) for name, decision in saved.items()}

    def compose(self) -> ComposeResult:
        yield from (self.rows, self._detail)

    def show(self, candidates: list[Candidate], footnote: str, start_at: str | None = None) -> None:
        self.candidates, self._footnote = candidates, footnote
        self._draw()
        if start := next((index for index, each in enumerate(candidates) if each.id == start_at), None):
            self.rows.jump_to(start)
            self.on_lazy_view_moved()

    def on_lazy_view_moved(self) -> None:
        app, candidate = app_of(self), self.rows.value
        if candidate is None:
            self._detail.set_items([])
            return
        verdict = self._verdict(candidate, True)

        def change() -> list[DiffLine]:
            change_set = plan_review(app.current_memory(), [verdict])
            return diff_lines([diff for diff in change_set.diffs if diff.path != REVIEW_RECORD], change_set.warnings)

        def refused(error: UserError) -> None:
            advice = paint.text(
                " ", ("t", "key"), " chooses another target; ", ("o", "key"), " opens this one to make room."
            )
            show([DiffLine(paint.text((error.message.removesuffix(" Nothing was written."), "error"), advice))])

        def show(lines: list[DiffLine]) -> None:
            self._detail.set_items([*_evidence(candidate), DiffLine(Text()), *lines])

        in_background(self, change, show, refused, replacing="detail")

    def on_lazy_view_chosen(self, event: RowList.Chosen) -> None:
        event.stop()
        if candidate := self.rows.value:
            self._decide(candidate, None if self._decision(candidate).accepted else True)

    def action_accept(self) -> None:
        self._decide_and_move_on(True)

    def action_reject(self) -> None:
        self._decide_and_move_on(False)

    def action_later(self) -> None:
        self._decide_and_move_on(None)

    def action_reword(self) -> None:
        if not (candidate := self.rows.value):
            return
        decision = self._decision(candidate)

        def changed(text: str) -> None:
            decision.text = None if text == candidate.text else text
            self.post_message(self.Changed())

        prompt = Prompt(
            "The wording: one rule per line", candidate.text if decision.text is None else decision.text, changed
        )
        self.app.push_screen(
            prompt, lambda confirmed: self._decide(candidate, True if confirmed else decision.accepted)
        )

    def action_retarget(self) -> None:
        app, candidate = app_of(self), self.rows.value
        if candidate is None:
            return

        def chosen(target: str | None) -> None:
            if target:
                self._decision(candidate).target = target
                self._decide(candidate, True)

        def ask(targets: list[tuple[str, str]]) -> None:
            app.push_screen(Picker("Send it to", [Option(layer, name, name) for layer, name in targets]), chosen)

        in_background(self, lambda: possible_targets(app.current_memory(), candidate), ask)

    def action_open_target(self) -> None:
        app, candidate = app_of(self), self.rows.value
        if candidate:
            verdict = self._verdict(candidate, True)
            in_background(
                self,
                lambda: app.workspace.writable(target_of(app.current_memory(), verdict)),
                lambda path: app.edit(path, 1),
            )

    def _decision(self, candidate: Candidate) -> Decision:
        return self._decisions.setdefault(candidate.id, Decision())

    def _verdict(self, candidate: Candidate, accepted: bool) -> Verdict:
        return Verdict(candidate, accepted, self._decision(candidate).text, self._decision(candidate).target)

    def _decide_and_move_on(self, accepted: bool | None) -> None:
        if candidate := self.rows.value:
            self._decide(candidate, accepted)
            self.rows.action_move(1)

    def _decide(self, candidate: Candidate, accepted: bool | None) -> None:
        self._decision(candidate).accepted = accepted
        self._draw()
        self.post_message(self.Changed())

    def _draw(self) -> None:
        rows: list[Row[Candidate]] = []
        for candidate in self.candidates:
            decision, rules = self._decision(candidate), self._verdict(candidate, True).rules or [""]
            label = paint.text(_MARKS[decision.accepted], "  ", inline(one_line(rules[-1][:300])))
            target = decision.target or candidate.target
            more = f"+{len(rules) - 1} more · " if len(rules) > 1 else ""
            rows.append(
                Row(
                    label,
                    candidate,
                    below=paint.text(
                        (f"          {more}{candidate.why} → {target.removeprefix('.claude/skills/')}", "muted")
                    ),
                )
            )
        footnote: list[Row[Candidate]] = [Row(paint.text((self._footnote, "muted")))] if self._footnote else []
        self.rows.update_rows([*rows, *footnote], lambda candidate: candidate.id)
        self.on_lazy_view_moved()


def _evidence(candidate: Candidate) -> list[DiffLine]:
    reason = "Learned during this exercise" if candidate.reason == "exercise" else f"{candidate.why} on one subject"
    lines = [DiffLine(paint.text((reason, "subheading"), (f"  {candidate.evidence[0].path}", "muted")))]
    for each in candidate.evidence[-_EVIDENCE_SHOWN:]:
        place = f"line {each.line}" if each.path == candidate.evidence[0].path else f"{each.path}:{each.line}"
        lines.append(
            DiffLine(
                paint.text(("• ", "muted"), inline(one_line(each.text[:300]))), remark=paint.text((place, "muted"))
            )
        )
    return lines
