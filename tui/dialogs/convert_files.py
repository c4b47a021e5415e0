"""Converting the chosen files, and picking among them and their pages when they are too much."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from rich.text import Text

from lamina.core.changes.changeset import ChangeSet
from lamina.core.checks.budget import Level, exercise_meter, window_share
from lamina.core.convert.collect import Material, Piece, gather_material
from lamina.core.errors import Notice, UserError
from lamina.core.exercises.api import last_page_worked_on, pages_that_fit
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.memory import Memory
from lamina.core.text.display import one_line
from lamina.core.text.page_ranges import as_ranges, read_ranges
from lamina.core.text.tokens import compact
from lamina.core.text.words import counted
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.list_screen import ListScreen, text_line
from lamina.tui.dialogs.prompt import ask_for_a_line
from lamina.tui.dialogs.tick_list import Ticking
from lamina.tui.keys.dialogs import MATERIAL
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine
from lamina.tui.widgets.rows import Row

_PREVIEWED = 60_000
WANTED = "Files or a folder: PDF, Word, HTML, notebooks, code"


class MaterialScreen(ListScreen[int | Notice], Ticking[int]):
    """Converts files and lets the user pick among them. With nothing skipped or over budget, it goes on at once."""

    GROUPS = (MATERIAL, keys.LEAVING)

    def __init__(
        self,
        title: str,
        sources: Sequence[Path],
        plan: Callable[[Memory, Material], ChangeSet],
        *,
        is_an_exercise: bool,
    ) -> None:
        super().__init__(title, "the originals are never changed")
        self._sources, self._plan, self._is_an_exercise = sources, plan, is_an_exercise
        self._material: Material | None = None
        self._pieces: list[Piece] = []
        self.ticked = set()
        self._already_loaded = 0
        self._last_pages: list[int] = []

    @property
    def tickable(self) -> range:
        return range(len(self._pieces))

    @property
    def _ticked_pieces(self) -> list[Piece]:
        return [piece for at, piece in enumerate(self._pieces) if at in self.ticked]

    @property
    def _selected_piece(self) -> Piece | None:
        return self._pieces[self.rows.value] if isinstance(self.rows.value, int) else None

    def offers(self, action: str) -> bool:
        if action == "pages":
            return self._selected_piece is not None and self._selected_piece.converted.is_paged
        return self._material is not None or action == "back"

    def on_mount(self) -> None:
        services = self.services

        def convert_sources() -> tuple[Material, int, list[int]]:
            with services.progress("Converting") as progress:
                material = gather_material(
                    services.workspace, self._sources, progress, with_folder=not self._is_an_exercise
                )
            exercise = active_exercise(memory := services.current_memory())
            last_pages = [piece.converted.is_paged and last_page_worked_on(memory, piece) for piece in material.pieces]
            return material, exercise.tokens if exercise and self._is_an_exercise else 0, last_pages

        self.state.show(
            paint.text(("Converting… ", "muted"), (keys.LEAVING.key("back"), "key"), (" cancels.", "muted"))
        )
        in_background(self, convert_sources, lambda found: self._show_converted(*found), self._show_error)

    def describe(self, value: int | Notice) -> tuple[str, Sequence[DiffLine]]:
        if isinstance(value, Notice):
            return "Why", [text_line(str(value), "warning")]
        piece = self._pieces[value]
        lines = piece.text[:_PREVIEWED].splitlines()
        return piece.source.name, [
            text_line(line, "subheading" if line.startswith("## Page ") else "") for line in lines
        ]

    def action_pages(self) -> None:
        """Ask which pages of the selected PDF to take."""
        at, piece = self.rows.value, self._selected_piece
        if not isinstance(at, int) or piece is None or not piece.converted.is_paged:
            self.services.tell("Only a PDF has pages." if self._material else "It is still being converted.")
            return
        every = range(1, len(piece.converted.pages) + 1)
        last, budgets = self._last_pages[at], self.services.workspace.config.budgets
        others = self._total_tokens - piece.tokens * (at in self.ticked)
        meter = exercise_meter(others, budgets)
        room = int(meter.limit * meter.warn_from) - meter.used
        suggestion = as_ranges(piece.pages or pages_that_fit(piece, last, room))

        def set_page_ranges(typed: str) -> None:
            try:
                pages = read_ranges(typed).intersection(every) if typed else None
            except UserError as error:
                self.services.show_error(error)
                return
            if pages is not None and not pages:
                self.services.tell(f"Its last page is {len(every)}.", "error")
            else:
                self._pieces[at] = replace(piece, pages=pages)
                self.ticked.add(at)
                self.draw_rows()

        intro = (f"Last time ended at {last}. " if last else "") + "Such as 1-5, 9. Empty takes all."
        title = f"Which of its {counted(len(every), 'page')}?"
        ask_for_a_line(self.app, title, suggestion, set_page_ranges, intro=intro, is_a_suggestion=True)

    def action_go_on(self) -> None:
        """Preview writing the ticked files."""
        if self._material and self._ticked_pieces:
            material = self._material._replace(pieces=self._ticked_pieces)
            self.services.propose(lambda memory: self._plan(memory, material), lambda: self.leave(True))
        elif self._material:
            self.services.tell("Nothing is ticked.")

    def _show_converted(self, material: Material, already_loaded: int, last_pages: list[int]) -> None:
        self._last_pages = last_pages
        self._material, self._pieces, self._already_loaded = material, list(material.pieces), already_loaded
        self.ticked = set(self.tickable)
        self.draw_rows()
        if material.notices and self._is_over_budget:  # picking less acts on the files, which follow the notices
            self.rows.jump_to(len(material.notices))
            self.on_lazy_view_moved()
        if not material.notices and not self._is_over_budget and self.app.screen is self:
            self.action_go_on()

    def _show_error(self, error: UserError) -> None:
        self.state.show(paint.text((str(error), "error")))

    @property
    def _total_tokens(self) -> int:
        return self._already_loaded + sum(piece.tokens for piece in self._ticked_pieces)

    @property
    def _is_over_budget(self) -> bool:
        meter = exercise_meter(self._total_tokens, self.services.workspace.config.budgets)
        return self._is_an_exercise and meter.level is Level.OVER

    def draw_rows(self) -> None:
        notices = self._material.notices if self._material else []
        rows: list[Row[int | Notice]] = []
        for notice in notices:
            label = paint.text(("! ", "warning"), one_line(Path(notice.path).name))
            rows.append(Row(label, notice, below=paint.muted(f"  {one_line(notice.message)}")))
        for at, piece in enumerate(self._pieces):
            count = len(piece.converted.pages)
            pages = f"{counted(count, 'page')}  " if piece.converted.is_paged else ""
            pages = f"pages {as_ranges(piece.pages)}  " if piece.pages else pages
            size = paint.muted(f"{pages}{'~' + compact(piece.tokens):>5}")
            rows.append(Row(paint.text(self.tick_mark(at), one_line(piece.name)), at, size))
        self.show_rows(rows, f"{len(self._ticked_pieces):,} of {counted(len(self._pieces), 'file')}")
        self.state.show(self._budget_line() if self._is_an_exercise else None)

    @property
    def _how_to_pick_less(self) -> str:
        ways = [f"{MATERIAL.key('tick')} unticks a file"] if len(self._ticked_pieces) > 1 else []
        if any(piece.converted.is_paged for piece in self._ticked_pieces):
            ways.append(f"{MATERIAL.key('pages')} picks pages")
        return f"{', and '.join(ways)}." if ways else ""

    def _budget_line(self) -> Text:
        budgets = self.services.workspace.config.budgets
        meter = exercise_meter(self._total_tokens, budgets)
        level = paint.LEVEL_WORDS.get(meter.level, ".")
        advice = f", over {budgets.exercise_percent}%. {self._how_to_pick_less}" if self._is_over_budget else level
        return paint.text(
            paint.bar(meter.share, paint.LEVEL_STYLES[meter.level], 10),
            f" ~{compact(self._total_tokens)} tokens: {window_share(self._total_tokens, budgets)} of the window",
            (advice, "warning" if self._is_over_budget else ""),
        )
