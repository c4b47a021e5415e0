"""The human firewall: each file that will leave, what changed in it, and each credential or personal value."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from lamina.core.checks import outgoing as firewall
from lamina.core.checks.outgoing import Flag, Ruling
from lamina.core.errors import Notice
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.privacy.credentials import mask
from lamina.core.skills.api import file_state_label
from lamina.core.text.display import one_line
from lamina.core.workspace.allowed_secrets import mark_harmless
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.list_screen import ListScreen, text_line
from lamina.tui.dialogs.prompt import Prompt
from lamina.tui.keys.skills import FIREWALL
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine, hunk_lines
from lamina.tui.widgets.document_view import Selection
from lamina.tui.widgets.rows import Row

_MARKS = {
    None: (to_translate("? open"), "warning"),
    Ruling.REDACT: (to_translate("✗ redact"), "success"),
    Ruling.ALLOW: (to_translate("✓ allow"), "primary"),
}
_STATES = {"new": "success", "changed": "primary", "removed": "error"}
_PLACES_SHOWN = 30


class OutgoingFile(NamedTuple):
    name: str
    state: str
    diff: Callable[[], list[str]]


class Outgoing(NamedTuple):
    """The files that will be uploaded, and the credentials and personal values found in them."""

    files: list[OutgoingFile]
    flags: list[Flag]
    remarks: Sequence[Notice] = ()


class FirewallScreen(ListScreen[Flag | OutgoingFile | Notice]):
    GROUPS = (FIREWALL, keys.LEAVING)

    def __init__(
        self,
        title: str,
        read: Callable[[Memory, Mapping[str, Ruling]], Outgoing],
        go_on: Callable[["FirewallScreen", Mapping[str, Ruling]], object],
    ) -> None:
        super().__init__(title, tr("what will leave"))
        self._read, self._go_on = read, go_on
        self._outgoing: Outgoing | None = None
        self._ruled: dict[str, Ruling] = {}
        self._places: dict[str, list[Flag]] = {}

    @property
    def _selected_flag(self) -> Flag | None:
        return self.rows.value if isinstance(self.rows.value, Flag) else None

    @property
    def _open_flags(self) -> list[Flag]:
        return firewall.unresolved_flags((places[0] for places in self._places.values()), self._ruled)

    @property
    def selection(self) -> Selection | None:
        place = self.rows.value
        if not isinstance(place, Flag | Notice):
            return None
        return Selection(self.services.workspace.locate(place.path), place.line, "")

    def offers(self, action: str) -> bool:
        flag = self._selected_flag
        if action == "harmless" or "allow" in action:
            return flag is not None and flag.is_credential == (action == "harmless")
        if action == "redact_the_rest":
            return len(self._open_flags) > 1
        return flag is not None or action in ("go_on", "names", "back")

    def on_mount(self) -> None:
        self.state.show(paint.muted(tr("Reading each file…")))
        self._reload_outgoing()

    def memory_changed(self, memory: Memory) -> None:
        self._reload_outgoing()

    def describe(self, value: Flag | OutgoingFile | Notice) -> tuple[str, Sequence[DiffLine]]:
        if isinstance(value, Notice):
            return tr("Note"), [text_line(str(value), "warning")]
        if isinstance(value, OutgoingFile):
            in_background(
                self,
                lambda: hunk_lines(map(mask, value.diff())),
                lambda lines: self._show_diff(value, lines),
                replacing="diff",
            )
            return value.name, []
        lines = []
        for flag in self._places[value.id][:_PLACES_SHOWN]:
            before, after = flag.around
            lines += [
                text_line(f"{flag.path}:{flag.line}", "muted"),
                DiffLine(paint.text(before, (flag.value, "match"), after)),
            ]
        return tr_count(
            "{kind}, in {count:,} place",
            "{kind}, in {count:,} places",
            len(self._places[value.id]),
            kind=tr(value.kind),
        ), lines

    def action_rule(self, name: str) -> None:
        """Redact or allow the selected value."""
        flag, ruling = self._selected_flag, Ruling(name)
        if flag and flag.is_credential and ruling is Ruling.ALLOW:
            way_out = tr("If it is not one, {key} marks it so.", key=FIREWALL.key("harmless"))
            self.services.tell(tr("A credential can only be redacted. {way_out}", way_out=way_out), "warning")
        elif flag:
            self._record_rulings({flag.id: ruling})
            self.rows.action_move(1)

    def action_redact_the_rest(self) -> None:
        self._record_rulings({flag.id: Ruling.REDACT for flag in self._open_flags})

    def action_harmless(self) -> None:
        """Mark the selected match as not a credential."""
        workspace, flag = self.services.workspace, self._selected_flag
        if flag and flag.is_credential:
            in_background(self, lambda: mark_harmless(workspace, [flag.id]), lambda _: self._reload_outgoing())

    def action_names(self) -> None:
        """Edit the user's list of names to look for."""
        workspace = self.services.workspace

        def edit_names(before: str) -> None:
            typed = [before]

            def save_names_if_changed(_: bool | None) -> None:
                if typed[-1] != before:
                    in_background(
                        self, lambda: firewall.save_own_names(workspace, typed[-1]), lambda _: self._reload_outgoing()
                    )

            self.app.push_screen(
                Prompt(tr("Names to look for: one per line"), before, typed.append), save_names_if_changed
            )

        in_background(self, lambda: firewall.names_text(workspace), edit_names)

    def action_go_on(self) -> None:
        """Go on with the rulings, or jump to the first flag that still needs one."""
        if still_open := self._open_flags:
            self.rows.jump_to(next(at for at, row in enumerate(self.rows.items) if row.value == still_open[0]))
            self.on_lazy_view_moved()
            self.services.tell(
                tr_count(
                    "{count:,} flag must be decided first.", "{count:,} flags must be decided first.", len(still_open)
                ),
                "warning",
            )
        elif self._outgoing:
            self._go_on(self, dict(self._ruled))

    def _record_rulings(self, new: dict[str, Ruling]) -> None:
        self._ruled |= new
        workspace = self.services.workspace
        in_background(self.app, lambda: firewall.save_rulings(workspace, {name: self._ruled[name] for name in new}))
        self._draw_flags_and_files()
        self._reload_outgoing()

    def _reload_outgoing(self) -> None:
        services, own = self.services, dict(self._ruled)

        def read_files_and_rulings() -> tuple[Outgoing, dict[str, Ruling]]:
            ruled = firewall.saved_rulings(services.workspace) | own
            return self._read(services.fresh_memory(), ruled), ruled

        def show_files_and_flags(found: tuple[Outgoing, dict[str, Ruling]]) -> None:
            self._outgoing, self._ruled, self._places = found[0], found[1] | self._ruled, defaultdict(list)
            for flag in self._outgoing.flags:
                self._places[flag.id].append(flag)
            self._draw_flags_and_files()

        in_background(
            self,
            read_files_and_rulings,
            show_files_and_flags,
            lambda error: self.state.show(paint.text((str(error), "error"))),
            replacing="read",
        )

    def _show_diff(self, file: OutgoingFile, lines: list[DiffLine]) -> None:
        if self.rows.value == file:
            self.detail.set_items(lines or [text_line(tr("No text has changed since last time."), "muted")])

    def _draw_flags_and_files(self) -> None:
        if (outgoing := self._outgoing) is None:
            return
        rows: list[Row[Flag | OutgoingFile | Notice]] = []
        width = max(len(tr(mark)) for mark, _ in _MARKS.values())
        for flag in (places[0] for places in self._places.values()):
            mark, style = _MARKS[None if firewall.unresolved_flags([flag], self._ruled) else self._ruled[flag.id]]
            kind = paint.text((tr("credential"), "error") if flag.is_credential else (tr(flag.kind), "muted"))
            label = one_line(tr(flag.kind) if flag.is_credential else flag.value)
            rows.append(Row(paint.text((tr(mark).ljust(width), style), " ", label), flag, kind))
        for remark in outgoing.remarks:
            label = one_line(f"{remark.path.rpartition('/')[2]} {remark.message}")
            rows.append(Row(paint.text(("! ", "warning"), label), remark))
        for file in sorted(outgoing.files, key=lambda file: file.state == "same"):
            state = (f"{file_state_label(file.state)} ", _STATES.get(file.state, "muted"))
            rows.append(Row(paint.text(state, one_line(file.name)), file))
        self.show_rows(
            rows, tr_count("{count:,} file", "{count:,} files", sum(file.state != "removed" for file in outgoing.files))
        )
        verdict = tr("✓ Every flag is decided.") if self._places else tr("✓ No credential or personal data was found.")
        pending = tr_count(
            "{count:,} flag to decide. Your choice is remembered.",
            "{count:,} flags to decide. Your choice is remembered.",
            len(self._open_flags),
        )
        self.state.show(paint.text((pending, "warning") if self._open_flags else (verdict, "success")))
