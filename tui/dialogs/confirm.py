"""Confirming one change."""

from textual.app import ComposeResult

from lamina.core.messages import tr
from lamina.tui import keys
from lamina.tui.base_screen import Base
from lamina.tui.dialogs.preview import Plan, Preview


class ConfirmScreen(Base[bool]):
    """Shows a plan's diff and applies it on approval. Its result says whether it was applied."""

    GROUPS = (keys.LEAVING,)

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan, self._preview = plan, Preview()

    def compose(self) -> ComposeResult:
        yield from (self.heading(tr("Confirm")), self._preview, self.key_bar)

    def offers(self, action: str) -> bool:
        return self._preview.offers(action)

    def on_mount(self) -> None:
        self._preview.plan(self._plan)

    def on_preview_updated(self) -> None:
        self.key_bar.refresh()
        if title := self._preview.needless:
            self.services.tell(tr("{title}: there is nothing to change.", title=title))
            self.leave(False)

    def on_preview_applied(self) -> None:
        self.leave(True)

    def action_back(self) -> None:
        if not self._preview.is_writing:
            self.leave(False)
