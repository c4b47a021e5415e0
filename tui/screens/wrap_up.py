"""The wrap-up: five steps on one screen, and one change set at the end."""

from collections.abc import Iterator
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.widget import Widget

from lamina.core.changes.changeset import ChangeSet
from lamina.core.flows.candidates.model import Candidate
from lamina.core.flows.commit_memory import MemoryCommit
from lamina.core.flows.connect.state import connection
from lamina.core.flows.doctor.overview import trend
from lamina.core.flows.prefill import Prefill, adoptable_entry, prefill
from lamina.core.flows.wrap_up import WrapUp, not_yet_offered, plan_journal_entry, plan_wrap_up, session_candidates
from lamina.core.layers.draft import Draft, items_as_lines, items_from_lines
from lamina.core.layers.exercise import Exercise, active_exercise, exercise_record
from lamina.core.layers.memory import Memory
from lamina.core.workspace.storage import Record
from lamina.tui import commands
from lamina.tui.background import in_background
from lamina.tui.commands import Command, Group
from lamina.tui.commands.syncing import COMMIT_STEP
from lamina.tui.commands.writing import JOURNAL_STEP, WRAP_UP
from lamina.tui.rotation import after_a_rotation, finish_exercise
from lamina.tui.screens.base import Base
from lamina.tui.screens.context import ContextScreen
from lamina.tui.screens.picker import Option, Picker
from lamina.tui.steps.commit import CommitStep, commit_to_offer
from lamina.tui.steps.exercise import ExerciseStep
from lamina.tui.steps.journal import JournalStep
from lamina.tui.steps.status import StatusState, StatusStep
from lamina.tui.widgets.candidate_list import CandidateList
from lamina.tui.widgets.line import Tabs
from lamina.tui.widgets.preview import Preview


@dataclass(frozen=True)
class _Opening:
    session: Prefill
    can_adopt: bool
    status: StatusState
    exercise: Exercise | None
    saved: Record
    is_documented: bool
    is_connected: bool


