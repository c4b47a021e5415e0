"""The screen that connects the project to Claude Code and Codex, disconnects it, and checks that each part works."""

import json
import shlex
from collections.abc import Callable
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.connect.api import (
    WHAT_CODEX_GETS,
    Choices,
    WiringPart,
    check_wiring,
    codex_problem,
    connection,
    current_choices,
    desktop_entry,
    has_status_line,
    last_fired,
    plan_connect,
    plan_connect_codex,
    plan_disconnect,
    plan_disconnect_codex,
    recent_hook_faults,
    record,
    switched_off,
    wiring_to_write,
)
from lamina.core.layers.inbox import Inbox, inbox
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.text.dates.parse import days_ago
from lamina.core.workspace.connection import CLAUDE_CODE, CODEX
from lamina.core.wrapup.api import plan_discard_drafts
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.keys import Command
from lamina.tui.keys.connect import CONNECT
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine, DiffView


class _ConnectState(NamedTuple):
    is_connected: bool
    choices: Choices
    pieces: list[WiringPart]
    remarks: list[str]
    waiting: Inbox
    codex: WiringPart | None
    """None if it is not connected."""
    has_status_line: bool = False


class ConnectScreen(Base[None]):
    GROUPS = (CONNECT, keys.LEAVING)

    def __init__(self) -> None:
        super().__init__()
        self._view = DiffView(classes="box")
        self._state: _ConnectState | None = None

    def compose(self) -> ComposeResult:
        yield from (self.heading(tr("Connect"), tr("this project, to Claude Code and Codex")), self._view, self.key_bar)

    def offers(self, action: str) -> bool:
        state = self._state
        if state is None or action == "discard":
            return action == "back" or bool(state and state.waiting.drafts)
        if action == "connect":
            return not state.is_connected or any(piece.problem for piece in state.pieces)
        return state.is_connected or action not in ("disconnect", "status_line")

    def bar_commands(self) -> list[Command]:
        if self._state and self._state.is_connected:
            return keys.retitled(super().bar_commands(), {"connect": tr("Fix")})
        return super().bar_commands()

    def on_mount(self) -> None:
        self.action_check()

    def memory_changed(self, memory: Memory) -> None:
        self._test_connection()

    def on_lazy_view_chosen(self) -> None:
        self.action_connect()

    def action_check(self) -> None:
        self._show_waiting_message()
        self._test_connection()

    def action_connect(self) -> None:
        if self._state:
            self._connect_with(self._state.choices)

    def action_disconnect(self) -> None:
        if self._state and self._state.is_connected:
            self._propose_wiring(None, plan_disconnect)

    def action_observe(self) -> None:
        """Switch the noting of tool calls on or off."""
        if self._state:
            self._change_choices(self._state, self._state.choices._replace(observe=not self._state.choices.observe))

    def action_share(self) -> None:
        """Put the hooks in the team's settings, or take them out."""
        if self._state:
            self._change_choices(self._state, self._state.choices._replace(shared=not self._state.choices.shared))

    def action_status_line(self) -> None:
        """Add Lamina to Claude Code's status line, or take it out."""
        if (state := self._state) and state.is_connected:
            self._propose_wiring(
                state.choices, lambda memory: plan_connect(memory, state.choices, not state.has_status_line)
            )

    def action_codex(self) -> None:
        """Connect Codex, once the user has read what it will get, or disconnect it."""

        def connect(yes: bool | None) -> None:
            if yes:
                self._propose_wiring(Choices(), plan_connect_codex, CODEX)

        if self._state and self._state.codex:
            self._propose_wiring(None, plan_disconnect_codex, CODEX)
        elif self._state:
            options = [Option(tr("Connect Codex"), True), Option(tr("Cancel"), False)]
            self.services.push_screen(Picker(tr("Share with Codex"), options, intro=tr(WHAT_CODEX_GETS)), connect)

    def action_copy_desktop(self) -> None:
        services, advice = self.services, tr("Add it to claude_desktop_config.json, and restart Claude Desktop.")
        entry = json.dumps(desktop_entry(services.workspace), indent=2, ensure_ascii=False)
        services.copy(entry, lambda copied: services.tell(f"{copied.message}\n{advice}"))

    def action_copy_http(self) -> None:
        services = self.services
        command = shlex.join(["lamina", "-C", str(services.workspace.root), "mcp", "--http"])
        advice = tr("It prints the address and the token.")
        services.copy(command, lambda copied: services.tell(f"{copied.message}\n{command}\n{advice}"))

    def action_discard(self) -> None:
        """Offer to remove Claude's wrap-up drafts from the inbox."""
        if self.offers("discard"):
            self.services.propose(plan_discard_drafts)

    def _change_choices(self, state: _ConnectState, choices: Choices) -> None:
        """Reconnect with the new choices, or if not connected, only show what they would add."""
        if state.is_connected:
            self._connect_with(choices)
        else:
            self._show_state(state._replace(choices=choices, pieces=wiring_to_write(choices)))

    def _connect_with(self, choices: Choices) -> None:
        self._propose_wiring(choices, lambda memory: plan_connect(memory, choices))

    def _propose_wiring(
        self, choices: Choices | None, plan: Callable[[Memory], ChangeSet], agent: str = CLAUDE_CODE
    ) -> None:
        """Preview the plan and record the choices once it is approved. No choices means disconnecting."""
        services = self.services

        def record_if_approved(yes: bool | None = True) -> None:
            if yes:
                self._show_waiting_message()
                in_background(
                    services.app, lambda: record(services.workspace, choices, agent), lambda _: self._test_connection()
                )

        def ask_for_approval(change_set: ChangeSet) -> None:
            if change_set.changes:
                services.propose(plan, record_if_approved)
            elif agent == CODEX and choices:
                record_if_approved()
            elif self._state and self._state.is_connected and choices:
                record_if_approved()
                if choices == self._state.choices:
                    services.tell(tr("The wiring is as it should be. Past errors are cleared."))
            else:
                name = services.workspace.root.name
                switch = tr("Connect “{name}”", name=name) if choices else tr("Disconnect “{name}”", name=name)
                options = [Option(switch, True), Option(tr("Cancel"), False)]
                services.push_screen(Picker(tr("No file needs to change"), options), record_if_approved)

        in_background(self, lambda: plan(services.fresh_memory()), ask_for_approval, replacing="plan")

    def _show_waiting_message(self) -> None:
        self._view.border_title = None
        self._view.set_items([DiffLine(paint.muted(tr("Trying each hook…")))])

    def _test_connection(self) -> None:
        services, before = self.services, self._state

        def read_connection_state() -> _ConnectState:
            workspace, waiting = services.workspace, inbox(services.fresh_memory())
            codex = None
            if connection(workspace, CODEX):
                codex = WiringPart(
                    "Codex", "", problem=codex_problem(workspace), last_fired=last_fired(workspace, CODEX)
                )
            if connection(workspace) is None:
                choices = before.choices if before else Choices()
                return _ConnectState(False, choices, wiring_to_write(choices), [], waiting, codex)
            remarks = [fault.told for fault in recent_hook_faults(workspace)]
            remarks += [f"{name} {how}" for name, how in switched_off(workspace)]
            return _ConnectState(
                True,
                current_choices(workspace),
                check_wiring(workspace),
                remarks,
                waiting,
                codex,
                has_status_line(workspace),
            )

        in_background(self, read_connection_state, self._show_state, replacing="check")

    def _show_state(self, state: _ConnectState) -> None:
        self._state = state
        self._view.border_title = paint.title(
            tr("Connected to Claude Code") if state.is_connected else tr("Not connected to Claude Code")
        )
        self._view.set_items([DiffLine(line) for line in _connection_report_lines(state)])
        self.key_bar.refresh()


