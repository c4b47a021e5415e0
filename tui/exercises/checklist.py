"""What the user must do by hand in claude.ai, which Lamina cannot reach."""

from collections.abc import Callable
from typing import NamedTuple

from textual.app import ComposeResult
from textual.widget import Widget

from lamina.core.changes.apply import plan_and_apply
from lamina.core.changes.changeset import ChangeSet
from lamina.core.checks.originals import flags_of_originals, undecided_originals
from lamina.core.checks.outgoing import Flag, Ruling, save_rulings, waiting_flags
from lamina.core.exercises.api import checklist, plan_tick, wording_of
from lamina.core.layers.exercise import Errand, Originals, active_exercise, is_a_course
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.text.display import one_line
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Dialog
from lamina.tui.dialogs.tick_list import Ticking
from lamina.tui.keys.exercises import CHECKLIST
from lamina.tui.services import Services
from lamina.tui.widgets import paint
from lamina.tui.widgets.line import Line
from lamina.tui.widgets.paths import fit_path
from lamina.tui.widgets.rows import Row, RowList

_LONGEST_FOLDER = 50


class _ToDo(NamedTuple):
    memory: Memory
    errands: list[Errand]
    undecided: list[tuple[Originals, Flag]]
    """The PDFs of original pages, which are not errands until they are allowed."""
    personal_data: list[Flag]


def _read_to_do(memory: Memory) -> _ToDo:
    errands, flags = checklist(memory), flags_of_originals(memory)
    is_uploading = active_exercise(memory) and any(errand.action == "upload" for errand in errands)
    undecided = [(each, flags[each]) for each in undecided_originals(memory) if is_a_course(memory)]
    return _ToDo(memory, errands, undecided, waiting_flags(memory) if is_uploading else [])


def offer_checklist(services: Services, otherwise: Callable[[], object] = lambda: None) -> None:
    """Open the checklist, if there is anything to do in claude.ai."""

    def open_if_any(to_do: _ToDo) -> None:
        services.push_screen(ChecklistScreen(to_do)) if to_do.errands or to_do.undecided else otherwise()

    in_background(services.app, lambda: _read_to_do(services.fresh_memory()), open_if_any)


class ChecklistScreen(Dialog[None], Ticking[Errand]):
    CSS_PATH = "checklist.tcss"
    GROUPS = (CHECKLIST, keys.LEAVING)

    def __init__(self, to_do: _ToDo) -> None:
        super().__init__()
        self._to_do = to_do
        self.ticked = set()
        self.rows = RowList[Errand]()
        self._warning, self._selected = Line(id="warning"), Line(id="selected")

    @property
    def tickable(self) -> list[Errand]:
        return self._to_do.errands

    def compose(self) -> ComposeResult:
        with Widget(classes="dialog") as box:
            box.border_title = paint.title(tr("In your claude.ai Project"))
            yield Line(paint.text(tr("Lamina cannot reach it: do these by hand, and tick them.")))
            yield from (self.rows, self._selected, self._warning, self.key_bar)

    def on_mount(self) -> None:
        self._show(self._to_do)

    def on_screen_resume(self) -> None:
        self._reread()

    def on_lazy_view_moved(self) -> None:
        """Say where the selected errand's file is."""
        errand, folder = self.rows.value, self._to_do.memory.discovery.exercise_folder
        hint = ""
        if errand and errand.action == "paste":
            hint = tr("{key} copies its text.", key=CHECKLIST.key("copy_errand"))
        elif errand and errand.action == "remove":
            hint = tr("It belongs to “{title}”.", title=errand.exercise)
        elif errand:
            place = folder if folder and errand.action == "upload" else self._to_do.memory.root
            where = fit_path(str((place / errand.file).parent), _LONGEST_FOLDER)
            hint = tr("In {folder}. {key} copies its path.", folder=where, key=CHECKLIST.key("copy_errand"))
        self._selected.show(paint.muted(one_line(hint)))

    def offers(self, action: str) -> bool:
        if action == "review":
            return bool(self._to_do.undecided) or any(errand.action == "upload" for errand in self.tickable)
        return action not in ("allow_originals", "skip_originals") or bool(self._to_do.undecided)

    def action_review(self) -> None:
        """Open the privacy check of the files to upload."""
        from lamina.tui.skills.outgoing import review_exercise

        if self.offers("review"):
            review_exercise(self.services)

    def action_allow_originals(self) -> None:
        """Let the PDF that the warning names be uploaded."""
        for _, flag in self._to_do.undecided[:1]:
            self._reread({flag.id: Ruling.ALLOW})

    def action_skip_originals(self) -> None:
        """Hold back the PDF that the warning names, so that it is not asked for again."""
        for _, flag in self._to_do.undecided[:1]:
            self._reread({flag.id: Ruling.REDACT})

    def action_copy_errand(self) -> None:
        """Copy the instructions to paste, or the path of the file to upload."""
        errand, memory = self.rows.value, self._to_do.memory
        if errand and errand.action == "paste" and (document := memory.find(errand.file)):
            self.services.copy(memory.for_claude(document, document.page.text) or "")
        elif errand and errand.action != "remove":
            folder = memory.discovery.exercise_folder if errand.action == "upload" else None
            self.services.copy(str((folder or memory.root) / errand.file))

    def action_go_on(self) -> None:
        """Take the ticked items off the checklist, and close. The list is its own preview."""
        services, ticked = self.services, set(self.ticked)

        def report_applied(result: tuple[ChangeSet, str | None]) -> None:
            if result[1]:
                services.applied(*result)

        in_background(
            services.app,
            lambda: plan_and_apply(services.workspace, lambda: plan_tick(services.fresh_memory(), ticked)),
            report_applied,
        )
        self.leave()

    def draw_rows(self) -> None:
        rows = [
            Row(paint.text(self.tick_mark(errand), one_line(wording_of(errand))), errand) for errand in self.tickable
        ]
        self.rows.update_rows(rows, lambda errand: errand)

    def _reread(self, rulings: dict[str, Ruling] | None = None) -> None:
        services = self.services

        def rule_and_read() -> _ToDo:
            if rulings:
                save_rulings(services.workspace, rulings)
            return _read_to_do(services.fresh_memory())

        in_background(self, rule_and_read, self._show)

    def _show(self, to_do: _ToDo) -> None:
        self._to_do, warnings = to_do, []
        self.ticked &= set(to_do.errands)
        if kinds := ", ".join(dict.fromkeys(tr(flag.kind) for flag in to_do.personal_data)):
            warnings.append(tr("Check Privacy before you upload. Found: {kinds}.", kinds=kinds))
        for originals, _ in to_do.undecided[:1]:
            warnings.append(
                tr_count(
                    "{file} has page {pages} as printed, and nothing in it can be masked. {key} adds it to this list.",
                    "{file} has pages {pages} as printed, and nothing in it can be masked. {key} adds it to this list.",
                    originals.page_count,
                    file=originals.file,
                    pages=originals.pages,
                    key=CHECKLIST.key("allow_originals"),
                )
            )
        self._warning.display = bool(warnings)
        self._warning.show(paint.text(("\n".join(map(one_line, warnings)), "warning")))
        self.draw_rows()
        self.on_lazy_view_moved()
        self.key_bar.refresh()
