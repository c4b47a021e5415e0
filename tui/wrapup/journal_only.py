"""The journal step alone. It shares its draft with the wrap-up."""

from lamina.core.changes.changeset import ChangeSet
from lamina.core.layers.memory import Memory
from lamina.core.wrapup.plan import WrapUp, plan_journal_entry
from lamina.tui.wrapup.screen import WrapUpScreen


class JournalScreen(WrapUpScreen):
    TITLE = "Journal entry"
    STEPS = ("Journal", "Confirm")

    def plan(self, memory: Memory, wrap_up: WrapUp) -> ChangeSet:
        return plan_journal_entry(memory, wrap_up)

    def finish(self, *, is_connected: bool) -> None:
        self.leave()
