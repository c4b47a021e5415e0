"""What the Sync and Publish screens share: a place to name, one preview, and the key that approves it."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult

from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.privacy.credentials import Credential
from lamina.core.workspace.allowed_secrets import mark_harmless
from lamina.core.workspace.storage import Record
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.dialogs.prompt import Prompt
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine, DiffView
from lamina.tui.widgets.line import Line


class OutboundScreen(Base[None]):
    ASKS: ClassVar[str]
    """The title of the box in which the place is typed."""
    ABOUT: ClassVar[str]
    """Shown in that box the first time."""

    def __init__(self) -> None:
        super().__init__()
        self.place = ""
        self.can_apply = self.is_writing = False
        self.credentials: Sequence[tuple[str, Credential]] = ()
        self._message, self._diff = Line(), DiffView(classes="box")
        self._autosave = self.services.autosave(f"{self.TITLE}-place".lower())

    def compose(self) -> ComposeResult:
        yield from (self.heading(tr(self.TITLE or "")), self._message, self._diff, self.key_bar)

    def offers(self, action: str) -> bool:
        if action.startswith("file"):
            return any(line.opens_a_file for line in self._diff.items)
        return {"apply": self.can_apply, "harmless": bool(self.credentials)}.get(action, True)

    def look(self) -> None:
        """Work out what there is to do at `place`, and show it."""
        raise NotImplementedError

    def replan(self) -> None:
        """Work the change out again, after a decision or a file has changed."""
        self.look()

    def approved(self) -> None:
        """Carry out the previewed change. Subclasses implement it."""
        raise NotImplementedError

    def suggestion(self) -> str:
        """Return the place to suggest in the box that asks for one."""
        return self.place

    def begin_at(self, place: str) -> None:
        """Preview the change for this place, or ask for a place if it is empty."""
        self.place = place
        if place:
            self.look()
        else:
            self.show(paint.muted(tr("Not set up yet.")), "", [])
            self.action_place()

    def show(self, message: Text, title: str, lines: list[DiffLine], *, can_apply: bool = False) -> None:
        self._diff.name_the_place(title)
        if lines != self._diff.items:
            self._diff.set_items(lines)
        self.say(message, can_apply=can_apply)

    def say(self, message: Text, *, can_apply: bool = False) -> None:
        """Show a message above the diff, and set whether the change can be applied."""
        self.can_apply = can_apply
        self._message.show(message)
        self.key_bar.refresh()

    def fail(self, error: UserError) -> None:
        """Show an error in place of the diff."""
        self.is_writing, self.credentials = False, ()
        self._diff.set_items([])
        self.say(paint.text((str(error), "error")))

    def on_lazy_view_chosen(self) -> None:
        self.action_apply()

    def action_apply(self) -> None:
        """Carry the change out, but only once its diff is on screen: a key typed ahead approves nothing."""
        if self.can_apply:
            self.is_writing = True
            self.approved()
        elif not self.place:
            self.action_place()

    def action_file(self, by: int) -> None:
        """Scroll to the next or previous file's diff."""
        self._diff.step_file(by)

    def action_harmless(self) -> None:
        """Mark the first refused match as not a credential, and plan again."""
        workspace, marked = self.services.workspace, [each.fingerprint for _, each in self.credentials[:1]]
        if marked and not self.is_writing:
            in_background(self, lambda: mark_harmless(workspace, marked), lambda _: self.replan())

    def action_place(self) -> None:
        """Ask for the remote or the folder to send to."""
        typed = ""

        def save_typed_place(text: str) -> None:
            nonlocal typed
            typed = text.strip()
            self._autosave.keep({"text": text})

        def use_place_or_leave(confirmed: bool | None) -> None:
            if confirmed and typed:
                self.begin_at(typed)
            elif not self.place:
                self.leave()

        def show_prompt(draft: Record | None) -> None:
            text = (draft or {}).get("text") or self.suggestion()
            if self.app.screen is self:
                is_fresh, intro = text.strip() == self.suggestion(), "" if self.place else tr(self.ABOUT)
                prompt = Prompt(
                    tr(self.ASKS), text, save_typed_place, one_line=True, intro=intro, is_a_suggestion=is_fresh
                )
                self.app.push_screen(prompt, use_place_or_leave)

        if not self.is_writing:
            in_background(self, self._autosave.read, show_prompt)

    def action_back(self) -> None:
        if not self.is_writing:
            self.leave()
