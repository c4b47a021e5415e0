"""The wrap-up: the steps that have something to decide, on one screen, and one change set at the end."""

from collections.abc import Iterator

from textual.app import ComposeResult
from textual.widget import Widget

from lamina.core.changes.changeset import ChangeSet
from lamina.core.context.api import prepare_next_start
from lamina.core.doctor.api import memory_cost_trend
from lamina.core.drafting.answer import Answer
from lamina.core.layers.draft import Draft, items_as_lines
from lamina.core.layers.inbox import inbox
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr
from lamina.core.privacy.policy import Exit
from lamina.core.review.api import Candidate
from lamina.core.sync.api import MemoryCommit
from lamina.core.workspace.config import Drafter
from lamina.core.workspace.storage import Record
from lamina.core.wrapup.api import (
    Prefill,
    WrapUp,
    not_yet_offered,
    plan_journal_entry,
    plan_wrap_up,
    prefills,
    session_candidates,
)
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.context.screen import ContextScreen
from lamina.tui.dialogs.preview import Preview
from lamina.tui.exercises.cycle import finish_exercise, offer_next_exercise
from lamina.tui.keys import Command, Group
from lamina.tui.keys.wrapup import COMMIT_STEP, CONFIRM_STEP, WRAP_UP
from lamina.tui.review.candidate_list import CandidateList
from lamina.tui.widgets.rows import Row, hint
from lamina.tui.wrapup.answers import Answers, Opening
from lamina.tui.wrapup.choosing import chosen_work, saved_for, work_picker
from lamina.tui.wrapup.commit_step import CommitStep, commit_to_offer
from lamina.tui.wrapup.exercise_step import ExerciseStep
from lamina.tui.wrapup.journal_step import PASTED, JournalStep
from lamina.tui.wrapup.status_step import StatusStep
from lamina.tui.wrapup.step_row import StepRow


