"""The status step: the status as the session updates it, beside the diff."""

import base64
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from textual.app import ComposeResult
from textual.message import Message
from textual.widget import Widget

from lamina.core.layers.draft import Draft
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import status_documents
from lamina.core.messages import to_translate, tr
from lamina.core.text.display import one_line, printable
from lamina.core.text.markdown import Markdown
from lamina.core.text.merge import merge
from lamina.core.text.splice import edits, join_lines, remove_lines, split_lines
from lamina.core.workspace.config import StatusMode
from lamina.core.workspace.storage import Record
from lamina.core.wrapup.api import StatusUpdate, proposed_status, status_update
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.dialogs.prompt import Prompt
from lamina.tui.keys.wrapup import JOURNAL_STEP, STATUS_STEP
from lamina.tui.services import services_of
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine, DiffView, hunk_lines
from lamina.tui.widgets.document_view import DocumentView, Reading
from lamina.tui.widgets.line import Line

_MODES = {
    StatusMode.ADD: (
        to_translate("Add to it"),
        to_translate("New decisions, questions and steps go in. Nothing comes out."),
    ),
    StatusMode.REWRITE: (
        to_translate("Rewrite it"),
        to_translate("New items go in, and finished ones move to the archive."),
    ),
    StatusMode.LEAVE: (
        to_translate("Leave it alone"),
        to_translate("For a file that is generated, or that someone else keeps."),
    ),
}
# A text field takes about a second to load 10,000 lines, so a long status is edited around the cursor.
_LINES_EDITED = 400
_IN_VIEW = 12


@dataclass(frozen=True)
class StatusState:
    update: StatusUpdate
    proposal: str | None = None
    """The proposal that the user's own edits were made on."""

    def folded(self, memory: Memory, draft: Draft) -> "StatusState":
        """Return the state with the journal draft merged into the status. Edits made by hand are kept."""
        proposal, edited = proposed_status(memory, self.update, draft), self.update.edited
        if edited is not None and self.proposal is not None:
            edited = merge(self.proposal, edited, proposal).text()
        return StatusState(replace(self.update, edited=edited), proposal)

    @property
    def text(self) -> str:
        """The new status: as edited by hand, or else as proposed."""
        return (self.proposal or "") if self.update.edited is None else self.update.edited

    def as_record(self, root: Path) -> Record:
        update = self.update
        record = {"path": str(update.path.relative_to(root) if update.path.is_relative_to(root) else update.path)}
        record |= {"mode": str(update.mode)} if update.save_choice else {}
        if update.edited is None:
            return record
        seen = None if update.seen is None else base64.b64encode(update.seen).decode()
        return {**record, "edited": update.edited, "proposal": self.proposal, "seen": seen}

    @classmethod
    def start(cls, memory: Memory, saved: Record | None) -> "StatusState":
        """Return the first state, with the file, mode and edits of any saved draft."""
        saved = saved or {}
        own_choice = "mode" in saved or "edited" in saved
        update = status_update(memory, memory.workspace.locate(saved["path"]) if own_choice else None)
        if "mode" in saved:
            update = update.choosing(StatusMode(saved["mode"]))
        if "edited" in saved:
            update = replace(update, edited=saved["edited"], seen=saved["seen"] and base64.b64decode(saved["seen"]))
        return cls(update, saved.get("proposal"))


class _Changes(NamedTuple):
    lines: list[DiffLine]
    first_line: int


def _summarise_changes(before: str, after: str) -> _Changes:
    """Return only the added and removed lines, under their headings. The last step shows the full diff."""
    old, new, lines, heading = Markdown(before), Markdown(after), [], ""
    changed = edits(old.lines, new.lines)
    for old_start, old_stop, new_start, new_stop in changed:
        signed = [f"-{line}" for line in old.lines[old_start:old_stop] if line.strip()]
        signed += [f"+{line}" for line in new.lines[new_start:new_stop] if line.strip()]
        above = next((each.title for each in reversed(new.main_sections) if each.start < new_start), "")
        if signed and above != heading and not signed[0].startswith("+#"):
            lines.append(DiffLine(paint.text((one_line(heading := above), "subheading"))))
        lines += hunk_lines(signed)
    return _Changes(lines, changed[0][2] + 1 if changed else 1)


