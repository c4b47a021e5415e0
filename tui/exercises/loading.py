"""Converting an exercise's material, with its share of the window and its flagged pages, and then loading it."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from rich.text import Text

from lamina.core.changes.changeset import ChangeSet
from lamina.core.checks.budget import Level, Meter, exercise_meter, window_share
from lamina.core.convert.collect import Material, Piece, gather_material
from lamina.core.exercises.api import (
    Finishing,
    Loading,
    Pick,
    follow_books,
    pages_that_fit,
    pages_to_copy,
    plan_moving_on,
    tokens_of,
)
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.pace import Progress
from lamina.core.text.tokens import compact
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.convert_files import MaterialScreen
from lamina.tui.keys.dialogs import MATERIAL
from lamina.tui.keys.exercises import ORIGINALS
from lamina.tui.services import Services
from lamina.tui.widgets import paint


def load_exercise(
    services: Services, pick: Pick, then: Callable[[], object], *, finishing: Finishing | None = None, add: bool = False
) -> None:
    """Convert a pick and offer to load it, in one change with finishing the exercise before. `then` follows a load."""
    screen = LoadingScreen(pick, finishing, add=add)

    def go_on_if_loaded(applied: bool | None) -> None:
        if applied:
            pieces = screen.ticked_pieces
            in_background(
                services.app,
                lambda: follow_books(services.current_memory(), pieces),
                lambda _: services.reload(even_if_unchanged=True),
            )
            then()

    services.push_screen(screen, go_on_if_loaded)


class LoadingScreen(MaterialScreen):
    """It also stops for material that is over the exercise's budget."""

    GROUPS = (MATERIAL, ORIGINALS, keys.LEAVING)

    def __init__(self, pick: Pick, finishing: Finishing | None, *, add: bool) -> None:
        super().__init__(
            tr("Load the next exercise") if finishing else tr("Load an exercise"), pick.paths, self._plan_loading
        )
        self._pick, self._finishing, self._add = pick, finishing, add
        self._already_loaded, self._with_originals = 0, True

    @property
    def needs_a_look(self) -> bool:
        return super().needs_a_look or self._meter.level is Level.OVER

    @property
    def _meter(self) -> Meter:
        tokens = self._already_loaded + sum(map(self.tokens_of, self.ticked_pieces))
        return exercise_meter(tokens, self.services.workspace.config.budgets)

    @property
    def _flagged_pages(self) -> int:
        return sum(len(pages_to_copy(piece)) for piece in self.ticked_pieces)

    def offers(self, action: str) -> bool:
        return self._flagged_pages > 0 if action == "originals" else super().offers(action)

    def convert(self, sources: Sequence[Path], progress: Progress) -> Material:
        exercise = None if self._finishing else active_exercise(self.services.current_memory())
        self._already_loaded = exercise.tokens if exercise else 0
        return self._pick.narrowed(gather_material(self.services.workspace, sources, progress))

    def tokens_of(self, piece: Piece) -> int:
        return tokens_of(piece, originals=self._with_originals)

    def suggested_pages(self, piece: Piece) -> Collection[int]:
        meter = self._meter
        if meter.level is not Level.OVER:
            return piece.page_numbers
        others = meter.used - self.tokens_of(piece) * any(piece is each for each in self.ticked_pieces)
        return pages_that_fit(piece, int(meter.limit * meter.warn_from) - others, originals=self._with_originals)

    def action_originals(self) -> None:
        """Leave the flagged pages' originals out, or take them again."""
        self._with_originals = not self._with_originals
        self.draw_rows()

    def state_line(self) -> Text:
        budgets, meter = self.services.workspace.config.budgets, self._meter
        is_over = meter.level is Level.OVER
        level = paint.LEVEL_WORDS.get(meter.level, ".")
        budget = paint.text(
            paint.bar(meter.share, paint.LEVEL_STYLES[meter.level], 10),
            " "
            + tr(
                "~{tokens} tokens: {share} of the window",
                tokens=compact(meter.used),
                share=window_share(meter.used, budgets),
            ),
            (
                tr(
                    ", over {exercise_percent}%. {how_to_pick_less}",
                    exercise_percent=budgets.exercise_percent,
                    how_to_pick_less=self._how_to_pick_less,
                ),
                "warning",
            )
            if is_over
            else level,
        )
        return paint.text(budget, "\n", self._about_originals) if self._flagged_pages else budget

    @property
    def _about_originals(self) -> Text:
        if not self._with_originals:
            message = tr("Flagged pages come as text only, which may be wrong.")
            return paint.text((message, "warning"))
        message = tr_count(
            "That counts {count:,} flagged page, which also comes as an original PDF.",
            "That counts {count:,} flagged pages, which also come as an original PDF.",
            self._flagged_pages,
        )
        return paint.muted(message)

    @property
    def _how_to_pick_less(self) -> str:
        tick, pages = MATERIAL.key("tick"), MATERIAL.key("pages")
        has_pages = any(piece.converted.is_paged for piece in self.ticked_pieces)
        if len(self.ticked_pieces) <= 1:
            return tr("{pages} picks pages.", pages=pages) if has_pages else ""
        if has_pages:
            return tr("{tick} unticks a file, and {pages} picks pages.", tick=tick, pages=pages)
        return tr("{tick} unticks a file.", tick=tick)

    def _plan_loading(self, memory: Memory, material: Material) -> ChangeSet:
        loading = Loading(self._pick.titled(material), self._add, self._pick.queued, self._with_originals)
        return plan_moving_on(memory, self._finishing, loading)
