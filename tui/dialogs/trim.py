"""Trimming the rules: tick sections, choose where each goes, and watch the cost fall."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from rich.text import Text

from lamina.core.checks.budget import Meter
from lamina.core.checks.rules_cost import loaded_rules, loaded_tokens, rules_at_start
from lamina.core.checks.trimming.moves import Move, Place, plan_trimming, suggested, usual_move
from lamina.core.checks.trimming.pieces import Piece, pieces_of_the_rules
from lamina.core.checks.trimming.shape import Need
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr
from lamina.core.privacy.credentials import mask
from lamina.core.text.display import one_line
from lamina.core.text.tokens import compact
from lamina.core.text.words import plain
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.dialogs.list_screen import ListScreen, text_line
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.dialogs.prompt import ask_for_a_line
from lamina.tui.dialogs.tick_list import Ticking
from lamina.tui.keys.doctor import TRIM
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine
from lamina.tui.widgets.document_view import Selection
from lamina.tui.widgets.rows import Row
from lamina.tui.widgets.split import Split

_GROUPS = {
    Need.REFERENCE: to_translate("Reference text"),
    Need.FOR_SOME_PATHS: to_translate("Meant for some paths, but always loaded"),
    Need.UNCLEAR: to_translate("Perhaps needed every time"),
    Need.STANDING: to_translate("Standing rules"),
}
_PLACES = {
    Place.DOC: (to_translate("A doc"), to_translate("Claude opens it when the pointer seems relevant")),
    Place.RULE: (to_translate("A path-scoped rule"), to_translate("Loads by itself when Claude reads a matching file")),
    Place.SKILL: (to_translate("A skill"), to_translate("Loads when its description fits the task")),
    Place.LINK: (to_translate("A link"), to_translate("The file stays, and Claude opens it when it seems relevant")),
}
_SENT_TO = {
    Place.DOC: to_translate("to a doc"),
    Place.RULE: to_translate("to a rule"),
    Place.SKILL: to_translate("to a skill"),
    Place.LINK: to_translate("to a link"),
}


class _Offer(NamedTuple):
    moves: list[Move]
    meter: Meter
    is_paid_at_start: bool


class TrimScreen(ListScreen[Piece], Ticking[Piece]):
    """All the rules that load at start. Given the name of a rules file that does not, that file alone."""

    GROUPS = (TRIM, keys.LEAVING)

    def __init__(self, name: str | None = None) -> None:
        super().__init__(tr("Trim the rules"), tr("text is moved, and a pointer stays"))
        self._file = name
        self._offer: _Offer | None = None
        self._moves: dict[Piece, Move] = {}
        self.ticked = set()
        self.split = Split(self.rows.set_classes("box major"), self.detail.set_classes("box minor"))

    @property
    def tickable(self) -> list[Piece]:
        return list(self._moves)

    @property
    def selection(self) -> Selection | None:
        piece = self.rows.value
        return Selection(piece.document.path, piece.start + 1, piece.title) if piece else None

    def offers(self, action: str) -> bool:
        if action == "retarget":
            return self.rows.value is not None and not self.rows.value.imported
        return bool(self._moves) or action == "back"

    def on_mount(self) -> None:
        self.rows.show_waiting(tr("Reading the rules…"))
        self._read_rules()

    def memory_changed(self, memory: Memory) -> None:
        self._read_rules()

    def describe(self, value: Piece) -> tuple[str, Sequence[DiffLine]]:
        move = self._moves[value]
        label, effect = map(tr, _PLACES[move.place])
        lines = [
            DiffLine(paint.text((f"{label}: ", "subheading"), move.target)),
            text_line(f"{effect}{': ' + ', '.join(move.globs) if move.place is Place.RULE else ''}.", "muted"),
        ]
        if not value.imported and not move.stays_in_place:
            lines.append(DiffLine(paint.text((tr("Left behind: "), "muted"), plain(move.pointer(move.target)))))
        text = mask("\n".join(value.document.page.lines[value.start : value.stop]))
        lines += [text_line(""), *(text_line(line[:2_000]) for line in text.split("\n"))]
        return f"{value.document.name}:{value.start + 1} · {tr(value.shape.name)}", lines

    def action_tick_all(self) -> None:
        """Untick everything, or else tick the suggestions. Moving every rule out is never what is wanted."""
        self.ticked = set() if self.ticked else self._suggestions()
        self.draw_rows()

    def action_retarget(self) -> None:
        if (piece := self.rows.value) is None or piece.imported:
            return

        def send_to(place: Place, paths: str) -> None:
            move = Move(piece, place, paths)
            if piece in self._moves and (move.globs or place is not Place.RULE):
                self._moves[piece] = move
                self.ticked.add(piece)
                self.draw_rows()

        def ask_for_paths_if_needed(place: Place | None) -> None:
            if place is Place.RULE:
                intro = tr("Globs, with commas between, such as src/api/**, **/*.{ts,tsx}")
                ask_for_a_line(
                    self.app, tr("For which files"), now.paths, lambda each: send_to(Place.RULE, each), intro=intro
                )
            elif place:
                send_to(place, now.paths)

        now, places = self._moves[piece], [Place.DOC, Place.RULE, Place.SKILL]
        options = [Option(tr(_PLACES[place][0]), place, tr(_PLACES[place][1])) for place in places]
        self.app.push_screen(Picker(tr("Send it to"), options, start=places.index(now.place)), ask_for_paths_if_needed)

    def action_go_on(self) -> None:
        """Preview the ticked moves as one change."""
        if moves := [move for piece, move in self._moves.items() if piece in self.ticked]:
            self.services.propose(lambda memory: plan_trimming(memory, moves), lambda: self.leave(True))
        elif self._moves:
            self.services.tell(tr("Nothing is ticked."))

    def draw_rows(self) -> None:
        rows: list[Row[Piece]] = []
        for need, pieces in groupby(self._moves, lambda piece: piece.shape.need):
            rows += [Row(paint.text((tr(_GROUPS[need]), "subheading"))), *map(self._row, pieces)]
        nothing = Row[Piece](paint.muted(tr("The rules have no section that is worth moving.")))
        self.show_rows(
            rows or [nothing],
            tr("{ticked} of {total} ticked", ticked=len(self.ticked), total=len(self._moves)) if rows else "",
        )
        self.state.show(self._running_total())

    def _row(self, piece: Piece) -> Row[Piece]:
        place = f"{tr(_SENT_TO[self._moves[piece].place])} " if piece in self.ticked else ""
        right = paint.text((place, "success"), (f"{compact(piece.tokens):>4}", "muted"))
        return Row(paint.text(self.tick_mark(piece), one_line(piece.title)), piece, right)

    def _running_total(self) -> Text:
        assert self._offer
        meter, saved = self._offer.meter, sum(self._moves[piece].saving for piece in self.ticked)
        after = meter._replace(used=max(0, meter.used - saved))
        when = tr("At every start: ") if self._offer.is_paid_at_start else f"{self._file}: "
        before = f"{meter.used:,} → " if saved else ""
        return paint.text(
            when,
            (before, "bold"),
            paint.gauge(after),
            (tr("  saves {saved:,}", saved=saved) if saved > 0 else "", "success"),
        )

    def _suggestions(self) -> set[Piece]:
        return {move.piece for move in suggested(self._offer.moves, self._offer.meter)} if self._offer else set()

    def _read_rules(self) -> None:
        services = self.services
        in_background(
            self, lambda: _offer_for(services.fresh_memory(), self._file), self._show_offer, replacing="rules"
        )

    def _show_offer(self, offer: _Offer) -> None:
        """Show the pieces. After an edit to the rules, those that remain keep their tick and their place."""
        is_first, self._offer = self._offer is None, offer
        chosen = {_identity(piece): move for piece, move in self._moves.items()}
        ticked = set(map(_identity, self.ticked))
        self._moves = {
            each.piece: chosen.get(_identity(each.piece), each)._replace(piece=each.piece) for each in offer.moves
        }
        self.ticked = self._suggestions() if is_first else {each for each in self._moves if _identity(each) in ticked}
        self.draw_rows()


def _offer_for(memory: Memory, name: str | None) -> _Offer:
    document = memory.find(name) if name else None
    if document and not any(each.document is document and not each.importer for each in loaded_rules(memory)):
        meter = rules_at_start(memory)._replace(used=loaded_tokens(document.page))
        return _Offer([usual_move(memory, piece) for piece in pieces_of_the_rules(memory, name)], meter, False)
    return _Offer([usual_move(memory, piece) for piece in pieces_of_the_rules(memory)], rules_at_start(memory), True)


def _identity(piece: Piece) -> tuple[str, str, str]:
    """Return what tells a piece from the others when its lines have moved."""
    return piece.document.name, piece.title, piece.document.page.lines[piece.start]