class StatusStep(Widget):
    GROUPS = (STATUS_STEP,)
    BINDINGS = keys.bindings(*GROUPS)

    class Changed(Message):
        """Posted when the user has changed the status's text, mode or file."""

    def __init__(self) -> None:
        super().__init__()
        self.state: StatusState | None = None
        self._draft = Draft()
        self._question = Line()
        self.target = DocumentView(classes="box major", id="result")
        self._diff = DiffView(classes="box minor")
        self._diff.border_title = paint.title(tr("What changes"))

    def compose(self) -> ComposeResult:
        yield from (self._question, Widget(self.target, self._diff, classes="split"))

    def fold_in(self, draft: Draft) -> None:
        """Merge the journal draft into the status in the background, and show the result."""
        services, state, self._draft = services_of(self), self.state, draft
        if state is None:
            return

        def fold_and_diff() -> tuple[StatusState, Reading, _Changes]:
            folded = state.folded(services.current_memory(), draft)
            return folded, Reading(Markdown(folded.text)), _summarise_changes(folded.update.before, folded.text)

        def show_if_current(result: tuple[StatusState, Reading, _Changes]) -> None:
            if self.state is state:
                self._show_status(*result)

        in_background(self, fold_and_diff, show_if_current, replacing="fold")

    def accept_suggested_mode(self) -> None:
        """Accept the suggested mode if the user chose none, so that the question is asked only once."""
        if self.state and self.state.update.undecided:
            self.state = replace(self.state, update=self.state.update.choosing(self.state.update.mode))

    def on_lazy_view_chosen(self, event: DocumentView.Chosen) -> None:
        event.stop()
        self.action_edit_status()

    def action_edit_status(self) -> None:
        state, selection = self.state, self.target.selection
        if state is None or state.proposal is None or state.update.locked_because:
            return
        lines, line = split_lines(state.text), selection.line if selection else 1
        start = max(0, line - _LINES_EDITED // 2) if len(lines) > _LINES_EDITED else 0
        stop = min(len(lines), start + _LINES_EDITED)
        originals = {printable(each): each for each in lines[start:stop]}

        def keep_edit(text: str) -> None:
            edited = [*lines[:start], *(originals.get(each, each) for each in split_lines(text)), *lines[stop:]]
            self.state = (
                state if edited == lines else replace(state, update=replace(state.update, edited=join_lines(edited)))
            )
            self.post_message(self.Changed())

        part = tr(", lines {start} to {stop}", start=start + 1, stop=stop) if len(lines) > _LINES_EDITED else ""
        prompt = Prompt(f"{state.update.path.name}{part}", join_lines(lines[start:stop]), keep_edit, line=line - start)
        self.app.push_screen(prompt, lambda _: self.fold_in(self._draft))

    def action_drop_line(self) -> None:
        """Take the selected item out of the status, such as a step that was finished in other words."""
        state, selection = self.state, self.target.selection
        if state is None or state.proposal is None or state.update.locked_because or selection is None:
            return
        if self.target.reading is None or self.target.reading.page.text != state.text:
            return  # the view has yet to show the last change
        items = self.target.reading.page.items()
        if item := next((item for item in items if item.start < selection.line <= item.stop), None):
            edited = remove_lines(state.text, item.start, item.stop)
            self._set_state(replace(state, update=state.update.with_text(edited)))
        else:
            services_of(self).tell(tr("Move to the item that you want to drop."))

    def action_status_mode(self) -> None:
        def set_mode(mode: StatusMode | None) -> None:
            if mode and self.state:
                self._set_state(replace(self.state, update=self.state.update.choosing(mode)))

        if self.state:
            options = [Option(tr(label), mode, below=tr(effect)) for mode, (label, effect) in _MODES.items()]
            title = tr("At each wrap-up, {name}", name=self.state.update.path.name)
            self.app.push_screen(Picker(title, options, start=list(_MODES).index(self.state.update.mode)), set_mode)

    def action_status_file(self) -> None:
        services = services_of(self)
        if self.state and self.state.update.edited is not None:
            services.tell(
                tr(
                    "You have edited this file's text. {key} in the journal step starts over.",
                    key=JOURNAL_STEP.key("start_over"),
                )
            )
            return

        def use_file(name: str | None) -> None:
            if name:
                in_background(
                    self,
                    lambda: StatusState(status_update(services.current_memory(), services.workspace.locate(name))),
                    self._set_state,
                )

        def show_picker(names: list[str]) -> None:
            options = [Option(name, name) for name in names]
            if "status.md" not in map(str.lower, names):
                options.append(Option("STATUS.md", "STATUS.md", tr("a new one, kept by Lamina")))
            services.push_screen(Picker(tr("Which file is the status?"), options), use_file)

        in_background(
            self, lambda: [document.name for document in status_documents(services.current_memory())], show_picker
        )

    def _set_state(self, state: StatusState) -> None:
        self.state = state
        self.post_message(self.Changed())
        self.fold_in(self._draft)

    def _show_status(self, state: StatusState, reading: Reading, changes: _Changes) -> None:
        self.state, update = state, state.update
        name = services_of(self).workspace.name_of(update.path)
        self.target.border_title = paint.title(name + (tr(" (new)") if update.seen is None else ""))
        is_out_of_view = self.target.reading is None and changes.first_line > _IN_VIEW
        self.target.show(reading, changes.first_line if is_out_of_view else None)
        self._diff.set_items(changes.lines or [DiffLine(paint.muted(tr("Nothing changes.")))])
        self._diff.display = update.seen is not None  # all of a new file is new
        label, effect = map(tr, _MODES[update.mode])
        if update.locked_because:
            self._question.show(
                paint.text(
                    (
                        tr(
                            "{name} is left as it is. {locked_because}", name=name, locked_because=update.locked_because
                        ),
                        "warning",
                    )
                )
            )
        elif update.journal_instead and update.mode is StatusMode.LEAVE:
            said = tr(
                "{journal} has served as the status, so the state goes there. {key} starts a status file.",
                journal=update.journal_instead,
                key=STATUS_STEP.key("status_mode"),
            )
            self._question.show(paint.muted(said))
        elif update.undecided and not update.save_choice:
            mode, file = (STATUS_STEP.key("status_mode"), "key"), (STATUS_STEP.key("status_file"), "key")
            effect_line = tr("Each wrap-up will {effect}, unless you choose another mode ({mode}) or file ({file}).")
            choices = paint.filled(effect_line, effect=(label.lower(), "bold"), mode=mode, file=file)
            self._question.show(paint.text((tr("{name} is your own file. ", name=name), "warning"), choices))
        else:
            is_left = update.mode is StatusMode.LEAVE
            self._question.show(paint.muted(tr("{name} is left alone.", name=name) if is_left else effect))