class WrapUpScreen(Base[None]):
    CSS_PATH = "wrap_up.tcss"
    GROUPS = (WRAP_UP, commands.LEAVING)
    BINDINGS = commands.bindings(JOURNAL_STEP, COMMIT_STEP)
    TITLE = "Wrap up"
    STEPS: tuple[str, ...] = ("Journal", "Status", "Consolidate", "Exercise", "Confirm")

    def __init__(self) -> None:
        super().__init__()
        self._journal, self._status, self._candidates = JournalStep(), StatusStep(), CandidateList()
        self._exercise, self._preview = ExerciseStep(), Preview()
        self._commit = CommitStep()
        self._parts: dict[str, tuple[Widget, Widget]] = {
            "Journal": (self._journal, self._journal.target),
            "Status": (self._status, self._status.target),
            "Consolidate": (self._candidates, self._candidates.rows),
            "Exercise": (self._exercise, self._exercise),
            "Confirm": (self._preview, self._preview.diff),
        }
        self._tabs, self._keeper = Tabs(), self.lamina.keeper("wrap-up")
        self._opening: _Opening | None = None
        self._adopt = True
        self._skipped: set[str] = set()
        self._idle: set[str] = set()
        """The steps that are known to have nothing to decide, which are passed over."""
        self.step = self.STEPS[0]

    def compose(self) -> ComposeResult:
        yield from (
            self.heading(self.TITLE or ""),
            self._tabs,
            *(self._parts[step][0] for step in self.STEPS),
            self._commit,
            self.key_bar,
        )

    def groups(self) -> Iterator[Group]:
        yield from super().groups()
        yield from [COMMIT_STEP] if self._commit.display else []

    def offers(self, action: str) -> bool:
        if action in ("go_on", "skip"):
            can_be_skipped = len(self.STEPS) > 2 and self.step != "Exercise"  # keeping it is the same
            return self.step != "Confirm" and (action == "go_on" or can_be_skipped)
        if action in ("open_source", "drafter"):
            known = self._journal.known
            return bool(self.lamina.workspace.user_config.drafter if action == "drafter" else known and known.findings)
        if action in ("adopt", "start_over"):
            return self._opening is not None and bool(
                self._opening.can_adopt if action == "adopt" else self._opening.saved
            )
        return self._preview.offers(action) and (
            self.step != "Consolidate" or bool(self._candidates.candidates) or action == "back"
        )

    def bar_commands(self) -> list[Command]:
        adds = Command("ctrl+n", "adopt", "Add to today's", "")
        return [adds if each.action == "adopt" and not self._adopt else each for each in super().bar_commands()]

    def on_mount(self) -> None:
        self._go_to(self.step)
        self._open()

    def on_tabs_picked(self) -> None:
        self._go_to(self.step if self._preview.is_writing else self.STEPS[self._tabs.current])

    def on_text_area_changed(self) -> None:
        self._keep()

    def on_journal_step_changed(self) -> None:
        self._keep()

    def on_status_step_changed(self) -> None:
        self._keep()

    def on_candidate_list_changed(self) -> None:
        self._keep()

    def on_lazy_view_chosen(self) -> None:
        self.action_go_on()

    def on_preview_updated(self) -> None:
        self.key_bar.refresh()
        if self.step == "Confirm" and self._preview.needless:
            self.leave()
            if not self._goes_on_to_the_summary():
                self.lamina.tell("There was nothing to wrap up, so nothing was written.")

    def on_preview_applied(self) -> None:
        self._keeper.keep(None)
        opening, self._opening = self._opening, None
        app = self.lamina
        app.archive_sessions()
        self._commit.carry_out()
        in_background(app, lambda: trend(app.fresh_memory()))
        self.finish(is_connected=bool(opening and opening.is_connected))

    def finish(self, *, is_connected: bool) -> None:
        app = self.lamina
        app.clear_notifications()
        self.leave()
        if self._goes_on_to_the_summary():
            return
        if is_connected:  # a hook hands the context over, so there is nothing to copy
            app.tell(f"Wrapped up. Claude Code starts from here next time. {commands.HOME.key('undo')} undoes it.")
            after_a_rotation(app)
        else:
            app.push_screen(ContextScreen(after_wrap_up=True))

    def _goes_on_to_the_summary(self) -> bool:
        app = self.lamina
        if is_wanted := self._exercise.finishes and "Exercise" not in self._skipped and app.memory is not None:
            app.call_later(finish_exercise, app, app.memory)  # a screen reports back to whoever opened it
        return is_wanted

    def action_go_on(self) -> None:
        if self.step == "Confirm":
            self._preview.action_apply()
            return
        if self.step == "Status":
            self._status.settle()
        self._skipped.discard(self.step)
        self._go_to(self._neighbour(1))

    def action_skip(self) -> None:
        if self.step != "Confirm" and len(self.STEPS) > 2:
            self._skipped.add(self.step)
            self._go_to(self._neighbour(1))

    def action_back(self) -> None:
        if self.step != self.STEPS[0]:
            self._go_to(self.step if self._preview.is_writing else self._neighbour(-1))
        else:
            self.leave()

    def action_commit(self) -> None:
        if self._commit.display and not self._preview.is_writing:
            self._commit.toggle()

    def on_commit_step_shown(self) -> None:
        self.key_bar.refresh()

    def action_open_source(self) -> None:
        if self.step == "Journal":
            self._journal.open_source()

    def action_copy_prompt(self) -> None:
        if self.step == "Journal":
            self._journal.copy_prompt()

    def action_drafter(self) -> None:
        if self.step == "Journal":
            self._journal.ask_drafter()

    def action_adopt(self) -> None:
        if self.step == "Journal" and self._opening and self._opening.can_adopt:
            self._adopt = not self._adopt
            self._open(self._typed_only())

    def action_start_over(self) -> None:
        def answered(sure: bool | None) -> None:
            if sure:
                self._keeper.keep(None)
                self._adopt, self._opening = True, None
                for field in self._journal.fields.values():
                    field.fill("")
                self._open({})

        if self.step == "Journal":
            self.app.push_screen(
                Picker("Start over?", [Option("Keep my draft", False), Option("Drop it, with all that I typed", True)]),
                answered,
            )

    def plan(self, memory: Memory, wrap_up: WrapUp) -> ChangeSet:
        return plan_wrap_up(memory, wrap_up)

    def _open(self, saved: Record | None = None) -> None:
        app, keeper = self.lamina, self._keeper

        def read() -> _Opening:
            memory, kept = app.fresh_memory(), (keeper.read() or {}) if saved is None else saved
            session = prefill(memory, app.library, adopt=kept.get("adopt", True))
            status = StatusState.start(memory, kept.get("status"))
            return _Opening(
                session,
                adoptable_entry(memory) is not None,
                status,
                active_exercise(memory),
                kept,
                is_documented=bool(exercise_record(memory).summary),
                is_connected=connection(memory.workspace) is not None,
            )

        in_background(self, read, self._opened, replacing="open")

    def _opened(self, opening: _Opening) -> None:
        saved, session = opening.saved, opening.session
        typed_ahead = self._journal.texts if self._opening is None else {}
        texts = {
            topic: "\n".join(filter(None, (saved.get("fields", {}).get(topic), typed_ahead.get(topic))))
            for topic in self._journal.texts
        }
        self._opening, self._adopt, self._status.state = opening, saved.get("adopt", True), opening.status
        self._journal.prefill(session, texts, saved.get("prefilled", []))
        self._journal.beyond_fields = saved.get("beyond_fields", {})
        self._candidates.restore(saved.get("decisions", {}))
        if "Exercise" in self.STEPS:
            self._exercise.show(opening.exercise, is_documented=opening.is_documented)
            self._set_idle("Exercise", opening.exercise is None)
        self._journal.tell_origin(is_restored=bool(saved.get("prefilled") is not None and self._journal.is_edited))
        if any(typed_ahead.values()):
            self._keep()
        self._go_to(self.step)

    def _record(self) -> Record:
        state = self._status.state
        return {
            "fields": self._journal.texts,
            "prefilled": self._journal.prefilled,
            "beyond_fields": self._journal.beyond_fields,
            "adopt": self._adopt,
            "status": state and state.as_record(self.lamina.workspace.root),
            "decisions": self._candidates.saved,
        }

    def _typed_only(self) -> Record:
        """The draft without what was filled in, for when the source of that changes."""
        filled, record = self._journal.prefilled, self._record()
        fields = {
            topic: items_as_lines([item for item in items_from_lines(text) if item not in filled])
            for topic, text in record["fields"].items()
        }
        return {key: value for key, value in record.items() if key != "prefilled"} | {"fields": fields}

    def _keep(self) -> None:
        if self._opening:
            self._keeper.keep(self._record())

    def _neighbour(self, by: int) -> str:
        ahead = self.STEPS[self.STEPS.index(self.step) :: by][1:]
        return next(step for step in ahead if step not in self._idle)

    def _set_idle(self, step: str, is_idle: bool) -> None:
        self._idle = self._idle | {step} if is_idle else self._idle - {step}
        self._draw_tabs()

    def _go_to(self, step: str) -> None:
        moved, self.step = step != self.step or self.focused is None, step
        for name in self.STEPS:
            self._parts[name][0].display = name == step
        self._commit.offer(None, False)
        if moved:
            self.set_focus(self._parts[step][1])
        self._draw_tabs()
        self.key_bar.refresh()
        self._fill_step()

    def _draw_tabs(self) -> None:
        done, passed_over = self.STEPS[: self.STEPS.index(self.step)], (self._skipped | self._idle) - {self.step}
        marks = [
            "–" if name in passed_over else "✓" if name in done else str(number)
            for number, name in enumerate(self.STEPS, 1)
        ]
        self._tabs.set([f"{mark} {name}" for mark, name in zip(marks, self.STEPS, strict=True)], len(done))

    def _fill_step(self) -> None:
        if self._opening is None:
            return
        draft = Draft() if "Journal" in self._skipped else self._journal.draft
        if self.step == "Journal":
            self._set_idle("Consolidate", False)  # a lesson may be typed
        elif self.step == "Status":
            self._status.fold_in(draft)
            self._find_candidates(draft)
        elif self.step == "Consolidate":
            self._find_candidates(draft)
        elif self.step == "Confirm":
            self._plan(draft, self._opening)

    def _find_candidates(self, draft: Draft) -> None:
        app, findings = self.lamina, self._opening.session.findings if self._opening else ()

        def find() -> tuple[list[Candidate], str]:
            waiting = session_candidates(app.current_memory(), draft, findings)
            new = not_yet_offered(app.current_memory(), waiting)
            backlog = (
                f"{len(waiting) - len(new)} more to review, under {commands.HOME.key('review')} on the home screen."
                if len(waiting) > len(new)
                else ""
            )
            return (
                new,
                backlog if new else f"Nothing new is ready to become permanent. {backlog.replace(' more', '')}",
            )

        def show(found: tuple[list[Candidate], str]) -> None:
            self._candidates.show(*found)
            self._set_idle("Consolidate", not found[0] and self.step != "Journal")
            self.key_bar.refresh()

        in_background(self, find, show, replacing="candidates")

    def _plan(self, draft: Draft, opening: _Opening) -> None:
        taken = set(self.STEPS) - self._skipped
        state, adopts = self._status.state if "Status" in taken else None, opening.session.adopted is not None
        verdicts = self._candidates.verdicts if "Consolidate" in taken else []
        offered = self._candidates.candidates if "Consolidate" in taken else []
        findings = opening.session.findings
        clear = "Exercise" in taken and self._exercise.clears

        def plan(memory: Memory) -> ChangeSet:
            adopted, status = (
                adoptable_entry(memory) if adopts else None,
                state.folded(memory, draft).update if state else None,
            )
            # A lesson that was taken out of the journal after it was accepted is no longer a candidate.
            current = {candidate.id for candidate in session_candidates(memory, draft, findings)} if verdicts else set()
            valid = [verdict for verdict in verdicts if verdict.candidate.id in current]
            change_set = self.plan(
                memory, WrapUp(draft, adopted, status, valid, offered, clear, findings, opening.session.sessions)
            )
            self.call_later(offer_commit, *commit_to_offer(memory, change_set))
            return change_set

        def offer_commit(planned: MemoryCommit | None, is_on: bool) -> None:
            if self.step == "Confirm":
                self._commit.offer(planned, is_on)

        self._preview.plan(plan)


class JournalScreen(WrapUpScreen):
    """The journal step alone. It shares its draft with the wrap-up."""

    TITLE = "Journal entry"
    STEPS = ("Journal", "Confirm")

    def plan(self, memory: Memory, wrap_up: WrapUp) -> ChangeSet:
        return plan_journal_entry(memory, wrap_up)

    def finish(self, *, is_connected: bool) -> None:
        self.leave()
