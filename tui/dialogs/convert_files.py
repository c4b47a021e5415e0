"""Converting the chosen files, and picking among them and their pages when they are too much."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from rich.text import Text

from lamina.core.changes.changeset import ChangeSet
from lamina.core.convert.collect import Material, Piece, gather_material
from lamina.core.convert.page_flags import describe_flags
from lamina.core.errors import Notice, UserError
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.pace import Progress
from lamina.core.text.display import one_line
from lamina.core.text.page_ranges import as_ranges, read_ranges
from lamina.core.text.tokens import compact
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
WANTED = to_translate("Files or a folder: PDF, Word, HTML, notebooks, code")


class MaterialScreen(ListScreen[int | Notice], Ticking[int]):
    """Converts files and lets the user pick among them. With nothing skipped or flagged, it goes on at once."""

    GROUPS: ClassVar[tuple[keys.Group, ...]] = (MATERIAL, keys.LEAVING)

    def __init__(self, title: str, sources: Sequence[Path], plan: Callable[[Memory, Material], ChangeSet]) -> None:
        super().__init__(title, tr("the originals are never changed"))
        self._sources, self._plan = sources, plan
        self._material: Material | None = None
        self._pieces: list[Piece] = []
        self.ticked = set()

    @property
    def tickable(self) -> range:
        return range(len(self._pieces))

    @property
    def ticked_pieces(self) -> list[Piece]:
        return [piece for at, piece in enumerate(self._pieces) if at in self.ticked]

    @property
    def _selected_piece(self) -> Piece | None:
        return self._pieces[self.rows.value] if isinstance(self.rows.value, int) else None

    def offers(self, action: str) -> bool:
        if action == "pages":
            return self._selected_piece is not None and self._selected_piece.converted.is_paged
        return self._material is not None or action == "back"

    @property
    def needs_a_look(self) -> bool:
        """True if there is something to see or to decide before the files are written."""
        return bool(self._material and self._material.notices) or any(piece.flags for piece in self._pieces)

    def on_mount(self) -> None:
        services = self.services

        def convert_with_progress() -> Material:
            with services.progress(tr("Converting")) as progress:
                return self.convert(self._sources, progress)

        self.state.show(paint.filled(tr("Converting… {key} cancels."), "muted", key=(keys.LEAVING.key("back"), "key")))
        in_background(self, convert_with_progress, self._show_converted, self._show_error)

    def convert(self, sources: Sequence[Path], progress: Progress) -> Material:
        """Convert the files. It runs in the background."""
        return gather_material(self.services.workspace, sources, progress, with_folder=True)

    def tokens_of(self, piece: Piece) -> int:
        return piece.tokens

    def suggested_pages(self, piece: Piece) -> Collection[int]:
        return piece.page_numbers

    def state_line(self) -> Text | None:
        return None

    def describe(self, value: int | Notice) -> tuple[str, Sequence[DiffLine]]:
        if isinstance(value, Notice):
            return tr("Why"), [text_line(str(value), "warning")]
        piece = self._pieces[value]
        lines = piece.text[:_PREVIEWED].splitlines()
        flags = [text_line(tr("Flagged pages"), "warning"), text_line(describe_flags(piece.flags)), text_line("")]
        shown = [text_line(line, "subheading" if line.startswith("## Page ") else "") for line in lines]
        return piece.source.name, [*(flags if piece.flags else ()), *shown]

    def action_pages(self) -> None:
        """Ask which pages of the selected PDF to take."""
        at, piece = self.rows.value, self._selected_piece
        if not isinstance(at, int) or piece is None or not piece.converted.is_paged:
            self.services.tell(tr("Only a PDF has pages.") if self._material else tr("It is still being converted."))
            return
        every = range(1, len(piece.converted.pages) + 1)
        suggestion = as_ranges(self.suggested_pages(piece))

        def set_page_ranges(typed: str) -> None:
            try:
                pages = read_ranges(typed).intersection(every) if typed else None
            except UserError as error:
                self.services.show_error(error)
                return
            if pages is not None and not pages:
                self.services.tell(tr("Its last page is {number}.", number=len(every)), "error")
            else:
                self._pieces[at] = replace(piece, pages=pages)
                self.ticked.add(at)
                self.draw_rows()

        intro = tr("Such as 1-5, 9. Empty takes all.")
        title = tr_count("Which of its {count:,} page?", "Which of its {count:,} pages?", len(every))
        ask_for_a_line(self.app, title, suggestion, set_page_ranges, intro=intro, is_a_suggestion=True)

    def action_go_on(self) -> None:
        """Preview writing the ticked files."""
        if self._material and self.ticked_pieces:
            material = self._material._replace(pieces=self.ticked_pieces)
            self.services.propose(lambda memory: self._plan(memory, material), lambda: self.leave(True))
        elif self._material:
            self.services.tell(tr("Nothing is ticked."))

    def _show_converted(self, material: Material) -> None:
        self._material, self._pieces = material, list(material.pieces)
        self.ticked = set(self.tickable)
        self.draw_rows()
        if material.notices:  # the keys act on the files, which follow the notices
            self.rows.jump_to(len(material.notices))
            self.on_lazy_view_moved()
        if not self.needs_a_look and self.app.screen is self:
            self.action_go_on()

    def _show_error(self, error: UserError) -> None:
        self.state.show(paint.text((str(error), "error")))

    def draw_rows(self) -> None:
        rows: list[Row[int | Notice]] = []
        for notice in self._material.notices if self._material else []:
            label = paint.text(("! ", "warning"), one_line(Path(notice.path).name))
            rows.append(Row(label, notice, below=paint.muted(f"  {one_line(notice.message)}")))
        for at, piece in enumerate(self._pieces):
            pages = (
                tr_count("{count:,} page", "{count:,} pages", len(piece.converted.pages)) + "  "
                if piece.converted.is_paged
                else ""
            )
            pages = tr("pages {pages}", pages=as_ranges(piece.page_numbers)) + "  " if piece.pages else pages
            size = paint.muted(f"{pages}{'~' + compact(self.tokens_of(piece)):>5}")
            flagged = tr_count(
                "{count:,} page is flagged: {pages}",
                "{count:,} pages are flagged: {pages}",
                len(piece.flagged_pages),
                pages=as_ranges(piece.flagged_pages),
            )
            below = paint.text((f"  {flagged}", "warning")) if piece.flags else None
            rows.append(Row(paint.text(self.tick_mark(at), one_line(piece.name)), at, size, below))
        self.show_rows(
            rows,
            tr_count(
                "{number:,} of {count:,} file",
                "{number:,} of {count:,} files",
                len(self._pieces),
                number=len(self.ticked_pieces),
            ),
        )
        self.state.show(self.state_line())
