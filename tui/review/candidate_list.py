"""Deciding on candidates: each with its evidence, its target and the change that accepting it would make."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace

from rich.console import Console
from rich.text import Text
from textual.message import Message

from lamina.core import clock
from lamina.core.checks.clashes import Clash
from lamina.core.checks.gate import OverBudget
from lamina.core.checks.resolve import Resolution, UnresolvedClash
from lamina.core.errors import UserError
from lamina.core.messages import to_translate, tr
from lamina.core.privacy.credentials import mask
from lamina.core.review.api import (
    Candidate,
    Verdict,
    plan_review,
    possible_targets,
    proposed_section,
    target_of,
    weightiest_clashes,
)
from lamina.core.search.searched_layers import SESSION_PREFIX
from lamina.core.text.dates.parse import days_ago
from lamina.core.text.display import one_line
from lamina.core.text.words import shorten
from lamina.core.workspace.records import REVIEW_RECORD
from lamina.core.workspace.storage import Record
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.make_room import offer_room
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.dialogs.prompt import Prompt
from lamina.tui.dialogs.resolve_clash import ask_to_resolve
from lamina.tui.keys.review import CANDIDATES
from lamina.tui.services import services_of
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine, DiffView, brief_lines
from lamina.tui.widgets.inline import inline
from lamina.tui.widgets.rows import Row, RowList
from lamina.tui.widgets.split import Split

_MARKS = {
    None: ("○", to_translate("later"), "muted"),
    True: ("✓", to_translate("accept"), "success"),
    False: ("✗", to_translate("reject"), "error"),
}
_RESOLUTION_WORDS: dict[str | None, str] = {
    Resolution.MERGE: to_translate(", merges"),
    Resolution.SUPERSEDE: to_translate(", replaces"),
}
_EVIDENCE_SHOWN = 6


@dataclass
class Decision:
    """What the user has decided about a candidate. `accepted` is None while it is left for later."""

    accepted: bool | None = None
    text: str | None = None
    target: str | None = None
    settle: str | None = None
    """The resolution of a clash. Saved drafts have it under this name."""


@dataclass(frozen=True)
class _LazyRow(Row[Candidate]):
    """A row that is built only when it is drawn, since a backlog may have thousands."""

    word: Callable[[Candidate], Row[Candidate]] = field(kw_only=True)

    def lines(self, width: int, console: Console) -> list[Text]:
        return self.word(self.value).lines(width, console) if self.value else []


class CandidateList(Split):
    GROUPS = (CANDIDATES,)
    BINDINGS = keys.bindings(*GROUPS)
    rows: RowList[Candidate]

    class Changed(Message):
        """Posted when a decision or a wording has changed."""

    def __init__(self) -> None:
        super().__init__(RowList(classes="box minor"), DiffView(classes="box major"))
        self.rows.border_title = paint.title(tr("To review"))
        self.detail.border_title = paint.title(tr("Evidence and change"))
        self.candidates: list[Candidate] = []
        self._decisions: dict[str, Decision] = {}
        self._rows: list[Row[Candidate]] = []
        self._detailed: Candidate | None = None

    @property
    def verdicts(self) -> list[Verdict]:
        """Return a verdict for each candidate that was accepted or rejected."""
        decided = [each for each in self.candidates if self._decision_for(each).accepted is not None]
        return [self._verdict_for(each, bool(self._decision_for(each).accepted)) for each in decided]

    @property
    def saved(self) -> Record:
        """Return the decisions as a record for the autosave."""
        return {name: asdict(decision) for name, decision in self._decisions.items() if decision != Decision()}

    def restore(self, saved: Record) -> None:
        """Take the decisions back from a saved record."""
        self._decisions = {name: Decision(**decision) for name, decision in saved.items()}

    def show(self, candidates: list[Candidate], footnote: Row[Candidate] | None, start_at: str | None = None) -> None:
        """List these candidates, with the cursor on `start_at` if it is given."""
        self.candidates, blank = candidates, Text()
        self._rows = [_LazyRow(blank, each, blank, blank, word=self._candidate_row) for each in candidates]
        self._rows += [footnote] if footnote else []
        self._draw_list()
        if (start := next((index for index, each in enumerate(candidates) if each.id == start_at), None)) is not None:
            self.rows.jump_to(start)
            self.on_lazy_view_moved()

    def on_lazy_view_moved(self) -> None:
        """Show the selected candidate's evidence, and the change that accepting it would make."""
        services, candidate = services_of(self), self.rows.value
        if candidate is None:
            self._detailed = None
            self.detail.set_items([])
            return
        verdict = self._verdict_for(candidate, True)

        def diff_if_accepted() -> list[DiffLine]:
            memory = services.current_memory()
            change_set = plan_review(memory, [verdict])
            kept = tuple(each for each in change_set.changes if change_set.name_of(each.path) != candidate.proposal)
            lines = brief_lines(replace(change_set, changes=kept), leaving_out=REVIEW_RECORD)
            section = "" if verdict.target else proposed_section(memory, candidate)
            return (
                [DiffLine(paint.text((tr("Under “{section}”", section=one_line(section)), "subheading")))]
                if section
                else []
            ) + lines

        def show_refusal(error: UserError) -> None:
            advice = paint.text(
                " ", paint.filled(tr("{key} chooses another target."), key=(CANDIDATES.key("retarget"), "key"))
            )
            if candidate.note and not isinstance(error, UnresolvedClash):
                advice = paint.text(" ", error.hint)
            elif isinstance(error, OverBudget):
                advice = paint.text(
                    advice,
                    " ",
                    paint.filled(tr("{key} makes room in this one."), key=(CANDIDATES.key("make_room"), "key")),
                )
            elif isinstance(error, UnresolvedClash):
                advice = paint.text(
                    " ", paint.filled(tr("{key} asks which of the two holds."), key=(CANDIDATES.key("accept"), "key"))
                )
            show_evidence_and_diff(
                [DiffLine(paint.text((error.message.removesuffix(" " + tr("Nothing was written.")), "error"), advice))]
            )

        def show_evidence_and_diff(lines: list[DiffLine]) -> None:
            if candidate == self._detailed:
                self.detail.set_items([*_evidence_lines(candidate), DiffLine(Text()), *lines])

        if candidate != self._detailed:  # the first change takes seconds in a large memory, and the evidence none
            self._detailed = candidate
            show_evidence_and_diff([])
        self.call_after_refresh(
            in_background, self, diff_if_accepted, show_evidence_and_diff, show_refusal, replacing="detail"
        )

    def on_lazy_view_chosen(self, event: RowList.Chosen) -> None:
        event.stop()
        if candidate := self.rows.value:
            self._record_decision(candidate, None) if self._decision_for(candidate).accepted else self._accept(
                candidate
            )

    def action_accept(self) -> None:
        if candidate := self.rows.value:
            self._accept(candidate, move_on=True)

    def action_reject(self) -> None:
        self._decide_and_move_on(False)

    def action_later(self) -> None:
        self._decide_and_move_on(None)

    def action_reword(self) -> None:
        if not (candidate := self.rows.value):
            return
        decision = self._decision_for(candidate)

        def set_wording(text: str) -> None:
            decision.text = None if text == candidate.text else text
            self.post_message(self.Changed())

        def accept_or_redraw(confirmed: bool | None) -> None:
            self._accept(candidate) if confirmed or decision.accepted else self._record_decision(
                candidate, decision.accepted
            )

        prompt = Prompt(
            tr("The note's text") if candidate.note else tr("The wording: one rule per line"),
            candidate.text if decision.text is None else decision.text,
            set_wording,
        )
        self.app.push_screen(prompt, accept_or_redraw)

    def action_retarget(self) -> None:
        services, candidate = services_of(self), self.rows.value
        if candidate is None:
            return
        if candidate.note:
            services.tell(tr("A proposed note cannot go to another target."))
            return

        def accept_with_target(target: str | None) -> None:
            if target:
                self._decision_for(candidate).target = target
                self._accept(candidate)

        def show_targets(targets: list[tuple[str, str]]) -> None:
            services.push_screen(
                Picker(tr("Send it to"), [Option(layer, name, name) for layer, name in targets]), accept_with_target
            )

        in_background(self, lambda: possible_targets(services.current_memory(), candidate), show_targets)

    def action_make_room(self) -> None:
        services, candidate = services_of(self), self.rows.value
        if candidate and not candidate.note:
            verdict = self._verdict_for(candidate, True)
            in_background(
                self,
                lambda: services.workspace.name_of(target_of(services.current_memory(), verdict)),
                lambda name: offer_room(self, name, self.on_lazy_view_moved),
            )

    def _decision_for(self, candidate: Candidate) -> Decision:
        return self._decisions.setdefault(candidate.id, Decision())

    def _verdict_for(self, candidate: Candidate, accepted: bool) -> Verdict:
        decision = self._decision_for(candidate)
        resolution = Resolution(decision.settle) if decision.settle else None
        return Verdict(candidate, accepted, decision.text, decision.target, resolution)

    def _accept(self, candidate: Candidate, *, move_on: bool = False) -> None:
        """Accept a candidate at once, so that keys typed ahead land right, then ask about any clash."""
        services, decision = services_of(self), self._decision_for(candidate)
        decision.settle = None
        verdict = self._verdict_for(candidate, True)

        def accept_with_resolution(resolution: Resolution | None) -> None:
            decision.settle = resolution
            self._record_decision(candidate, True)

        def ask_about_clashes(clashes: list[Clash]) -> None:
            if clashes and decision.accepted:
                self._record_decision(candidate, None)
                ask_to_resolve(services, clashes, accept_with_resolution)

        self._decide_and_move_on(True) if move_on else self._record_decision(candidate, True)
        in_background(self, lambda: weightiest_clashes(services.current_memory(), verdict), ask_about_clashes)

    def _decide_and_move_on(self, accepted: bool | None) -> None:
        if candidate := self.rows.value:
            self._record_decision(candidate, accepted)
            self.rows.action_move(1)

    def _record_decision(self, candidate: Candidate, accepted: bool | None) -> None:
        self._decision_for(candidate).accepted = accepted
        self._draw_list()
        self.post_message(self.Changed())

    def _draw_list(self) -> None:
        self.rows.update_rows(self._rows, lambda candidate: candidate.id)
        self.on_lazy_view_moved()

    def _candidate_row(self, candidate: Candidate) -> Row[Candidate]:
        decision, rules = self._decision_for(candidate), self._verdict_for(candidate, True).rules or [""]
        sign, verdict, style = _MARKS[decision.accepted]
        width = max(len(tr(each)) for _, each, _ in _MARKS.values())
        label = paint.text((f"{sign} {tr(verdict):<{width}}", style), "  ", inline(one_line(rules[-1][:300])))
        target = (decision.target or candidate.target).removeprefix(".claude/skills/")
        more = tr("+{number} more · ", number=len(rules) - 1) if len(rules) > 1 else ""
        why = f"{' ' * (width + 4)}{more}{candidate.why}{tr(_RESOLUTION_WORDS.get(decision.settle, ''))} → {target}"
        return Row(label, candidate, below=paint.muted(why))


def _evidence_lines(candidate: Candidate) -> list[DiffLine]:
    paths = {each.path for each in candidate.evidence}
    by_day = candidate.reason in (
        "instinct",
        "proposal",
        "note",
    )  # a line of a log or of the inbox tells nobody anything
    only = f"  {min(paths)}" if len(paths) == 1 and not by_day else ""
    lines = [DiffLine(paint.text((candidate.explanation, "subheading"), (only, "muted")))]
    shown = candidate.evidence[-_EVIDENCE_SHOWN:]
    for each in shown if candidate.reason in ("proposal", "note") else reversed(shown):  # the row quotes the latest
        place = tr("line {line}", line=each.line) if len(paths) == 1 else f"{each.path.rpartition('/')[2]}:{each.line}"
        if each.day and (by_day or each.path.startswith(SESSION_PREFIX) or not each.is_written):
            place = days_ago(each.day, clock.today())
        quote = inline(shorten(one_line(mask(each.text)[:400]), 240))
        lines.append(DiffLine(paint.text(quote, (f"  {place}", "muted")), bullet=True))
    return lines