class WrapUpScreen(Base[None]):
    CSS_PATH = "screen.tcss"
    GROUPS = (WRAP_UP, keys.LEAVING)
    BINDINGS = keys.bindings(COMMIT_STEP, CONFIRM_STEP)
    TITLE = to_translate("Wrap up")
    AUTO_FOCUS = "#shipped"
    STEPS: tuple[str, ...] = (
        to_translate("Journal"),
        to_translate("Status"),
        to_translate("Review"),
        to_translate("Exercise"),
        to_translate("Confirm"),
    )
    TAKES_THE_NEWEST_DRAFT = False

    def __init__(self, branch: str | None = None, *, answer: Answer | None = None) -> None:
        """Set up the screen. With a `branch` on which work waits, only that work is offered."""
        super().__init__()
        self._branch = branch
        self._early_answer = answer
        """One that was pasted before the work had been read."""
        self._journal, self._status, self._candidates = JournalStep(), StatusStep(), CandidateList()
        self._exercise, self._preview = ExerciseStep(), Preview()
        self._commit = CommitStep()
        self._parts: dict[str, tuple[Widget, Widget]] = {
            "Journal": (self._journal, self._journal.target),
            "Status": (self._status, self._status.target),
            "Review": (self._candidates, self._candidates.rows),
            "Exercise": (self._exercise, self._exercise),
            "Confirm": (self._preview, self._preview.diff),
        }
        self._trail, self._autosave = StepRow(self.STEPS), self.services.autosave("wrap-up")
        self._opening: Opening | None = None
        self._adopt = True
        self._work: str | None = None
        """The key of the work that is being wrapped up, once that is settled."""
        self._others: Record = {}
        self._goes_on_when_ready = False
        self._drafts_seen: set[str] = set()
        self._answers: list[list[str]] = []
        self._candidates_for: list[str] | None = None
        """The lessons that the candidates were last found with."""

    @property
    def step(self) -> str:
        return self._trail.at

    def compose(self) -> ComposeResult:
        steps = [self._parts[step][0] for step in self.STEPS]
        yield from (self.heading(tr(self.TITLE or "")), self._trail, *steps, self._commit, self.key_bar)

    def groups(self) -> Iterator[Group]:
        yield from super().groups()
        yield from [COMMIT_STEP] if self._commit.display else []
        yield from [CONFIRM_STEP] if self.step == "Confirm" and "Status" in self.STEPS else []

    def offers(self, action: str) -> bool:
        if action in ("go_on", "skip"):
            can_be_skipped = len(self.STEPS) > 2 and self.step != "Exercise"  # keeping it is the same
            return self.step != "Confirm" and (action == "go_on" or can_be_skipped)
        if action in ("open_source", "switch_line"):
            return bool(self._journal.known and self._journal.known.lines)
        if action == "drafter":
            return isinstance(self._journal.drafter, Drafter)
        if action in ("adopt", "start_over"):
            return self._opening is not None and bool(
                self._opening.can_adopt if action == "adopt" else self._opening.saved
            )
        return self._preview.offers(action) and (
            self.step != "Review" or bool(self._candidates.candidates) or action == "back"
        )

    def bar_commands(self) -> list[Command]:
        adds = Command("ctrl+n", "adopt", "Add to today's", "")
        return [adds if each.action == "adopt" and not self._adopt else each for each in super().bar_commands()]

    def on_mount(self) -> None:
        self._go_to_step(self.step)
        self._load_opening()

    def on_tabs_picked(self) -> None:
        self._go_to_step(self.step if self._preview.is_writing else self._trail.shown[self._trail.current])

    def on_text_area_changed(self) -> None:
        self._save_draft()

    def on_journal_step_changed(self) -> None:
        self._save_draft()

    def on_journal_step_answered(self, event: JournalStep.Answered) -> None:
        self.take_answer(event.answer, event.author)

    def take_answer(self, answer: Answer, author: str = PASTED) -> None:
        """Check a model's answer, and fill the form from it."""
        if self._opening is None:
            self._early_answer = answer
            return
        self._answers.append([answer.text, author])
        self._save_draft()
        if self.step != "Journal" and not self._preview.is_writing:
            self._go_to_step("Journal")
        self._load_opening(self._draft_record())

    def memory_changed(self, memory: Memory) -> None:
        """Take in a draft that Claude has just sent for the work that is open."""

        def refill_if_new(names: set[str]) -> None:
            if self._opening and self.step == "Journal" and names - self._drafts_seen:
                self._load_opening(self._draft_record())

        in_background(self, lambda: {each.name for each in inbox(memory).drafts}, refill_if_new, replacing="inbox")

    def on_status_step_changed(self) -> None:
        self._save_draft()

    def on_candidate_list_changed(self) -> None:
        self._save_draft()

    def on_lazy_view_chosen(self) -> None:
        self.action_go_on()

    def on_preview_updated(self) -> None:
        self.key_bar.refresh()
        if self.step == "Confirm" and self._preview.needless:
            self.leave()
            if not self._open_summary_if_chosen():
                self.services.tell(tr("There was nothing to wrap up, so nothing was written."))

    def on_preview_applied(self) -> None:
        self._autosave.keep({"others": self._others} if self._others else None)
        opening, self._opening = self._opening, None
        services = self.services
        services.archive_sessions()
        self._commit.carry_out()
        in_background(services.app, lambda: memory_cost_trend(services.fresh_memory()))
        if opening and opening.is_connected:
            in_background(services.app, lambda: prepare_next_start(services.workspace), replacing="next start")
        self.finish(is_connected=bool(opening and opening.is_connected))

    def finish(self, *, is_connected: bool) -> None:
        """Close after a wrap-up, and go on to the exercise's summary or the context where one is due."""
        services = self.services
        services.app.clear_notifications()
        self.leave()
        if self._open_summary_if_chosen():
            return
        if is_connected:  # a hook hands the context over, so there is nothing to copy
            services.tell(
                tr("Wrapped up. Claude Code starts from here next time. {key} undoes it.", key=keys.HOME.key("undo"))
            )
            offer_next_exercise(services)
        else:
            services.push_screen(ContextScreen(after_wrap_up=True))

    def _open_summary_if_chosen(self) -> bool:
        """Open the exercise's summary if the user chose to finish it, and return True if so."""
        services = self.services
        if is_wanted := self._exercise.finishes and self._trail.takes("Exercise") and services.memory is not None:
            # Called through the app, since a screen reports back to whoever opened it.
            services.app.call_later(finish_exercise, services, services.memory)
        return is_wanted

    def action_go_on(self) -> None:
        """Go to the next step, or at the last one apply the change."""
        if self.step == "Confirm":
            self._preview.action_apply()
            return
        if self.step == "Status":
            self._status.accept_suggested_mode()
        self._trail.skipped.discard(self.step)
        self._go_forward()

    def action_skip(self) -> None:
        if self.step != "Confirm" and len(self.STEPS) > 2:
            self._trail.skipped.add(self.step)
            self._go_forward()

    def action_status_step(self) -> None:
        if self.step == "Confirm" and "Status" in self.STEPS and not self._preview.is_writing:
            self._trail.set_idle("Status", False)
            self._go_to_step("Status")

    def action_back(self) -> None:
        if self.step != self.STEPS[0]:
            self._go_to_step(self.step if self._preview.is_writing else self._trail.neighbour(-1))
        else:
            self.leave()

    def action_commit(self) -> None:
        if self._commit.display and not self._preview.is_writing:
            self._commit.toggle()

    def on_commit_step_shown(self) -> None:
        self.key_bar.refresh()

    def on_journal_step_adopt(self) -> None:
        """Switch between a new entry and adding to today's, keeping what was typed."""
        if self._opening and self._opening.can_adopt:
            self._adopt = not self._adopt
            self._load_opening(self._draft_record())

    def on_journal_step_start_over(self) -> None:
        self._autosave.keep({"others": self._others} if self._others else None)
        self._adopt, self._opening = True, None
        self._load_opening({})

    def plan(self, memory: Memory, wrap_up: WrapUp) -> ChangeSet:
        return plan_wrap_up(memory, wrap_up)

    def _load_opening(self, own: Record | None = None) -> None:
        """Read the work that waits, and fill the steps from the chosen one. `own` stands in for its saved typing."""
        services, autosave, key, ids = self.services, self._autosave, self._work, self._session_ids

        def read() -> tuple[list[Prefill], Opening | None, Record, set[str]]:
            memory, saved = services.fresh_memory(), autosave.read() or {}
            waiting = prefills(memory, services.library, way=Exit.SCREEN)
            drafts = {each.name for each in inbox(memory).drafts}
            offered = [each for each in waiting if each.work.branch == self._branch] or waiting
            if (known := chosen_work(offered, key, ids, newest_draft=self.TAKES_THE_NEWEST_DRAFT)) is None:
                return offered, None, {}, drafts
            typed, others = saved_for(saved, known.work.key, waiting)
            if not (typed := typed if own is None else own).get("adopt", True):
                unadopted = prefills(memory, services.library, adopt=False, way=Exit.SCREEN)
                known = next((each for each in unadopted if each.work.key == known.work.key), known)
            return waiting, Opening.read(memory, known, typed), others, drafts

        def fill_or_ask(found: tuple[list[Prefill], Opening | None, Record, set[str]]) -> None:
            waiting, opening, self._others, self._drafts_seen = found
            if opening:
                self._fill_steps_from(opening)
            else:
                self.app.push_screen(work_picker(waiting), take_the_choice)

        def take_the_choice(chosen: str | None) -> None:
            self._work = chosen
            if chosen is None:
                self.leave()
            else:
                self._load_opening()

        in_background(self, read, fill_or_ask, replacing="open")

    @property
    def _session_ids(self) -> tuple[str, ...]:
        return self._opening.known.work.ids if self._opening else ()

    def _fill_steps_from(self, opening: Opening) -> None:
        saved, journal, is_first = opening.saved, self._journal, self._opening is None
        beyond = saved.get("beyond_fields", {})
        stored = {"state": items_as_lines(beyond.get("state", []))} | saved.get("fields", {}) if is_first else {}
        was_typed_ahead = is_first and any(journal.texts.values())
        texts = {topic: "\n".join(filter(None, (stored.get(topic), text))) for topic, text in journal.texts.items()}
        self._opening, self._work, self._status.state = opening, opening.known.work.key, opening.status
        self._adopt, self._answers = saved.get("adopt", True), saved.get("answers", [])
        journal.drafter, journal.other = opening.drafter, beyond.get("other", {})
        journal.switched, journal.open_items.ticks = saved.get("switched", {}), saved.get("ticks", {})
        journal.prefill(opening.known, texts, saved.get("prefilled") or [])
        if opening.known.author and self.step == "Journal" and not was_typed_ahead:
            self.set_focus(journal.target)
        self._candidates.restore(saved.get("decisions", {}))
        if "Exercise" in self.STEPS:
            update = opening.status.update
            self._exercise.show(opening.exercise, is_documented=opening.is_documented)
            self._trail.set_idle("Exercise", opening.exercise is None)
            self._trail.set_idle("Status", not (update.undecided or update.save_choice or update.edited is not None))
            self._find_candidates()
        journal.tell_origin(is_restored=is_first and saved.get("prefilled") is not None and journal.is_edited)
        if was_typed_ahead or not is_first:
            self._save_draft()
        self._go_to_step(self.step)
        if answer := self._early_answer:
            self._early_answer = None
            self.take_answer(answer)
        elif self._goes_on_when_ready:
            self._go_forward()

    def _draft_record(self) -> Record:
        state, journal = self._status.state, self._journal
        return {
            "work": self._work,
            "others": self._others,
            "fields": journal.texts,
            "prefilled": journal.prefilled,
            "answers": self._answers,
            "switched": journal.switched,
            "ticks": journal.open_items.ticks,
            "beyond_fields": {"other": journal.other},
            "adopt": self._adopt,
            "status": state and state.as_record(self.services.workspace.root),
            "decisions": self._candidates.saved,
        }

    @property
    def _draft(self) -> Draft:
        return self._journal.draft if self._trail.takes("Journal") else Draft()

    def _go_forward(self) -> None:
        """Go to the next step that has something to decide, as soon as it is known which that is."""
        is_known = "Review" not in self.STEPS or self._candidates_for == self._draft.learned
        self._goes_on_when_ready = self._opening is None or not is_known
        if not self._goes_on_when_ready:
            self._go_to_step(self._trail.neighbour(1))
        elif self._opening:
            self._find_candidates()

    def _save_draft(self) -> None:
        if self._opening:
            self._autosave.keep(self._draft_record())

    def _go_to_step(self, step: str) -> None:
        moved = step != self.step or self.focused is None
        self._trail.move_to(step)
        for name in self.STEPS:
            self._parts[name][0].display = name == step
        self._commit.offer(None, False)
        if moved:
            self.set_focus(self._journal.target if step == "Journal" else self._parts[step][1])
        self.key_bar.refresh()
        self._refresh_current_step()

    def _refresh_current_step(self) -> None:
        if self._opening is None:
            return
        if self.step == "Status":
            self._status.fold_in(self._draft)
        elif self.step == "Review" and self._candidates_for != self._draft.learned:
            self._find_candidates()
        elif self.step == "Confirm":
            self._preview_wrap_up(self._draft, self._opening)

    def _find_candidates(self) -> None:
        services, draft, findings = self.services, self._draft, self._opening.known.lines if self._opening else ()

        def find_new_candidates() -> tuple[list[Candidate], Row[Candidate] | None]:
            waiting = session_candidates(services.current_memory(), draft, findings)
            new = not_yet_offered(services.current_memory(), waiting)
            return new, _backlog_hint(len(new), len(waiting) - len(new))

        def show_candidates(found: tuple[list[Candidate], Row[Candidate] | None]) -> None:
            self._candidates.show(*found, found[0][0].id if found[0] and self.step != "Review" else None)
            self._trail.set_idle("Review", not found[0])
            self._candidates_for = draft.learned
            self.key_bar.refresh()
            if self._goes_on_when_ready:
                self._go_forward()

        in_background(self, find_new_candidates, show_candidates, replacing="candidates")

    def _preview_wrap_up(self, draft: Draft, opening: Opening) -> None:
        takes, candidates = self._trail.takes, self._candidates
        answers = Answers(
            opening.known,
            draft,
            self._status.state if takes("Status") else None,
            candidates.verdicts if takes("Review") else [],
            candidates.candidates if takes("Review") else [],
            takes("Exercise") and self._exercise.clears,
        )

        def plan_and_offer_commit(memory: Memory) -> ChangeSet:
            change_set = self.plan(memory, answers.wrap_up(memory))
            self.call_later(offer_commit, *commit_to_offer(memory, change_set))
            return change_set

        def offer_commit(planned: MemoryCommit | None, is_on: bool) -> None:
            if self.step == "Confirm":
                self._commit.offer(planned, is_on)

        self._preview.plan(plan_and_offer_commit)


def _backlog_hint(offered: int, backlog: int) -> Row[Candidate] | None:
    if offered:
        return hint(tr("{backlog:,} more will wait in Review.", backlog=backlog)) if backlog else None
    older = tr(" {backlog:,} from before will wait in Review.", backlog=backlog) if backlog else ""
    return hint(tr("Nothing new is ready to become permanent.{older}", older=older))


class ArrivedDraftScreen(WrapUpScreen):
    TAKES_THE_NEWEST_DRAFT = True


class JournalScreen(WrapUpScreen):
    TITLE = to_translate("Journal entry")
    STEPS = ("Journal", "Confirm")

    def plan(self, memory: Memory, wrap_up: WrapUp) -> ChangeSet:
        return plan_journal_entry(memory, wrap_up)

    def finish(self, *, is_connected: bool) -> None:
        self.leave()