def _connection_report_lines(state: _ConnectState) -> list[Text]:
    choices, waiting = state.choices, state.waiting
    invitation = paint.text(
        (CONNECT.key("connect"), "key"), " ", tr("connects it, and first shows any file that changes:")
    )
    lines = [] if state.is_connected else [invitation, Text()]
    for piece in state.pieces:
        mark = ("○", "muted") if not state.is_connected else ("✗", "error") if piece.problem else ("✓", "success")
        line = paint.text(mark, f" {piece.name:<19}", (f"{tr(piece.purpose):<33}", "muted"))
        lines.append(line + _last_fired(piece) if state.is_connected and piece.is_hook else line)
        if piece.problem:
            lines.append(paint.text(("  " + tr("It {problem}.", problem=piece.problem), "error")))
    lines += [paint.text((f"! {remark[0].upper()}{remark[1:]}.", "warning")) for remark in state.remarks]
    whose = (
        (tr("the team's too"), tr("in .claude/settings.json"))
        if choices.shared
        else (tr("yours alone"), tr("in the plugin"))
    )
    observing = (tr("noted"), tr("masked, outside the project")) if choices.observe else (tr("not noted"), "")
    lines += [Text(), _setting_line(CONNECT.key("share"), tr("Hooks"), *whose)]
    lines.append(_setting_line(CONNECT.key("observe"), tr("Tool calls"), *observing))
    if state.is_connected:
        shown = tr("on") if state.has_status_line else tr("off")
        lines.append(
            _setting_line(
                CONNECT.key("status_line"), tr("Status line"), shown, tr("the window's share, and what waits")
            )
        )
    if codex := state.codex:
        lines.append(_setting_line(CONNECT.key("codex"), "Codex", tr("connected"), _last_fired(codex).plain))
        lines += [paint.text((f"  {codex.problem}.", "warning"))] if codex.problem else []
    else:
        lines.append(_setting_line(CONNECT.key("codex"), "Codex", tr("not connected"), tr("it gets nothing from here")))
    held = [tr_count("{count:,} proposal", "{count:,} proposals", len(waiting.proposals))] if waiting.proposals else []
    if waiting.drafts:
        held.append(tr_count("{count:,} wrap-up draft", "{count:,} wrap-up drafts", len(waiting.drafts)))
    place = tr("for Review") if waiting.proposals else ""
    if waiting.drafts:
        place = tr("for Review and the wrap-up") if waiting.proposals else tr("for the wrap-up")
    lines.append(_setting_line(" ", tr("Inbox"), ", ".join(held) or tr("empty"), place))
    advice = tr("An agent takes up a change in its next session.")
    return [*lines, Text(), paint.muted(advice)]


def _last_fired(hook: WiringPart) -> Text:
    if hook.last_fired is None:
        return paint.muted(tr("has not fired yet"))
    today = clock.now().date()
    day = hook.last_fired.date()
    return paint.text(
        tr("fired at {time:%H:%M}", time=hook.last_fired)
        if day == today
        else tr("fired {when}", when=days_ago(day, today))
    )


def _setting_line(key: str, label: str, value: str, remark: str) -> Text:
    width = max(15, len(tr("Status line")) + 1)  # the longest label
    return paint.text((f"{key:<5}", "key"), f" {label:<{width}}", value, (f"  {remark}", "muted"))
